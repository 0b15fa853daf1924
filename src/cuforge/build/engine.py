"""Runs the stale steps of a Plan on ninja, which only schedules them."""

import contextlib
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from cuforge.build.claims import wait_until_unclaimed
from cuforge.build.fingerprint.compiler_queries import CompilerDriver
from cuforge.build.fingerprint.model import Fingerprint
from cuforge.build.fingerprint.records import NAME, Records
from cuforge.build.ninja_file import in_ninjas_encoding, render, step_command
from cuforge.build.plan import Prepared, Step
from cuforge.build.workspace import LINKS, Workspace
from cuforge.findings import CuforgeError, Reporter, error
from cuforge.system import programs
from cuforge.system.files import remove_tree, write_if_changed
from cuforge.system.windows import console_encoding, move_aside_if_running

_STATUS = "cuforge-step:"
# Told to colour its output, ninja wraps the word that marks a failed step.
_PLAIN_OUTPUT = {"NINJA_STATUS": _STATUS, "CLICOLOR_FORCE": "0", "FORCE_COLOR": "0"}
_NO_ROOM = re.compile(
    r"(?:: |')(No space left on device|Disk quota exceeded|File too large)'?\s*$"
    r"|\b(File size limit exceeded)(?: signal| \(core|\s*$)"
    r"|: (There is not enough space on the disk)",
    re.M,
)
_WINDOWS = sys.platform == "win32"
# Windows looks for nvcc's tools in the work folder first, where a project could have put its own.
_PATH_ONLY = {"NoDefaultCurrentDirectoryInExePath": "1"} if _WINDOWS else {}


@dataclass(frozen=True)
class Outcome:
    succeeded: bool
    steps_run: int
    fingerprint: Fingerprint
    failures: tuple[tuple[Step, str], ...] = ()  # each step that failed, with what it printed
    log: str = ""  # what the first of them printed, and then ninja


@dataclass(frozen=True)
class Engine:
    workspace: Workspace
    lock: int  # ninja inherits it, so that no second build starts while an orphan still writes
    reporter: Reporter
    restore_paths: Callable[[str], str] = str

    @property
    def work(self) -> Path:
        return self.workspace.work

    def run(
        self, prepared: Prepared, jobs: int | None, verbose: bool, known: Fingerprint | None = None
    ) -> Outcome:
        """Runs the steps that are stale. `known` has files that they are expected to read."""
        for name, content in prepared.plan.files.items():
            write_if_changed(self.work / name, content)
        driver = CompilerDriver(prepared.driver, prepared.environment)
        records = Records(self.work / NAME, self.work, prepared.identity, driver, self._is_output)
        steps = records.stale([driver.with_link_depfile(step) for step in prepared.plan.steps])
        if not steps:
            return Outcome(True, 0, records.fingerprint)
        wait_until_unclaimed(self.workspace, [step.output for step in steps], self.reporter)
        self._prepare(steps, records)
        records.start(known or Fingerprint())
        finished: dict[Step, None] = {}
        with self._start(prepared.environment, jobs or os.cpu_count() or 1) as process:
            # gcc and clang write UTF-8 on Windows too.
            lines = programs.lines(process, "utf-8" if prepared.driver else console_encoding())
            try:
                records.prepare_to_record(steps)
                logs = self._follow(steps, lines, verbose, finished)
            except BaseException:
                process.terminate()
                process.wait()
                with contextlib.suppress(OSError):
                    records.record(finished)
                raise
        records.record(finished, [step for step in logs if step])
        of_ninja = "".join(logs.pop(None))
        failures = tuple((step, "".join(log)) for step, log in logs.items() if step)
        log = (failures[0][1] if failures else "") + of_ninja
        if process.returncode and (full := _NO_ROOM.search(log)):
            message = (
                f"the build cannot write in {self.workspace.outputs}: {full[full.lastindex or 0]}"
            )
            fix = "Free some space on that disk, or raise `ulimit -f`, and build again."
            raise CuforgeError(error("disk-full", message, fix))
        steps_run = len(finished) + len(failures)
        return Outcome(process.returncode == 0, steps_run, records.fingerprint, failures, log)

    def _is_output(self, path: str) -> bool:
        own = (f"{self.work}{os.sep}", f"{self.workspace.outputs}{os.sep}")
        return path.startswith(own) and not path.startswith(f"{own[0]}{LINKS}")

    def _prepare(self, steps: list[Step], records: Records) -> None:
        """Writes ninja's file. With no log of its own, ninja runs every step in it."""
        text = render(steps, windows=_WINDOWS)
        if _WINDOWS and not text.isascii():
            text = in_ninjas_encoding(text, ninja_program())
        for name in ("build.ninja", ".ninja_log"):
            self._discard(name)
        write_if_changed(self.work / "build.ninja", text)
        for step in steps:
            if os.path.isabs(step.output):
                move_aside_if_running(Path(step.output), self.work / "replaced")
            # The last good program stays until a new one is linked.
            doubtful = () if records.is_intact(step) else (step.output, *step.side_outputs)
            for name in filter(None, (*doubtful, step.depfile)):
                self._discard(name)

    def _discard(self, name: str) -> None:
        path = self.work / name
        if not os.path.lexists(path):
            return
        # The work folder could have come with a stranger's project, and with links in it.
        folder = path.parent.resolve()
        is_in_work = folder.is_relative_to(self.work.resolve())
        if is_in_work and path.is_dir() and not path.is_symlink():
            remove_tree(path)
        elif is_in_work or folder == self.workspace.outputs.resolve():
            path.unlink()

    def _temporary_folder(self, environment: Mapping[str, str]) -> dict[str, str]:
        """Finds a temporary folder whose name survives nvcc's shell and the Windows code page."""
        (self.work / "tmp").mkdir(exist_ok=True)
        if not _WINDOWS:
            return {"TMPDIR": str(self.work / "tmp")}
        names = ("TEMP", "TMP", "TMPDIR")
        return {name: "tmp" for name in names if not environment.get(name, "").isascii()}

    def _start(self, environment: Mapping[str, str], jobs: int) -> programs.Process:
        own = {
            **self._temporary_folder(environment),
            **_PLAIN_OUTPUT,
            **_PATH_ONLY,
            "MAKEFLAGS": "",
        }
        return programs.start(
            [ninja_program(), f"-j{jobs}"],
            folder=self.work,
            environment={**environment, **own},
            pass_fds=() if _WINDOWS else (self.lock,),
        )

    def _follow(
        self, steps: list[Step], lines: Iterable[str], verbose: bool, finished: dict[Step, None]
    ) -> dict[Step | None, list[str]]:
        """Reads the output of failed steps, and ninja's own under None. Adds to `finished`."""
        step = None
        logs: dict[Step | None, list[str]] = {None: []}
        echoed_command = False
        for line in lines:
            if echoed_command:
                echoed_command = False
            elif status := re.fullmatch(rf"{_STATUS}(\d+)", line):
                step = steps[int(status[1])]
                finished[step] = None
                self.reporter.status(step.verb, step.subject)
                if verbose:
                    self.reporter.output(step_command(step, windows=_WINDOWS) + "\n")
            elif line.startswith("FAILED: "):
                echoed_command = True
                logs.setdefault(step, [])
                if step:
                    finished.pop(step, None)
            elif not _is_noise(line, step):
                line = self.restore_paths(line) + "\n"
                speaker = None if line.startswith("ninja: ") else step
                if speaker in logs:
                    logs[speaker].append(line)
                if not (speaker and speaker in logs):  # a failure is for the caller to show
                    self.reporter.output(line)
        return logs


def _is_noise(line: str, step: Step | None) -> bool:
    if line.startswith("ninja: build stopped: subcommand"):
        return True
    # mingw's g++ pads the type information that clang also makes, and its linker remarks on that.
    if "duplicate section `.rdata$_ZT" in line and line.endswith("has different size"):
        return True
    # cl.exe prints the name of each file that it compiles.
    return _WINDOWS and step is not None and line == os.path.basename(step.inputs[0])


def ninja_program() -> str:
    with contextlib.suppress(ImportError):
        import ninja

        if found := programs.find_on_path("ninja", [ninja.BIN_DIR]):
            return found
    if found := programs.find_on_path("ninja"):
        return found
    fix = "Reinstall cuforge, or run `python -m pip install ninja`."
    raise CuforgeError(error("tool-not-found", "ninja, the build engine, is missing", fix))
