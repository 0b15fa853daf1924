"""Gives a GPU's result where C++ leaves one open: conversions, shifts, divisions and NaNs."""

import re
import struct

from cuforge.cpu.lowering import calls
from cuforge.cpu.lowering.flow import incoming, set_incoming
from cuforge.cpu.lowering.ir import Function, Instruction, Module, split, value_of
from cuforge.cpu.lowering.program import HERE
from cuforge.cpu.lowering.values import constant, result_type, typed

_NAN = "0x7FFFFFFFE0000000"  # the float 0x7fffffff, as the IR writes it
_SUFFIXES = {"float": "f32", "double": "f64"}
_TO_INTEGER = re.compile(r"@(?:llvm\.)?ll?(rint|round)(?:f|\.i\d+\.f\d+)?")
# The headers define these, in a form that the compiler can vectorise.
_OWN_MATH = re.compile(
    r"@(?:llvm\.(exp2?|log|tanh|sin|cos|pow)\.f32|(exp2?|log|tanh|sin|cos|pow)f)"
)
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
    return module.define_inline(f"{op}.{source}.{kind}", kind, f"{source} %x", body)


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
    return module.define_inline(f"{op}.{kind}", kind, f"{kind} %x, {kind} %y", body)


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
    return module.define_inline(f"{op}.{kind}", kind, f"{kind} %x, {kind} %y", body)


def _extreme(module: Module, which: str, kind: str) -> str:
    """A number wins against a NaN, and -0 is less than +0. LLVM's minimumnum lets some NaNs win."""
    word = "i32" if kind == "float" else "i64"
    body = [
        f"%wins = fcmp {'olt' if which == 'min' else 'ogt'} {kind} %y, %x",
        f"%x.is.nan = fcmp uno {kind} %x, 0.0",
        "%takes.y = or i1 %wins, %x.is.nan",
        f"%chosen = select i1 %takes.y, {kind} %y, {kind} %x",
        f"%x.bits = bitcast {kind} %x to {word}",
        f"%y.bits = bitcast {kind} %y to {word}",
        f"%tie.bits = {'or' if which == 'min' else 'and'} {word} %x.bits, %y.bits",
        f"%tie = bitcast {word} %tie.bits to {kind}",
        f"%is.tie = fcmp oeq {kind} %x, %y",
        f"%result = select i1 %is.tie, {kind} %tie, {kind} %chosen",
    ]
    if kind == "double":
        body.append("ret double %result")
    else:
        body.append("%is.nan = fcmp uno float %result, 0.0")
        body += [f"%settled = select i1 %is.nan, float {_NAN}, float %result", "ret float %settled"]
    return module.define_inline(f"{which}.{kind}", kind, f"{kind} %x, {kind} %y", body)


def test_divisors_inline(module: Module, function: Function) -> None:
    """Calls the runtime only where a divisor is zero, and drops the tests that cannot fail."""
    for block in function.blocks.values():
        block[:] = [e for e in block if e.callee != calls.DIVIDED or "false," not in e.text]
        for each in (each for each in block if each.callee == calls.DIVIDED):
            warn = module.declare("@cuforge_divided_by_zero", "void", "ptr", "cold nounwind")
            body = ["br i1 %is.zero, label %zero, label %end", "zero:"]
            body += [f"call void {warn}(ptr %site)", "br label %end", "end:", "ret void"]
            test = module.define_inline("divided", "void", "i1 zeroext %is.zero, ptr %site", body)
            each.text = each.text.replace(calls.DIVIDED, test)


def _library_call(module: Module, function: Function, call: Instruction) -> list[Instruction]:
    callee = call.callee
    if callee not in module.functions or module.functions[callee].blocks:
        return [call]
    if found := _MIN_MAX.fullmatch(callee):
        call.text = call.text.replace(callee, _extreme(module, found[1], typed(call.text)[0]))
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
    # A sum that starts from a loaded value must not settle at each step of its loop.
    seen = {name for each in function.instructions() if _shows_bits(each) for name in each.locals()}

    def settled(name: str, code: list[Instruction], beside: Instruction) -> str:
        if name not in computed:
            return name

        def add(op: str, text: str) -> str:
            code.append(beside.beside(function.new_name("settled"), op, text))
            return code[-1].result

        is_nan = add("fcmp", f"uno float {name}, 0.0")
        if definitions[name].op not in ("call", "phi", "select"):
            return add("select", f"i1 {is_nan}, float {_NAN}, float {name}")
        # In integers, or the compiler would take a square root's NaN for as good as ours.
        mask, bits = add("sext", f"i1 {is_nan} to i32"), add("bitcast", f"float {name} to i32")
        ones, sign = add("or", f"i32 {bits}, {mask}"), add("shl", f"i32 {mask}, 31")
        return add("bitcast", f"i32 {add('xor', f'i32 {ones}, {sign}')} to float")

    endings: dict[str, list[Instruction]] = {label: [] for label in function.blocks}
    for block in function.blocks.values():
        rebuilt: list[Instruction] = []
        for each in block:
            if each.op == "phi" and each.result not in seen:
                pass
            elif each.op == "phi" and each.result not in computed:
                pairs = dict.fromkeys(incoming(each))
                shown = {label: settled(value, endings[label], each) for value, label in pairs}
                set_incoming(each, [(shown[label], label) for _, label in incoming(each)])
            elif each.result not in computed and _shows_bits(each):
                each.rename(
                    {name: settled(name, rebuilt, each) for name in {*each.locals()} & computed}
                )
            rebuilt.append(each)
        block[:] = rebuilt
    for label, code in endings.items():
        function.blocks[label][-1:-1] = code


def _shows_bits(each: Instruction) -> bool:
    return not (
        _is_arithmetic(each) or each.op in ("fcmp", "fptosi", "fptoui") or each.op[0] == "#"
    )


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
