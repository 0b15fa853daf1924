"""Chooses the compilers for the CPU device, from plain data alone.

The clang inside the pinned zig compiles .cu files. The machine's gcc or clang lends it a C++
library, compiles the other sources and links. Without one zig does that, once it has built its own
library.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from cuforge.compat.versions import Version, parse_version, version_text
from cuforge.findings import Finding, warning
from cuforge.machine.model import Compiler, Machine
from cuforge.system.operating_system import OperatingSystem
from cuforge.toolchain.install.tool_downloads import ZIG

_OLDEST = {"gcc": (9,), "clang": (10,)}
_SYSTEMS = {"linux": "linux-gnu", "macos": "apple-macosx", "windows": "windows-gnu"}
# The headers that come with a compiler and fit no other, such as stddef.h and the intrinsics.
_BUILTIN_HEADERS = re.compile(r"/(gcc[\w-]*/[^/]+|clang)/[0-9][^/]*/include(-fixed)?$")
_FRAMEWORKS = " (framework directory)"


@dataclass(frozen=True)
class CpuToolchain:
    """A gcc or a clang, and the pinned clang. Each tool is the start of a command."""

    os: OperatingSystem
    name: str  # of `cxx`: gcc, clang or zig
    version: Version | None
    cxx: tuple[str, ...]
    cc: tuple[str, ...]
    archiver: tuple[str, ...]
    x86: bool
    backend: tuple[str, ...]  # the pinned clang with only the target, for LLVM IR
    clang: tuple[str, ...] = ()  # the same for .cu files, with the library headers of `cxx`
    processor_flags: tuple[str, ...] = ()  # for code that only this processor need run
    cccl: str | None = None  # the folder of Thrust's headers, where they are needed and present
    findings: tuple[Finding, ...] = ()


def resolve_cpu(machine: Machine, zig_folder: PurePath) -> CpuToolchain:
    """Chooses the most preferred compiler that can be used, or else zig."""
    # CUDAHOSTCXX is meant for nvcc, and so is a compiler that came with a toolkit.
    ranked = sorted(machine.compilers, key=lambda c: (c.origin != "CXX", c.origin == "toolkit"))
    chosen = next((compiler for compiler in ranked if not _defect(compiler, machine)), None)
    findings = [
        warning("variable-ignored", f"{sentence.rstrip('.')}.", "Correct or unset the variable.")
        for sentence in machine.ignored_settings
        if sentence.startswith("CXX ")
    ]
    if ranked and ranked[0].origin == "CXX" and ranked[0] is not chosen:
        used = chosen.cxx if chosen else "zig"
        message = f"Using {used}, not what CXX names. {_defect(ranked[0], machine)}"
        findings.append(warning("host-compiler-passed-over", message, "Unset CXX."))
    zig = str(zig_folder / ("zig.exe" if machine.os == "windows" else "zig"))
    target = (chosen and chosen.target) or f"{machine.processor}-{_SYSTEMS[machine.os]}"
    tools = CpuToolchain(
        machine.os,
        "zig",
        parse_version(ZIG.version),
        (zig, "c++"),
        (zig, "cc"),
        (zig, "ar"),
        x86=target.startswith(("x86_64", "amd64")),
        backend=(zig, "clang", "--no-default-config", f"--target={target}"),
        findings=tuple(findings),
    )
    if chosen is None:
        return tools
    return replace(
        tools,
        name=chosen.kind,
        version=chosen.version,
        cxx=(chosen.cxx,),
        cc=(chosen.cc,),
        archiver=(chosen.archiver or "ar",),
    )


def with_clang(
    tools: CpuToolchain, header_folders: Sequence[str], macros: Sequence[str], processor: str
) -> CpuToolchain:
    """Sets up the pinned clang to read the headers that `cxx` does, with the macros they need."""
    library = PurePath(tools.backend[0]).parent / "lib"
    # The same calls register and launch kernels, whatever toolkit the machine has.
    flags = [f"--cuda-path={library}", "-Xclang", "-target-sdk-version=12.9"]
    flags += ["-Xclang", "-fcuda-allow-variadic-functions", "-nostdinc"]
    # Host flags may have been written for gcc, and with -Werror.
    flags += ["-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument"]
    flags += ["-Qunused-arguments"]
    for folder in _with_builtins(header_folders, str(library / "include")):
        # -idirafter leaves every -isystem of the command in front.
        kind = "-iframework" if folder.endswith(_FRAMEWORKS) else "-idirafter"
        flags += [kind, folder.removesuffix(_FRAMEWORKS)]
    flags += [f"-D{macro}" for macro in macros]
    if tools.os == "windows" and tools.name == "gcc":
        flags.append("-femulated-tls")  # as its library was built, for std::call_once
    # The idle seed makes the command differ between processors, for fingerprints and caches.
    native = ("-march=native" if tools.x86 else "-mcpu=native", f"-frandom-seed={processor}")
    return replace(tools, clang=(*tools.backend, *flags), processor_flags=native)


def _with_builtins(folders: Sequence[str], builtins: str) -> list[str]:
    """Puts clang's own headers in the place of another compiler's, which go last, for omp.h."""
    foreign = [each for each in folders if _BUILTIN_HEADERS.search(each.replace("\\", "/"))]
    ordered = [builtins if each in foreign else each for each in folders]
    return list(dict.fromkeys([*ordered, builtins, *foreign[:1]]))


def _defect(compiler: Compiler, machine: Machine) -> str | None:
    if compiler.kind == "msvc" or compiler.target.endswith("-msvc"):
        return f"{compiler.cxx} builds for Microsoft's C++ library, which it does not use."
    if compiler.version and compiler.version < _OLDEST[compiler.kind]:
        return f"{compiler.cxx} is version {version_text(compiler.version, 2)}."
    if compiler.target.startswith(("i386", "i586", "i686", "mingw32")):
        return f"{compiler.cxx} builds 32-bit programs."
    if machine.os != "windows" and ("mingw" in compiler.target or "windows" in compiler.target):
        return f"{compiler.cxx} builds for Windows."
    return None
