"""Finds the values that are the same in all the threads that compute them together."""

from cuforge.cpu.lowering.flow import Flow, Loop, phis
from cuforge.cpu.lowering.ir import Function

_Paths = dict[tuple[str, str], str]


class Uniformity:
    """A value that is not uniform is varying. A branch on a varying value is divergent."""

    def __init__(self, function: Function, flow: Flow, sources: set[str]) -> None:
        self._function, self._flow = function, flow
        self.definitions = function.definitions()
        self.block_of = {
            each.result: label
            for label, block in function.blocks.items()
            for each in block
            if each.result
        }
        self.varying = set(sources)
        self.divergent_branches: list[str] = []  # their blocks
        self.divergent_loops: set[Loop] = set()  # which threads leave at different times
        self._spread()

    def is_uniform(self, value: str, at: str) -> bool:
        """Takes the block that uses the value."""
        return value not in self.varying and not self.outlives_its_round(value, at)

    def outlives_its_round(self, value: str, at: str) -> bool:
        """Says whether threads may bring a value to a block from different rounds of a loop."""
        if not self.divergent_loops or value not in self.block_of:
            return False
        loops = self._flow.loops_of[self.block_of[value]]
        return any(at not in loop.blocks for loop in loops if loop in self.divergent_loops)

    def blocks_of_one_thread(self) -> set[str]:
        """Finds the blocks that follow a test such as `threadIdx.x == 0`."""
        flow, found = self._flow, set()
        for label in self.divergent_branches:
            jump = self._function.blocks[label][-1]
            names = jump.locals()
            test = self.definitions.get(names[0])
            if jump.op == "br" and test and test.op == "icmp" and test.text[:3] in ("eq ", "ne "):
                target = names[1 if test.text.startswith("eq ") else 2]
                if flow.predecessors[target] == [label]:
                    found.add(target)
        for label in flow.order[1:]:
            if flow.dominator[label] in found:
                found.add(label)
        return found

    def _spread(self) -> None:
        blocks = self._function.blocks
        pending = [(at, each, each.locals()) for at in self._flow.order for each in blocks[at]]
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
                self.varying.update(phi.result for phi in phis(self._function.blocks[label]))
            if names:
                name = names.pop() if len(names) == 1 else label
                inner = [loop.header for loop in flow.loops_of[label] if loop not in around]
                paths |= {(label, to): name for to in flow.successors[label] if to not in inner}
        while around:
            self._leave(around.pop(), paths)

    def _leave(self, loop: Loop, paths: _Paths) -> None:
        again = paths.pop((loop.latches[0], loop.header), None)
        exits = self._flow.exits(loop)
        if again and any(paths.get(edge, again) != again for edge in exits):
            self.divergent_loops.add(loop)
            paths |= {edge: f"{edge} later" for edge in exits}
