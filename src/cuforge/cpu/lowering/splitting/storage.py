"""Decides how the regions of a split kernel hand values to each other.

A value is computed again where that is cheap, since an index that is seen to count with the thread
keeps its accesses in vectors. The rest have a slot in the block's storage: one number if they are
uniform, or else an array with an element for each thread.
"""

from dataclasses import dataclass

from cuforge.cpu.lowering import calls
from cuforge.cpu.lowering.flow import Flow, incoming, phis
from cuforge.cpu.lowering.ir import Function, Instruction
from cuforge.cpu.lowering.program import ARGUMENTS, Program, Space
from cuforge.cpu.lowering.splitting.indices import Strides
from cuforge.cpu.lowering.splitting.variation import (
    THREAD,
)
from cuforge.cpu.lowering.uniformity import Uniformity
from cuforge.cpu.lowering.values import (
    CASTS,
    DIVISIONS,
    accesses,
    constant,
    layout,
    operands_of,
    result_type,
    rounded_up,
    typed,
    whole_address,
)

MOST_THREADS = 1024
# The offsets of the arrays in `SplitStorage` of runtime/src/split.h, and its size.
STATES, MASKS, VALUES, SOURCES, RESULTS, _FIXED_BYTES = 0, *range(1088, 1088 + 5 * 4160, 4160)

_INTEGER_OPS = frozenset(("add", "sub", "mul", "shl", "lshr", "ashr", "and", "or", "xor", "icmp"))
_INTEGER_OPS |= {"select", "freeze", "getelementptr"}
_FLOAT_OPS = frozenset(("fadd", "fsub", "fmul", "fdiv", "fneg", "fcmp"))
_MOST_STEPS = 32  # to compute a value again
_CONSTANT_SPACES = (Space.BLOCK_INDEX, Space.BLOCK_SHAPE, Space.GRID_SHAPE, Space.CONSTANT)


@dataclass
class Cuts:
    function: Function
    flow: Flow
    uniformity: Uniformity
    strides: Strides
    regions: dict[str, list[str]]  # their blocks, by head, earliest first


@dataclass
class Slot:
    offset: int
    kind: str  # as it is stored
    is_single: bool


class Storage:
    def __init__(self, program: Program, cuts: Cuts) -> None:
        self._program, self._cuts = program, cuts
        self.definitions = cuts.uniformity.definitions
        self.head_of = {label: head for head, labels in cuts.regions.items() for label in labels}
        self.size = _FIXED_BYTES
        self.slots: dict[str, Slot] = {}
        self.locals: dict[str, tuple[int, int]] = {}  # each alloca's offset, and bytes for a thread
        self._steps: dict[tuple[str, str], int] = {}
        self._steady: dict[tuple[str, str], bool] = {}
        self._readers: dict[str, set[str]] = {}
        self._head_phis = {
            phi.result: head for head in cuts.regions for phi in phis(cuts.function.blocks[head])
        }
        for head in cuts.regions:
            self._find_reads(head)
        self._assign_slots()

    def is_computed_in(self, value: str, head: str) -> bool:
        label = self._cuts.uniformity.block_of[value]
        return self.head_of.get(label) == head and value not in self._head_phis

    def is_recomputed(self, value: str, head: str) -> bool:
        return self._steps_to(value, head) <= _MOST_STEPS

    def is_fixed(self, each: Instruction) -> bool:
        """Says whether it loads what never changes during a block."""
        if each.op != "load":
            return False
        pointer = accesses(each)[0].pointer
        base, _, indices = whole_address(self._program.module, self.definitions, pointer)
        return not indices and (base == ARGUMENTS or self._program.space(base) in _CONSTANT_SPACES)

    def is_speculable(self, each: Instruction) -> bool:
        """Says whether it may run where the source would not run it. A division needs a guard."""
        if each.op == "call":
            return calls.has_vector_form(each.callee)
        is_plain = each.op in _INTEGER_OPS or each.op in _FLOAT_OPS or each.op in CASTS
        return is_plain or (each.op in DIVISIONS and "<" not in each.text) or self.is_fixed(each)

    def is_steady(self, value: str, head: str) -> bool:
        """Says whether a region can have a value before it starts on its threads."""
        if value not in self.definitions:
            return value not in THREAD
        if (value, head) not in self._steady:
            each = self.definitions[value]
            if self.is_computed_in(value, head) or self.is_recomputed(value, head):
                operands = (self.is_steady(name, head) for name in each.locals())
                is_steady = (
                    self.is_speculable(each) and "@threadIdx" not in each.text and all(operands)
                )
            else:
                is_steady = self._cuts.uniformity.is_uniform(value, head)
            self._steady[value, head] = is_steady
        return self._steady[value, head]

    def edges_from(self, head: str) -> list[tuple[str, str]]:
        """Lists the edges that leave a region, or lead back to its head."""
        successors, labels = self._cuts.flow.successors, self._cuts.regions[head]
        edges = ((source, target) for source in labels for target in successors[source])
        return [(a, b) for a, b in edges if b == head or self.head_of.get(b) != head]

    def passed_along(self, source: str, target: str) -> list[tuple[str, str]]:
        """Lists the phis of a head that are read, each with its value along an edge."""
        return [
            (phi.result, value)
            for phi in phis(self._cuts.function.blocks[target])
            for value, label in dict.fromkeys(incoming(phi))
            if label == source and value not in ("undef", "poison")
        ]

    def may_write_early(self, phi: str, source: str) -> bool:
        """Says whether a phi's slot may be written by threads that do not take the edge."""
        loops = self._cuts.flow.loops_of[source]
        loop = next((each for each in loops if each.header == self._head_phis[phi]), None)
        return loop is None or self._readers.get(phi, set()) <= loop.blocks

    def _steps_to(self, value: str, head: str) -> int:
        if (value, head) not in self._steps:
            each, steps = self.definitions[value], _MOST_STEPS + 1
            if each.op == "alloca" or self.is_fixed(each):
                steps = 0
            elif self._is_cheap(each):
                steps = 1 + sum(self._operand_steps(value, name, head) for name in {*each.locals()})
            self._steps[value, head] = steps
        return self._steps[value, head]

    def _operand_steps(self, user: str, name: str, head: str) -> int:
        is_uniform = self._cuts.uniformity.is_uniform
        if name not in self.definitions:
            return 0
        if not is_uniform(name, head):
            return self._steps_to(name, head)
        # A uniform one is computed outside the loops, or else loaded there.
        counts = is_uniform(user, head) and self.is_recomputed(name, head)
        return self._steps_to(name, head) if counts else 0

    def _is_cheap(self, each: Instruction) -> bool:
        if each.op in DIVISIONS:
            stride = self._cuts.strides.of(each.result)
            return stride is not None or (constant(operands_of(each)[2]) or 0) > 0
        is_integer = result_type(self._program.module, each)[0] in "ip" if each.result else False
        is_choice = each.op == "call" and calls.has_vector_form(each.callee)
        return is_integer and (each.op in _INTEGER_OPS or each.op in CASTS or is_choice)

    def _find_reads(self, head: str) -> None:
        blocks = self._cuts.function.blocks
        body = (each for label in self._cuts.regions[head] for each in blocks[label])
        pending = [
            name for each in body if each.result not in self._head_phis for name in each.locals()
        ]
        pending += (
            value for edge in self.edges_from(head) for _, value in self.passed_along(*edge)
        )
        seen = set()
        while pending:
            value = pending.pop()
            if value in seen or value not in self.definitions or self.is_computed_in(value, head):
                continue
            seen.add(value)
            if self.is_recomputed(value, head):
                pending += self.definitions[value].locals()
            else:
                self._readers.setdefault(value, set()).add(head)

    def _assign_slots(self) -> None:
        module, singles = self._program.module, []
        shared = self._values_that_share_a_phis_slot()
        for value in sorted(self._readers.keys() - shared.keys()):
            kind = result_type(module, self.definitions[value])
            kind = "i32" if kind == "i1" else kind
            self.slots[value] = slot = Slot(0, kind, self._is_single(value))
            if slot.is_single:
                singles.append(slot)
            else:
                slot.offset = self._reserve(layout(module, kind)[0] * MOST_THREADS + 64, 64)
        for slot in singles:
            slot.offset = self._reserve(*layout(module, slot.kind))
        for value, phi in shared.items():
            self.slots[value] = self.slots[phi]
        for each in (each for each in self._cuts.function.entry if each.op == "alloca"):
            kind, rest = typed(each.text)
            alignment = max(int(rest.rpartition(" ")[2]), 4)
            size = rounded_up(layout(module, kind)[0], alignment)
            self.locals[each.result] = self._reserve(size * MOST_THREADS, max(alignment, 64)), size

    def _reserve(self, size: int, alignment: int) -> int:
        offset = rounded_up(self.size, alignment)
        self.size = offset + size
        return offset

    def _is_single(self, value: str) -> bool:
        uniformity = self._cuts.uniformity
        if not all(uniformity.is_uniform(value, head) for head in self._readers[value]):
            return False
        if value not in self._head_phis:
            return self.is_steady(value, self.head_of[uniformity.block_of[value]])
        pairs = set(incoming(self.definitions[value]))
        return len({self.head_of[label] for _, label in pairs}) == len(pairs) and all(
            self.is_steady(passed, self.head_of[label]) and self.may_write_early(value, label)
            for passed, label in pairs
        )

    def _values_that_share_a_phis_slot(self) -> dict[str, str]:
        """Finds the next values of loops that may overwrite the last, which saves a copy."""
        flow = self._cuts.flow
        shared: dict[str, str] = {}
        position = {label: index for index, label in enumerate(flow.order)}
        for loop in (each for each in flow.loops if each.header in self._cuts.regions):
            for phi, value in self.passed_along(loop.latches[0], loop.header):
                readers, label = self._readers.get(phi), self._cuts.uniformity.block_of.get(value)
                if (
                    not readers
                    or value not in self._readers
                    or value in self._head_phis
                    or not label
                ):
                    continue
                home = self.head_of[label]
                if (
                    flow.loops_of[home][-1:] == [loop]
                    and all(
                        head in loop.blocks and position[head] <= position[home] for head in readers
                    )
                    and phi in self._cuts.uniformity.varying
                ):
                    shared.setdefault(value, phi)
        return shared
