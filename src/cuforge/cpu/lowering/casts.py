"""Gives an access through a cast the alignment that it needs on a GPU.

For `*(float4*)&tile[i]` and `reinterpret_cast<float4&>(data[i])`, clang keeps the alignment of a
float, while nvcc takes that of the cast's type. A copy has no type in the IR, but full debug
information lists the types that the file casts to.
"""

import re
from collections.abc import Callable, Mapping

from cuforge.cpu.lowering.ir import Instruction, Module, parse, split
from cuforge.cpu.lowering.lines import field
from cuforge.cpu.lowering.values import accesses, constant, layout, root_of, typed
from cuforge.cpu.lowering.watching import size_of

_WIDE_SIZES = (2, 4, 8, 16)


def align_casts(module: Module, with_types: Callable[[], str]) -> None:
    """`with_types` gives the module again with full debug information, which few files need."""
    sizes = None
    for function in module.defined():
        definitions = function.definitions()
        for each in function.instructions():
            for pointer, alignment, _ in accesses(each):
                size = constant(size_of(module, each)) or 0
                if size not in _WIDE_SIZES or alignment >= size:
                    continue
                root = definitions.get(root_of(definitions, pointer))
                if (root and root.op == "alloca") or not _spans_elements(
                    module, definitions, pointer, size
                ):
                    continue
                if sizes is None:
                    is_described = "emissionKind: FullDebug" in "".join(module.metadata.values())
                    sizes = _aligned_sizes(module if is_described else parse(with_types(), "v"))
                # A number is never copied, and most casts to one are mere conversions.
                if size in sizes and (each.op != "call" or not sizes[size]):
                    _set_alignment(each, pointer, size)


def _set_alignment(access: Instruction, pointer: str, alignment: int) -> None:
    if access.op == "call":
        before = rf"align \d+ (?={re.escape(pointer)},)"
        access.text = re.sub(before, f"align {alignment} ", access.text)
    else:
        access.text = f"{access.text.rpartition(' ')[0]} {alignment}"


def _aligned_sizes(module: Module) -> dict[int, bool]:
    """Collects the sizes for which each type that the file casts to is aligned to its size.

    Each comes with whether all those types are numbers.
    """
    only_numbers: dict[int, bool] = {}
    unaligned = set()
    units = re.findall(r"!\d+", module.metadata.get("!llvm.dbg.cu", ""))
    lists = (module.metadata.get(field(module, unit, "retainedTypes"), "") for unit in units)
    for node in re.findall(r"!\d+", " ".join(lists)):
        while module.metadata.get(node, "").startswith("!DIDerivedType"):
            node = field(module, node, "baseType")
        bits = field(module, node, "size")
        is_number = module.metadata.get(node, "").startswith("!DIBasicType")
        if bits.isdigit() and (size := int(bits) // 8) in _WIDE_SIZES:
            only_numbers[size] = only_numbers.get(size, True) and is_number
            if not is_number and field(module, node, "align") != bits:
                unaligned.add(size)
    return {size: holds for size, holds in only_numbers.items() if size not in unaligned}


def _step_to(definitions: Mapping[str, Instruction], pointer: str) -> str:
    """Returns the operands of the getelementptr, instruction or constant, that makes a pointer."""
    if pointer.startswith("getelementptr"):
        return pointer[pointer.index("(") + 1 : -1]
    step = definitions.get(pointer)
    return step.text if step and step.op == "getelementptr" else ""


def _spans_elements(
    module: Module, definitions: Mapping[str, Instruction], pointer: str, size: int
) -> bool:
    """Says whether a pointer was made for an element of fewer than `size` bytes."""
    while operands := _step_to(definitions, pointer):
        first, base, index, *_ = split(operands)
        kind, pointer = typed(first)[0], typed(base)[1]
        # clang writes a constant address, and that of a base class, as a number of bytes.
        if kind == "i8" and pointer in module.variables:
            kind = typed(module.variables[pointer].content)[0]
            if "%" in kind or "{" in kind:
                return False
        elif kind == "i8" and "%" not in index:
            return False
        if (element := layout(module, re.sub(r"\[\d+ x |\]", "", kind))[0]) != size:
            return element < size
    return False
