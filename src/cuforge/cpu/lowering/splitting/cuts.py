"""Decides which kernels are split, and where their regions end."""

import contextlib

from cuforge.cpu.lowering import calls, lockstep
from cuforge.cpu.lowering.flow import (
    END,
    Flow,
    Loop,
    give_loops_one_latch,
    incoming,
    reachable,
    set_incoming,
)
from cuforge.cpu.lowering.ir import Function, Instruction
from cuforge.cpu.lowering.program import INDIRECT, Kernel, Program, call_graph, callers_of
from cuforge.cpu.lowering.splitting.blocks import write_block_function
from cuforge.cpu.lowering.splitting.indices import Strides, separate_counters
from cuforge.cpu.lowering.splitting.storage import Cuts
from cuforge.cpu.lowering.splitting.variation import (
    ANYWHERE,
    GLOBAL_MEMORY,
    THREAD,
    memory_of,
    sources_of_variation,
)
from cuforge.cpu.lowering.uniformity import Uniformity
from cuforge.cpu.lowering.values import accesses, layout, typed, whole_address

_MOST_REGIONS = 255  # a thread's state is one byte
_MOST_LOCAL_BYTES = 8192  # of one thread; a block holds those of all its threads at once
_WIDEST_STRIDE = 64  # bytes between neighbours, beyond which each has a cache line of its own
_IDLE = ("@llvm.lifetime.", "@llvm.assume", "@llvm.experimental.noalias", "@llvm.invariant.")


def split_kernels(program: Program) -> None:
    module = program.module
    graph = call_graph(module)
    readers = callers_of(
        graph, (f.name for f in module.defined() if lockstep.fresh_reads(f, set()))
    )
    unknown = [name for name, each in module.functions.items() if not each.blocks]
    waiting = [name for name in unknown if name in calls.WAITS or not calls.is_provided(name)]
    waiting += (each.name for each in module.defined() if _needs_fibers(each, readers))
    waiting += [INDIRECT] if program.options.relocatable else []
    # A function that was not inlined can wait only on a fiber.
    on_fibers = callers_of(graph, waiting) - (calls.WAITS - calls.FIBER_WAITS)
    for kernel in program.kernels:
        if kernel.max_threads > 1 and on_fibers.isdisjoint(graph[kernel.thread_function]):
            # Chains of thousands of operations are left to fibers.
            with contextlib.suppress(RecursionError):
                _split(program, kernel, readers)


def _needs_fibers(function: Function, readers: set[str]) -> bool:
    if lockstep.volatile_accesses(function):
        return True
    fresh = lockstep.fresh_reads(function, readers)
    return bool(fresh) and lockstep.may_wait(function, Flow(function), fresh)


def _split(program: Program, kernel: Kernel, readers: set[str]) -> None:
    module = program.module
    function = _working_copy(module.functions[kernel.thread_function])
    flow = give_loops_one_latch(function)
    if not flow.is_reducible or not _has_small_locals(program, function):
        return
    if lockstep.may_wait(function, flow, lockstep.fresh_reads(function, readers)):
        return
    _name_thread_indices(program, function)
    waits = _cut_at_waits(function)
    if len(waits) >= _MOST_REGIONS:
        return
    flow = Flow(function)
    uniformity = Uniformity(function, flow, sources_of_variation(program, function, flow))
    if not _waits_are_orderly(function, flow, uniformity):
        return
    if separate_counters(function, flow, uniformity):
        uniformity = Uniformity(function, flow, sources_of_variation(program, function, flow))
    strides = Strides(module, function, uniformity)
    needed = [loop for loop in flow.loops if not loop.blocks.isdisjoint(waits)]
    chosen = _loops_worth_splitting(program, function, flow, uniformity, strides, needed)
    regions = _regions(function, flow, waits, [*needed, *chosen])
    if len(regions) > _MOST_REGIONS:
        return
    cuts = Cuts(function, flow, uniformity, strides, regions)
    write_block_function(program, kernel, cuts, _certain_barriers(function, flow))
    if not chosen or waits:  # else it stays, for blocks too narrow to gain from the loops
        del module.functions[kernel.thread_function]
        kernel.thread_function = ""


def _working_copy(original: Function) -> Function:
    copy = Function(original.name, "void", original.parameters)
    copy.attributes, copy.subprogram = original.attributes, original.subprogram
    copy.new_name = original.new_name  # type: ignore[method-assign]
    live = Flow(original).successors
    for label, block in original.blocks.items():
        kept = (e for e in block if e.op[0] != "#" and not e.callee.startswith(_IDLE))
        if label in live:
            copy.blocks[label] = [e.beside(e.result, e.op, e.text) for e in kept]
    for phi in (each for each in copy.instructions() if each.op == "phi"):
        set_incoming(phi, [pair for pair in incoming(phi) if pair[1] in live])
    return copy


def _has_small_locals(program: Program, function: Function) -> bool:
    allocas = [each for each in function.instructions() if each.op == "alloca"]
    if not all(
        each in function.entry and typed(each.text)[1].startswith(", align") for each in allocas
    ):
        return False
    sizes = (layout(program.module, typed(each.text)[0])[0] for each in allocas)
    return sum(sizes) <= _MOST_LOCAL_BYTES


def _cut_at_waits(function: Function) -> set[str]:
    """Starts a block at each instruction before which threads meet, and returns those blocks."""
    volatile, heads = lockstep.volatile_accesses(function), set()
    endings: dict[str, str] = {}  # the last piece of each block
    for label, block in list(function.blocks.items()):
        last, pieces, previous = label, {label: []}, ""  # type: tuple[str, dict[str, list[Instruction]], str]
        for each in block:
            is_lock_step = each in volatile and not previous == each.op == "load"
            if (
                is_lock_step
                or each.callee in calls.WAITS
                or each.callee in (calls.PRINT, calls.ASSERT)
            ):
                head = function.new_name("after")
                pieces[last].append(each.beside("", "br", f"label {head}"))
                pieces[head], last, previous = [], head, ""
                heads.add(head)
            previous = each.op if each in volatile else previous
            pieces[last].append(each)
        function.blocks |= pieces
        endings[label] = last
    for phi in (each for each in function.instructions() if each.op == "phi"):
        phi.rename(endings)
    return heads


def _first_callee(function: Function, label: str) -> str:
    return function.blocks[label][0].callee


def _waits_are_orderly(function: Function, flow: Flow, uniformity: Uniformity) -> bool:
    """Says whether threads that wait for each other always do so at the same call.

    A GPU also pairs the barriers on two sides of a branch. Only fibers can do that.
    """
    barriers = {label for label in flow.order if _first_callee(function, label) in calls.BARRIERS}
    in_warps = {label for label in flow.order if _first_callee(function, label) in calls.WARP_WAITS}
    if not barriers and not in_warps:
        return True
    meeting, before_barrier = flow.post_dominators(), reachable(flow.predecessors, barriers)
    for label in uniformity.divergent_branches:
        targets = flow.successors[label]
        sides = [reachable(flow.successors, [each], meeting.get(label, END)) for each in targets]
        if sum(not side.isdisjoint(in_warps) for side in sides) > 1:
            return False
        if any(side & barriers for side in sides) and len(before_barrier.intersection(targets)) > 1:
            return False
    return True


def _certain_barriers(function: Function, flow: Flow) -> dict[str, Instruction]:
    """Maps a block to the barrier that its threads must reach, before any wait of a warp."""
    found: dict[str, Instruction] = {}
    for label in reversed(flow.order):
        callee, targets = _first_callee(function, label), flow.successors[label]
        if callee in calls.BARRIERS:
            found[label] = function.blocks[label][0]
        elif callee not in calls.WAITS and targets and all(each in found for each in targets):
            found[label] = found[targets[0]]
    return found


def _name_thread_indices(program: Program, function: Function) -> None:
    """Makes each read of a part of threadIdx a copy of the loop's own index."""
    definitions = function.definitions()
    for each in function.instructions():
        if each.op == "load" and each.text.startswith("i32, "):
            base, offset, indices = whole_address(
                program.module, definitions, accesses(each)[0].pointer
            )
            if base == "@threadIdx" and not indices:
                each.op, each.text = "add", f"i32 {THREAD[offset // 4]}, 0"
    used = {name for each in function.instructions() for name in each.locals()}
    for block in function.blocks.values():
        block[:] = [each for each in block if each.op != "getelementptr" or each.result in used]


def _loops_worth_splitting(
    program: Program,
    function: Function,
    flow: Flow,
    uniformity: Uniformity,
    strides: Strides,
    needed: list[Loop],
) -> list[Loop]:
    """Chooses the loops whose rounds read or write global memory in order, from thread to thread.

    With all threads in step, each round of such a loop touches one stretch of memory.
    """
    alone, definitions = uniformity.blocks_of_one_thread(), uniformity.definitions
    chosen: list[Loop] = []
    for loop in flow.loops:
        near = far = 0
        for each in (each for label in loop.blocks for each in function.blocks[label]):
            for access in accesses(each):
                stride = strides.of(access.pointer)
                if memory_of(program, definitions, access.pointer) in (GLOBAL_MEMORY, ANYWHERE):
                    near += bool(stride) and abs(stride or 0) <= _WIDEST_STRIDE
                    far += stride is None or abs(stride) > _WIDEST_STRIDE
        if near and near >= far and loop not in needed and loop.header not in alone:
            chosen.append(loop)
    around = {outer for loop in chosen for outer in flow.loops_of[loop.header]}
    return [loop for loop in flow.loops if loop in around and loop not in needed]


def _regions(
    function: Function, flow: Flow, waits: set[str], loops: list[Loop]
) -> dict[str, list[str]]:
    """Groups the blocks under heads, so that each region is entered only at its head."""
    heads = {flow.order[0], *waits, *(loop.header for loop in loops)}
    regions: dict[str, list[str]] = {}
    head_of: dict[str, str] = {}
    for label in flow.order:
        if label != flow.order[0] and function.blocks[label][0].op == "ret":  # needs no region
            continue
        sources = {head_of[each] for each in flow.predecessors[label] if each in head_of}
        head_of[label] = label if label in heads or len(sources) > 1 else sources.pop()
        regions.setdefault(head_of[label], []).append(label)
        # Threads that leave a split loop wait outside it for the rest.
        for loop in flow.loops_of[label][-1:] if head_of[label] == label else ():
            heads.update(target for _, target in flow.exits(loop))
    return regions
