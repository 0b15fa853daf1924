"""The logs are those of driver 580 on an H100."""

import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.machines import driver, linux

from cuforge.launch.crashes import crash_of
from cuforge.launch.diagnosis import strictness_gaps
from cuforge.launch.driver_log import read_driver_log
from cuforge.launch.logged import with_log
from cuforge.launch.places import Place
from cuforge.toolchain.choose.resolve import resolve
from cuforge.toolchain.model import Request


def findings(*messages):
    return read_driver_log(f"[11:38:46.361][140549387014144][CUDA][E] {m}\n" for m in messages)


BAD_LAUNCH = "Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuLaunchKernel"


@pytest.mark.parametrize(
    ("log", "id"),
    [
        (["Grid Dimension X must be nonzero", BAD_LAUNCH], "invalid-launch-config"),
        (
            ["Requested dynamic shared memory size of 100000 bytes exceeds maximum", BAD_LAUNCH],
            "dynamic-shared-memory-too-large",
        ),
        (
            [
                "No device code available for GPU ISA 90",
                "Returning 209 (CUDA_ERROR_NO_BINARY_FOR_GPU) from cuLibraryGetKernel",
            ],
            "no-kernel-image",
        ),
        (
            [
                "Returning 700 (CUDA_ERROR_ILLEGAL_ADDRESS) from cuCtxSynchronize_v2",
                "Sticky error detected",
                "Returning 700 (CUDA_ERROR_ILLEGAL_ADDRESS) from cuMemFree_v2",
            ],
            "illegal-address",
        ),
        (["Returning 2 (CUDA_ERROR_OUT_OF_MEMORY) from cuMemAlloc_v2"], "gpu-out-of-memory"),
        (["Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuMemFree_v2"], "cuda-error"),
    ],
)
def test_an_error_gives_one_warning(log, id):
    assert [(found.id, found.severity) for found in findings(*log)] == [(id, "warning")]


def test_a_repeated_error_is_counted_and_keeps_the_drivers_reason():
    [found] = findings(*["Grid Dimension X must be nonzero", BAD_LAUNCH] * 3)
    assert found.message.endswith("Grid Dimension X must be nonzero, 3 times)")


def test_polling_and_junk_are_no_errors():
    assert findings("Returning 600 (CUDA_ERROR_NOT_READY) from cuStreamQuery", "\0\x1b") == []


@pytest.mark.parametrize("code", [0, 1, 139, -signal.SIGINT])
def test_an_exit_or_an_interrupt_is_no_crash(code):
    assert crash_of("app", code) is None


def test_crashes_of_both_systems_are_named():
    assert "access violation" in crash_of("app", 0xC0000005).message
    if sys.platform != "win32":
        assert "SIGABRT" in crash_of("app", -signal.SIGABRT).message


def test_the_cpu_device_locates_errors_and_adds_findings():
    log = [
        '[CUFORGE][AT] {"file": "k.cu", "line": 3, "kernel": "add"}',
        "[CUDA][E] Returning 1 (cudaErrorInvalidValue) from cudaLaunchKernel",
        "[CUDA][E] Returning 700 (cudaErrorIllegalAddress) from cudaMemcpy",
        '[CUFORGE][F] {"id": "cpu-timing", "severity": "note", "message": "m", "line": 0}',
        '[CUFORGE][F] {"id": "cpu-dead',
    ]
    assert [(f.id, f.file, f.line, f.kernel) for f in read_driver_log(log)] == [
        ("invalid-launch-config", "k.cu", 3, "add"),
        ("illegal-address", None, None, None),
        ("cpu-timing", None, None, None),
    ]


def test_a_log_that_cannot_be_copied_costs_neither_exit_code_nor_findings(tmp_path):
    def start(environment):
        line = '[CUFORGE][F] {"id": "cpu-deadlock", "severity": "error"}\n'
        Path(environment["CUDA_LOG_FILE"]).write_text(line)
        return 3

    code, findings = with_log(
        start, {"CUDA_LOG_FILE": str(tmp_path / "no/log")}, tmp_path, None, insist=False
    )
    assert (code, [each.id for each in findings]) == (3, ["cpu-deadlock", "file-system-error"])


@pytest.mark.parametrize(
    ("version", "cuda", "gaps"), [("565.90", "12.7", 1), ("570.26", "12.8", 0)]
)
def test_strict_warns_of_a_driver_that_keeps_no_log(version, cuda, gaps):
    context = SimpleNamespace(machine=linux(driver=driver(version, cuda)))
    backend = SimpleNamespace(context=context)
    program = SimpleNamespace(backend=backend, tools=resolve(linux(), Request()))
    assert len(strictness_gaps(program)) == gaps


@pytest.mark.parametrize(("found", "line"), [(Place("k.cu", 3), 3), (None, 9)])
def test_a_described_fault_replaces_its_error_and_falls_back_on_the_launch(found, line):
    log = [
        '[CUFORGE][F] {"id": "illegal-address", "severity": "warning", "message": "null", '
        '"kernel": "k", "callers": ["1a2b", "not an address", 5.5]}',
        '[CUFORGE][AT] {"file": "k.cu", "line": 9, "kernel": "k"}',
        "[CUDA][E] Returning 700 (cudaErrorIllegalAddress) from cudaLaunchKernel",
    ]
    findings = read_driver_log(log, lambda callers: found if callers == ["1a2b"] else None)
    assert [(each.message, each.file, each.line) for each in findings] == [("null", "k.cu", line)]
