"""Builds a program, and hands it to a debugger."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from cuforge.build.backends.interface import Program
from cuforge.build.operation import build_program
from cuforge.context.context import Context
from cuforge.debug.choice import Debugger, choose_debugger
from cuforge.debug.gdb import gdb_command
from cuforge.debug.lldb import lldb_command
from cuforge.debug.session import Session, hints
from cuforge.debug.sources import renamed_sources
from cuforge.debug.stops import stops_for
from cuforge.findings import Finding, Reporter
from cuforge.launch.crashes import crash_of, shell_exit_code
from cuforge.launch.logged import with_log
from cuforge.launch.process import run_in_foreground
from cuforge.toolchain.choose.cpu import CpuToolchain


@dataclass(frozen=True)
class DebugResult:
    program: Path | None  # None where Visual Studio is to build it
    debugger: str  # cuda-gdb, gdb, lldb or nsight
    solution: Path | None  # what to open for Nsight
    exit_code: int  # the debugger's
    findings: tuple[Finding, ...]


def debug(
    context: Context,
    arguments: Sequence[str],
    breakpoints: Sequence[str],
    debugger: str | None,
    stdout: IO[Any] | None,
) -> DebugResult:
    reporter, on_cpu = context.reporter, context.device.is_cpu
    if context.machine.os == "windows" and not on_cpu:
        from cuforge.debug.nsight import hand_to_nsight

        solution = hand_to_nsight(context, arguments, breakpoints, debugger)
        return DebugResult(None, "nsight", solution, 0, reporter.findings)
    chosen = choose_debugger(debugger, context.machine, on_cpu=on_cpu)
    program = build_program(context)
    with tempfile.TemporaryDirectory(prefix="cuforge-", ignore_cleanup_errors=True) as folder:
        session = _session(program, chosen, breakpoints, Path(folder), context.options.encoding)
        code = _attend(replace(session, arguments=arguments), program, stdout, reporter)
    return DebugResult(program.path, chosen.kind, None, code, reporter.findings)


def _session(
    program: Program, debugger: Debugger, wanted: Sequence[str], scratch: Path, encoding: str | None
) -> Session:
    libraries = sorted(program.path.parent.glob("lib*.so"))
    content = b"\0".join(file.read_bytes() for file in (program.path, *libraries))
    on_cpu = isinstance(program.tools, CpuToolchain)
    renamed = renamed_sources(program.paths, scratch / "utf-8", encoding)
    stops = [stop for each in wanted for stop in stops_for(each, content, renamed, on_cpu=on_cpu)]
    return Session(debugger, program.path, (), on_cpu, stops, renamed, program.paths.work, scratch)


def _attend(session: Session, program: Program, stdout: IO[Any] | None, reporter: Reporter) -> int:
    kind = session.debugger.kind
    make_command = lldb_command if kind == "lldb" else gdb_command
    command = make_command(session, is_interactive=os.isatty(0))
    # One block at a time, so that every run stops in the same order.
    defaults = {"CUFORGE_CPU_THREADS": "1"} if session.on_cpu else {}
    if not session.on_cpu and any(stop.line for stop in session.stops):
        # Until its module is loaded, a kernel's line stands for the host code that launches it.
        defaults["CUDA_MODULE_LOADING"] = "EAGER"
    reporter.status("Debugging", f"{program.title}, with {kind}")
    for verb, hint in hints(session):
        reporter.status(verb, hint)
    program.claim.close()  # a debugger picks up a rebuilt program, and users count on that
    code, logged = with_log(
        lambda environment: run_in_foreground(command, environment, stdout, lambda _: None),
        {**defaults, **program.environment},
        program.path,
        program.paths,
        insist=session.on_cpu,
    )
    for finding in filter(None, (*logged, crash_of(kind, code))):
        reporter.finding(program.paths.restore_finding(finding))
    return shell_exit_code(code)
