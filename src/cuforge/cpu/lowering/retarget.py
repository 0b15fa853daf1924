"""Turns a module for a GPU into one for the CPU, which the optimiser can work on."""

import re

from cuforge.cpu.lowering import calls
from cuforge.cpu.lowering.debugging import describe_dynamic_shared
from cuforge.cpu.lowering.flow import reachable
from cuforge.cpu.lowering.ir import (
    GLOBAL,
    STRING,
    Function,
    Instruction,
    Module,
    Variable,
    is_assembly,
    parse,
    suffixed,
    unquoted,
    value_of,
)
from cuforge.cpu.lowering.lines import name_of, place_of
from cuforge.cpu.lowering.program import (
    ARGUMENTS,
    HERE,
    VECTOR_ALIGNMENT,
    DeviceVariable,
    Kernel,
    Options,
    Parameter,
    Program,
    Space,
    call_graph,
    callers_of,
    references,
)
from cuforge.cpu.lowering.values import layout, rounded_up, typed

KEEP_ALIVE = "@llvm.compiler.used"
_BUILT_IN = {
    "@threadIdx": Space.THREAD_INDEX,
    "@blockIdx": Space.BLOCK_INDEX,
    "@blockDim": Space.BLOCK_SHAPE,
    "@gridDim": Space.GRID_SHAPE,
}
_NAMED_TYPE = re.compile(r'^(%(?:"[^"]*"|[-\w.$]+)) = type ', re.M)
_OF_THE_GPU = (
    (rf"addrspacecast \(ptr addrspace\(\d+\) ({GLOBAL.pattern}) to ptr\)", r"\1"),
    (r"(?<=ptr) addrspace\(\d+\)| inrange\(-?\d+, -?\d+\)| syncscope\(\"(?!single)[^\"]*\"\)", ""),
    (r"(?<= )addrspacecast ", "bitcast "),
    (
        r"call void @llvm\.nvvm\.barrier[\w.]*\((?:i32 0)?\)",
        f"call void @cuforge_barrier(ptr {HERE})",
    ),
    # Under separate compilation, clang makes the names of static kernels and variables unique.
    (r"(?:__|\.)(?:intern|static)(?:__|\.)[0-9a-f]{8,16}\b", ""),
    (r"DW_OP_constu, \d+, DW_OP_swap, DW_OP_xderef(?:, )?|, dwarfAddressSpace: \d+", ""),
    (r", value: [^@\n]*@.*", ", value: ptr null)"),  # a template's argument may yet be dropped
    (r"emissionKind: DebugDirectivesOnly", "emissionKind: LineTablesOnly"),
    (r'"Dwarf Version", i32 2', '"Dwarf Version", i32 4'),
)
_KEPT_ATTRIBUTES = ("noinline", "alwaysinline", "inlinehint", "optnone", "noreturn", "memory(")
_INFERRED_ATTRIBUTES = ("memory(", "mustprogress", "nofree", "norecurse", "nosync", "willreturn")
_EXPORTED = ("", "weak_odr", "weak")
_WEAK = ("linkonce_odr", "weak_odr", "weak")


def read(text: str, options: Options) -> Program:
    """Parses what clang made for a GPU, and lists its kernels and variables."""
    names = {name: f"%struct.{index}" for index, name in enumerate(_NAMED_TYPE.findall(text))}
    # Strings, assembly and paths may hold anything, so they stay as they are.
    parts = re.split(r'((?: c| asm (?:\w+ )*|filename: |directory: )"[^"\n]*")', text)
    code = "\0".join(parts[::2])
    code = re.sub(r'%(?:"[^"\n]*"|[a-zA-Z_][-\w.$]*)', lambda m: names.get(m[0], m[0]), code)
    code = re.sub(r"@(\d+)\b", r"@unnamed.\1", code)
    for pattern, replacement in _OF_THE_GPU:
        code = re.sub(pattern, replacement, code)
    parts[::2] = code.split("\0")
    module = parse("".join(parts), "v")
    module.other_lines = [line for line in module.other_lines if not line.startswith("target")]
    for name in [each for each in module.variables if each.startswith(("@llvm.", "@__clang"))]:
        del module.variables[name]
    module.metadata.pop("!nvvm.annotations", None)
    module.declare("@cuforge_barrier", "void", "ptr")
    module.variables.setdefault(HERE, Variable(HERE, "external", "global", "i8")).qualifiers = ""
    program = Program(module, options)
    _resolve_aliases(module)
    for variable in module.variables.values():
        _list_variable(program, variable)
    if "FullDebug" in text:
        describe_dynamic_shared(program, {new: old for old, new in names.items()})
    for function in module.defined():
        if "ptx_kernel " in function.returns:
            _list_kernel(program, function)
    return program


def adapt(program: Program) -> None:
    """Drops what nothing uses, and sets linkage and attributes."""
    module, options = program.module, program.options
    _stop_at_assembly(program)
    roots = [kernel.thread_function for kernel in program.kernels]
    roots += (name for name, each in program.variables.items() if each.space != Space.LITERAL)
    # An explicit instantiation is weak. What is only inline has a copy in each file.
    everything: list[Function | Variable] = [*module.defined(), *module.variables.values()]
    visible = (each.name for each in everything if each.linkage in _EXPORTED)
    exported = {*visible}.difference(roots) if options.relocatable else set()
    used = reachable(references(module), [*roots, *exported, HERE])
    module.functions = {name: each for name, each in module.functions.items() if name in used}
    module.variables = {name: each for name, each in module.variables.items() if name in used}
    program.variables = {name: each for name, each in program.variables.items() if name in used}
    waiting = callers_of(call_graph(module), calls.WAITS)
    for function in module.functions.values():
        _set_attributes(function, options, function.name in waiting)
        function.linkage = function.linkage if function.name in exported else "internal"
    for name, variable in program.variables.items():
        if variable.space < Space.MANAGED and module.variables[name].linkage != "external":
            _align(module.variables[name], variable)
        _set_linkage(module.variables[name], variable.space, options)
    listed = ", ".join(f"ptr {name}" for name in roots)
    content = f"[{len(roots)} x ptr] [{listed}]"
    module.variables[KEEP_ALIVE] = Variable(KEEP_ALIVE, "appending", "global", content)
    module.variables[KEEP_ALIVE].options = ['section "llvm.metadata"']
    _bound_indices(module)


def rename(module: Module, names: dict[str, str]) -> None:
    """Renames globals where they are used."""

    def renamed(text: str) -> str:
        return either.sub(lambda found: names.get(found[0], found[0]), text)

    either = re.compile(f"{STRING.pattern}|{GLOBAL.pattern}")
    if not names:
        return
    for function in module.defined():
        for each in function.instructions():
            if "@" in each.text:
                each.text = renamed(each.text)
    for variable in module.variables.values():
        variable.content = renamed(variable.content)


def _resolve_aliases(module: Module) -> None:
    aliases = [each for each in module.variables.values() if each.kind == "alias"]
    rename(module, {each.name: value_of(each.options[0]) for each in aliases})
    for each in aliases:
        del module.variables[each.name]


def _symbol(name: str) -> str:
    return unquoted(name[1:].strip('"'))


def _plain_name(symbol: str) -> str:
    """Returns the last name in a variable's mangled symbol."""
    stem = re.sub(r"(?:E|_\d|__\d+_)?(?:\.\d+)?$", "", symbol)
    for tail in (symbol, stem) if symbol.startswith("_Z") else ():
        for digits in re.finditer(r"(?=([1-9]\d*)([^\d].*))", tail):
            if int(digits[1]) == len(digits[2].encode()):
                return digits[2]
    return symbol


def _list_variable(program: Program, variable: Variable) -> None:
    if variable.name == HERE:
        return
    qualifiers, is_external = variable.qualifiers, variable.linkage == "external"
    if variable.name in _BUILT_IN:
        space = _BUILT_IN[variable.name]
    elif "addrspace(3)" in qualifiers:
        space = Space.DYNAMIC_SHARED if is_external else Space.SHARED
    elif "managed" in variable.option("section"):
        space = Space.MANAGED
    elif "addrspace(4)" in qualifiers and ("externally_init" in qualifiers or is_external):
        space = Space.CONSTANT
    elif variable.kind == "constant" and "externally_init" not in qualifiers:
        space = Space.LITERAL
    else:
        space = Space.DEVICE
    size, alignment = layout(program.module, typed(variable.content)[0])
    alignment = int(variable.option("align") or alignment)
    symbol = _symbol(variable.name)
    is_common = program.options.relocatable and variable.linkage in _WEAK
    program.variables[variable.name] = DeviceVariable(
        symbol, _plain_name(symbol), space, size, alignment, is_common
    )


def _align(variable: Variable, listed: DeviceVariable) -> None:
    listed.alignment = max(listed.alignment, VECTOR_ALIGNMENT)
    others = (each for each in variable.options if not each.startswith("align "))
    variable.options = [f"align {listed.alignment}", *others]


def _set_linkage(variable: Variable, space: Space, options: Options) -> None:
    variable.options = [each for each in variable.options if each.startswith(("align ", "!dbg "))]
    variable.qualifiers = ""
    if space > Space.MANAGED:
        # Declared, so that the optimiser draws no conclusion from its content.
        variable.linkage, variable.content = "external", typed(variable.content)[0]
        variable.kind = "global" if space.is_shared else "constant"
        return
    if variable.linkage == "external":
        return
    if space != Space.LITERAL:
        variable.qualifiers, variable.kind = "externally_initialized ", "global"
    is_shared = variable.linkage in (_EXPORTED if space == Space.LITERAL else ("", *_WEAK))
    if not (options.relocatable and is_shared):
        variable.linkage = "internal"
    elif variable.linkage:
        variable.linkage = "weak_odr"


def _list_kernel(program: Program, function: Function) -> None:
    """Lists a kernel, and makes it read its parameters from one array of bytes."""
    module, parameters, loads, end = program.module, [], [], 0
    for parameter in function.parameters:
        name, kind = value_of(parameter), typed(parameter)[0]
        copied = re.search(r"byval\((.*?)\) align (\d+)", parameter)
        size, alignment = layout(module, copied[1] if copied else kind)
        alignment = int(copied[2]) if copied else alignment
        offset = rounded_up(end, alignment)
        end = offset + size
        parameters.append(Parameter(offset, size, kind == "ptr" and alignment >= 8))
        loads.append(
            Instruction(
                f"{name}.at", "getelementptr", f"inbounds i8, ptr {ARGUMENTS}, i64 {offset}"
            )
        )
        if copied:
            copy = module.declare("@llvm.memcpy.p0.p0.i64", "void", "ptr, ptr, i64, i1")
            operands = f"ptr align {alignment} {name}, ptr align {alignment} {name}.at, i64 {size}"
            loads.insert(0, Instruction(name, "alloca", f"{copied[1]}, align {alignment}"))
            loads.append(Instruction("", "call", f"void {copy}({operands}, i1 false)"))
        else:
            loads.append(Instruction(name, "load", f"{kind}, ptr {name}.at, align {alignment}"))
    function.entry[:0] = loads
    readable = f"dereferenceable({end}) " if end else ""
    function.parameters = [f"ptr noalias readonly align 64 {readable}{ARGUMENTS}"]
    function.returns = "void"
    bound = re.search(r'"nvvm.maxntid"="(\d+)', " ".join(function.attributes))
    # Other device code can only launch it, so its own name goes to its entry in the tables.
    table, function.name = function.name, suffixed(function.name, ".thread")
    module.functions[function.name] = function
    module.functions[table] = Function(table, "void", [])
    is_shared = program.options.relocatable and function.linkage != "internal"
    linkage = ("weak_odr" if function.linkage else "") if is_shared else "internal"
    if _symbol(table).startswith("_ZL") or "_GLOBAL__N" in table:
        linkage = "internal"
    name, place = name_of(module, function.subprogram), place_of(module, function.subprogram)
    max_threads = min(int(bound[1]), 1024) if bound else 1024
    program.kernels.append(
        Kernel(_symbol(table), name, place, table, linkage, parameters, max_threads, function.name)
    )


def _set_attributes(function: Function, options: Options, waits: bool) -> None:
    if function.name.startswith("@llvm."):
        function.attributes = []
        return
    attributes = {each for each in function.attributes if each.startswith(_KEPT_ATTRIBUTES)}
    function.returns = function.returns.replace("ptx_kernel ", "")
    is_kernel = bool(function.parameters) and function.parameters[0].endswith(ARGUMENTS)
    if function.blocks:
        # Ours have no lines, so that all they do is put down to the line that calls them.
        if not is_kernel and (not function.subprogram or (waits and options.optimize)):
            attributes = attributes - {"noinline", "optnone"} | {"alwaysinline"}
        attributes |= {"uwtable", "null_pointer_is_valid"}
        if not options.optimize:
            attributes.add('"frame-pointer"="all"')
        if options.os != "windows":  # where large frames are always probed
            attributes.add('"probe-stack"="inline-asm"')
        if not is_kernel:  # another thread may write there during a barrier
            function.parameters = [each.replace(" noalias", "") for each in function.parameters]
    elif function.name.startswith("@cuforge_"):
        attributes.add("nomerge")  # merged calls would lose their lines
    function.attributes = sorted({*attributes, "nounwind", *(["convergent"] if waits else [])})


def reset_attributes(function: Function) -> None:
    """Forgets what the optimiser found out about a function, which later passes make untrue."""
    kept = (each for each in function.attributes if not each.startswith(_INFERRED_ATTRIBUTES))
    # A tail call would drop the caller's line from the finding of a fault. Until now they were
    # allowed, since nvcc too makes a loop of such recursion.
    function.attributes = [*kept, '"disable-tail-calls"="true"']


def _stop_at_assembly(program: Program) -> None:
    """Makes inline PTX stop the program where it is reached. Empty assembly stays."""
    for function in program.module.defined():
        for block in function.blocks.values():
            for index, each in reversed([*enumerate(block)]):
                if not is_assembly(each):
                    continue
                start, template, _, constraints, end = each.text.split('"', 4)
                if not re.sub(r"(?s)//[^\n]*|/\*.*?\*/", "", unquoted(template)).strip():
                    registers = re.sub(r"(?<![\w{])[fdhlc](?!\w)", "r", constraints)
                    each.text = f'{start}"", "{registers}"{end}'
                    continue
                stop = program.module.declare("@cuforge_inline_ptx", "void", "ptr")
                block[index : index + 1] = [each.beside("", "call", f"void {stop}(ptr {HERE})")]
                if each.result:
                    block.insert(
                        index, each.beside(each.result, "freeze", f"{typed(start)[0]} poison")
                    )


def _bound_indices(module: Module) -> None:
    """Tells the optimiser how large the indices of a thread and a block can be."""
    ranges = {"@threadIdx": (0, 1024), "@blockDim": (1, 1025), "@blockIdx": (0, 2**31 - 1)}
    ranges["@gridDim"] = (1, -(2**31))
    nodes = {name: module.new_node(f"!{{i32 {a}, i32 {b}}}") for name, (a, b) in ranges.items()}
    for function in module.defined():
        for each in function.instructions():
            if each.op == "load" and each.text.startswith("i32, ") and "@" in each.text:
                found = GLOBAL.search(each.text)
                if found and found[0] in nodes:
                    each.notes = f", !range {nodes[found[0]]}"
