"""Lowers the device side of a .cu file, as LLVM IR for a GPU, to IR for this CPU.

    clang ─► prepare ─► clang's optimiser ─► finish ─► clang's code generator

ir, values, flow and lines read the text; program holds what the passes share; each other module is
one pass. docs/cpu-device.md has the design.
"""

from collections.abc import Callable

from cuforge.cpu.lowering import (
    addresses,
    arithmetic,
    calls,
    casts,
    checking,
    counting,
    lockstep,
    retarget,
    stack,
    tables,
    variadics,
    verdict,
    watching,
)
from cuforge.cpu.lowering.ir import parse
from cuforge.cpu.lowering.program import Options, Program, call_graph, callers_of
from cuforge.findings import Finding

__all__ = ["Options", "Program", "finish", "prepare"]


def prepare(
    text: str, options: Options, with_types: Callable[[], str]
) -> tuple[Program, list[Finding]]:
    """Judges what clang made of the source, and gives it a GPU's meaning on a CPU."""
    program = retarget.read(text, options)
    findings = [
        *verdict.host_calls(program),
        *verdict.host_arrays(program),
        *verdict.limits(program),
    ]
    arithmetic.define_results(program.module)
    if "...)" in text:
        variadics.pack_arguments(program.module)
    retarget.adapt(program)
    casts.align_casts(program.module, with_types)
    lockstep.mark_unsynchronised(program)
    if options.variant == "check":
        checking.mark_kernel_ends(program)
    if options.variant == "profile":
        counting.mark_paths(program)
    return program, [*findings, *verdict.undefined_functions(program)]


def finish(program: Program, optimised: str, lanes: int) -> str:
    """Takes the module back from the optimiser, and makes its kernels run on the runtime."""
    module = program.module = parse(optimised, "n")
    module.variables.pop(retarget.KEEP_ALIVE, None)
    is_plain = program.options.variant is None  # the others watch every access themselves
    if is_plain:
        addresses.move_initial_values(module)
    tables.list_bound_variables(program)
    for function in module.defined():
        retarget.reset_attributes(function)
        addresses.expand_constants(function)
        addresses.align_local_arrays(function)
        arithmetic.settle_nans(module, function)
        if is_plain:
            addresses.move_pointers(module, function)
            addresses.trap_misalignment(program, function)
    if program.options.variant != "profile":
        stack.count_recursion(program)
    on_fibers = module.defined()
    if program.options.optimize:
        from cuforge.cpu.lowering.splitting.cuts import split_kernels

        program.lanes = lanes
        split_kernels(program)
    volatile = [each.name for each in on_fibers if lockstep.volatile_accesses(each)]
    meeting = callers_of(call_graph(module), [*volatile, calls.CONVERGE, calls.PRINT])
    for function in on_fibers:
        if function.name in module.functions:
            lockstep.add_meetings(module, function, meeting)
    if program.options.variant == "check":
        checking.add_checks(program)
    for function in module.defined():
        arithmetic.test_divisors_inline(module, function)
        if not is_plain:
            watching.watch_accesses(program, function)
        tables.bind_variables(program, function)
    tables.place_calls(program)
    tables.write_tables(program)
    return str(module)
