"""Finds a function's control flow: the order of its blocks, their dominators, and its loops."""

import re
from collections.abc import Iterable, Mapping, Sequence

from cuforge.cpu.lowering.ir import Function, Instruction, split
from cuforge.cpu.lowering.values import typed

END = "end"  # what every return leads to
_LABEL = re.compile(r"label (%[-\w.$]+)")
Edges = Mapping[str, Sequence[str]]


class Loop:
    def __init__(self, header: str, latches: list[str], blocks: set[str]) -> None:
        self.header, self.latches, self.blocks = header, latches, blocks


class Flow:
    """`order` puts each block after those that lead to it, and keeps each loop together."""

    def __init__(self, function: Function) -> None:
        every = {
            label: list(dict.fromkeys(_LABEL.findall(block[-1].text)))
            for label, block in function.blocks.items()
        }
        order = _reverse_postorder(every, next(iter(every)))
        self.successors = {label: every[label] for label in order}
        self.predecessors = _reversed(self.successors)
        self.dominator = _dominators(order, self.predecessors)
        self.is_reducible = True
        self.loops: list[Loop] = []  # outer ones first
        self.loops_of: dict[str, list[Loop]] = {label: [] for label in order}
        position = {label: index for index, label in enumerate(order)}
        for header in order:
            back = [
                each for each in self.predecessors[header] if position[each] >= position[header]
            ]
            if not all(self.dominates(header, latch) for latch in back):
                self.is_reducible = False
            elif back:
                loop = Loop(header, back, reachable(self.predecessors, back, header) | {header})
                self.loops.append(loop)
                for label in loop.blocks:
                    self.loops_of[label].append(loop)

        def key(label: str) -> list[int]:
            return [*(position[loop.header] for loop in self.loops_of[label]), position[label]]

        self.order = sorted(order, key=key)
        self._returning = [each for each in order if function.blocks[each][-1].op == "ret"]

    def dominates(self, first: str, second: str) -> bool:
        while second != first and second in self.dominator:
            second = self.dominator[second]
        return second == first

    def exits(self, loop: Loop) -> list[tuple[str, str]]:
        inside = (label for label in self.order if label in loop.blocks)
        return [(a, b) for a in inside for b in self.successors[a] if b not in loop.blocks]

    def post_dominators(self) -> dict[str, str]:
        """Maps a block to where its paths meet again. Paths that never return do not count."""
        backwards = {**self.predecessors, END: self._returning}
        order = _reverse_postorder(backwards, END)
        return _dominators(order, _reversed({label: backwards[label] for label in order}))


def reachable(edges: Edges, starts: Iterable[str], stop: str = "") -> set[str]:
    """Collects the starts and all that they lead to, without entering `stop`."""
    found = set(starts) - {stop}
    pending = list(found)
    while pending:
        new = set(edges.get(pending.pop(), ())) - found - {stop}
        found |= new
        pending += new
    return found


def incoming(phi: Instruction) -> list[tuple[str, str]]:
    """Lists a phi's values, each with the block that it comes from."""
    pairs = (split(pair[1:-1]) for pair in split(typed(phi.text)[1]))
    return [(value, label) for value, label in pairs]


def set_incoming(phi: Instruction, pairs: Iterable[tuple[str, str]]) -> None:
    listed = ", ".join(f"[ {value}, {label} ]" for value, label in pairs)
    phi.text = f"{typed(phi.text)[0]} {listed}"


def phis(block: list[Instruction]) -> list[Instruction]:
    return [each for each in block if each.op == "phi"]


def give_loops_one_latch(function: Function) -> Flow:
    """Leads the back edges of each loop through one block of that loop's own."""
    flow = Flow(function)
    odd = [
        loop
        for loop in flow.loops
        if len(loop.latches) > 1
        or flow.loops_of[loop.latches[0]][-1] is not loop
        or function.blocks[loop.latches[0]][-1].op != "br"
    ]
    for loop in odd:
        label, latch = function.new_name("latch"), []
        for phi in phis(function.blocks[loop.header]):
            pairs, merged = incoming(phi), phi.beside(function.new_name("merged"), "phi", phi.text)
            set_incoming(merged, (pair for pair in pairs if pair[1] in loop.latches))
            others = (pair for pair in pairs if pair[1] not in loop.latches)
            set_incoming(phi, [*others, (merged.result, label)])
            latch.append(merged)
        for source in loop.latches:
            jump = function.blocks[source][-1]
            jump.rename({loop.header: label})
        function.blocks[label] = [*latch, jump.beside("", "br", f"label {loop.header}")]
    return Flow(function) if odd else flow


def _reversed(edges: Edges) -> dict[str, list[str]]:
    backwards: dict[str, list[str]] = {label: [] for label in edges}
    for source, targets in edges.items():
        for target in targets:
            backwards[target].append(source)
    return backwards


def _reverse_postorder(edges: Edges, start: str) -> list[str]:
    order, seen, stack = [], {start}, [(start, reversed(edges[start]))]
    while stack:
        label, targets = stack[-1]
        target = next((each for each in targets if each not in seen), None)
        if target is None:
            order.append(label)
            stack.pop()
        else:
            seen.add(target)
            stack.append((target, reversed(edges[target])))
    return order[::-1]


def _dominators(order: list[str], predecessors: Edges) -> dict[str, str]:
    """Maps each block but the first to its nearest dominator (Cooper, Harvey and Kennedy)."""
    position = {label: index for index, label in enumerate(order)}
    nearest, changed = {order[0]: order[0]}, True
    while changed:
        changed = False
        for label in order[1:]:
            common, *others = (each for each in predecessors[label] if each in nearest)
            for other in others:
                while common != other:
                    if position[common] > position[other]:
                        common = nearest[common]
                    else:
                        other = nearest[other]
            changed |= nearest.get(label) != common
            nearest[label] = common
    del nearest[order[0]]
    return nearest
