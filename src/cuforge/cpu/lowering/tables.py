"""Writes what the runtime reads of a module: its kernels, its variables and the lines of its calls.

The layouts are those of runtime/src/module.h.
"""

import re

from cuforge.cpu.lowering import calls
from cuforge.cpu.lowering.flow import Flow, reachable
from cuforge.cpu.lowering.ir import Function, Instruction, Variable, parse_blocks, suffixed
from cuforge.cpu.lowering.lines import place_of
from cuforge.cpu.lowering.program import (
    HERE,
    INDIRECT,
    Kernel,
    Program,
    Space,
    call_graph,
    references,
)
from cuforge.cpu.lowering.retarget import rename
from cuforge.cpu.lowering.values import typed

_PADDING = 48 << 10  # kVariablePadding in runtime/src/variables.h


def list_bound_variables(program: Program) -> None:
    """Finds the variables that each kernel may use, and that the runtime must place for it."""
    module = program.module
    graph, used = call_graph(module), references(module)
    edges = {name: [*used.get(name, ()), *graph.get(name, ())] for name in {*used, *graph}}
    bound = [name for name, each in program.variables.items() if each.space.is_bound]
    # Debuggers show these even where nothing uses them.
    built_in = [name for name in bound if program.variables[name].space >= Space.THREAD_INDEX]
    tables = {kernel.table for kernel in program.kernels}
    elsewhere = {name for name, each in module.functions.items() if not each.blocks} - tables
    elsewhere = {name for name in elsewhere if not calls.is_provided(name)} | {INDIRECT}
    for kernel in program.kernels:
        reached = reachable(edges, [kernel.thread_function, *built_in])
        kernel.variables = [name for name in bound if name in reached]
        kernel.calls_elsewhere = not elsewhere.isdisjoint(reached)
    entries = [
        each.name for each in module.defined() if each.linkage not in ("internal", "private")
    ]
    reached = reachable(edges, [*entries, INDIRECT, *built_in])
    program.exported = [name for name in bound if name in reached]


def slot_of(name: str) -> str:
    return suffixed(name, ".slot")


def bind_variables(program: Program, function: Function) -> None:
    """Makes a function read the address of each bound variable from its slot."""
    names, loads = {}, []
    for name in sorted(function.globals()):
        if (space := program.space(name)) is not None and space.is_bound:
            local = names[name] = function.new_name("bound")
            slot = program.module.declare("@llvm.threadlocal.address.p0", "ptr", "ptr")
            loads.append(Instruction(f"{local}.slot", "call", f"ptr {slot}(ptr {slot_of(name)})"))
            size = program.module.new_node(f"!{{i64 {max(program.variables[name].size, 1)}}}")
            notes = f", !dereferenceable {size}" if space != Space.DYNAMIC_SHARED else ""
            loads.append(Instruction(local, "load", f"ptr, ptr {local}.slot, align 8", notes=notes))
    pattern = re.compile(rf"(?:{'|'.join(map(re.escape, names))})(?![-\w.$])")
    for each in function.instructions() if names else ():
        if "@" in each.text and each.op[0] != "#":
            each.text = pattern.sub(lambda found: names[found[0]], each.text)
    function.entry[:0] = loads


def place_calls(program: Program) -> None:
    """Gives each call of the runtime its line, and a step that grows along every path."""
    module, step = program.module, 0
    graph = call_graph(module)
    depth = {name: len(reachable(graph, [name])) for name in graph}
    for function in sorted(module.defined(), key=lambda each: depth[each.name]):  # callees first
        if HERE not in function.globals():
            continue
        flow = Flow(function)
        for label in [*flow.order, *(function.blocks.keys() - flow.successors.keys())]:
            for each in function.blocks[label]:
                if HERE in each.text:
                    step += 1
                    place = place_of(module, each.location or function.subprogram)
                    each.text = each.text.replace(HERE, program.constant(program.site(place, step)))
    module.variables.pop(HERE, None)


def write_tables(program: Program) -> None:
    module = program.module
    entries = {
        name: _variable_entry(program, name)
        for name in program.variables
        if _has_entry(program, name)
    }
    for kernel in program.kernels:
        module.functions.pop(kernel.table, None)
        content = _kernel_entry(program, kernel, entries)
        module.variables[kernel.table] = Variable(kernel.table, kernel.linkage, "global", content)
    lists = (
        [kernel.table for kernel in program.kernels],
        [*entries.values()],
        [entries[name] for name in program.exported if name in entries],
    )
    if program.options.relocatable:
        _keep_apart_from_the_host(program, lists[0])
    name = f"@{program.options.symbol}"
    content = _struct(*(f"ptr {_list(program, each)}" for each in lists))
    module.variables[name] = Variable(name, "hidden", "constant", content)


def _has_entry(program: Program, name: str) -> bool:
    variable = program.module.variables.get(name)
    is_bound = program.variables[name].space.is_bound
    is_defined = variable is not None and variable.linkage != "external"
    return is_bound or is_defined or name in program.module.functions


def _struct(*fields: str) -> str:
    kinds = (each[: each.index("}") + 1] if each[0] == "{" else each.split()[0] for each in fields)
    return f"{{ {', '.join(kinds)} }} {{ {', '.join(fields)} }}"


def _list(program: Program, names: list[str]) -> str:
    listed = ", ".join(f"ptr {name}" for name in [*names, "null"])
    return program.constant(f"[{len(names) + 1} x ptr] [{listed}]")


def pad(variable: Variable, size: int) -> None:
    """Keeps an overrun away from the host's variables, which lie next to this one."""
    kind, padding = typed(variable.content)[0], f"[{size} x i8]"
    values = f"{variable.content}, {padding} zeroinitializer"
    variable.content = f"{{ {kind}, {padding} }} {{ {values} }}"


def _variable_entry(program: Program, name: str) -> str:
    module, variable = program.module, program.variables[name]
    address, locate = name, "null"
    if variable.space == Space.DEVICE:
        pad(module.variables[name], _PADDING)
    if variable.space.is_bound:
        linkage = "weak_odr" if variable.is_common and variable.space.is_shared else "internal"
        slot = module.variables[slot_of(name)] = Variable(
            slot_of(name), linkage, "global", "ptr null"
        )
        slot.qualifiers, slot.options = _thread_local(program), ["align 8"]
        if name in module.variables and (debug := module.variables[name].option("!dbg")):
            # A debugger follows the slot.
            module.metadata[debug] = module.metadata[debug].replace("ion()", "ion(DW_OP_deref)")
            module.variables[name].options.remove(f"!dbg {debug}")
            slot.options.append(f"!dbg {debug}")
        if variable.space != Space.MANAGED:
            module.variables.pop(name, None)
            address = "null"
        locate = suffixed(name, ".locate")
        finder = module.declare("@llvm.threadlocal.address.p0", "ptr", "ptr")
        module.functions[locate] = Function(locate, "ptr", [])
        body = f"  %slot = call ptr {finder}(ptr {slot.name})\n  ret ptr %slot"
        module.functions[locate].blocks = parse_blocks(body)
    entry = program.constant(
        _struct(
            f"ptr {program.text(variable.symbol)}",
            f"ptr {program.text(variable.name)}",
            f"ptr {address}",
            f"ptr {locate}",
            f"i64 {variable.size}",
            f"i32 {variable.alignment}",
            f"i32 {variable.space.value}",
        )
    )
    if variable.space == Space.MANAGED:  # the runtime moves it
        module.variables[entry].kind = "global"
    return entry


def _thread_local(program: Program) -> str:
    return "thread_local " if program.options.may_be_shared else "thread_local(localexec) "


def _kernel_entry(program: Program, kernel: Kernel, entries: dict[str, str]) -> str:
    parameters = [
        _struct(f"i32 {each.offset}", f"i32 {each.size}", f"i32 {int(each.may_hold_pointers)}")
        for each in kernel.parameters
    ]
    listed = f"[{len(parameters)} x {{ i32, i32, i32 }}] [{', '.join(parameters)}]"
    variables = [entries[name] for name in kernel.variables if name in entries]
    return _struct(
        f"ptr {program.text(kernel.symbol)}",
        f"ptr {program.text(kernel.name)}",
        program.site(kernel.place),
        f"ptr {kernel.thread_function or 'null'}",
        f"ptr {kernel.block_function or 'null'}",
        f"ptr {program.constant(listed) if parameters else 'null'}",
        f"ptr {_list(program, variables)}",
        f"i32 {len(parameters)}",
        f"i32 {max((each.offset + each.size for each in kernel.parameters), default=0)}",
        f"i32 {kernel.max_threads}",
        f"i32 {int(kernel.calls_elsewhere)}",
        f"i64 {kernel.storage_bytes}",
        "i64 0",
        "i64 0",
    )


def _keep_apart_from_the_host(program: Program, tables: list[str]) -> None:
    """Renames what other files can see, since the host side has the same names."""
    module = program.module
    everything: list[Function | Variable] = [*module.functions.values(), *module.variables.values()]
    seen = [each for each in everything if each.linkage not in ("internal", "private")]
    seen += (each for each in module.functions.values() if not each.blocks and each.linkage)
    names = {
        each.name: suffixed(each.name, ".device")
        for each in seen
        if not calls.is_provided(each.name)
        # A managed variable of another file is the host's own.
        and not (each.linkage == "external" and program.space(each.name) == Space.MANAGED)
    }
    rename(module, names)
    tables[:] = [names.get(name, name) for name in tables]
    for each in seen:
        each.name = names.get(each.name, each.name)
        if each.linkage == "weak_odr" and program.options.os != "macos":
            module.other_lines.append(f"${each.name[1:]} = comdat any")
            if isinstance(each, Variable):
                each.options.insert(0, "comdat")
            else:
                each.attributes = [*each.attributes, "comdat"]
