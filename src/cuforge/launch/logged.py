"""Runs a program, and gathers what the driver or the CPU device has to say about it."""

import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from cuforge.build.pipeline import PathMap
from cuforge.findings import Finding, note
from cuforge.launch.driver_log import read_driver_log
from cuforge.launch.places import Place

_Ending = TypeVar("_Ending")


def with_log(
    start: Callable[[Mapping[str, str]], _Ending],
    environment: Mapping[str, str],
    program: Path,
    paths: PathMap,
    *,
    insist: bool,
) -> tuple[_Ending, list[Finding]]:
    """Runs `start` and reads the driver's log; with `insist`, even one meant for the terminal."""

    def locate(stack: list[str]) -> Place | None:
        from cuforge.launch.addresses import users_line

        return users_line(program, stack, paths)

    chosen = environment.get("CUDA_LOG_FILE")
    on_terminal = chosen in ("stdout", "stderr")
    if on_terminal and not insist:
        message = f"CUDA_LOG_FILE sends the driver's errors to {chosen}, so cuforge cannot see them"
        unseen = note("driver-log-unavailable", message, "Unset CUDA_LOG_FILE.")
        return start(environment), [unseen]
    with tempfile.TemporaryDirectory(prefix="cuforge-", ignore_cleanup_errors=True) as folder:
        log = Path(folder, "driver.log")
        ending = start({**environment, "CUDA_LOG_FILE": str(log)})
        if not log.exists():
            return ending, []
        with log.open(encoding="utf-8", errors="replace") as lines:
            findings = read_driver_log(lines, locate)
        if chosen and not on_terminal:
            findings += _append(log, chosen)
        return ending, findings


def _append(log: Path, users_log: str) -> list[Finding]:
    """Appends the log to the user's own. A failure is only a note."""
    try:
        with open(os.path.expanduser(users_log), "ab") as copy, log.open("rb") as original:
            shutil.copyfileobj(original, copy)
    except OSError as cause:
        message = f"CUDA_LOG_FILE names {users_log}, which cannot be written: {cause.strerror}"
        return [note("file-system-error", message, "Name another file, or unset CUDA_LOG_FILE.")]
    return []
