"""Compiles, links and runs a tiny kernel, as the user's next command would.

Each attempt is a cuforge of its own: one that hangs can be ended, and with no terminal to ask at,
it downloads nothing.
"""

import contextlib
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cuforge.findings import Finding, error
from cuforge.machine.model import Machine
from cuforge.system.programs import ask
from cuforge.system.threads import in_background
from cuforge.toolchain.model import Request, Toolchain

SOURCE = Path(__file__).with_name("trial.cu")
TIMEOUT_S = 300.0  # the CPU device's first use compiles its runtime
_PROOF = "all 1000 values are right"
_DOCUMENT = re.compile(r'^\{\s+"schema"', re.M)
_LINES_SHOWN = 12


@dataclass(frozen=True)
class TrialResult:
    name: str  # nvcc, gpu or cpu
    passed: bool | None  # None where it was not tried
    text: str
    findings: tuple[Finding, ...] = ()


def try_kernel(
    machine: Machine, toolchain: Toolchain | None, request: Request
) -> list[TrialResult]:
    nothing_built = TrialResult("gpu", None, "not tested: nothing was built for it")
    if toolchain is None:
        absent = TrialResult("nvcc", None, "not tested: no toolkit and host compiler fit")
        return [absent, nothing_built, _on_cpu()]
    words = ["--toolkit", toolchain.toolkit.root]
    words += ["--std", str(request.std)] if request.std else []
    words += ["--device", "gpu:0"] if machine.gpus else []
    on_cpu = None if machine.gpus else in_background(_on_cpu)
    with _project() as folder:
        build = ["build", *words]
        built = _attempt(folder, "nvcc", "compiled and linked", "building with nvcc", build)
        if on_cpu:
            no_gpu = TrialResult("gpu", None, "not tested: no GPU can be used here")
            return [built, no_gpu, on_cpu()]
        if not built.passed:
            return [built, nothing_built]
        gpu = machine.gpus[0].name
        success = f"ran on the {gpu}, with right results"
        success += "; the other GPUs were not tested" * (len(machine.gpus) > 1)
        return [built, _attempt(folder, "gpu", success, f"running on the {gpu}", ["run", *words])]


def _on_cpu() -> TrialResult:
    success = "ran on the CPU device, with right results; this says nothing about a GPU"
    with _project() as folder:
        run = ["run", "--device", "cpu"]
        check = _attempt(folder, "cpu", success, "running on the CPU device", run)
    if any(finding.id == "cpu-compiler-missing" for finding in check.findings):
        return TrialResult(
            "cpu", None, "not tested: the CPU device's compiler is not installed yet"
        )
    return check


@contextlib.contextmanager
def _project() -> Iterator[str]:
    """Lends a folder that holds the test kernel."""
    with tempfile.TemporaryDirectory(prefix="cuforge-doctor-", ignore_cleanup_errors=True) as name:
        shutil.copyfile(SOURCE, Path(name, "trial.cu"))
        yield name


def _attempt(folder: str, name: str, success: str, doing: str, words: list[str]) -> TrialResult:
    # -P: a file in the current folder must not pass for a module.
    command = [sys.executable, "-P", "-m", "cuforge", *words, folder, "--json"]
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
    answer = ask(command, timeout_s=TIMEOUT_S, environment=environment)
    printed, causes = _split(answer.output.replace(os.path.join(folder, ""), ""))
    if answer.code == 0 and (words[0] == "build" or _PROOF in printed):
        return TrialResult(name, True, success)
    outcome = f"did not end within {TIMEOUT_S:g} s" if answer.timed_out else "failed"
    last_lines = "".join(f"\n    {line}" for line in printed.splitlines()[-_LINES_SHOWN:])
    failure = error(
        "test-kernel-failed",
        f"The test kernel {outcome} while {doing}.{last_lines}",
        f'To see each command, run `cuforge {words[0]} "{SOURCE}" -v'
        + " --device cpu" * (name == "cpu")
        + "`.",
    )
    return TrialResult(name, False, f"{doing} {outcome}", (failure, *causes))


def _split(output: str) -> tuple[str, list[Finding]]:
    """Splits output into the text for people, and the errors in the JSON that follows it."""
    start = _DOCUMENT.search(output)
    if start is None:
        return output, []
    try:
        document, _ = json.JSONDecoder().raw_decode(output, start.start())
    except ValueError:
        return output, []
    causes = [
        error(each["id"], each["message"], each["fix"])
        for each in document["findings"]
        if each["severity"] == "error"
    ]
    own_lines = ("error[", "warning[", "note[", "  fix: ", "  help: ", "  --> ")
    lines = output[: start.start()].splitlines()
    return "\n".join(line for line in lines if not line.startswith(own_lines)), causes
