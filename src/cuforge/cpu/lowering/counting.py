"""Marks the path of each thread, from which `profile` puts warps back together.

It runs before our headers' functions are inlined, so that their branches are not taken for the
program's. runtime/counters/entry_points.cpp defines the hooks.
"""

from collections.abc import Mapping

from cuforge.cpu.lowering import calls
from cuforge.cpu.lowering.ir import Function, Instruction, Module
from cuforge.cpu.lowering.lines import field
from cuforge.cpu.lowering.program import Program
from cuforge.cpu.lowering.values import accesses, address_of, root_of
from cuforge.cpu.lowering.watching import hook

_FREE = {"alloca", "phi", "freeze", "extractvalue", "insertvalue", "ret", "unreachable"}
_FREE |= {"zext", "sext", "trunc", "bitcast", "ptrtoint", "inttoptr"}


def mark_paths(program: Program) -> None:
    module = program.module
    for function in module.defined():
        if function.subprogram:
            _mark_stretches(module, function)
        _mark_calls(module, function)
    for kernel in program.kernels:
        function = module.functions[kernel.thread_function]
        function.entry.insert(0, hook(module, function.entry[0], "thread_start"))
        for block in function.blocks.values():
            if block[-1].op == "ret":
                block.insert(-1, hook(module, block[-1], "thread_end"))


def _mark_stretches(module: Module, function: Function) -> None:
    """Announces each stretch of one line without jumps, and its length in a GPU's instructions."""
    definitions = function.definitions()
    for block in function.blocks.values():
        starts, last_line = [], ""
        for index, each in enumerate(block):
            line = field(module, each.location, "line") if each.op != "phi" else ""
            if line not in ("", "0", last_line):
                starts.append(index)
                last_line = line
        # Lanes wait for each other at stretches, so even a block that only jumps needs one.
        starts, end = starts or [len(block) - 1], len(block)
        for start in reversed(starts):
            length = sum(_is_issued(module, definitions, each) for each in block[start:end])
            if length or start == starts[0]:
                block.insert(start, hook(module, block[start], "stretch", f"i32 {length}"))
            end = start


def _is_issued(module: Module, definitions: Mapping[str, Instruction], each: Instruction) -> bool:
    """Says whether a GPU, which keeps local variables in registers, has such an instruction."""
    if each.op in _FREE or each.op[0] == "#":
        return False
    if each.op == "br":
        return not each.text.startswith("label ")
    if each.op == "getelementptr":
        return bool(address_of(module, each).indices)
    roots = [definitions.get(root_of(definitions, access.pointer)) for access in accesses(each)]
    return not roots or any(not root or root.op != "alloca" for root in roots)


def _mark_calls(module: Module, function: Function) -> None:
    """Brackets each call, since what a function does is counted apart for each of its callers."""
    for block in function.blocks.values():
        for index, each in reversed([*enumerate(block)]):
            callee = module.functions.get(each.callee)
            if (callee and callee.blocks) or (each.callee and not calls.is_provided(each.callee)):
                before, after = (hook(module, each, name) for name in ("enter", "leave"))
                block[index : index + 1] = [before, each, after]
