"""Builds the tests, runs each in turn, and gives its verdict."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from cuforge.build.backends.interface import Program
from cuforge.build.operation import build_tests
from cuforge.context.context import Context
from cuforge.context.options import PathArgument, check_timeout
from cuforge.findings import CuforgeError, Finding, InputError, error, has_error
from cuforge.launch.captured import Captured, run_captured
from cuforge.launch.crashes import crash_of, explains_crash, shell_exit_code
from cuforge.launch.diagnosis import findings_of_run, strictness_gaps
from cuforge.launch.logged import with_log
from cuforge.launch.outcomes import Status, TestOutcome
from cuforge.system.files import write_atomically
from cuforge.testing.junit import junit_xml

_SKIPPED = 77  # as for Automake and Meson


@dataclass(frozen=True)
class TestResult:
    __test__: ClassVar[bool] = False  # or pytest collects it wherever it is imported

    tests: tuple[TestOutcome, ...]
    findings: tuple[Finding, ...]  # with an error for each test that failed


def run_tests(
    context: Context,
    pattern: str | None,
    arguments: Sequence[str],
    timeout: float | None,
    strict: bool,
    junit: PathArgument | None,
) -> TestResult:
    check_timeout(timeout)
    reporter = context.reporter
    report = None if junit is None else _report_path(junit)
    if report:  # or, after any early end, an earlier run's report would pass for this one's
        _write_no_test_ran(report, "connect" if context.remote else "build")
    if context.remote:
        from cuforge.remote.operation import remotely

        given = {
            "filter": pattern,
            "arguments": arguments,
            "timeout": timeout,
            "strict": strict,
            "junit": junit,
        }
        return TestResult(**remotely(context, "test", given))
    try:
        programs = build_tests(context, pattern)
    except CuforgeError as refusal:
        if report:
            _write_no_test_ran(report, "build", refusal.findings)
        raise
    outcomes = []
    for program in programs:
        reporter.status("Testing", f"{program.target.name} on {program.backend.device_name}")
        outcomes.append(_outcome(program, arguments, timeout, strict))
        for finding in (*outcomes[-1].findings, *(strictness_gaps(program) if strict else ())):
            reporter.finding(finding)
    if report:
        write_atomically(report, junit_xml(context.project.name, outcomes))
    return TestResult(tuple(outcomes), reporter.findings)


def _write_no_test_ran(report: Path, stage: str, findings: tuple[Finding, ...] = ()) -> None:
    failed = TestOutcome(stage, "failed", "no test ran", findings=findings)
    write_atomically(report, junit_xml("cuforge", [failed]))


def _report_path(junit: PathArgument) -> Path:
    """Checks where the report goes, so that `--junit kernel.cu` cannot cost the user that file."""
    path = Path(os.path.abspath(junit))
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(4096)
        if not head or b"<testsuite" in head or path.suffix.lower() == ".xml":
            return path
    elif not path.exists():
        return path
    message = f"{junit} exists, and is no JUnit report"
    raise InputError(error("file-exists", message, "Name a file such as build/tests.xml.", path))


def _outcome(
    program: Program, arguments: Sequence[str], timeout: float | None, strict: bool
) -> TestOutcome:
    name, timeout = program.target.name, timeout or program.target.timeout
    command = [str(program.path), *program.target.arguments, *arguments]
    ran, logged = with_log(
        lambda environment: run_captured(command, environment, program.folder, timeout),
        program.environment,
        program.path,
        program.paths,
        insist=True,
    )
    code = 0 if ran.code is None or ran.code == _SKIPPED else ran.code
    findings = [
        replace(each, message=f"{name}: {each.message}")
        for each in findings_of_run(program, code, logged, ran.output, strict=strict)
    ]
    status, reason, verdict = _verdict(name, timeout, ran, has_error(findings))
    if status == "crashed" and explains_crash(findings):
        verdict = []
    output = ran.output.decode("utf-8", "backslashreplace").replace("\r\n", "\n")
    if ran.dropped:
        output = f"[{ran.dropped} earlier bytes are left out]\n{output}"
    exit_code = None if ran.code is None else shell_exit_code(ran.code)
    return TestOutcome(name, status, reason, exit_code, ran.seconds, output, (*findings, *verdict))


def _verdict(
    name: str, timeout: float | None, ran: Captured, met_error: bool
) -> tuple[Status, str, list[Finding]]:
    if ran.code is None:
        reason = f"did not end within {timeout:g} s"
        fix = "Look for an endless loop, or allow more time with --timeout SECONDS."
        return "timed-out", reason, [error("test-timed-out", f"{name} {reason}", fix)]
    if crash := crash_of(name, ran.code):
        return "crashed", crash.message.removeprefix(f"{name} "), [crash]
    if ran.code == 0 and not met_error:
        return "passed", "", []
    if ran.code == _SKIPPED and not met_error:
        return "skipped", f"exited with {_SKIPPED}", []
    reason = f"exited with {ran.code}" if ran.code > 0 else f"was ended by signal {-ran.code}"
    if ran.code in (0, _SKIPPED):
        reason += ", but met an error"
    fix = "Read its output; repeat it alone with --filter NAME."
    return "failed", reason, [error("test-failed", f"{name} {reason}", fix)]
