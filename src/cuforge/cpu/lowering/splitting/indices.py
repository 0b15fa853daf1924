"""Finds how the integers and addresses of a kernel change from one thread to its neighbour in x."""

from collections.abc import Mapping
from typing import NamedTuple

from cuforge.cpu.lowering.flow import Flow, incoming, phis, reachable, set_incoming
from cuforge.cpu.lowering.ir import Function, Instruction, Module, split, value_of
from cuforge.cpu.lowering.splitting.variation import THREAD_X, THREAD_Y, THREAD_Z
from cuforge.cpu.lowering.uniformity import Uniformity
from cuforge.cpu.lowering.values import (
    DIVISIONS,
    accesses,
    address_of,
    constant,
    operands_of,
    source_of,
    typed,
)

_SHORTEST_SEGMENT = 8
COUNTER_TYPES = ("i16", "i32", "i64")


class Wrap(NamedTuple):
    """A value that is linear in x until `counter`, which counts with x, is a multiple of `period`.

    So are `i / width` and `i % width`, and the lane and the warp of a thread.
    """

    kind: str
    counter: str
    period: str


class Strides:
    def __init__(self, module: Module, function: Function, uniformity: Uniformity) -> None:
        self._indices = index_values(function)  # no other value is worth shorter segments
        self._module, self._uniformity = module, uniformity
        self._definitions = uniformity.definitions
        self._known: dict[str, int | None] = {THREAD_X: 1, THREAD_Y: 0, THREAD_Z: 0}
        self.wraps: dict[str, Wrap] = {}

    def of(self, value: str) -> int | None:
        """Returns the difference between neighbours, in bytes for an address; None if unknown."""
        if value not in self._known:
            self._known[value] = None  # for a phi that leads back to itself
            is_varying = value in self._uniformity.varying
            self._known[value] = self._find(self._definitions[value]) if is_varying else 0
        return self._known[value]

    def _find(self, each: Instruction) -> int | None:
        op = each.op
        if op in ("zext", "sext", "trunc", "freeze"):
            return self.of(source_of(each))
        if op == "getelementptr":
            base, _, indices = address_of(self._module, each)
            parts = [(self.of(name), scale) for name, scale in [(base, 1), *indices]]
            is_known = all(stride is not None for stride, _ in parts)
            return sum((stride or 0) * scale for stride, scale in parts) if is_known else None
        if op in ("phi", "alloca", "call", "atomicrmw", "cmpxchg") or each.text[0] == "<":
            return None
        if all(self.of(name) == 0 for name in each.locals()):
            return 0
        if op not in ("add", "sub", "or", "mul", "shl", "and", "lshr", "ashr", *DIVISIONS):
            return None
        kind, first, second = operands_of(each)
        left, right, number = self.of(first), self.of(second), constant(second)
        is_index = each.result in self._indices
        if is_index and op in ("and", "lshr", "ashr") and (bits := self._bits_of(each.result)):
            return self._of_bits(each.result, *bits)
        if left is None or right is None:
            return None
        if op in DIVISIONS and left == 1 and right == 0 and kind in COUNTER_TYPES:
            if number is not None and (number < _SHORTEST_SEGMENT or not is_index):
                return None
            self.wraps[each.result] = Wrap(kind, first, second)
            return int(op.endswith("rem"))
        if op in ("add", "sub") or (op == "or" and "disjoint" in each.text):
            return left - right if op == "sub" else left + right
        if number is None or op not in ("mul", "shl"):
            return None
        return left * number if op == "mul" else left << number

    def _bits_of(self, value: str) -> tuple[str, str, int, int] | None:
        """Reads a value as (counter & mask) << shift. Returns the counter's type too."""
        each = self._definitions.get(value)
        if not each or each.op not in ("and", "shl", "lshr", "ashr") or each.text[0] == "<":
            return None
        kind, first, second = operands_of(each)
        if (number := constant(second)) is None:
            return None
        inner = (kind, first, -1, 0) if self.of(first) == 1 else self._bits_of(first)
        if inner is None or kind not in COUNTER_TYPES or (each.op == "ashr" and inner[1] != first):
            return None
        kind, counter, mask, shift = inner
        if each.op == "and":
            return (
                kind,
                counter,
                mask & (number >> shift if shift >= 0 else number << -shift),
                shift,
            )
        shift += number if each.op == "shl" else -number
        kept = (1 << max(int(kind[1:]) - shift, 0)) - (1 << max(-shift, 0))
        return kind, counter, mask & kept, shift

    def _of_bits(self, value: str, kind: str, counter: str, mask: int, shift: int) -> int | None:
        counts = mask & 1
        rest = ~mask if counts else mask
        period = min(rest & -rest or 1024, 1024, 1 << (int(kind[1:]) - 2))
        if period < _SHORTEST_SEGMENT or (counts and shift < 0):
            return None
        self.wraps[value] = Wrap(kind, counter, str(period))
        return 1 << shift if counts else 0


def index_values(function: Function) -> set[str]:
    """Collects the values that addresses are computed from."""
    edges = {e.result: e.locals() for e in function.instructions() if e.result and e.op != "load"}
    return reachable(edges, (a.pointer for e in function.instructions() for a in accesses(e)))


def separate_counters(function: Function, flow: Flow, uniformity: Uniformity) -> bool:
    """Makes `for (i = own; ...; i += step)` count from zero, and add `own` to that.

    The count is then uniform, and neighbours are seen to have neighbouring indices.
    """
    found = False
    for loop in flow.loops:
        header, latch = function.blocks[loop.header], loop.latches[0]
        for phi in phis(header):
            pairs = {label: value for value, label in incoming(phi)}
            step = uniformity.definitions.get(pairs.pop(latch))
            if phi.result not in uniformity.varying or not step or len(pairs) != 1:
                continue
            (before, start), kind = pairs.popitem(), typed(phi.text)[0]
            increment = _increment(step, phi.result, uniformity.definitions)
            if increment is None or not uniformity.is_uniform(increment[1], latch):
                continue
            count, counted = f"{phi.result}.count", f"{phi.result}.counted"
            wide = increment[0]
            header.insert(0, phi.beside(count, "phi", f"{wide} "))
            set_incoming(header[0], [("0", before), (counted, latch)])
            block = function.blocks[uniformity.block_of[step.result]]
            block.insert(
                block.index(step), step.beside(counted, "add", f"{wide} {count}, {increment[1]}")
            )
            header.remove(phi)
            header.insert(len(phis(header)), phi)
            if kind == "ptr":
                phi.op, phi.text = (
                    "getelementptr",
                    f"{typed(step.text)[0]}, ptr {start}, i64 {count}",
                )
            else:
                phi.op, phi.text = "add", f"{kind} {start}, {count}"
            found = True
    return found


def _increment(
    step: Instruction, phi: str, definitions: Mapping[str, Instruction]
) -> tuple[str, str] | None:
    """Returns the type and the value of what a step adds to the phi."""
    if step.op == "add" and step.text[0] != "<":
        kind, first, second = operands_of(step)
        return (kind, second if first == phi else first) if phi in (first, second) else None
    if step.op == "getelementptr":
        _, base, *indices = split(step.text)
        if value_of(base) == phi and len(indices) == 1 and indices[0].startswith("i64 "):
            return "i64", value_of(indices[0])
    return None
