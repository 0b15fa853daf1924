"""Gives device code an address space of its own, and a GPU's rule of alignment.

In memory a pointer is its real address minus OFFSET, which the host cannot use; and a pointer of
the host's, plus OFFSET, leads nowhere. In registers it is real, so an access costs nothing more.
runtime/src/addresses.h is the other half.
"""

import re
from collections.abc import Mapping

from cuforge.cpu.lowering.flow import incoming, set_incoming
from cuforge.cpu.lowering.ir import GLOBAL, STRING, Function, Instruction, Module, split, value_of
from cuforge.cpu.lowering.program import ARGUMENTS, VECTOR_ALIGNMENT, Program
from cuforge.cpu.lowering.values import accesses, constant, result_type, typed, whole_address

OFFSET = 1 << 44
_MISALIGNED_TRAP = 0x4000_0000_0000
_NULL = "%null.address"
_EXPRESSION = re.compile(
    r"\b(getelementptr(?: inbounds| nusw| nuw)*|ptrtoint|ptrtoaddr|inttoptr|bitcast|trunc"
    r"|(?:add|sub|xor)(?: nuw| nsw)*) \(([^()]*)\)"
)
_CONSTANT_POINTER = re.compile(
    rf"{STRING.pattern}|(?<=ptr )(?:{GLOBAL.pattern}"
    r"|getelementptr[ a-z]* \((?:[^()]|\([^()]*\))*\))"
)
_HOLDS_POINTER = re.compile(r"\bptr (?:@|null|getelementptr|inttoptr)")
_TAKE_AGGREGATES = ("select", "store", "ret", "insertvalue", "extractvalue")


def expand_constants(function: Function) -> None:
    """Turns constant expressions and aggregates with pointers into instructions at the start."""
    names: dict[str, str] = {}
    added = []

    def expanded(found: re.Match[str]) -> str:
        if found[0] not in names:
            names[found[0]] = function.new_name("constant")
            op, _, flags = found[1].partition(" ")
            operands = found[2]
            if op in ("add", "sub", "xor"):
                first, second = split(operands)
                operands = f"{first}, {value_of(second)}"
            added.append(Instruction(names[found[0]], op, f"{flags} {operands}".lstrip()))
        return names[found[0]]

    def without_expressions(text: str) -> str:
        while _EXPRESSION.search(text):
            text = _EXPRESSION.sub(expanded, text)
        return text

    def built(kind: str, value: str) -> str:
        if not value.startswith(("{", "<{", "[")) or not _HOLDS_POINTER.search(value):
            return value
        whole = "zeroinitializer"
        for index, member in enumerate(split(value.strip("<>")[1:-1])):
            part = f"{typed(member)[0]} {without_expressions(built(*typed(member)))}"
            text, whole = f"{kind} {whole}, {part}, {index}", function.new_name("constant")
            added.append(Instruction(whole, "insertvalue", text))
        return whole

    for each in function.instructions():
        if each.op == "phi" and _HOLDS_POINTER.search(each.text):
            kind = typed(each.text)[0]
            set_incoming(each, [(built(kind, value), label) for value, label in incoming(each)])
        elif each.op in _TAKE_AGGREGATES and _HOLDS_POINTER.search(each.text):
            for kind, value in map(typed, filter(_HOLDS_POINTER.search, split(each.text))):
                each.text = each.text.replace(f"{kind} {value}", f"{kind} {built(kind, value)}", 1)
        if " (" in each.text and each.op[0] != "#":
            each.text = without_expressions(each.text)
    function.entry[:0] = added


def _moved_constants(text: str) -> str:
    def moved(found: re.Match[str]) -> str:
        is_string = found[0].startswith('c"')
        return found[0] if is_string else f"getelementptr (i8, ptr {found[0]}, i64 {-OFFSET})"

    return _CONSTANT_POINTER.sub(moved, text)


def move_initial_values(module: Module) -> None:
    for name, variable in module.variables.items():
        # A table that ends in .rel holds distances, not pointers.
        if "ptr" in variable.content and not name.rstrip('"').endswith(".rel"):
            variable.content = _moved_constants(variable.content)


def move_pointers(module: Module, function: Function) -> None:
    """Adds OFFSET to each pointer from memory or a number, and takes it off on the way back."""
    variables = _pointer_variables(function)
    uses_null = False
    for block in function.blocks.values():
        rebuilt = []
        for each in block:
            if each.op[0] == "#":
                rebuilt.append(each)
                continue
            if "null" in each.text:
                each.text, count = re.subn(r"(?<=[ (])null(?![.\w])", _NULL, each.text)
                uses_null |= bool(count)
            is_variable = each.op in ("load", "store") and accesses(each)[0].pointer in variables
            uses_null |= is_variable
            rebuilt += _readable(function, each) if is_variable else _moved(module, function, each)
        block[:] = rebuilt
    if uses_null:
        function.entry.insert(0, Instruction(_NULL, "inttoptr", f"i64 {OFFSET} to ptr"))


def _moved(module: Module, function: Function, each: Instruction) -> list[Instruction]:
    op, made = each.op, [each]
    leaving = {"store": (0,), "ptrtoint": (0,), "ptrtoaddr": (0,), "cmpxchg": (1, 2)}
    leaving |= dict.fromkeys(("insertvalue", "insertelement", "atomicrmw"), (1,))
    if op in leaving and "ptr " in each.text:
        operands = split(each.text)
        for position in leaving[op]:
            kind, rest = typed(operands[position])
            if kind == "ptr":
                value, name = rest.split()[0], function.new_name("visible")
                made.insert(
                    0, each.beside(name, "getelementptr", f"i8, ptr {value}, i64 {-OFFSET}")
                )
                operands[position] = operands[position].replace(f"ptr {value}", f"ptr {name}", 1)
        each.text = ", ".join(operands)
    arrives = op in ("load", "inttoptr", "extractvalue", "extractelement", "atomicrmw")
    if arrives and result_type(module, each) == "ptr":
        real, each.result = each.result, function.new_name("visible")
        made.append(each.beside(real, "getelementptr", f"i8, ptr {each.result}, i64 {OFFSET}"))
    return made


def _pointer_variables(function: Function) -> set[str]:
    """Finds the local pointers whose own address is never taken."""
    found = {
        each.result
        for each in function.entry
        if each.op == "alloca" and each.text.startswith("ptr, a")
    }
    for each in function.instructions() if found else ():
        if each.op[0] != "#" and not each.callee.startswith("@llvm.lifetime."):
            names = each.locals()
            if each.op in ("load", "store") and each.text.startswith(("ptr ", "ptr,")):
                names = names[:-1] if accesses(each)[0].pointer[0] == "%" else names
            found.difference_update(names)
    return found


def _readable(function: Function, access: Instruction) -> list[Instruction]:
    """Keeps a real address in such a variable, and 0 for null, so that a debugger can follow it."""
    name = function.new_name("stored")
    if access.op == "store":
        value = typed(split(access.text)[0])[1]
        access.text = access.text.replace(f"ptr {value}", f"ptr {name}", 1)
        test = access.beside(f"{name}.is.null", "icmp", f"eq ptr {value}, {_NULL}")
        return [
            test,
            access.beside(name, "select", f"i1 {test.result}, ptr null, ptr {value}"),
            access,
        ]
    result, access.result = access.result, name
    test = access.beside(f"{name}.is.null", "icmp", f"eq ptr {name}, null")
    return [
        access,
        test,
        access.beside(result, "select", f"i1 {test.result}, ptr {_NULL}, ptr {name}"),
    ]


def align_local_arrays(function: Function) -> None:
    """Lets a local array be read as vectors, as it can be in a GPU's registers."""
    for each in function.instructions():
        if each.op == "alloca" and each.text.startswith(("[", "%struct")):
            start, _, alignment = each.text.rpartition(" ")
            each.text = f"{start} {max(int(alignment), VECTOR_ALIGNMENT)}"


def trap_misalignment(program: Program, function: Function) -> None:
    """Sends an access that is not aligned for its type to an address that faults.

    Where only the base of the address is in doubt, the test is on that, and so outside all loops.
    """
    module, definitions = program.module, function.definitions()
    for block in function.blocks.values():
        rebuilt = []
        for each in block:
            for pointer, alignment, _ in accesses(each):
                if alignment == 1:
                    continue
                base, offset, indices = whole_address(module, definitions, pointer)
                root = definitions.get(base)
                if base == ARGUMENTS or (root and root.op == "alloca"):
                    if root and alignment > int(value_of(root.text)):
                        root.text = f"{root.text.rpartition(' ')[0]} {alignment}"
                    continue
                steps = [offset, *(scale * _factor(definitions, index) for index, scale in indices)]
                keeps_alignment = all(step % alignment == 0 for step in steps)
                variable = program.variables.get(base)
                if keeps_alignment and variable and variable.alignment >= alignment:
                    continue
                tested = base if keeps_alignment and not variable else pointer
                rebuilt += _guard(function, definitions, each, pointer, tested, alignment)
                checked = rebuilt[-1].result
                each.text = re.sub(
                    rf"(?<= ){re.escape(pointer)}(?![-\w.$])(?!.*{re.escape(pointer)}, align)",
                    checked,
                    each.text,
                )
            rebuilt.append(each)
        block[:] = rebuilt


def _guard(
    function: Function,
    definitions: Mapping[str, Instruction],
    access: Instruction,
    pointer: str,
    tested: str,
    alignment: int,
) -> list[Instruction]:
    """Tests the address `tested`, and takes the steps from there to `pointer` again."""
    name, steps = function.new_name("aligned"), []
    trap = f"inttoptr (i64 {_MISALIGNED_TRAP} to ptr)"
    made = [
        access.beside(f"{name}.bits", "ptrtoint", f"ptr {tested} to i64"),
        access.beside(f"{name}.rest", "and", f"i64 {name}.bits, {alignment - 1}"),
        access.beside(f"{name}.holds", "icmp", f"eq i64 {name}.rest, 0"),
        access.beside(name, "select", f"i1 {name}.holds, ptr {tested}, ptr {trap}"),
    ]
    while pointer != tested:
        steps.append(definitions[pointer])
        pointer = typed(split(steps[-1].text)[1])[1]
    # The step that adds OFFSET belongs before the test, or the trap would move too.
    if steps and steps[-1].text.endswith(f"i64 {OFFSET}"):
        return _guard(function, definitions, access, steps[0].result, steps[-1].result, alignment)
    for step in reversed(steps):
        kind, _, *indices = split(step.text)
        text = ", ".join([kind, f"ptr {made[-1].result}", *indices])
        made.append(access.beside(function.new_name("aligned"), "getelementptr", text))
    return made


def _factor(definitions: Mapping[str, Instruction], value: str, depth: int = 6) -> int:
    """Returns a power of two that an integer is known to be a multiple of."""
    if (number := constant(value)) is not None:
        return number & -number or 1 << 32
    step = definitions.get(value)
    if not step or not depth:
        return 1
    if step.op in ("zext", "sext", "trunc"):
        return _factor(definitions, typed(step.text)[1].split()[0], depth - 1)
    if step.op not in ("shl", "mul", "and", "add", "sub", "or"):
        return 1
    first, second = split(typed(step.text)[1])
    left, right = (_factor(definitions, each, depth - 1) for each in (first, second))
    if step.op == "shl":
        return left << (constant(second) or 0)
    return left * right if step.op == "mul" else (max if step.op == "and" else min)(left, right)
