"""Makes the CPU device's command lines, for gcc, clang and zig."""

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

# What device code may rely on, and what switching between its threads needs.
_AS_ON_A_GPU = (
    "-fno-strict-aliasing",
    "-fwrapv",
    "-fno-math-errno",
    "-ffp-contract=fast",
    "-fno-stack-protector",
)
# Wide vectors need a vzeroupper, which costs as much as a switch of threads; and mingw does not
# align the stack for them.
_NARROW_VECTORS = ("-mprefer-vector-width=128", "-mno-vzeroupper")
# The runtime has the hooks of these checks, so they are never given to the link.
_HAZARDS = "float-cast-overflow,shift-exponent"


def translate_command(tools: CpuToolchain, unit: Unit, output: str) -> list[str]:
    command = [sys.executable, "-I", "-S", str(layout.TRANSLATE_STEP), output, *tools.cxx]
    command += ["-E", "-x", "c++", *_kernel_flags(tools, unit.settings)]
    if tools.name == "gcc":
        # Or each token from a macro in our headers would come on a line of its own.
        command.append("-ftrack-macro-expansion=0")
    if tools.fma:
        command.append("-DCUFORGE_FMA")
    if unit.settings.separate_compilation:
        command.append("-D__CUDACC_RDC__")
    command += [*_search_flags(tools, unit.settings), *unit.settings.host_flags]
    # Found by the search, and not by its path, it counts as a system header.
    return [
        *command,
        "-include",
        "cuforge/prelude.h",
        *gnu.forced_includes(unit.settings),
        unit.path,
    ]


def translated_command(
    tools: CpuToolchain, unit: Unit, source: str, output: str, instrumentation: Sequence[str]
) -> list[str]:
    # zig has no name for preprocessed C++, and a second preprocessing finds nothing left to do.
    language = "c++" if tools.name == "zig" else "c++-cpp-output"
    command = [*tools.cxx, "-x", language, *_kernel_flags(tools, unit.settings)]
    if tools.os == "windows" and tools.name != "gcc":
        # Told through its driver, clang has each object ask the linker for the sanitizer's library.
        command += past_the_driver(f"-fsanitize={_HAZARDS}", f"-fsanitize-recover={_HAZARDS}")
    else:
        command.append(f"-fsanitize={_HAZARDS}")
    command.append("-Wno-unknown-pragmas")
    if tools.name != "gcc":
        # clang spares macros these warnings, but by now they are expanded.
        command += ["-Wno-parentheses-equality", "-Wno-unused-value", "-Wno-tautological-compare"]
        command += ["-Wno-constant-logical-operand"]
        # Of `#pragma unroll`, and of flags that were for the preprocessor.
        command += ["-Wno-pass-failed", "-Wno-unused-command-line-argument"]
    return [*command, *unit.settings.host_flags, *instrumentation, "-c", source, "-o", output]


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


def editor_command(tools: CpuToolchain, unit: Unit) -> list[str]:
    """Makes the command for clangd, which reads no launch as C++ and has no toolkit for CUDA."""
    if unit.source.language != "cuda":
        return host_command(tools, unit, "unused.o", None)
    command = ["clang++", "-xcuda", "--cuda-host-only", "-nocudainc", "-nocudalib"]
    command += [
        "-Wno-unknown-cuda-version",
        _standard(tools, unit.settings),
        *_search_flags(tools, unit.settings),
    ]
    return [*command, "-include", str(layout.ADAPTERS / "editor_prelude.h"), "-c", unit.path]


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


def _kernel_flags(tools: CpuToolchain, settings: Settings) -> list[str]:
    """Returns the flags for both preprocessing and compiling, since some of them define macros."""
    flags = [_standard(tools, settings), *_common_flags(tools, settings), *_AS_ON_A_GPU]
    if tools.name == "gcc" and settings.optimize:
        flags.append("-fpeel-loops")  # nvcc and clang unroll a loop of known length
    return [*flags, *(_NARROW_VECTORS if tools.x86 else ())]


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
