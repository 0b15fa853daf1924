"""Builds a program, runs it in the foreground, and says what went wrong."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from cuforge.build.operation import build_program
from cuforge.context.context import Context
from cuforge.findings import Finding, has_error
from cuforge.launch.channels import Tail
from cuforge.launch.crashes import crash_of, explains_crash, shell_exit_code
from cuforge.launch.diagnosis import findings_of_run, strictness_gaps
from cuforge.launch.logged import with_log
from cuforge.launch.process import run_in_foreground


@dataclass(frozen=True)
class RunResult:
    program: Path
    exit_code: int  # the program's own, 128 + N for signal N; 1 where it is 0 despite an error
    findings: tuple[Finding, ...]


def run(
    context: Context, arguments: Sequence[str], strict: bool, stdout: IO[Any] | None
) -> RunResult:
    if context.remote:
        from cuforge.remote.operation import remotely

        asked = {"arguments": arguments, "strict": strict}
        return RunResult(**remotely(context, "run", asked, stdout))
    program, tail = build_program(context), Tail()
    context.reporter.status("Running", program.title)

    def start(environment: Mapping[str, str]) -> int:
        command = [str(program.path), *arguments]
        release = partial(program.claim.give_up, program.path)
        return run_in_foreground(command, environment, stdout, tail.add, on_start=release)

    code, logged = with_log(
        start,
        program.environment,
        program.path,
        program.paths,
        insist=program.backend.always_reads_log,
    )
    findings = findings_of_run(program, code, logged, bytes(tail.data), strict=strict)
    if strict:
        findings += strictness_gaps(program)
    if not explains_crash(findings) and (crash := crash_of(program.path.name, code)):
        findings.append(crash)
    for finding in findings:
        context.reporter.finding(finding)
    exit_code = shell_exit_code(code) or int(has_error(findings))
    return RunResult(program.path, exit_code, context.reporter.findings)
