"""Writes the instructions that touch no memory for all lanes at once."""

from cuforge.cpu.lowering import calls
from cuforge.cpu.lowering.ir import Instruction, split, value_of
from cuforge.cpu.lowering.values import CASTS, DIVISIONS, constant, operands_of, typed
from cuforge.cpu.lowering.vectors.lanes import Lanes


def write_arithmetic(lanes: Lanes, each: Instruction) -> str:
    """Takes an instruction whose result varies, and returns that as a vector."""
    op = each.op
    if op in DIVISIONS:
        return _divide(lanes, each)
    if op == "call":
        return _call(lanes, each)
    if op == "getelementptr":
        first, *others = split(each.text)
        return lanes.add(op, ", ".join([first, *(_as_it_is(lanes, other) for other in others)]))
    kind, rest = typed(each.text)
    flags = each.text[: len(each.text) - len(rest)].rstrip().removesuffix(kind)
    if op == "select":
        test, first, second = split(each.text[len(flags) :])
        return lanes.add(
            op, f"{_as_it_is(lanes, test)}, {_wide(lanes, first)}, {_wide(lanes, second)}"
        )
    if op in CASTS:
        value, _, target = rest.rpartition(" to ")
        return lanes.add(op, f"{flags}{_wide(lanes, f'{kind} {value}')} to {lanes.wide(target)}")
    values = ", ".join(lanes.vector(kind, value) for value in split(rest))
    return lanes.add(op, f"{flags}{lanes.wide(kind)} {values}")


def test_divisors(lanes: Lanes, call: Instruction) -> None:
    is_zero, site = call.arguments
    in_any = lanes.any(lanes.passing(_wide(lanes, f"i1 {value_of(is_zero)}")))
    lanes.do("call", f"void {calls.DIVIDED}(i1 zeroext {in_any}, {site})")


def _wide(lanes: Lanes, operand: str) -> str:
    kind, value = typed(operand)
    return f"{lanes.wide(kind)} {lanes.vector(kind, value)}"


def _as_it_is(lanes: Lanes, operand: str) -> str:
    kind, value = typed(operand)
    return f"{kind} {lanes.scalar(value)}" if lanes.is_uniform(value) else _wide(lanes, operand)


def _call(lanes: Lanes, call: Instruction) -> str:
    name, _, suffix = call.callee.removeprefix("@llvm.").rpartition(".")
    operands = (f"{typed(each)[0]} {value_of(each)}" for each in call.arguments)
    # A flag, such as that of abs, stays one.
    arguments = [each if each.startswith("i1 ") else _wide(lanes, each) for each in operands]
    returns = lanes.wide(typed(call.text)[0])
    return lanes.intrinsic(f"{name}.v{lanes.width}{suffix}", returns, *arguments)


def _divide(lanes: Lanes, each: Instruction) -> str:
    kind, first, second = operands_of(each)
    wide, is_constant = lanes.wide(kind), constant(second) is not None
    dividend, divisor = lanes.vector(kind, first), lanes.vector(kind, second)
    if not is_constant:
        divisor = lanes.blend(lanes.mask, kind, divisor, f"splat ({kind} 1)")
    if is_constant or kind == "i64":
        return lanes.add(each.op, f"{wide} {dividend}, {divisor}")
    # No processor divides vectors of integers, and for 32 bits doubles are exact.
    sign, reals = each.op[0], lanes.wide("double")
    above, below = (
        lanes.add(f"{sign}itofp", f"{wide} {x} to {reals}") for x in (dividend, divisor)
    )
    ratio = lanes.add("fdiv", f"{reals} {above}, {below}")
    quotient = lanes.add(f"fpto{sign}i", f"{reals} {ratio} to {wide}")
    if each.op.endswith("div"):
        return quotient
    product = lanes.add("mul", f"{wide} {quotient}, {divisor}")
    return lanes.add("sub", f"{wide} {dividend}, {product}")
