"""Spares the atomics on shared memory their lock, since a block has one thread of the system."""

from collections.abc import Mapping

from cuforge.cpu.lowering.ir import Instruction, split
from cuforge.cpu.lowering.program import Program
from cuforge.cpu.lowering.values import accesses, root_of, typed

_PLAIN = ("add", "sub", "and", "or", "xor", "fadd")
_CHOICES = {"max": "sgt", "min": "slt", "umax": "ugt", "umin": "ult"}


def without_lock(
    program: Program, definitions: Mapping[str, Instruction], atomic: Instruction
) -> Instruction:
    """Returns a call that does the same, or else the atomic as it is."""
    pointer, operation = accesses(atomic)[0].pointer, atomic.text.split()[0]
    space = program.space(root_of(definitions, pointer))
    if space is None or not space.is_shared or operation not in (*_PLAIN, *_CHOICES):
        return atomic
    kind, rest = typed(split(atomic.text)[1])
    body = [f"%old = load {kind}, ptr %place"]
    if operation in _CHOICES:
        body.append(f"%wins = icmp {_CHOICES[operation]} {kind} %value, %old")
        body.append(f"%new = select i1 %wins, {kind} %value, {kind} %old")
    else:
        body.append(f"%new = {operation} {kind} %old, %value")
    body += [f"store {kind} %new, ptr %place", f"ret {kind} %old"]
    parameters = f"ptr %place, {kind} %value"
    callee = program.module.define_inline(f"shared.{operation}.{kind}", kind, parameters, body)
    return atomic.beside(
        atomic.result, "call", f"{kind} {callee}(ptr {pointer}, {kind} {rest.split()[0]})"
    )
