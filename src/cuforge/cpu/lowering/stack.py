"""Counts what recursion takes of a thread's stack, which on a GPU has 1 KiB by default."""

from cuforge.cpu.lowering.flow import reachable
from cuforge.cpu.lowering.ir import Function, Instruction, Module
from cuforge.cpu.lowering.program import INDIRECT, Program, call_graph
from cuforge.cpu.lowering.values import layout, typed

_LEAST_FRAME = 16  # the smallest that ptxas gives a function that calls itself


def count_recursion(program: Program) -> None:
    """Errs on the small side, so that no program fails here that a GPU would run."""
    module = program.module
    graph = call_graph(module)
    del graph[INDIRECT]
    for function in module.defined():
        if function.name not in reachable(graph, graph[function.name]):
            continue
        size = f"i32 {_frame_bytes(module, function)}"
        enter = module.declare("@cuforge_enter_frame", "void", "i32", "nounwind")
        leave = module.declare("@cuforge_leave_frame", "void", "i32", "nounwind")
        for block in function.blocks.values():
            for index, each in reversed([*enumerate(block)]):
                if each.op == "call" and function.name in reachable(graph, [each.callee]):
                    before, after = (
                        each.beside("", "call", f"void {f}({size})") for f in (enter, leave)
                    )
                    block[index : index + 1] = [before, each, after]


def _frame_bytes(module: Module, function: Function) -> int:
    def is_array(each: Instruction) -> bool:  # the others may live in registers
        return each.op == "alloca" and each.text.startswith("[")

    arrays = filter(is_array, function.entry)
    return _LEAST_FRAME + sum(layout(module, typed(each.text)[0])[0] for each in arrays)
