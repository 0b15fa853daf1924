"""Works out the types of values, their sizes, and where an access or an address points."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from cuforge.cpu.lowering.ir import Instruction, Module, closing, split, value_of

_TYPE = re.compile(
    r"(?<![\w(%@.])(?:(?:i\d+|ptr|float|double|half|bfloat|fp128|void)\b|%struct\.\d+|[<{[])"
)
_SIZES = {"ptr": 8, "float": 4, "double": 8, "half": 2, "bfloat": 2, "fp128": 16}
_INTEGER = re.compile(r"-?\d+")
_MOST_STEPS = 12
DIVISIONS = ("udiv", "sdiv", "urem", "srem")
CASTS = frozenset(
    ("trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp")
)
CASTS |= {"ptrtoint", "ptrtoaddr", "inttoptr", "bitcast"}


def typed(operand: str) -> tuple[str, str]:
    """Splits an operand into its type and what follows. Flags before the type are left out."""
    found = _TYPE.search(operand)
    assert found, operand
    end = closing(operand, found.start()) + 1 if found[0] in "<{[" else found.end()
    return operand[found.start() : end], operand[end:].strip()


def constant(value: str) -> int | None:
    return int(value) if _INTEGER.fullmatch(value) else None


def operands_of(binary: Instruction) -> tuple[str, str, str]:
    """Returns the type and the two operands."""
    kind, rest = typed(binary.text)
    first, second = split(rest)
    return kind, first, second


def source_of(cast: Instruction) -> str:
    return typed(cast.text)[1].split()[0]


def result_type(module: Module, instruction: Instruction) -> str:
    op, text = instruction.op, instruction.text
    if op in CASTS:
        return text.rpartition(" to ")[2]
    if op in ("alloca", "getelementptr"):
        return "ptr"
    if op in ("select", "atomicrmw", "cmpxchg"):
        kind = typed(split(text)[1])[0]
        return f"{{ {kind}, i1 }}" if op == "cmpxchg" else kind
    kind = typed(text)[0]
    if op in ("icmp", "fcmp"):
        return f"{kind.partition(' x ')[0]} x i1>" if kind[0] == "<" else "i1"
    if op == "extractelement":
        return _member(module, kind, 0)
    if op == "shufflevector":
        length = typed(split(text)[2])[0].partition(" x ")[0]
        return f"{length} x {kind.partition(' x ')[2]}"
    if op == "extractvalue":
        for index in split(text)[1:]:
            kind = _member(module, kind, int(index))
    return kind


def _fields(module: Module, kind: str) -> list[str] | None:
    kind = module.types.get(kind, kind)
    return (
        split(kind[kind.index("{") + 1 : kind.rindex("}")])
        if kind.startswith(("{", "<{"))
        else None
    )


def _member(module: Module, kind: str, index: int) -> str:
    fields = _fields(module, kind)
    return kind.partition(" x ")[2][:-1] if fields is None else fields[index]


def rounded_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def layout(module: Module, kind: str) -> tuple[int, int]:
    """Returns a type's size and alignment, which a GPU and a 64-bit CPU agree on."""
    if kind in _SIZES:
        return _SIZES[kind], _SIZES[kind]
    if kind[0] == "i":
        size = 1 << ((int(kind[1:]) + 7) // 8 - 1).bit_length()
        return size, min(size, 16)
    if module.types.get(kind) == "opaque":
        return 0, 1
    if _fields(module, kind) is not None:
        offsets, alignment = _offsets(module, kind)
        return rounded_up(offsets[-1], alignment), alignment
    size, alignment = layout(module, _member(module, kind, 0))
    size *= int(kind[1:].partition(" ")[0])
    return (1 << (size - 1).bit_length(),) * 2 if kind[0] == "<" else (size, alignment)


def _offsets(module: Module, kind: str) -> tuple[list[int], int]:
    """Returns where each field of a struct starts and the last one ends, and its alignment."""
    is_packed = module.types.get(kind, kind).startswith("<")
    offsets, end, widest = [], 0, 1
    for field in _fields(module, kind) or ():
        size, alignment = layout(module, field)
        alignment = 1 if is_packed else alignment
        offsets.append(rounded_up(end, alignment))
        end, widest = offsets[-1] + size, max(widest, alignment)
    return [*offsets, end], widest


class Address(NamedTuple):
    """base + offset + the sum of each index times its scale."""

    base: str
    offset: int
    indices: list[tuple[str, int]]


def address_of(module: Module, step: Instruction) -> Address:
    """Takes a getelementptr apart."""
    first, base, *operands = split(step.text)
    kind, offset, indices = typed(first)[0], 0, []
    for position, operand in enumerate(operands):
        index = typed(operand)[1]
        number = constant(index)
        if position and number is not None and _fields(module, kind) is not None:
            offset += _offsets(module, kind)[0][number]
            kind = _member(module, kind, number)
            continue
        kind = _member(module, kind, 0) if position else kind
        if number is None:
            indices.append((index, layout(module, kind)[0]))
        else:
            offset += number * layout(module, kind)[0]
    return Address(typed(base)[1], offset, indices)


def whole_address(module: Module, definitions: Mapping[str, Instruction], pointer: str) -> Address:
    """Follows a pointer back through its getelementptrs, but for the long chains of unrolling."""
    offset, indices = 0, []
    for _ in range(_MOST_STEPS):
        step = definitions.get(pointer)
        if not step or step.op != "getelementptr":
            break
        pointer, more, more_indices = address_of(module, step)
        offset += more
        indices += more_indices
    return Address(pointer, offset, indices)


def root_of(definitions: Mapping[str, Instruction], pointer: str) -> str:
    """Returns the pointer that all its getelementptrs start from."""
    while (step := definitions.get(pointer)) and step.op == "getelementptr":
        pointer = typed(split(step.text)[1])[1]
    return pointer


class Access(NamedTuple):
    pointer: str
    alignment: int
    writes: bool


_COPIES = ("@llvm.memcpy.", "@llvm.memmove.", "@llvm.memset.")
_COPIED = re.compile(r"^.*? (?=[%@]|getelementptr |inttoptr |null$|undef$|poison$)")
_ORDERING = re.compile(r" (?:syncscope\(.*\) )?(?:unordered|monotonic|acquire|release|seq_cst)$")


def accesses(instruction: Instruction) -> list[Access]:
    """Lists the memory that a load, a store, an atomic operation or a copy touches."""
    op = instruction.op
    if op in ("load", "store", "atomicrmw", "cmpxchg"):
        parts = split(instruction.text)
        pointer = typed(_ORDERING.sub("", parts[1 if op in ("load", "store") else 0]))[1]
        return [Access(pointer, constant(value_of(parts[-1])) or 1, op != "load")]
    if op != "call" or not instruction.callee.startswith(_COPIES):
        return []
    found = []
    for position, argument in enumerate(instruction.arguments[:2]):
        if argument.startswith("ptr "):
            alignment = re.search(r" align (\d+)", argument)
            found.append(
                Access(
                    _COPIED.sub("", argument), int(alignment[1]) if alignment else 1, not position
                )
            )
    return found
