"""Builds a program, runs it under the checker of its device, and draws the conclusions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from cuforge.build.backends.interface import Program
from cuforge.build.operation import build_program
from cuforge.check.failed_calls import as_cause_of_exit
from cuforge.check.model import Checked
from cuforge.context.context import Context
from cuforge.context.options import check_timeout
from cuforge.findings import Finding, by_severity, has_error
from cuforge.launch.crashes import explains_crash, shell_exit_code
from cuforge.launch.diagnosis import findings_of_ending, findings_of_run
from cuforge.launch.invocation import Invocation
from cuforge.toolchain.model import Toolchain


@dataclass(frozen=True)
class CheckResult:
    program: Path
    device: str  # "cpu" or "gpu"
    exit_code: int | None  # the program's own, 128 + N for signal N; None if it was ended
    findings: tuple[Finding, ...]


def check(
    context: Context, arguments: Sequence[str], timeout: float | None, stdout: IO[Any] | None
) -> CheckResult:
    check_timeout(timeout)
    if context.remote:
        from cuforge.remote.operation import remotely

        asked = {"arguments": arguments, "timeout": timeout}
        return CheckResult(**remotely(context, "check", asked, stdout))
    program = build_program(context, "check")
    invocation = Invocation(
        program.path, arguments, program.environment, program.paths, stdout, timeout
    )
    if isinstance(program.tools, Toolchain):
        from cuforge.check.gpu import check_on_gpu

        device, checked = "gpu", check_on_gpu(context, program, program.tools, invocation)
    else:
        from cuforge.check.cpu.checker import check_on_cpu

        context.reporter.status("Checking", program.title)
        device, checked = "cpu", check_on_cpu(invocation)
    findings = by_severity([*_conclusions(program, checked, timeout), *context.reporter.findings])
    code = None if checked.code is None else shell_exit_code(checked.code)
    return CheckResult(program.path, device, code, tuple(dict.fromkeys(findings)))


def _conclusions(program: Program, checked: Checked, timeout: float | None) -> list[Finding]:
    """Lists the bugs, and whatever about the run's end keeps "no bugs" from meaning much."""
    findings, code = list(checked.findings), checked.code
    if checked.cut_short:
        return findings
    ending = findings_of_ending(program, code, timeout, launched=checked.launched)
    if explains_crash(findings):
        ending = []
    if code and not has_error([*findings, *ending]):
        findings = as_cause_of_exit(findings)
    if code and not has_error([*findings, *ending]):
        findings += findings_of_run(program, code, [], checked.printed, strict=False)
    # A bug is reason enough for a failing exit code, or for a kernel that never ran.
    is_explained = has_error([*findings, *ending])
    return findings + [each for each in ending if each.severity == "error" or not is_explained]
