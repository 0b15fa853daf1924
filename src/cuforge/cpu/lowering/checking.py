"""Adds the hooks that only `check` has: for what an address alone does not show.

runtime/hooks/device_hooks.h declares them.
"""

import functools
import re
from collections.abc import Mapping

from cuforge.cpu.lowering.ir import Function, Instruction, Module, split, unquoted, value_of
from cuforge.cpu.lowering.lines import field, place_of
from cuforge.cpu.lowering.program import INDIRECT, DeviceVariable, Program, Space, call_graph
from cuforge.cpu.lowering.tables import pad
from cuforge.cpu.lowering.values import accesses, constant, layout, typed, whole_address
from cuforge.cpu.lowering.watching import hook, size_of

_GAP = 256  # kVariableGap in runtime/checks/spans.h
_LEAST_ALIGNMENT = 16  # so that any array may be read as vectors, as on a GPU


def mark_kernel_ends(program: Program) -> None:
    """Says at each kernel's end whether the thread came by a `return`. It precedes inlining."""
    module = program.module
    read = functools.cache(_lines_of)

    def position(each: Instruction) -> tuple[str, int, int]:
        return *place_of(module, each.location), int(field(module, each.location, "column") or 0)

    def is_at_return(file: str, line: int, column: int) -> bool:
        text = b"".join(read(file)[line - 1 : line])
        return bool(column and re.match(rb"return\b", text[column - 1 :]))

    for kernel in program.kernels:
        function = module.functions[kernel.thread_function]
        ends = {label for label, block in function.blocks.items() if block[-1].op == "ret"}
        jumps = [block for block in function.blocks.values() if block[-1].op == "br"]
        # All that a macro expands to has one position, so its `return` has that of its `if`.
        tests = {position(block[-1]) for block in jumps if block[-1].text.startswith("i1 ")}
        flag = function.new_name("returned")
        for block in jumps:
            jump, where = block[-1], position(block[-1])
            if not jump.text.startswith("label ") or not jump.location:
                continue
            is_of_macro = len(block) == 1 and where in tests and value_of(jump.text) in ends
            if is_of_macro or is_at_return(*where):
                block.insert(-1, jump.beside("", "store", f"i1 true, ptr {flag}, align 1"))
        for label in sorted(ends):
            block, value = function.blocks[label], function.new_name("returned")
            block[-1:-1] = [
                block[-1].beside(value, "load", f"i1, ptr {flag}, align 1"),
                hook(module, block[-1], "end", f"i1 zeroext {value}"),
            ]
        function.entry[:0] = [
            Instruction(flag, "alloca", "i1, align 1"),
            Instruction("", "store", f"i1 false, ptr {flag}, align 1"),
        ]


def _lines_of(file: str) -> list[bytes]:
    try:
        with open(file, "rb") as source:
            return source.read().splitlines()
    except OSError:  # a #line directive may name any file
        return []


def add_checks(program: Program) -> None:
    _list_callable_functions(program)
    for function in program.module.defined():
        _watch_addresses(program, function)
        _watch_virtual_calls(program.module, function)
    _leave_gaps(program)


def _watch_addresses(program: Program, function: Function) -> None:
    """Tests the indices of named variables and the targets of calls."""
    module = program.module
    definitions, names = function.definitions(), _local_names(module, function)
    for block in function.blocks.values():
        rebuilt = []
        for each in block:
            for pointer, _, _ in accesses(each):
                rebuilt += _bounds_test(program, definitions, names, each, pointer)
            if each.callee.startswith("%"):
                rebuilt.append(hook(module, each, "call", f"ptr {each.callee}"))
            rebuilt.append(each)
        block[:] = rebuilt


def _watch_virtual_calls(module: Module, function: Function) -> None:
    definitions = function.definitions()
    for block in function.blocks.values():
        for call in [each for each in block if each.callee.startswith("%")]:
            load = _load_of_virtual_table(module, definitions, call)
            if load and load in block:
                test = hook(module, call, "virtual_call", f"ptr {load.result}")
                block.insert(block.index(load) + 1, test)


def _local_names(module: Module, function: Function) -> dict[str, str]:
    declared = (split(each.text[1:]) for each in function.instructions() if each.op[0] == "#")
    return {value_of(parts[0]): unquoted(field(module, parts[1], "name")) for parts in declared}


def _bounds_test(
    program: Program,
    definitions: Mapping[str, Instruction],
    names: Mapping[str, str],
    access: Instruction,
    pointer: str,
) -> list[Instruction]:
    module = program.module
    start, offset, indices = whole_address(module, definitions, pointer)
    root, variable = definitions.get(start), program.variables.get(start)
    if root and root.op == "alloca" and len(split(root.text)) == 2:
        kind, name = typed(root.text)[0], names.get(start, "")
    elif variable and variable.space <= Space.MANAGED and start in module.variables:
        kind, name = typed(module.variables[start].content)[0], _name_of(module, start)
    else:
        return []
    extent, size = layout(module, kind)[0], size_of(module, access)
    known_size = constant(size)
    if not extent or (not indices and known_size and 0 <= offset <= extent - known_size):
        return []
    count = int(kind[1:].partition(" ")[0]) if kind[0] == "[" else 0
    operands = (f"ptr {pointer}", f"i64 {size}", f"ptr {start}", f"i64 {extent}", f"i64 {count}")
    return [hook(module, access, "bounds", *operands, f"ptr {program.text(name)}")]


def _name_of(module: Module, variable: str) -> str:
    """Returns the name that the source gives a global variable; empty for a literal."""
    described = field(module, module.variables[variable].option("!dbg"), "var")
    return unquoted(field(module, described, "name"))


def _load_of_virtual_table(
    module: Module, definitions: Mapping[str, Instruction], call: Instruction
) -> Instruction | None:
    """Finds the load of a table that has the callee, from an object that the call passes."""
    entry = definitions.get(call.callee)
    if not entry or entry.op != "load":
        return None
    table = definitions.get(whole_address(module, definitions, accesses(entry)[0].pointer).base)
    if not table or table.op != "load":
        return None
    return table if accesses(table)[0].pointer in map(value_of, call.arguments) else None


def _list_callable_functions(program: Program) -> None:
    """Puts each function whose address is taken among the module's literals."""
    kernels = {kernel.table for kernel in program.kernels}
    for name in call_graph(program.module)[INDIRECT]:
        if name not in kernels:
            program.variables[name] = DeviceVariable("", "", Space.LITERAL, 1, 1)


def _leave_gaps(program: Program) -> None:
    """Leaves unused bytes after each variable, where an overrun through a pointer shows."""
    for name, listed in program.variables.items():
        variable = program.module.variables.get(name)
        if not variable or listed.space >= Space.MANAGED or variable.linkage == "external":
            continue
        if listed.space == Space.LITERAL:
            listed.name = _name_of(program.module, name)
        if listed.space != Space.DEVICE:  # which has padding in every build
            pad(variable, _GAP)
        others = [each for each in variable.options if not each.startswith("align ")]
        variable.options = [f"align {max(listed.alignment, _LEAST_ALIGNMENT)}", *others]
