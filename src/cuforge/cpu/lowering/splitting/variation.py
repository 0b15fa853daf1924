"""Finds where differences between a block's threads enter a kernel."""

from collections.abc import Mapping

from cuforge.cpu.lowering import calls
from cuforge.cpu.lowering.flow import Flow
from cuforge.cpu.lowering.ir import Function, Instruction
from cuforge.cpu.lowering.program import ARGUMENTS, Program, Space
from cuforge.cpu.lowering.values import accesses, root_of

THREAD_X, THREAD_Y, THREAD_Z = THREAD = ("%thread.x", "%thread.y", "%thread.z")
ANYWHERE, GLOBAL_MEMORY = "anywhere", "global"
_FIXED = (Space.CONSTANT, Space.LITERAL, Space.BLOCK_INDEX, Space.BLOCK_SHAPE, Space.GRID_SHAPE)


def is_own(each: Instruction) -> bool:
    """Says whether each thread may get its own result, whatever the operands are."""
    if each.op == "call":
        return not calls.is_pure(each.callee) and each.callee != "@cuforge_vote"
    if each.op == "load" and each.text.startswith(("volatile ", "atomic ")):
        return True
    return each.op in ("alloca", "atomicrmw", "cmpxchg") or "@threadIdx" in each.text


def sources_of_variation(program: Program, function: Function, flow: Flow) -> set[str]:
    own = {each.result for each in function.instructions() if each.result and is_own(each)}
    return {*THREAD, *own, *_loads_after_stores(program, function, flow)}


def memory_of(program: Program, definitions: Mapping[str, Instruction], pointer: str) -> str:
    """Names the memory that a pointer leads to, as far as that is known."""
    root = root_of(definitions, pointer)
    space, made = program.space(root), definitions.get(root)
    if root == ARGUMENTS or space in _FIXED or (made and made.op == "alloca"):
        return root
    if space is not None:
        return {Space.SHARED: root, Space.DYNAMIC_SHARED: "dynamic"}.get(space, GLOBAL_MEMORY)
    if made and made.op == "load" and root_of(definitions, accesses(made)[0].pointer) == ARGUMENTS:
        return GLOBAL_MEMORY
    if made and made.op == "select" and "inttoptr (" in made.text:  # a test of alignment
        return memory_of(program, definitions, made.text.split(", ")[1].removeprefix("ptr "))
    return ANYWHERE


def _loads_after_stores(program: Program, function: Function, flow: Flow) -> set[str]:
    """Finds the loads of what a thread may itself have stored since the last barrier."""
    definitions, found = function.definitions(), set()
    touched = {
        label: [
            (each, [(memory_of(program, definitions, a.pointer), a.writes) for a in accesses(each)])
            for each in block
            if each.op in ("load", "store", "call", "atomicrmw", "cmpxchg")
        ]
        for label, block in function.blocks.items()
    }
    written: dict[str, set[str]] = {label: set() for label in flow.order}
    changed = True
    while changed:
        changed = False
        for label in flow.order:
            now = set().union(*(written[source] for source in flow.predecessors[label]))
            for each, places in touched[label]:
                if each.callee in calls.BARRIERS:
                    now.clear()
                elif each.op == "call" and not places and not _is_harmless(each.callee):
                    now.add(ANYWHERE)
                elif each.op == "load" and _may_be_written(program, places[0][0], now):
                    found.add(each.result)
                now.update(memory for memory, writes in places if writes)
            changed |= now != written[label]
            written[label] = now
    return found


def _may_be_written(program: Program, memory: str, written: set[str]) -> bool:
    if memory == ARGUMENTS or program.space(memory) in _FIXED:
        return False
    return memory in written or ANYWHERE in written or (memory == ANYWHERE and bool(written))


def _is_harmless(callee: str) -> bool:
    return calls.is_pure(callee) or callee in calls.WAITS or callee == calls.DIVIDED
