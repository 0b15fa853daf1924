from dataclasses import replace
from pathlib import Path

import pytest
from support.machines import clang, gcc, gpu, linux, msvc, toolkit

from cuforge.doctor.diagnosis import diagnose
from cuforge.doctor.snapshots import read_snapshot
from cuforge.findings import InputError, has_error
from cuforge.findings.catalogue_entries import catalogue
from cuforge.machine.model import Variable
from cuforge.toolchain.model import Request

SNAPSHOTS = Path(__file__).with_name("snapshots")

# The first finding: its severity, its id, and words of its fix.
TROUBLED = {
    "gtx-960m-with-cuda-13": ("error", "arch-removed", "12.9"),
    "vs2015-with-cuda-11.4": ("error", "host-compiler-too-old", "Visual Studio 2019"),
    "vs2022-17.10-with-cuda-12.3": ("error", "host-compiler-too-new", "14.39"),
    "vs2026-with-cuda-13.0": ("error", "host-compiler-too-new", "14.44"),
    "msvc-stl-refuses-cuda-13.2": ("error", "stl-needs-newer-cuda", "13.3"),
    "rtx-5090-with-cuda-12.6": ("warning", "arch-too-new", "12.8"),
    "wsl-with-no-nvcc": ("error", "nvcc-not-found", "cuforge toolkit install"),
    "wsl-with-a-linux-driver": ("error", "wsl-driver-shadowed", "/usr/lib/wsl/lib"),
    "wsl-1": ("error", "wsl-too-old", "--set-version"),
    "container-given-no-gpu": ("error", "container-without-gpu", "--gpus all"),
    "container-with-gpu-and-no-nvcc": ("error", "nvcc-not-found", "cuforge toolkit install"),
    "gpu-with-no-driver-and-no-toolkit": ("error", "driver-missing", "ubuntu-drivers"),
    "windows-gpu-with-no-driver": ("error", "driver-missing", "nvidia.com/drivers"),
    "laptop-with-secure-boot-and-no-module": ("error", "driver-missing", "mokutil"),
    "kernel-driver-without-libcuda": ("error", "driver-missing", "libnvidia-compute-570"),
    "nouveau": ("error", "nouveau-in-use", "blacklist nouveau"),
    "gpu-reserved-for-a-virtual-machine": ("error", "no-cuda-device", "vfio-pci"),
    "driver-535-with-cuda-13": ("error", "driver-too-old", "580"),
    "driver-updated-without-reboot": ("error", "driver-library-mismatch", "Reboot"),
    "stub-libcuda-on-the-library-path": ("error", "driver-library-mismatch", "stubs"),
    "driver-hangs": ("error", "probe-failed", "dmesg"),
    "every-gpu-hidden": ("error", "no-cuda-device", "CUDA_VISIBLE_DEVICES"),
    "old-second-gpu": ("warning", "arch-removed", "12.9"),
    "gcc-14-with-cuda-12.4": ("error", "host-compiler-too-new", "g++-13"),
    "default-gcc-too-new-beside-one-that-fits": ("warning", "host-compiler-too-new", "g++-13"),
    "glibc-2.41-with-cuda-12.9": ("error", "glibc-too-new", "13.0"),
    "clang-with-libc++": ("error", "host-compiler-unsuitable", "libstdc++"),
    "no-host-compiler": ("error", "host-compiler-not-found", "g++"),
    "toolkit-without-cicc": ("error", "toolkit-incomplete", "Reinstall"),
    "broken-toolkit-beside-a-whole-one": ("warning", "toolkit-incomplete", "Reinstall"),
    "old-toolkit-first-on-path": ("warning", "host-compiler-too-new", "g++-11"),
    "nvcc-hangs": ("error", "probe-failed", "nvcc --version"),
    "cuda-path-stale": ("warning", "variable-stale", "setx CUDA_PATH"),
    "cuda-path-and-path-disagree": ("warning", "variables-disagree", r"v13.0\bin"),
    "cuda-path-v12-4-leads-to-13": ("warning", "variables-disagree", "Delete CUDA_PATH_V12_4"),
    "path-lists-a-removed-toolkit": ("warning", "variable-stale", "PATH"),
    "visual-studio-without-cpp": ("error", "vs-cpp-workload-missing", "Desktop development"),
    "visual-studio-without-sdk": ("error", "vs-toolset-or-sdk-missing", "Windows SDK"),
    "visual-studio-without-integration": ("warning", "vs-integration-missing", "doctor --fix"),
    "integration-of-a-removed-toolkit": ("warning", "toolkit-dir-empty", "CUDA 13.1.*"),
    "profiler-refused-the-counters": ("warning", "profiler-permission", "NVreg_Restrict"),
}
# All their findings, which are notes.
HEALTHY = {
    "healthy-linux": [],
    "healthy-linux-profiling-as-root": [],
    "healthy-windows": [],
    "healthy-windows-laptop": ["hybrid-graphics", "display-watchdog"],
    "healthy-windows-without-template": ["vs-template-missing"],
    "healthy-two-gpus": ["several-gpus"],
    "healthy-gtx-1080-with-cuda-12.9": [],
    "healthy-wsl-with-nvcc-off-path": ["nvcc-not-on-path"],
    "healthy-with-no-gpu": ["no-gpu", "nvcc-not-found"],
    "healthy-with-no-gpu-and-a-leftover-driver": ["no-gpu", "nvcc-not-on-path"],
    "no-gpu-and-no-compiler": ["no-gpu", "nvcc-not-found"],
    "healthy-mac": ["no-gpu", "nvcc-not-found"],
}


def machine(name):
    return read_snapshot(SNAPSHOTS / f"{name}.json")


def ids(diagnosis):
    return [finding.id for finding in diagnosis.findings]


def test_every_snapshot_is_judged():
    assert {path.stem for path in SNAPSHOTS.glob("*.json")} == {*TROUBLED, *HEALTHY}


@pytest.mark.parametrize("name", TROUBLED)
def test_first_finding(name):
    severity, id, words = TROUBLED[name]
    findings = diagnose(machine(name)).findings
    assert (findings[0].severity, findings[0].id) == (severity, id)
    assert words in findings[0].fix
    assert all(f.id in catalogue() and (f.fix or f.severity == "note") for f in findings)


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_machine_gives_no_warning(name):
    findings = diagnose(machine(name)).findings
    assert [(f.severity, f.id) for f in findings] == [("note", id) for id in HEALTHY[name]]


def test_reason_names_what_was_passed_over():
    diagnosis = diagnose(machine("old-toolkit-first-on-path"))
    assert diagnosis.toolchain.toolkit.version == (13, 0)
    assert diagnosis.reason.startswith("CUDA 13.0 fits this machine better than CUDA 11.5")
    assert "CPU device" in diagnose(machine("healthy-with-no-gpu")).reason


def test_without_a_gpu_a_misfit_is_an_error_only_if_that_toolkit_is_asked_for():
    misfit = linux(toolkits=[toolkit("12.4")], compilers=[gcc("14.2")])
    assert not has_error(diagnose(misfit).findings)
    assert has_error(diagnose(misfit, Request(toolkit="12.4")).findings)


def test_windows_build_server_needs_no_cpu_device():
    server = replace(machine("healthy-windows"), gpus=(), driver=None, nvidia_hardware=False)
    diagnosis = diagnose(server)
    assert diagnosis.toolchain
    assert not has_error(diagnosis.findings)


def test_older_toolset_rescues_a_visual_studio_that_is_too_new():
    studio = machine("vs2022-17.10-with-cuda-12.3")
    diagnosis = diagnose(replace(studio, compilers=(*studio.compilers, msvc("19.39"))))
    assert diagnosis.toolchain.compiler.version == (19, 39)
    assert [(f.severity, f.id) for f in diagnosis.findings] == [
        ("warning", "host-compiler-too-new")
    ]


def test_integration_is_not_offered_where_the_compiler_would_be_refused():
    assert "vs-integration-missing" not in ids(diagnose(machine("vs2015-with-cuda-11.4")))


def test_integration_and_template_are_separate_findings():
    integration, template = diagnose(machine("visual-studio-without-integration")).findings
    assert "No CUDA toolset found" in integration.message
    assert "cuforge new" in template.fix


def test_stale_variable_is_reported_once():
    assert ids(diagnose(machine("cuda-path-stale"))) == ["variable-stale"]


def test_folder_in_a_command_is_quoted():
    stale = linux(toolkits=[toolkit(root="~/my cuda")], variables=[Variable("CUDA_HOME", "/gone")])
    assert "`export CUDA_HOME=~/'my cuda'`" in diagnose(stale).findings[0].fix


@pytest.mark.parametrize(("cuda", "refused"), [("13.3", True), ("13.4", False)])
def test_libcxx_22_is_taken_from_13_4(cuda, refused):
    compiler = clang("22.1", standard_library="libc++")
    found = diagnose(linux(gpus=[gpu()], toolkits=[toolkit(cuda)], compilers=[compiler]))
    assert ("host-compiler-unsuitable" in ids(found)) == refused


def test_malformed_request_is_no_fault_of_the_machine():
    with pytest.raises(InputError):
        diagnose(linux(), Request(arch="fast"))


def test_version_of_a_wrong_library_is_not_judged():
    assert ids(diagnose(machine("wsl-with-a-linux-driver"))) == ["wsl-driver-shadowed"]
