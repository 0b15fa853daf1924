"""Passes the arguments for a `...` as a GPU does: through a pointer to a struct of them.

clang has written each `va_arg` for that, which a CPU's own way of passing them would not serve.
"""

import re

from cuforge.cpu.lowering.ir import Function, Instruction, Module, split, value_of
from cuforge.cpu.lowering.values import typed

_EXTRA = "%extra.arguments"
_SIGNATURE = re.compile(r"\(([^()]*)\.\.\.\) ")
_ATTRIBUTES = re.compile(r"^(?:(?:signext|zeroext|noundef) )+")


def pack_arguments(module: Module) -> None:
    for function in module.functions.values():
        if function.parameters[-1:] == ["..."]:
            function.parameters[-1] = f"ptr {_EXTRA}"
        variables: list[Instruction] = []
        for block in function.blocks.values():
            block[:] = [new for each in block for new in _packed(function, each, variables)]
        if variables:
            function.entry[:0] = variables


def _packed(
    function: Function, call: Instruction, variables: list[Instruction]
) -> list[Instruction]:
    callee = call.callee
    if callee.startswith("@llvm.va_start"):
        return [call.beside("", "store", f"ptr {_EXTRA}, {call.arguments[0]}, align 8")]
    if callee.startswith("@llvm.va_copy"):
        target, source = call.arguments
        load = call.beside(function.new_name("position"), "load", f"ptr, {source}, align 8")
        return [load, call.beside("", "store", f"ptr {load.result}, {target}, align 8")]
    if callee.startswith("@llvm.va_end"):
        return []
    if not callee or not (signature := _SIGNATURE.search(call.text)):
        return [call]
    count, arguments, made = len(split(signature[1])), call.arguments, []
    values = []
    for argument in arguments[count:]:
        kind, value = typed(argument)
        if copied := re.search(r"byval\((.*?)\)", value):
            kind, source, value = copied[1], value_of(value), function.new_name("copied")
            made.append(call.beside(value, "load", f"{kind}, ptr {source}, align 1"))
        values.append((kind, _ATTRIBUTES.sub("", value)))
    struct, name = f"{{ {', '.join(kind for kind, _ in values)} }}", function.new_name("packed")
    variables.append(Instruction(name, "alloca", f"{struct}, align 16"))
    for index, (kind, value) in enumerate(values):
        place = f"{name}.{index}"
        made.append(
            call.beside(place, "getelementptr", f"{struct}, ptr {name}, i32 0, i32 {index}")
        )
        made.append(call.beside("", "store", f"{kind} {value}, ptr {place}, align 1"))
    passed = ", ".join([*arguments[:count], f"ptr {name}"])
    call.text = f"{call.text[: signature.start()]}{callee}({passed})"
    return [*made, call]
