"""Writes what has no form for vectors, such as calls and atomics, as a loop over the lanes."""

from cuforge.cpu.lowering import calls
from cuforge.cpu.lowering.ir import Instruction, split
from cuforge.cpu.lowering.values import accesses, typed
from cuforge.cpu.lowering.vectors.lanes import Lanes


def is_serial(each: Instruction) -> bool:
    if each.op == "call":
        return not calls.has_vector_form(each.callee) and each.callee != calls.DIVIDED
    return each.op in ("atomicrmw", "fence", "frem") or each.text.startswith("atomic ")


def write_serially(lanes: Lanes, run: list[Instruction]) -> None:
    """Takes instructions that follow each other, and runs them all for one lane after another."""
    if len(run) == 1 and _add_for_all(lanes, run[0]):
        return
    own = {each.result for each in run}
    operands = dict.fromkeys(name for each in run for name in each.locals() if name not in own)
    names = {name: lanes.scalar(name) for name in operands if lanes.is_uniform(name)}
    arrays = {name: _spill(lanes, name) for name in operands if name not in names}
    results = {each.result: _array(lanes, each.result) for each in run if each.result}
    running, number = lanes.bits(lanes.mask), f"i{lanes.width}"
    before, loop = lanes.label, lanes.function.new_name("lane")
    lanes.do("br", f"label {loop}")
    lanes.begin(loop)
    left = lanes.add("phi", f"{number} [ {running}, {before} ], [ {loop}.rest, {loop} ]")
    lane = lanes.lowest(left)

    def element(array: str, kind: str) -> str:
        return "ptr " + lanes.add("getelementptr", f"{_stored(kind)}, ptr {array}, i64 {lane}")

    for name, array in arrays.items():
        kind = lanes.type_of(name)
        loaded = lanes.add("load", f"{_stored(kind)}, {element(array, kind)}")
        names[name] = _cast(lanes, "trunc", _stored(kind), loaded, kind)
    for each in run:
        lanes.location = each.location
        names[each.result] = lanes.copy(each, names)
        if each.result:
            kind = lanes.type_of(each.result)
            value = _cast(lanes, "zext", kind, names[each.result], _stored(kind))
            lanes.do("store", f"{_stored(kind)} {value}, {element(results[each.result], kind)}")
    lower = lanes.add("sub", f"{number} {left}, 1")
    lanes.code.append(Instruction(f"{loop}.rest", "and", f"{number} {left}, {lower}"))
    goes_on = lanes.add("icmp", f"ne {number} {loop}.rest, 0")
    lanes.do("br", f"i1 {goes_on}, label {loop}, label {loop}.end")
    lanes.begin(f"{loop}.end")
    for name, array in results.items():
        kind = lanes.type_of(name)
        wide = lanes.wide(_stored(kind))
        loaded = lanes.add("load", f"{wide}, ptr {array}")
        lanes.define(name, _cast(lanes, "trunc", wide, loaded, lanes.wide(kind)))


def _add_for_all(lanes: Lanes, each: Instruction) -> bool:
    """Makes one atomic addition of the lanes' integers, if they share a counter and ignore it."""
    if each.op != "atomicrmw" or not each.text.startswith("add "):
        return False
    pointer = accesses(each)[0].pointer
    is_used = any(each.result in other.locals() for other in lanes.body.instructions())
    if is_used or not lanes.is_uniform(pointer):
        return False
    kind, rest = typed(split(each.text)[1])
    terms = lanes.blend(lanes.mask, kind, lanes.vector(kind, rest.split()[0]), "zeroinitializer")
    name = f"vector.reduce.add.v{lanes.width}{kind}"
    total = lanes.intrinsic(name, kind, f"{lanes.wide(kind)} {terms}")
    lanes.location = each.location
    lanes.add("atomicrmw", f"add ptr {lanes.scalar(pointer)}, {kind} {total} seq_cst")
    return True


def _stored(kind: str) -> str:
    return "i8" if kind == "i1" else kind


def _cast(lanes: Lanes, op: str, source: str, value: str, target: str) -> str:
    return value if source == target else lanes.add(op, f"{source} {value} to {target}")


def _array(lanes: Lanes, value: str) -> str:
    return lanes.variable(lanes.wide(_stored(lanes.type_of(value))))


def _spill(lanes: Lanes, value: str) -> str:
    kind, array = lanes.type_of(value), _array(lanes, value)
    wide = lanes.wide(_stored(kind))
    stored = _cast(lanes, "zext", lanes.wide(kind), lanes.vector(kind, value), wide)
    lanes.do("store", f"{wide} {stored}, ptr {array}")
    return array
