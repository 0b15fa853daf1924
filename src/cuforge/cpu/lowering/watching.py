"""Calls a hook before each access to memory, in a build for `check` or `profile`.

runtime/hooks/device_hooks.h declares the hooks.
"""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum

from cuforge.cpu.lowering.ir import Function, Instruction, Module, split, value_of
from cuforge.cpu.lowering.program import ARGUMENTS, Program, Space
from cuforge.cpu.lowering.values import accesses, layout, result_type, root_of, typed

# The C library's functions that store through a pointer, and how many bytes.
_STORING = {
    "@sincos": 8,
    "@sincosf": 4,
    "@modf": 8,
    "@modff": 4,
    **dict.fromkeys(("@frexp", "@frexpf", "@remquo", "@remquof"), 4),
}
_OF_RANDOM_STATE = "@_ZN7cuforge6random"  # the runtime's functions that set a curandState
_REFERENCE = re.compile(r"align (\d+) dereferenceable\((\d+)\)")
_BY_VALUE = re.compile(r"byval\((.*)\) align (\d+)")


class _Atomic(IntEnum):
    LOAD = 0
    EXCHANGE = 1
    UPDATE = 2
    COMPARE_AND_SWAP = 3


def watch_accesses(program: Program, function: Function) -> None:
    definitions = function.definitions()

    def is_watched(pointer: str) -> bool:
        root = root_of(definitions, pointer)
        is_local = root == ARGUMENTS or (root in definitions and definitions[root].op == "alloca")
        return not is_local and (program.space(root) or 0) < Space.THREAD_INDEX

    for block in function.blocks.values():
        rebuilt = []
        for each in block:
            rebuilt += [*_hooks(program.module, each, is_watched), each]
        block[:] = rebuilt


def hook(module: Module, beside: Instruction, name: str, *arguments: str) -> Instruction:
    """Makes a call of `cuforge_watch_NAME` for the same line of source."""
    kinds = ", ".join(typed(each)[0] for each in arguments)
    callee = module.declare(f"@cuforge_watch_{name}", "void", kinds, "nounwind")
    return beside.beside("", "call", f"void {callee}({', '.join(arguments)})")


def size_of(module: Module, access: Instruction) -> str:
    """Returns the number of bytes that a load, a store, an atomic operation or a copy touches."""
    if access.op == "call":
        return value_of(access.arguments[2])
    if access.op == "load":
        return str(layout(module, result_type(module, access))[0])
    return str(layout(module, typed(split(access.text)[access.op != "store"])[0])[0])


def _hooks(
    module: Module, each: Instruction, is_watched: Callable[[str], bool]
) -> Iterator[Instruction]:
    def copy(size: str, *ends: tuple[str, int]) -> Instruction:
        pointers = (f"ptr {pointer}" for pointer, _ in ends)
        return hook(module, each, "copy", *pointers, f"i64 {size}", *(f"i32 {n}" for _, n in ends))

    found, no_end = accesses(each), ("null", 0)
    if each.op == "fence" and "singlethread" not in each.text:
        yield hook(module, each, "fence")
    elif each.op == "call" and not found and each.callee:
        for argument in each.arguments:
            pointer = value_of(argument)
            if not argument.startswith("ptr ") or not is_watched(pointer):
                continue
            if passed := _BY_VALUE.search(argument):
                yield copy(str(layout(module, passed[1])[0]), no_end, (pointer, int(passed[2])))
            elif each.callee.startswith(_OF_RANDOM_STATE) and (
                state := _REFERENCE.search(argument)
            ):
                yield copy(state[2], (pointer, int(state[1])), no_end)
            elif size := _STORING.get(each.callee):
                yield hook(module, each, "store", f"ptr {pointer}", f"i64 {size}", f"i32 {size}")
    elif not any(is_watched(access.pointer) for access in found):
        return
    elif each.op == "call":
        ends = [(pointer, alignment * is_watched(pointer)) for pointer, alignment, _ in found]
        yield copy(size_of(module, each), *[*ends, no_end][:2])
    else:
        pointer, alignment, _ = found[0]
        operands = (f"ptr {pointer}", f"i64 {size_of(module, each)}", f"i32 {alignment}")
        if (kind := _atomic_kind(each)) is None:
            yield hook(module, each, each.op, *operands)
        else:
            yield hook(module, each, "atomic", *operands, f"i32 {kind.value}")


def _atomic_kind(access: Instruction) -> _Atomic | None:
    if access.op == "cmpxchg":
        return _Atomic.COMPARE_AND_SWAP
    if access.op == "atomicrmw":
        return _Atomic.EXCHANGE if "xchg " in access.text else _Atomic.UPDATE
    if not access.text.startswith("atomic "):
        return None
    return _Atomic.LOAD if access.op == "load" else _Atomic.EXCHANGE
