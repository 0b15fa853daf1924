"""Decisions for the CPU device that need no compiler, on machines of every kind."""

from dataclasses import replace
from pathlib import Path

import pytest

from cuforge.build.backends.cpu.planner import CpuPlanner, Support
from cuforge.build.backends.cpu.refusals import judge
from cuforge.build.plan import Unit
from cuforge.compat.architectures import parse_arch
from cuforge.findings import CuforgeError
from cuforge.machine.model import Compiler, Gpu, Machine
from cuforge.project.model import Project, Settings, Source, Target
from cuforge.toolchain.choose.cpu import resolve_cpu
from cuforge.toolchain.choose.devices import device_to_run_on

GCC = Compiler("gcc", (12, 2), "g++", "gcc", target="x86_64-linux-gnu")
MINGW = replace(GCC, target="x86_64-w64-mingw32")
APPLE = Compiler("clang", (15, 0), "clang++", "clang", target="arm64-apple-darwin23")
MSVC = Compiler("msvc", (19, 44), "cl.exe", "cl.exe", target="x64")
ZIG = Path()
GPU = Gpu("T4", parse_arch("sm_75"))


def commands(tools, settings=None):
    source = Source(Path("/p/k.cu"), "cuda")
    target = Target("k", "program", (source,), settings or Settings())
    project = Project("k", Path("/p"), Path("/p"), "release", (target,))
    units = {"k": [Unit(source, "k.cu", target.settings)]}
    plan = CpuPlanner(project, tools, Support("runtime.a"), units, Path("/p/build")).plan({})
    return [step.command for step in plan.steps]


def test_auto_takes_the_cpu_only_without_a_gpu():
    assert device_to_run_on("auto", Machine("linux")).is_cpu
    assert not device_to_run_on("auto", Machine("linux", gpus=(GPU,))).is_cpu


@pytest.mark.parametrize(
    ("wanted", "machine"),
    [
        ("gpu", Machine("linux")),
        ("auto", Machine("linux", nvidia_hardware=True)),
        ("auto", Machine("linux", hidden_gpus=(GPU,))),
        ("auto", Machine("linux", driver_problem="version mismatch")),
    ],
)
def test_an_unusable_gpu_is_never_hidden(wanted, machine):
    with pytest.raises(CuforgeError) as refusal:
        device_to_run_on(wanted, machine)
    assert "--device cpu" in refusal.value.findings[0].fix
    assert device_to_run_on("cpu", machine).is_cpu


def test_msvc_and_old_compilers_are_passed_over():
    unfit = (MSVC, replace(MINGW, version=(8, 1), cxx="old", origin="CXX"))
    tools = resolve_cpu(Machine("windows", compilers=(*unfit, MINGW)), ZIG)
    assert tools.cxx == ("g++",)
    assert [finding.id for finding in tools.findings] == ["host-compiler-passed-over"]
    assert resolve_cpu(Machine("windows", compilers=unfit), ZIG).name == "zig"


def test_a_windows_program_needs_no_dll():
    _, link = commands(resolve_cpu(Machine("windows", compilers=(MINGW,)), ZIG))
    assert "-static" in link
    assert {"-lrt", "-ldl"}.isdisjoint(link)


def test_an_arm_mac_gets_no_flag_of_x86_or_linux():
    tools = resolve_cpu(Machine("macos", compilers=(APPLE,), processor="aarch64"), ZIG)
    words = {word for command in commands(tools) for word in command}
    assert words.isdisjoint({"-lrt", "-fcf-protection=none"})


def test_an_old_standard_is_raised():
    compile, _ = commands(resolve_cpu(Machine("linux", compilers=(GCC,)), ZIG), Settings(std=11))
    assert "-std=gnu++17" in compile


def test_zig_keeps_its_tool_outside_a_response_file():
    tools = resolve_cpu(Machine("linux"), ZIG)
    link = commands(tools, Settings(libs=("x" * 8000,)))[-1]
    assert link[:2] == ("zig", "c++")
    assert link[2].startswith("@")


@pytest.mark.parametrize(
    ("message", "feature"),
    [
        ("‘cudaIpcGetMemHandle’ was not declared in this scope", "IPC"),
        ("use of undeclared identifier 'cudaGraphicsMapResources'", "graphics interop"),
        ("unknown type name 'CUmodule'", "driver API"),
        ("‘nvcuda’ has not been declared", "WMMA"),
        ("'cufft.h' file not found", "cuFFT"),
        ("‘cudaLibraryLoadFromFile’ was not declared in this scope", "part of CUDA"),
        ("‘__nv_aligned_device_malloc_of_tomorrow’ was not declared in this scope", "part of CUDA"),
        ("‘__synchthreads’ was not declared in this scope; did you mean ‘cuInit’?", None),
        ("‘cudaMemCpy’ was not declared in this scope", None),
        ("‘cudaMemcpyHostToDeivce’ was not declared in this scope", None),
        ("‘cudaCheckErrors’ was not declared in this scope", None),
        ("‘__debugbreak’ was not declared in this scope", None),
        ("‘texture’ was not declared in this scope", None),
        ("helper_cuda.h: No such file or directory", None),
    ],
)
def test_a_missing_feature_is_told_from_a_mistake(message, feature):
    refusals, explained = judge(f"k.cu:3:5: error: {message}\n", {}, {})
    assert explained == bool(feature)
    assert [feature in each.message for each in refusals.values()] == [True] * explained
