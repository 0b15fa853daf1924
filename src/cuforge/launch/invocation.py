"""A built program, as a checker or a profiler is given it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from cuforge.build.pipeline import PathMap
from cuforge.findings import Finding
from cuforge.launch.logged import with_log
from cuforge.launch.repeated import run_first


@dataclass(frozen=True)
class Invocation:
    program: Path
    arguments: Sequence[str]
    environment: Mapping[str, str]
    paths: PathMap
    stdout: IO[Any] | None = None  # for the program's output; by default, ours
    timeout: float | None = None  # in seconds, for each run of the program

    @property
    def command(self) -> list[str]:
        return [str(self.program), *self.arguments]


def run_invocation(
    invocation: Invocation,
    variables: Mapping[str, str],
    folder: Path,
    *,
    insist: bool,
    under: Sequence[str] = (),
) -> tuple[int | None, bytes, list[Finding]]:
    """Returns a run's exit code, last output and driver findings. `folder` keeps its input."""

    def start(environment: Mapping[str, str]) -> tuple[int | None, bytes]:
        command = [*under, *invocation.command]
        return run_first(
            command, environment, invocation.stdout, invocation.timeout, folder / "input"
        )

    (code, printed), logged = with_log(
        start,
        {**invocation.environment, **variables},
        invocation.program,
        invocation.paths,
        insist=insist,
    )
    return code, printed, logged
