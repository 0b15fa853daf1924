"""Writes the instructions of a loop over threads for several neighbouring threads at once.

Each thread is a lane of a vector. A mask says which lanes run the block at hand, and at least one
does. What is uniform stays a single number.
"""

from collections.abc import Collection
from typing import NamedTuple

from cuforge.cpu.lowering import calls
from cuforge.cpu.lowering.indices import DIVISIONS, operands_of, source_of
from cuforge.cpu.lowering.ir import Function, Instruction, Module, split, value_of
from cuforge.cpu.lowering.types import (
    CASTS,
    accesses,
    address_of,
    constant,
    layout,
    result_type,
    typed,
    whole_address,
)
from cuforge.cpu.lowering.uniformity import Uniformity
from cuforge.cpu.lowering.variation import is_own

PAST = "%x.past"  # counts the threads of a segment
SLOT = "element"  # starts the name of each address in the block's storage
SUFFIXES = {"float": "f32", "double": "f64", "ptr": "p0"}
SUFFIXES |= {kind: kind for kind in ("i1", "i8", "i16", "i32", "i64")}
_WIDEST_STEP = 4  # in elements; up to it, one wide access and a shuffle beat a gather
_WIDEST_GROUP = 8


class _Span(NamedTuple):
    start: str
    lanes: list[int]  # whose each element is; the width for nobody's
    mask: str


class Strides:
    """Finds the addresses that are a fixed number of bytes apart in neighbouring lanes."""

    def __init__(self, module: Module, uniformity: Uniformity) -> None:
        self._module, self._uniformity = module, uniformity
        self._known: dict[tuple[str, str], int | None] = {}

    def of(self, value: str, at: str) -> int | None:
        if value == PAST:
            return 1
        if self._uniformity.is_uniform(value, at):
            return 0
        if self._uniformity.outlives_its_round(value, at):
            return None
        if (value, at) not in self._known:
            self._known[value, at] = self._find(self._uniformity.definitions[value], at)
        return self._known[value, at]

    def _find(self, each: Instruction, at: str) -> int | None:
        op = each.op
        if op in ("zext", "sext", "trunc", "freeze", "ptrtoint", "inttoptr"):
            kinds = {typed(each.text)[0], result_type(self._module, each)}
            return self.of(source_of(each), at) if kinds <= {"i32", "i64", "ptr"} else None
        if op == "getelementptr":
            base, _, indices = address_of(self._module, each)
            parts = [(self.of(name, at), scale) for name, scale in [(base, 1), *indices]]
            is_known = all(stride is not None for stride, _ in parts)
            return sum((stride or 0) * scale for stride, scale in parts) if is_known else None
        if op == "select" and "inttoptr (" in each.text:  # all lanes are aligned, or none
            test, pointer, _ = (value_of(part) for part in split(each.text))
            return self.of(pointer, at) if self.of(test, at) == 0 else None
        if op not in ("add", "sub", "or", "mul", "shl", "and", "icmp"):
            return None
        _, first, second = operands_of(each)
        left, right, number = self.of(first, at), self.of(second, at), constant(second)
        if left is None or right is None:
            return None
        if op in ("add", "sub") or (op == "or" and "disjoint" in each.text):
            return left - right if op == "sub" else left + right
        if not left and not right:
            return 0
        if op == "and" and number is not None and number >= 0:
            return 0 if left % (1 << number.bit_length()) == 0 else None
        if number is None or op not in ("mul", "shl"):
            return None
        return left * number if op == "mul" else left << number


def goes_lane_by_lane(each: Instruction) -> bool:
    if each.op == "call":
        return not calls.has_vector_form(each.callee) and each.callee != calls.DIVIDED
    return is_own(each) or each.op in ("fence", "frem") or each.text.startswith("atomic ")


class LaneWriter:
    """Appends to the blocks of `function`. A subclass says where the loop's values are kept."""

    def __init__(
        self, module: Module, function: Function, uniformity: Uniformity, width: int
    ) -> None:
        self.module, self.function, self.uniformity, self.width = (
            module,
            function,
            uniformity,
            width,
        )
        self.strides = Strides(module, uniformity)
        self.mask_type = self.wide("i1")
        self.code: list[Instruction] = []
        self.label = self.location = ""  # of what is being written
        self.at = self.mask = ""  # the block of the loop that this stands for, and its mask
        self.first_lane = ""  # that runs; empty until it is needed
        self._at_first_lane: dict[str, str] = {}
        self._everywhere = function.definitions() | uniformity.definitions
        self._grouped: dict[Instruction, str] = {}
        self.groups: dict[Instruction, dict[Instruction, int]] = {}

    def scalar(self, value: str) -> str:
        raise NotImplementedError

    def varying(self, value: str) -> str:
        raise NotImplementedError

    def wide(self, kind: str, count: int = 0) -> str:
        return f"<{count or self.width} x {kind}>"

    def add(self, op: str, text: str, *, has_result: bool = True) -> str:
        name = self.function.new_name("lanes") if has_result else ""
        self.code.append(Instruction(name, op, text, self.location))
        return name

    def do(self, op: str, text: str) -> None:
        self.add(op, text, has_result=False)

    def begin(self, label: str) -> None:
        self.label, self.code = label, []
        self.function.blocks[label] = self.code

    def enter(self, at: str, mask: str, first_lane: str) -> None:
        self.at, self.mask, self.first_lane, self._at_first_lane = at, mask, first_lane, {}

    def cell(self, kind: str) -> str:
        """Makes a variable, which the optimiser will keep in registers."""
        name = self.function.new_name("cell")
        self.function.entry.insert(0, Instruction(name, "alloca", kind))
        return name

    def is_uniform(self, value: str) -> bool:
        return self.uniformity.is_uniform(value, self.at)

    def vector(self, kind: str, value: str) -> str:
        return (
            self.splat(kind, self.scalar(value)) if self.is_uniform(value) else self.varying(value)
        )

    def splat(self, kind: str, value: str) -> str:
        if value in ("undef", "poison"):
            return value
        if value[0] not in "%@" and "(" not in value:
            return f"splat ({kind} {value})"
        wide = self.wide(kind)
        one = self.add("insertelement", f"{wide} poison, {kind} {value}, i64 0")
        return self.add(
            "shufflevector", f"{wide} {one}, {wide} poison, {self.wide('i32')} zeroinitializer"
        )

    def lane_numbers(self, kind: str) -> str:
        return f"<{', '.join(f'{kind} {lane}' for lane in range(self.width))}>"

    def bits(self, mask: str) -> str:
        return self.add("bitcast", f"{self.mask_type} {mask} to i{self.width}")

    def any(self, mask: str) -> str:
        return self.add("icmp", f"ne i{self.width} {self.bits(mask)}, 0")

    def within(self, mask: str, test: str) -> str:
        """Takes a typed test. Not `and`, since the lanes that do not run may hold poison."""
        return (
            self.add("select", f"{test}, {self.mask_type} {mask}, {self.mask_type} zeroinitializer")
            if test.startswith("i1 ")
            else self.add(
                "select", f"{self.mask_type} {mask}, {test}, {self.mask_type} zeroinitializer"
            )
        )

    def blend(self, mask: str, kind: str, new: str, old: str) -> str:
        return self.add(
            "select", f"{self.mask_type} {mask}, {self.wide(kind)} {new}, {self.wide(kind)} {old}"
        )

    def intrinsic(self, name: str, returns: str, *arguments: str) -> str:
        kinds = ", ".join(typed(each)[0] for each in arguments)
        text = f"{returns} {self.module.declare(f'@llvm.{name}', returns, kinds)}({', '.join(arguments)})"
        return self.add("call", text, has_result=returns != "void")

    def write(self, each: Instruction) -> str:
        """Writes an instruction that has a form for vectors, and returns its result."""
        op, group = each.op, self.groups.get(each)
        if group and op == "load":
            if each not in self._grouped:
                self._load_group(each, group)
            return self._grouped[each]
        if group:
            if each is [*group][-1]:
                self._store_group(each, group)
            return ""
        if op == "store":
            self._store(each)
            return ""
        if each.callee == calls.DIVIDED:
            test = f"{self.mask_type} {self.vector('i1', value_of(each.arguments[0]))}"
            by_zero = self.any(self.within(self.mask, test))
            self.do("call", f"void {each.callee}(i1 zeroext {by_zero}, {each.arguments[1]})")
            return ""
        if each.result not in self.uniformity.varying:
            return self.once(each)
        if op == "load":
            return self._load(each)
        if op in DIVISIONS:
            return self._divide(each)
        if op == "call":
            return self._call(each)
        if op == "getelementptr":
            first, *others = split(each.text)
            return self.add(op, ", ".join([first, *map(self._operand, others)]))
        kind, rest = typed(each.text)
        flags = each.text[: len(each.text) - len(rest)].rstrip().removesuffix(kind)
        if op == "select":
            test, *choices = split(each.text[len(flags) :])
            return self.add(op, ", ".join([self._operand(test), *map(self._widened, choices)]))
        if op in CASTS:
            value, _, target = rest.rpartition(" to ")
            return self.add(
                op, f"{flags}{self.wide(kind)} {self.vector(kind, value)} to {self.wide(target)}"
            )
        values = ", ".join(self.vector(kind, value) for value in split(rest))
        return self.add(op, f"{flags}{self.wide(kind)} {values}")

    def once(self, each: Instruction) -> str:
        copy = each.beside("", each.op, each.text)
        copy.rename({name: self.scalar(name) for name in each.locals()})
        return self.add(copy.op, copy.text, has_result=bool(each.result))

    def _widened(self, operand: str) -> str:
        kind, value = typed(operand)
        return f"{self.wide(kind)} {self.vector(kind, value)}"

    def _operand(self, operand: str) -> str:
        kind, value = typed(operand)
        return f"{kind} {self.scalar(value)}" if self.is_uniform(value) else self._widened(operand)

    def _call(self, each: Instruction) -> str:
        name, _, suffix = each.callee.removeprefix("@llvm.").rpartition(".")
        pairs = ((typed(argument)[0], value_of(argument)) for argument in each.arguments)
        # A flag, such as that of abs, stays one.
        arguments = [
            f"i1 {value}" if kind == "i1" else self._widened(f"{kind} {value}")
            for kind, value in pairs
        ]
        return self.intrinsic(
            f"{name}.v{self.width}{suffix}", self.wide(typed(each.text)[0]), *arguments
        )

    def _divide(self, each: Instruction) -> str:
        kind, first, second = operands_of(each)
        wide, is_constant = self.wide(kind), constant(second) is not None
        dividend, divisor = self.vector(kind, first), self.vector(kind, second)
        if not is_constant:
            divisor = self.blend(self.mask, kind, divisor, f"splat ({kind} 1)")
        if is_constant or kind == "i64":
            return self.add(each.op, f"{wide} {dividend}, {divisor}")
        # No processor divides vectors of integers, and for 32 bits doubles are exact.
        sign, reals = each.op[0], self.wide("double")
        above, below = (
            self.add(f"{sign}itofp", f"{wide} {x} to {reals}") for x in (dividend, divisor)
        )
        ratio = self.add("fdiv", f"{reals} {above}, {below}")
        quotient = self.add(f"fpto{sign}i", f"{reals} {ratio} to {wide}")
        if each.op.endswith("div"):
            return quotient
        return self.add(
            "sub", f"{wide} {dividend}, {self.add('mul', f'{wide} {quotient}, {divisor}')}"
        )

    def _in_first_lane(self, value: str) -> str:
        """Computes a value with a stride as the first lane that runs does, and so exactly."""
        if self.is_uniform(value):
            return self.scalar(value)
        if value == PAST:
            return self.add("add", f"nuw nsw i64 {PAST}, {self._first_lane()}")
        if value not in self._at_first_lane:
            each = self.uniformity.definitions[value]
            copy = each.beside("", each.op, each.text)
            copy.rename({name: self._in_first_lane(name) for name in each.locals()})
            self._at_first_lane[value] = self.add(copy.op, copy.text)
        return self._at_first_lane[value]

    def _first_lane(self) -> str:
        if not self.first_lane:
            bits = self.add("zext", f"i{self.width} {self.bits(self.mask)} to i64")
            self.first_lane = self.intrinsic("cttz.i64", "i64", f"i64 {bits}", "i1 true")
        return self.first_lane

    def step_of(self, kind: str, pointer: str, at: str) -> int | None:
        """Returns the elements between neighbours, if one wide access can serve them."""
        stride, size = self.strides.of(pointer, at), layout(self.module, kind)[0]
        is_near = (
            stride is not None and stride % size == 0 and -size <= stride <= _WIDEST_STEP * size
        )
        return (stride or 0) // size if is_near else None

    def _span(self, kind: str, pointer: str, step: int, places: Collection[int] = (0,)) -> _Span:
        """Lays out a wide access, in which each lane has the elements at `places` from its pointer."""
        back = self.add("mul", f"i64 {self._first_lane()}, {-step}")
        back = self.add("add", f"i64 {back}, {1 - self.width if step < 0 else min(places)}")
        start = self.add("getelementptr", f"{kind}, ptr {self._in_first_lane(pointer)}, i64 {back}")
        if step < 0:
            lanes = [*reversed(range(self.width))]
        else:
            own = {place - min(places) for place in places}
            lanes = [
                at // step if at % step in own else self.width for at in range(step * self.width)
            ]
        return _Span(
            start, lanes, self._shuffle("i1", self.width, self.mask, lanes, "zeroinitializer")
        )

    def groups_in(
        self, block: list[Instruction], at: str
    ) -> dict[Instruction, dict[Instruction, int]]:
        """Finds the accesses to parts of one element, such as a float4, that may be made together.

        Maps each to its group, which has the place of every member.
        """
        found: dict[Instruction, dict[Instruction, int]] = {}
        growing: dict[tuple[object, ...], dict[Instruction, int]] = {}
        for each in block:
            if goes_lane_by_lane(each):
                growing.clear()
            if each.op not in ("load", "store") or goes_lane_by_lane(each):
                continue
            kind, pointer = typed(each.text)[0], accesses(each)[0].pointer
            if self._is_slot(pointer):
                continue
            base, offset, indices = whole_address(self.module, self._everywhere, pointer)
            key, size = (each.op, kind, base, *sorted(indices)), layout(self.module, kind)[0]
            # Loads may pass loads. Stores may pass only others of their own group.
            growing = {k: g for k, g in growing.items() if k == key or k[0] == each.op == "load"}
            stride = self.strides.of(pointer, at) or 0
            if stride % size or offset % size or not 1 < stride // size <= _WIDEST_GROUP:
                growing.pop(key, None)
                continue
            places = [*growing.get(key, {}).values(), offset // size]
            if max(places) - min(places) >= stride // size or places[-1] in places[:-1]:
                del growing[key]
            group = found[each] = growing.setdefault(key, {})
            group[each] = offset // size
        return {each: group for each, group in found.items() if len(group) > 1}

    def _load_group(self, first: Instruction, group: dict[Instruction, int]) -> None:
        kind, pointer = typed(first.text)[0], accesses(first)[0].pointer
        step = (self.strides.of(pointer, self.at) or 0) // layout(self.module, kind)[0]
        span = self._span(kind, pointer, step, [place - group[first] for place in group.values()])
        loaded, lowest = self._masked_load(kind, span), min(group.values())
        for each, place in group.items():
            picks = [*range(place - lowest, len(span.lanes), step)]
            self._grouped[each] = self._shuffle(kind, len(span.lanes), loaded, picks)

    def _store_group(self, last: Instruction, group: dict[Instruction, int]) -> None:
        kind, pointer = typed(last.text)[0], accesses(last)[0].pointer
        step = (self.strides.of(pointer, self.at) or 0) // layout(self.module, kind)[0]
        span = self._span(kind, pointer, step, [place - group[last] for place in group.values()])
        count, lowest = self.width, min(group.values())
        parts = ["poison"] * (1 << (step - 1).bit_length())
        for each, place in group.items():
            parts[place - lowest] = self.vector(kind, typed(split(each.text)[0])[1])
        while len(parts) > 1:
            pairs = zip(parts[::2], parts[1::2], strict=True)
            parts = [self._shuffle(kind, count, a, [*range(2 * count)], b) for a, b in pairs]
            count *= 2
        picks = [at % step * self.width + at // step for at in range(len(span.lanes))]
        self._masked_store(kind, span, self._shuffle(kind, count, parts[0], picks))

    def _masked_load(self, kind: str, span: _Span) -> str:
        count = len(span.lanes)
        wide, mask = self.wide(kind, count), f"{self.wide('i1', count)} {span.mask}"
        name = f"masked.load.v{count}{SUFFIXES[kind]}.p0"
        return self.intrinsic(
            name, wide, f"ptr align 1 {span.start}", mask, f"{wide} zeroinitializer"
        )

    def _masked_store(self, kind: str, span: _Span, values: str) -> None:
        count = len(span.lanes)
        values, mask = f"{self.wide(kind, count)} {values}", f"{self.wide('i1', count)} {span.mask}"
        name = f"masked.store.v{count}{SUFFIXES[kind]}.p0"
        if self.width >= 16:
            self.intrinsic(name, "void", values, f"ptr align 1 {span.start}", mask)
            return
        # AVX2's masked stores are slow, and it has none for bytes.
        label = self.function.new_name("store")
        is_whole = self.add("icmp", f"eq i{count} {self.add('bitcast', f'{mask} to i{count}')}, -1")
        self.do("br", f"i1 {is_whole}, label {label}.whole, label {label}.masked")
        self.begin(f"{label}.whole")
        self.do("store", f"{values}, ptr {span.start}, align 1")
        self.do("br", f"label {label}")
        self.begin(f"{label}.masked")
        self.intrinsic(name, "void", values, f"ptr align 1 {span.start}", mask)
        self.do("br", f"label {label}")
        self.begin(label)

    def _shuffle(
        self, kind: str, count: int, value: str, picks: list[int], rest: str = "poison"
    ) -> str:
        if picks == [*range(count)]:
            return value
        wide, listed = self.wide(kind, count), ", ".join(f"i32 {pick}" for pick in picks)
        return self.add(
            "shufflevector",
            f"{wide} {value}, {wide} {rest}, {self.wide('i32', len(picks))} <{listed}>",
        )

    def _is_slot(self, pointer: str) -> bool:
        """Says whether it is in the block's own arrays, where any lane may be read."""
        return pointer.startswith(f"%{SLOT}.")

    def _load(self, each: Instruction) -> str:
        kind, pointer = typed(each.text)[0], accesses(each)[0].pointer
        step, suffix = self.step_of(kind, pointer, self.at), SUFFIXES[kind]
        if step is None:
            arguments = (
                f"{self.wide('ptr')} align 1 {self.vector('ptr', pointer)}",
                f"{self.mask_type} {self.mask}",
            )
            name = f"masked.gather.v{self.width}{suffix}.v{self.width}p0"
            return self.intrinsic(
                name, self.wide(kind), *arguments, f"{self.wide(kind)} zeroinitializer"
            )
        if step == 0:
            return self.splat(
                kind, self.add("load", f"{kind}, ptr {self._in_first_lane(pointer)}, align 1")
            )
        span = self._span(kind, pointer, step)
        if self._is_slot(pointer):
            return self.add("load", f"{self.wide(kind)}, ptr {span.start}, align 1")
        picks = [span.lanes.index(lane) for lane in range(self.width)]
        return self._shuffle(kind, len(span.lanes), self._masked_load(kind, span), picks)

    def _store(self, each: Instruction) -> None:
        (kind, value), pointer = typed(split(each.text)[0]), accesses(each)[0].pointer
        step, suffix = self.step_of(kind, pointer, self.at), SUFFIXES[kind]
        if step == 0:  # of lanes that store to one place, a GPU lets any one win
            if self.is_uniform(value):
                value = self.scalar(value)
            else:
                value = self.add(
                    "extractelement",
                    f"{self.wide(kind)} {self.varying(value)}, i64 {self._first_lane()}",
                )
            self.do("store", f"{kind} {value}, ptr {self._in_first_lane(pointer)}, align 1")
            return
        values = self.vector(kind, value)
        if step is None:
            arguments = (
                f"{self.wide('ptr')} align 1 {self.vector('ptr', pointer)}",
                f"{self.mask_type} {self.mask}",
            )
            name = f"masked.scatter.v{self.width}{suffix}.v{self.width}p0"
            self.intrinsic(name, "void", f"{self.wide(kind)} {values}", *arguments)
            return
        span = self._span(kind, pointer, step)
        if self.width < 16 and self._is_slot(pointer):  # no other thread of the system is there
            old = self.add("load", f"{self.wide(kind)}, ptr {span.start}, align 1")
            self.do(
                "store",
                f"{self.wide(kind)} {self.blend(self.mask, kind, values, old)}, ptr {span.start}, align 1",
            )
        else:
            self._masked_store(kind, span, self._shuffle(kind, self.width, values, span.lanes))

    def write_lane_by_lane(self, run: list[Instruction]) -> dict[str, str]:
        """Writes a loop over the lanes that run, and returns its results as vectors."""
        own = {each.result for each in run}
        operands = [
            name
            for name in dict.fromkeys(n for each in run for n in each.locals())
            if name not in own
        ]
        names = {name: self.scalar(name) for name in operands if self.is_uniform(name)}
        spilled = {}
        for name in (each for each in operands if each not in names):
            kind = self.type_of(name)
            spilled[name] = self._spill(kind, self.varying(name))
        results = {
            each.result: self.cell(self.wide(self._in_memory(self.type_of(each.result))))
            for each in run
            if each.result
        }
        bits, number = self.bits(self.mask), f"i{self.width}"
        before, loop, after = (
            self.label,
            self.function.new_name("lane"),
            self.function.new_name("lane"),
        )
        self.do("br", f"label {loop}")
        self.begin(loop)
        left = self.add("phi", f"{number} [ {bits}, {before} ], [ {loop}.rest, {loop} ]")
        lane = self.intrinsic(
            "cttz.i64", "i64", f"i64 {self.add('zext', f'{number} {left} to i64')}", "i1 true"
        )
        for name, cell in spilled.items():
            kind = self.type_of(name)
            stored = self._in_memory(kind)
            names[name] = self.add(
                "load",
                f"{stored}, ptr {self.add('getelementptr', f'{stored}, ptr {cell}, i64 {lane}')}",
            )
            if stored != kind:
                names[name] = self.add("trunc", f"{stored} {names[name]} to {kind}")
        for each in run:
            self.location, copy = each.location, each.beside("", each.op, each.text)
            copy.rename(names)
            value = names[each.result] = self.add(copy.op, copy.text, has_result=bool(each.result))
            if each.result:
                kind = self.type_of(each.result)
                stored = self._in_memory(kind)
                value = value if stored == kind else self.add("zext", f"{kind} {value} to {stored}")
                place = self.add(
                    "getelementptr", f"{stored}, ptr {results[each.result]}, i64 {lane}"
                )
                self.do("store", f"{stored} {value}, ptr {place}")
        lower = self.add("sub", f"{number} {left}, 1")
        self.code.append(Instruction(f"{loop}.rest", "and", f"{number} {left}, {lower}"))
        self.do(
            "br",
            f"i1 {self.add('icmp', f'ne {number} {loop}.rest, 0')}, label {loop}, label {after}",
        )
        self.begin(after)
        return {name: self._reload(self.type_of(name), cell) for name, cell in results.items()}

    def type_of(self, value: str) -> str:
        return (
            "i64" if value == PAST else result_type(self.module, self.uniformity.definitions[value])
        )

    def _in_memory(self, kind: str) -> str:
        return "i8" if kind == "i1" else kind

    def _spill(self, kind: str, value: str) -> str:
        wide = self.wide(self._in_memory(kind))
        value = self.add("zext", f"{self.mask_type} {value} to {wide}") if kind == "i1" else value
        cell = self.cell(wide)
        self.do("store", f"{wide} {value}, ptr {cell}")
        return cell

    def _reload(self, kind: str, cell: str) -> str:
        wide = self.wide(self._in_memory(kind))
        value = self.add("load", f"{wide}, ptr {cell}")
        return self.add("trunc", f"{wide} {value} to {self.mask_type}") if kind == "i1" else value
