"""Keeps a warp's lanes in step where code relies on it, and lets waiting loops give way.

Code that relies on lock-step shows itself by `volatile`, or by shared memory without any barrier.
The lanes meet before each such access, and the scheduler lets the earliest meeting go on first.
"""

from cuforge.cpu.lowering import calls
from cuforge.cpu.lowering.flow import Flow, Loop, give_loops_one_latch, reachable
from cuforge.cpu.lowering.ir import Function, Instruction, Module, split
from cuforge.cpu.lowering.program import HERE, INDIRECT, Program, call_graph, callers_of
from cuforge.cpu.lowering.values import accesses, layout, root_of, typed

_ATOMIC = ("atomicrmw", "cmpxchg")


def mark_unsynchronised(program: Program) -> None:
    """Makes the shared memory of a kernel that never waits volatile, before the optimiser runs."""
    module = program.module
    waiting = callers_of(call_graph(module), calls.WAITS)
    shared = [name for name, each in program.variables.items() if each.space.is_shared]
    for kernel in program.kernels if shared else ():
        function = module.functions[kernel.thread_function]
        if function.name in waiting or function.globals().isdisjoint(shared):
            continue
        _mark_shared_accesses(function, shared)


def _mark_shared_accesses(function: Function, shared: list[str]) -> None:
    definitions = function.definitions()
    holders = set()  # local variables that point to shared memory

    def is_shared(pointer: str) -> bool:
        root = root_of(definitions, pointer)
        load = definitions.get(root)
        if load and load.op == "load":
            return accesses(load)[0].pointer in holders
        return any(root == name or f"{name}," in root for name in shared)

    for each in function.instructions():
        if each.op not in ("load", "store") or each.text.startswith(("volatile", "atomic")):
            continue
        pointer = accesses(each)[0].pointer
        kind, value = typed(split(each.text)[0])
        if is_shared(pointer):
            each.text = f"volatile {each.text}"
        elif each.op == "store" and kind == "ptr" and is_shared(value):
            holders.add(pointer)


def volatile_accesses(function: Function) -> set[Instruction]:
    """Collects the volatile loads and stores that other threads can see."""
    found = [each for each in function.instructions() if each.text.startswith("volatile ")]
    definitions = function.definitions() if found else {}
    roots = {
        each: definitions.get(root_of(definitions, accesses(each)[0].pointer)) for each in found
    }
    return {
        each
        for each, root in roots.items()
        if each.op not in _ATOMIC and not (root and root.op == "alloca")
    }


def fresh_reads(function: Function, readers: set[str]) -> set[Instruction]:
    """Collects what may read another thread's write with no barrier between. `readers` do so."""
    found = {each for each in volatile_accesses(function) if each.op == "load"}
    for each in function.instructions():
        is_atomic = each.op in _ATOMIC or (each.op == "load" and each.text.startswith("atomic "))
        callee = INDIRECT if each.callee.startswith("%") else each.callee
        if is_atomic or each.op == "fence" or callee in readers:
            found.add(each)
    return found


def may_wait(function: Function, flow: Flow, fresh: set[Instruction]) -> bool:
    """Says whether a loop of optimised code ends only by what it reads from other threads."""
    return bool(fresh) and any(_waits(function, flow, loop, fresh) for loop in flow.loops)


def _waits(function: Function, flow: Flow, loop: Loop, fresh: set[Instruction]) -> bool:
    body = [each for label in loop.blocks for each in function.blocks[label]]
    reads = [each for each in body if each in fresh]
    if any(map(_may_pass_on, reads)):
        reads += (each for each in body if each.op == "load")
    users: dict[str, list[str]] = {}
    for each in body:
        for name in each.locals():
            # What decides a branch decides the phis after it.
            is_jump = each.op in ("br", "switch")
            users.setdefault(name, []).append("jump" if is_jump else each.result)
    users["jump"] = [
        each.result
        for label in loop.blocks - {loop.header}
        for each in function.blocks[label]
        if each.op == "phi"
    ]
    decided = reachable(users, (each.result for each in reads if each.result))
    leaving = [function.blocks[source][-1] for source, _ in flow.exits(loop)]
    if reads and not leaving:
        return True
    if "jump" in decided and any(
        not flow.dominates(a, loop.latches[0]) for a, _ in flow.exits(loop)
    ):
        return True
    return any(decided.intersection(jump.locals()) for jump in leaving)


def _may_pass_on(read: Instruction) -> bool:
    """Says whether a loop may wait through plain loads, since this polls or makes them fresh."""
    return read.op != "atomicrmw" or typed(split(read.text)[1])[1].startswith("0 ")


def add_meetings(module: Module, function: Function, meeting: set[str]) -> None:
    """Prepares a function for threads that run on fibers. Lanes meet in the `meeting` functions."""

    def runtime(beside: Instruction, name: str, *arguments: str) -> Instruction:
        kinds = ", ".join(typed(each)[0] for each in arguments)
        returns = "i32" if name == calls.CONVERGE else "void"
        text = (
            f"{returns} {module.declare(name, returns, kinds, 'nounwind')}({', '.join(arguments)})"
        )
        return beside.beside("" if returns == "void" else function.new_name("met"), "call", text)

    here, volatile = f"ptr {HERE}", volatile_accesses(function)
    meets, meeting = set(), meeting | {calls.CONVERGE}
    for label, block in function.blocks.items():
        rebuilt = []
        for each in block:
            if each in volatile:
                rebuilt.append(runtime(each, calls.CONVERGE, here))
            if each in volatile or (each.op == "call" and each.callee in meeting):
                meets.add(label)
            rebuilt.append(each)
            if each.op in _ATOMIC:
                rebuilt += _change_test(module, function, each)
                rebuilt.append(
                    runtime(each, "@cuforge_tried", f"i1 zeroext {rebuilt[-1].result}", here)
                )
            elif each.op == "store" and (each in volatile or each.text.startswith("atomic ")):
                rebuilt.append(runtime(each, "@cuforge_tried", "i1 zeroext true", here))
            elif each.op == "fence" or (each.op == "load" and each.text.startswith("atomic ")):
                rebuilt.append(runtime(each, "@cuforge_tried", "i1 zeroext false", here))
        block[:] = rebuilt
    for loop in give_loops_one_latch(function).loops if meets else ():
        if not meets.isdisjoint(loop.blocks):
            latch = function.blocks[loop.latches[0]]
            inside = (block for label, block in function.blocks.items() if label in loop.blocks)
            meetings = (each for block in inside for each in block if each.callee in meeting)
            located = next(meetings)
            latch.insert(-1, runtime(located, "@cuforge_poll", here))


def _change_test(module: Module, function: Function, atomic: Instruction) -> list[Instruction]:
    """Computes whether an atomic operation may have changed memory."""
    operands, name = split(atomic.text), function.new_name("changed")
    kind, value = typed(operands[1])
    if atomic.op == "cmpxchg":
        wanted = typed(operands[2])[1].split()[0]
        return [
            atomic.beside(
                f"{name}.swapped", "extractvalue", f"{{ {kind}, i1 }} {atomic.result}, 1"
            ),
            atomic.beside(f"{name}.differs", "icmp", f"ne {kind} {value}, {wanted}"),
            atomic.beside(name, "and", f"i1 {name}.swapped, {name}.differs"),
        ]
    value, operation = value.split()[0], operands[0].removeprefix("volatile ").split()[0]
    if kind[0] != "i" or layout(module, kind)[0] > 8:
        return [atomic.beside(name, "freeze", "i1 true")]
    if operation in ("or", "and"):
        after = atomic.beside(f"{name}.after", operation, f"{kind} {atomic.result}, {value}")
        return [after, atomic.beside(name, "icmp", f"ne {kind} {after.result}, {atomic.result}")]
    tests = {"xchg": "ne", "max": "sgt", "min": "slt", "umax": "ugt", "umin": "ult"}
    other = atomic.result if operation in tests else "0"
    return [atomic.beside(name, "icmp", f"{tests.get(operation, 'ne')} {kind} {value}, {other}")]
