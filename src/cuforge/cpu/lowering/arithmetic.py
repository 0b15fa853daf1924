"""Gives a GPU's result where C++ leaves one open: conversions, shifts, divisions and NaNs."""

import re
import struct

from cuforge.cpu.lowering import calls
from cuforge.cpu.lowering.flow import incoming, set_incoming
from cuforge.cpu.lowering.ir import Function, Instruction, Module, parse_blocks, split, value_of
from cuforge.cpu.lowering.program import HERE
from cuforge.cpu.lowering.types import constant, result_type, typed

_SUFFIXES = {"float": "f32", "double": "f64"}
_TO_INTEGER = re.compile(r"@(?:llvm\.)?ll?(rint|round)(?:f|\.i\d+\.f\d+)?")
# The headers define these, in a form that the compiler can vectorise.
_OWN_MATH = re.compile(r"@(?:llvm\.(exp|exp2|log|tanh)\.f32|(exp|exp2|log|tanh)f)")
_MIN_MAX = re.compile(r"@llvm\.(min|max)num\.(f32|f64)")


def define_results(module: Module) -> None:
    """Runs before the optimiser, which would make anything of an undefined result."""
    for function in module.defined():
        for block in function.blocks.values():
            block[:] = [new for each in block for new in _defined(module, function, each)]


def _defined(module: Module, function: Function, each: Instruction) -> list[Instruction]:
    op = each.op
    if op in ("fptosi", "fptoui"):
        source, value = typed(each.text.rpartition(" to ")[0])
        if source in _SUFFIXES:
            kind = result_type(module, each)
            _call(each, kind, _conversion(module, op, source, kind), f"{source} {value}")
    elif op in ("shl", "lshr", "ashr", "sdiv", "udiv", "srem", "urem"):
        kind, operands = typed(each.text)
        first, second = split(operands)
        number, is_shift = constant(second), op in ("shl", "lshr", "ashr")
        if kind[0] != "i" or "exact" in each.text:
            return [each]
        if number is not None and (0 <= number < int(kind[1:]) if is_shift else number > 0):
            return [each]
        helper = (_shift if is_shift else _division)(module, op, kind)
        _call(each, kind, helper, f"{kind} {first}, {kind} {second}")
    elif op == "call":
        return _library_call(module, function, each)
    return [each]


def _call(instruction: Instruction, kind: str, callee: str, arguments: str) -> None:
    instruction.op, instruction.text = "call", f"{kind} {callee}({arguments})"


def _helper(module: Module, name: str, returns: str, parameters: str, body: list[str]) -> str:
    name = f"@cuforge.{name}"
    if name not in module.functions:
        function = module.functions[name] = Function(name, returns, split(parameters))
        function.blocks = parse_blocks("".join(f"  {line}\n" for line in body))
    return name


def _real(number: float) -> str:
    return "0x" + struct.pack(">d", number).hex()


def _conversion(module: Module, op: str, source: str, kind: str) -> str:
    """Saturates, at 32 bits for a narrower type. A NaN gives zero, or only the top bit."""
    bits = max(int(kind[1:]), 32)
    wide, top = f"i{bits}", 1 << (bits - 1)
    lowest, beyond = (-top, top) if op == "fptosi" else (0, 2 * top)
    limit = min(float(beyond), 2.0**127) if source == "float" else float(beyond)
    of_nan = -top if bits >= 64 or source == "double" else 0
    body = [
        f"%plain = {op} {source} %x to {wide}",
        f"%is.high = fcmp oge {source} %x, {_real(limit)}",
        f"%is.low = fcmp ole {source} %x, {_real(lowest)}",
        f"%is.nan = fcmp uno {source} %x, %x",
        f"%capped = select i1 %is.high, {wide} {beyond - 1}, {wide} %plain",
        f"%clamped = select i1 %is.low, {wide} {lowest}, {wide} %capped",
        f"%whole = select i1 %is.nan, {wide} {of_nan}, {wide} %clamped",
        f"%result = {'bitcast' if wide == kind else 'trunc'} {wide} %whole to {kind}",
        f"ret {kind} %result",
    ]
    return _helper(module, f"{op}.{source}.{kind}", kind, f"{source} %x", body)


def _shift(module: Module, op: str, kind: str) -> str:
    """Takes the count as an unsigned int. One beyond the width shifts all bits out."""
    bits = int(kind[1:])
    body = [
        f"%count = and {kind} %y, {0xFFFFFFFF if bits > 32 else -1}",
        f"%fits = icmp ult {kind} %count, {bits}",
        f"%bounded = select i1 %fits, {kind} %count, {kind} {bits - 1}",
        f"%shifted = {op} {kind} %x, {'%bounded' if op == 'ashr' else '%count'}",
        f"%result = select i1 %fits, {kind} %shifted, {kind} {'%shifted' if op == 'ashr' else 0}",
        f"ret {kind} %result",
    ]
    return _helper(module, f"{op}.{kind}", kind, f"{kind} %x, {kind} %y", body)


def _division(module: Module, op: str, kind: str) -> str:
    """Never traps: by zero, the quotient has all bits set and the remainder is the dividend."""
    module.declare(calls.DIVIDED, "void", "i1 zeroext, ptr", "memory(inaccessiblemem: readwrite)")
    is_quotient = op.endswith("div")
    # The divisor that is used depends on nothing else, so that it stays as uniform as it was.
    body = [
        f"%is.zero = icmp eq {kind} %y, 0",
        f"call void {calls.DIVIDED}(i1 zeroext %is.zero, ptr {HERE})",
        f"%negates = icmp eq {kind} %y, {-1 if op[0] == 's' else 0}",
        "%may.trap = or i1 %is.zero, %negates",
        f"%divisor = select i1 %may.trap, {kind} 1, {kind} %y",
        f"%plain = {op} {kind} %x, %divisor",
        f"%sign = select i1 %negates, {kind} {-1 if op == 'sdiv' else 1}, {kind} 1",
        f"%signed = mul {kind} %plain, %sign",
        f"%result = select i1 %is.zero, {kind} {-1 if is_quotient else '%x'}, {kind} %signed",
        f"ret {kind} %result",
    ]
    return _helper(module, f"{op}.{kind}", kind, f"{kind} %x, {kind} %y", body)


def _library_call(module: Module, function: Function, call: Instruction) -> list[Instruction]:
    callee = call.callee
    if callee not in module.functions or module.functions[callee].blocks:
        return [call]
    if found := _MIN_MAX.fullmatch(callee):  # these take -0 for less than +0
        kind = typed(call.text)[0]
        ordered = module.declare(f"@llvm.{found[1]}imumnum.{found[2]}", kind, f"{kind}, {kind}")
        call.text = call.text.replace(callee, ordered).replace("nsz ", "")
    elif (found := _OWN_MATH.fullmatch(callee)) and (
        own := f"@cuforge_{found[1] or found[2]}f"
    ) in module.functions:
        call.text = call.text.replace(callee, own)
    elif found := _TO_INTEGER.fullmatch(callee):
        kind, source = typed(call.text)[0], typed(call.arguments[0])[0]
        if source not in _SUFFIXES:
            return [call]
        rounding = module.declare(f"@llvm.{found[1]}.{_SUFFIXES[source]}", source, source)
        text = f"{source} {rounding}({call.arguments[0]})"
        rounded = call.beside(function.new_name("rounded"), "call", text)
        _call(call, kind, _conversion(module, "fptosi", source, kind), f"{source} {rounded.result}")
        return [rounded, call]
    return [call]


_ARITHMETIC = ("fadd", "fsub", "fmul", "fdiv", "frem", "fneg")
_KEEPS_BITS = ("@llvm.copysign.", "@copysign", "@nan")


def settle_nans(module: Module, function: Function) -> None:
    """Makes every NaN that float arithmetic gives 0x7fffffff, wherever its bits can be seen.

    A CPU's has the sign bit set, and prints as -nan. In doubles the two agree.
    """
    definitions = function.definitions()
    computed = {
        name
        for name, each in definitions.items()
        if _is_arithmetic(each) and result_type(module, each) == "float"
    }
    if not computed:
        return
    computed |= _merges_of(computed, definitions)
    settled: dict[str, str] = {}

    def shown(name: str) -> str:
        return settled.setdefault(name, f"{name}.settled") if name in computed else name

    for each in function.instructions():
        if (
            each.result in computed
            or _is_arithmetic(each)
            or each.op in ("fcmp", "fptosi", "fptoui")
        ):
            if not (each.op == "call" and each.callee.startswith(_KEEPS_BITS)):
                continue
        if each.op == "phi":
            set_incoming(each, [(shown(value), label) for value, label in incoming(each)])
        elif each.op[0] != "#":
            each.rename({name: shown(name) for name in each.locals()})
    for block in function.blocks.values():
        waiting: list[Instruction] = []
        rebuilt = []
        for each in block:
            if each.op != "phi":
                rebuilt += waiting
                waiting = []
            rebuilt.append(each)
            if (name := each.result) in settled:
                # As integers, or the compiler would take one NaN for as good as another.
                waiting += [
                    each.beside(f"{name}.is.nan", "fcmp", f"uno float {name}, 0.0"),
                    each.beside(f"{name}.bits", "bitcast", f"float {name} to i32"),
                    each.beside(f"{name}.mask", "sext", f"i1 {name}.is.nan to i32"),
                    each.beside(f"{name}.ones", "or", f"i32 {name}.bits, {name}.mask"),
                    each.beside(f"{name}.sign", "shl", f"i32 {name}.mask, 31"),
                    each.beside(f"{name}.word", "xor", f"i32 {name}.ones, {name}.sign"),
                    each.beside(settled[name], "bitcast", f"i32 {name}.word to float"),
                ]
        block[:] = rebuilt


def _is_arithmetic(each: Instruction) -> bool:
    if each.op != "call":
        return each.op in _ARITHMETIC
    callee = each.callee
    is_math = callee.startswith("@llvm.") or calls.is_math(callee)
    return is_math and bool(each.result) and not callee.startswith(_KEEPS_BITS)


def _merges_of(computed: set[str], definitions: dict[str, Instruction]) -> set[str]:
    """Finds the phis and selects that choose only among computed values and plain numbers."""
    choices = {}
    for name, each in definitions.items():
        if each.op == "phi" and typed(each.text)[0] == "float":
            choices[name] = [value for value, _ in incoming(each)]
        elif each.op == "select" and typed(split(each.text)[1])[0] == "float":
            choices[name] = [value_of(operand) for operand in split(each.text)[1:]]

    def is_fine(value: str) -> bool:
        if value[0] == "%":
            return value in computed or value in choices
        return not re.fullmatch(r"0x[7F]FF(?!0{13})\w{13}", value)

    while bad := [name for name, values in choices.items() if not all(map(is_fine, values))]:
        for name in bad:
            del choices[name]
    return set(choices)
