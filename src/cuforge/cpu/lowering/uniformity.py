"""Finds the values that are the same in all the threads of a block that compute them together."""

from cuforge.cpu.lowering import calls
from cuforge.cpu.lowering.flow import Flow, Loop
from cuforge.cpu.lowering.ir import Function, Instruction
from cuforge.cpu.lowering.program import ARGUMENTS, Program, Space
from cuforge.cpu.lowering.types import accesses, root_of

_ANYWHERE = "anywhere"
_GLOBAL = "global"
_FIXED = (Space.CONSTANT, Space.LITERAL, Space.BLOCK_INDEX, Space.BLOCK_SHAPE, Space.GRID_SHAPE)


class Uniformity:
    """A value that is not uniform is varying. A branch on a varying value is divergent."""

    def __init__(self, program: Program, function: Function, flow: Flow) -> None:
        self._program, self._function, self._flow = program, function, flow
        self.definitions = function.definitions()
        self.block_of = {
            each.result: label
            for label, block in function.blocks.items()
            for each in block
            if each.result
        }
        self.varying = {name for name, each in self.definitions.items() if _is_own(each)}
        self.varying |= self._unsafe_loads()
        self.divergent_branches: list[str] = []  # their blocks
        self._divergent_loops: set[Loop] = set()  # which threads leave at different times
        self._spread()

    def is_uniform(self, value: str, at: str) -> bool:
        """Takes the block that uses the value, since threads may bring it from different rounds."""
        if value in self.varying:
            return False
        if not self._divergent_loops or value not in self.block_of:
            return True
        loops = self._flow.loops_of[self.block_of[value]]
        return all(at in loop.blocks for loop in loops if loop in self._divergent_loops)

    def _spread(self) -> None:
        blocks = self._function.blocks
        pending = [
            (label, each, each.locals()) for label in self._flow.order for each in blocks[label]
        ]
        count = 0
        while count != len(pending):
            count, rest = len(pending), []
            for item in pending:
                label, each, operands = item
                if each.result in self.varying:
                    continue
                if all(self.is_uniform(name, label) for name in operands):
                    rest.append(item)
                elif each.result:
                    self.varying.add(each.result)
                elif each.op in ("br", "switch"):
                    self.divergent_branches.append(label)
                    self._part_at(label)
            pending = rest

    def _part_at(self, start: str) -> None:
        """Marks the phis where paths from a divergent branch meet, and the loops that it breaks.

        Each edge carries the name of the last place where its path differed from the others.
        """
        flow = self._flow
        paths = {(start, target): f"{start} {target}" for target in flow.successors[start]}
        around = list(flow.loops_of[start])
        for label in flow.order[flow.order.index(start) + 1 :]:
            while around and label not in around[-1].blocks:
                self._leave(around.pop(), paths)
            if len(set(paths.values())) < 2:
                return
            edges = [(source, label) for source in flow.predecessors[label]]
            names = {paths.pop(edge) for edge in edges if edge in paths}
            if len(names) > 1:
                self.varying.update(e.result for e in self._function.blocks[label] if e.op == "phi")
            if names:
                name = names.pop() if len(names) == 1 else label
                inner = [loop.header for loop in flow.loops_of[label] if loop not in around]
                paths |= {(label, to): name for to in flow.successors[label] if to not in inner}
        while around:
            self._leave(around.pop(), paths)

    def _leave(self, loop: Loop, paths: dict[tuple[str, str], str]) -> None:
        again = paths.pop((loop.latches[0], loop.header), None)
        exits = self._flow.exits(loop)
        if again is None:
            return
        if any(paths.get(edge, again) != again for edge in exits):
            self._divergent_loops.add(loop)
            paths |= {edge: f"{edge} later" for edge in exits}
        else:  # those that go on leave together, by some exit
            paths |= {edge: again for edge in exits if edge not in paths}

    def _memory_of(self, pointer: str) -> str:
        """Names the memory that a pointer leads to, as far as that is known."""
        root = root_of(self.definitions, pointer)
        space, made = self._program.space(root), self.definitions.get(root)
        if root == ARGUMENTS or space in _FIXED or (made and made.op == "alloca"):
            return root
        if space is not None:
            return {Space.SHARED: root, Space.DYNAMIC_SHARED: "dynamic"}.get(space, _GLOBAL)
        if made and made.op == "load" and self._memory_of(accesses(made)[0].pointer) == ARGUMENTS:
            return _GLOBAL
        if made and made.op == "select" and "inttoptr (" in made.text:  # a test of alignment
            return self._memory_of(made.locals()[1])
        return _ANYWHERE

    def _unsafe_loads(self) -> set[str]:
        """Finds the loads of what a thread may itself have stored since the last barrier."""
        flow, unsafe = self._flow, set()
        written: dict[str, frozenset[str]] = dict.fromkeys(flow.order, frozenset())
        touched = {
            label: [
                (each, [(self._memory_of(a.pointer), a.writes) for a in accesses(each)])
                for each in block
                if each.op in ("load", "store", "call", "atomicrmw", "cmpxchg")
            ]
            for label, block in self._function.blocks.items()
        }
        changed = True
        while changed:
            changed = False
            for label in flow.order:
                now = set().union(*(written[source] for source in flow.predecessors[label]))
                for each, places in touched[label]:
                    if each.callee in calls.BARRIERS:
                        now.clear()
                    elif each.op == "call" and not places and not _is_harmless(each.callee):
                        now.add(_ANYWHERE)
                    elif each.op == "load" and self._may_differ(each, places[0][0], now):
                        unsafe.add(each.result)
                    now.update(memory for memory, writes in places if writes)
                changed |= now != written[label]
                written[label] = frozenset(now)
        return unsafe

    def _may_differ(self, load: Instruction, memory: str, written: set[str]) -> bool:
        if root_of(self.definitions, accesses(load)[0].pointer) == "@threadIdx":
            return True
        if memory == ARGUMENTS or self._program.space(memory) in _FIXED:
            return False
        return memory in written or _ANYWHERE in written or (memory == _ANYWHERE and bool(written))


def _is_harmless(callee: str) -> bool:
    return calls.is_pure(callee) or callee in calls.WAITS or callee == calls.DIVIDED


def _is_own(each: Instruction) -> bool:
    """Says whether each thread may get its own result, whatever the operands are."""
    if each.op == "call":
        return not calls.is_pure(each.callee) and each.callee != "@cuforge_vote"
    if each.op == "load":
        return each.text.startswith(("volatile ", "atomic "))
    return each.op in ("alloca", "atomicrmw", "cmpxchg") or "@threadIdx" in each.text
