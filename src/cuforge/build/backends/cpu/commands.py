"""Makes the CPU device's command lines, for gcc, clang and zig."""

import hashlib
import os
import sys
from collections.abc import Sequence
from pathlib import PurePath

from cuforge.build import gnu
from cuforge.build.plan import Unit
from cuforge.cpu import layout
from cuforge.project.model import Settings
from cuforge.toolchain.choose.cpu import CpuToolchain

STAND_INS = "stand-ins"  # in the work folder: headers that wrap or refuse a library's own
_OLDEST_STD = 17

_CUDA = (
    "-x",
    "cuda",
    "-nocudainc",
    "-nocudalib",
    "--cuda-gpu-arch=sm_90",
    "-Wno-unknown-cuda-version",
)
_NVCC_DIALECT = (
    # Like nvcc, this judges the calls in a function only on the side that compiles it.
    *("-Xclang", "-fgpu-defer-diag"),
    "-Wnvcc-compat",  # finds a function that is declared for one side and defined for the other
    # nvcc makes nothing of these kinds of undefined behaviour.
    *("-fno-strict-return", "-fno-finite-loops", "-Xclang", "-no-enable-noundef-analysis"),
    "-Wno-error",  # the user's -Werror was meant for the warnings of another compiler
    # These are errors by default. gcc passes over the first kind, and warns of the others.
    *("-Wno-c++11-narrowing", "-Wno-register", "-Wno-reserved-user-defined-literal"),
    *("-Wno-error=parentheses", "-Wno-error=non-pod-varargs"),
    *("-Wno-vla-cxx-extension", "-Wno-unknown-pragmas"),
)
_DEVICE_SIDE = (
    *("--cuda-device-only", "--cuda-feature=+ptx87", "-S", "-emit-llvm"),
    "-Wno-ignored-attributes",  # those that cuforge/markers.h adds for functions
    *("-Xclang", "-disable-llvm-passes", "-Xclang", "-mlong-double-128"),
    "--cuda-noopt-device-debug",
)


def cuda_command(
    tools: CpuToolchain,
    unit: Unit,
    output: str,
    variant: str | None,
    instrumentation: Sequence[str],
    *,
    relaxed_constexpr: bool,
) -> list[str]:
    """Makes the command that compiles both sides of a .cu file, as cpu/lower_step.py reads it."""
    settings = unit.settings
    table = f"cuforge_module_{hashlib.sha256(os.fsencode(unit.path + output)).hexdigest()[:16]}"
    options = {
        "symbol": table,
        "os": tools.os,
        "optimize": settings.optimize,
        "may_be_shared": "-fPIC" in settings.host_flags,
        "relocatable": bool(settings.separate_compilation),
        "relaxed_constexpr": relaxed_constexpr,
        **({"variant": variant} if variant else {}),
    }
    command = [sys.executable, "-I", "-S", str(layout.LOWER_STEP), output, device_object(output)]
    command += [f"{name}={value}" for name, value in options.items()]
    command += ["--", *tools.clang, *_CUDA, *_both_sides(tools, settings), *_NVCC_DIALECT]
    command += [unit.path, "--", *_host_side(unit, table), *instrumentation]
    return [*command, "--", *_device_side(settings, variant), "--", *_back_end(tools, settings)]


def device_object(output: str) -> str:
    """Names the object of a .cu file's device side, after that of its host side."""
    return f"{output.removesuffix(gnu.OBJECT_SUFFIX)}.device{gnu.OBJECT_SUFFIX}"


def _host_side(unit: Unit, table: str) -> list[str]:
    flags = ["--cuda-host-only", "-c", f"-DCUFORGE_MODULE={table}"]
    flags.append("-fwrapv")  # clang draws conclusions from an overflow where gcc and MSVC wrap
    # clang registers kernels only where it has their code to embed, so it is given some file.
    flags += past_the_driver("-fcuda-include-gpubinary", str(layout.INCLUDE / "host_defines.h"))
    if unit.settings.separate_compilation:
        # clang names the function that registers such a file after this digest.
        wrapper = os.fsencode(f"{unit.path};__cuda_fatbin_wrapper")
        digest = hashlib.md5(wrapper, usedforsecurity=False).digest()
        name = f"__cudaRegisterLinkedBinary__nv_{int.from_bytes(digest[:8], 'little'):x}"
        flags += [f'-DCUFORGE_REGISTER_LINKED="{name}"', "--no-offload-new-driver"]
        flags += past_the_driver("-fgpu-rdc")
    return flags


def _device_side(settings: Settings, variant: str | None) -> list[str]:
    # Even without optimisation, a GPU fuses a * b + c within an expression.
    flags = ["-O2", "-ffp-contract=fast"] if settings.optimize else ["-O0", "-ffp-contract=on"]
    has_names = settings.debug or variant == "check"  # whose findings name variables
    flags += ["-g" if has_names else "-g1", "-fno-openmp", "-fno-sanitize=all"]
    return [*_DEVICE_SIDE, *flags, *(["-fgpu-rdc"] if settings.separate_compilation else [])]


def _back_end(tools: CpuToolchain, settings: Settings) -> list[str]:
    command = [*tools.backend, *tools.processor_flags, "-O2" if settings.optimize else "-O0"]
    command += [flag for flag in settings.host_flags if flag.startswith(("-march=", "-mcpu="))]
    command += ["-ffp-contract=off"]  # which fuses only what the front end allowed
    if tools.os != "windows":
        command.append("-fPIC" if "-fPIC" in settings.host_flags else "-fPIE")
    return command


def _both_sides(tools: CpuToolchain, settings: Settings) -> list[str]:
    flags = [_standard(tools, settings), *gnu.cxx14_flags(settings), "-fno-strict-aliasing"]
    flags += ["-gdwarf", "-O2" if settings.optimize else "-O0", "-g" if settings.debug else "-g1"]
    flags += ["-fopenmp"] if settings.openmp else []
    flags += ["-D__CUDACC_RDC__"] if settings.separate_compilation else []
    flags += [*_search_flags(tools, settings), *settings.host_flags]
    # Found by the search, and not by its path, it counts as a system header.
    return [*flags, "-include", "cuforge/prelude.h", *gnu.forced_includes(settings)]


def host_command(tools: CpuToolchain, unit: Unit, output: str, depfile: str | None) -> list[str]:
    settings = unit.settings
    if unit.source.language == "c":
        command = [*tools.cc, "-x", "c"]
    else:
        command = [*tools.cxx, "-x", "c++", _standard(tools, settings)]
    command += [*_common_flags(tools, settings), *_search_flags(tools, settings)]
    command += gnu.forced_includes(settings)
    command += [*settings.host_flags, *(["-MD", "-MF", depfile] if depfile else [])]
    return [*command, "-c", unit.path, "-o", output]


def editor_command(tools: CpuToolchain, work: PurePath, unit: Unit) -> list[str]:
    """Makes the command for clangd, which does not run in the work folder."""
    settings = unit.settings
    if unit.source.language != "cuda":
        command = host_command(tools, unit, "unused.o", None)
    else:
        command = ["clang++", "-xcuda", "--cuda-host-only", "-nocudainc", "-nocudalib"]
        command += ["-Wno-unknown-cuda-version", _standard(tools, settings)]
        command += _search_flags(tools, settings)
        command += ["-include", str(layout.ADAPTERS / "editor_prelude.h")]
        command += [*gnu.forced_includes(settings), "-c", unit.path]
    return [str(work / word) if word == STAND_INS else word for word in command]


def runtime_flags(tools: CpuToolchain) -> list[str]:
    flags = [f"-std=gnu++{_OLDEST_STD}", "-O2", "-fno-strict-aliasing", "-fno-stack-protector"]
    if tools.os != "windows":
        flags += ["-fPIC", *(["-fno-semantic-interposition"] if tools.name == "gcc" else [])]
    return [*flags, *_target_flags(tools), *(["-g0"] if tools.name == "zig" else [])]


def link_command(
    tools: CpuToolchain, settings: Settings, inputs: Sequence[str], output: PurePath
) -> list[str]:
    command = [*tools.cxx, *inputs, "-o", str(output), *gnu.link_arguments(settings, ())]
    if tools.name == "zig":
        # zig takes minutes to build its libraries anew for each processor and kind of build.
        command += ["-mcpu=baseline", "-O2"]
    if tools.os == "windows":
        # Or the program would need the compiler's DLLs beside it.
        return command if tools.name == "zig" else [*command, "-static", "-pthread"]
    command += ["-pthread", *(["-ldl", "-lrt"] if tools.os == "linux" else [])]
    return [*command, *gnu.run_path_arguments(settings, ())]


def past_the_driver(*flags: str) -> list[str]:
    """Wraps flags for clang's compiler itself, so that its driver does not act on them."""
    return [word for flag in flags for word in ("-Xclang", flag)]


def _standard(tools: CpuToolchain, settings: Settings) -> str:
    std = max(settings.std or 0, _OLDEST_STD)
    # Older compilers know only the drafts' names, which newer ones still take.
    return f"-std=gnu++{ {20: '2a', 23: '2b'}.get(std, std) }"


def _common_flags(tools: CpuToolchain, settings: Settings) -> list[str]:
    # On Windows, clang would put the lines in a .pdb file, which launch/addresses.py does not read.
    flags = ["-gdwarf"] if tools.os == "windows" and tools.name != "gcc" else []
    flags += ["-O2" if settings.optimize else "-O0", "-g" if settings.debug else "-g1"]
    if tools.name != "gcc":
        flags += gnu.cxx14_flags(settings)
    return [*flags, *_target_flags(tools), *(["-fopenmp"] if settings.openmp else [])]


def _target_flags(tools: CpuToolchain) -> list[str]:
    flags = ["-fcf-protection=none"] if tools.x86 else []
    if tools.name == "zig":
        # Left alone, zig traps on undefined behaviour and uses every instruction of this machine.
        flags += ["-fno-sanitize=undefined", "-mcpu=baseline", "-Wno-nullability-completeness"]
        flags.append("-UNDEBUG")  # which it defines when it optimises
    return flags


def _search_flags(tools: CpuToolchain, settings: Settings) -> list[str]:
    flags = [f"-I{folder}" for folder in settings.include_dirs]
    of_thrust = (str(layout.ADAPTERS), tools.cccl) if tools.cccl else ()
    for folder in (STAND_INS, str(layout.INCLUDE), *of_thrust):
        flags += ["-isystem", folder]
    return [*flags, *(f"-D{define}" for define in settings.defines)]
