"""Makes the command lines of gcc and clang."""

import os
import re
from collections.abc import Sequence
from pathlib import PurePath

from cuforge.build.plan import Unit
from cuforge.project.model import Settings
from cuforge.toolchain.model import Toolchain

OBJECT_SUFFIX = ".o"

_REMOVED_FROM_LIBCXX = ("AUTO_PTR", "BINDERS", "RANDOM_SHUFFLE", "UNARY_BINARY_FUNCTION")


def response_file(arguments: Sequence[str]) -> bytes:
    """Quotes the arguments. gcc, clang and ar take a backslash as an escape, on Windows too."""
    escaped = (word.replace("\\", "\\\\").replace('"', '\\"') for word in arguments)
    return os.fsencode(" ".join(f'"{word}"' for word in escaped))


def shared_flags(toolchain: Toolchain, settings: Settings) -> list[str]:
    """Returns the flags for the host code of every language, that in .cu files included."""
    return [*(["-fopenmp"] if settings.openmp else []), *settings.host_flags]


def compile_command(
    toolchain: Toolchain, unit: Unit, output: str, depfile: str | None
) -> list[str]:
    settings = unit.settings
    if unit.source.language == "c":
        command = [toolchain.compiler.cc, "-x", "c"]
    else:
        std = settings.std or toolchain.default_std
        command = [toolchain.compiler.cxx, "-x", "c++", f"-std=gnu++{std:02}"]
    command.append("-O3" if settings.optimize else "-O0")
    if settings.debug:
        command.append("-g")
    command += [f"-I{folder}" for folder in settings.include_dirs]
    for folder in toolchain.toolkit.include_dirs:
        # Naming the system's own folder breaks the C++ library's #include_next.
        if folder != "/usr/include":
            command += ["-isystem", folder]
    command += [f"-D{define}" for define in settings.defines]
    command += [*forced_includes(settings), *shared_flags(toolchain, settings)]
    if depfile:
        command += ["-MD", "-MF", depfile]
    return [*command, "-c", unit.path, "-o", output]


def cxx14_flags(settings: Settings) -> list[str]:
    """Returns the flags that make clang accept in old code what C++17 removed."""
    if not settings.windows_shims or (settings.std or 0) >= 17:
        return []
    defines = (f"-D_LIBCPP_ENABLE_CXX17_REMOVED_{part}" for part in _REMOVED_FROM_LIBCXX)
    return ["-Wno-register", *defines]


def forced_includes(settings: Settings) -> list[str]:
    return [word for path in settings.force_includes for word in ("-include", str(path))]


def target_flags(output: PurePath, kind: str, system: str, uses_shared: bool) -> list[str]:
    """Returns the link's flags for this kind of target. Shared libraries lie beside their users."""
    if system == "windows":
        implib = ["-Xlinker", "--out-implib", "-Xlinker", shared_library_argument(output)]
        return ["-shared", *implib] if kind == "shared-lib" else []
    macos = system == "macos"
    flags = []
    if uses_shared:
        flags += ["-Xlinker", "-rpath", "-Xlinker", "@loader_path" if macos else "$ORIGIN"]
    if kind == "shared-lib":
        name = ("-install_name", f"@rpath/{output.name}") if macos else ("-soname", output.name)
        flags += ["-shared", "-Xlinker", name[0], "-Xlinker", name[1]]
    return flags


def shared_library_argument(library: PurePath) -> str:
    """Returns what a link names to use the library: for a DLL, its import library."""
    return str(library.with_suffix(".lib") if library.suffix == ".dll" else library)


def library_name(name: str) -> str:
    return f"lib{name}.a"


def archive_command(toolchain: Toolchain, inputs: Sequence[str], output: PurePath) -> list[str]:
    return [toolchain.compiler.archiver or "ar", "rcs", str(output), *inputs]


def link_command(
    toolchain: Toolchain,
    settings: Settings,
    inputs: Sequence[str],
    cuda_libraries: Sequence[str],
    output: PurePath,
) -> list[str]:
    toolkit = toolchain.toolkit
    command = [toolchain.compiler.cxx, *inputs, "-o", str(output)]
    command += link_arguments(settings, toolkit.library_dirs)
    command += [*cuda_libraries, "-pthread", "-ldl", "-lrt"]
    needs_shared = any(not name.endswith(("_static", "cudadevrt")) for name in cuda_libraries)
    return [*command, *run_path_arguments(settings, toolkit.runtime_dirs if needs_shared else ())]


def link_arguments(settings: Settings, more_folders: Sequence[str]) -> list[str]:
    return [
        *settings.link_flags,
        *(["-fopenmp"] if settings.openmp else []),
        *runtime_flags(settings),
        *(f"-L{folder}" for folder in (*settings.lib_dirs, *more_folders)),
        *map(_library_argument, settings.libs),
    ]


def runtime_flags(settings: Settings) -> list[str]:
    """Returns the host flags that the link must get too, for their runtime libraries."""
    prefixes = ("-fopenmp", "-fsanitize", "--coverage")
    return [flag for flag in settings.host_flags if flag.startswith(prefixes)]


def run_path_arguments(settings: Settings, more_folders: Sequence[str]) -> list[str]:
    folders = [
        *map(str, settings.lib_dirs),
        *(os.path.dirname(name) for name in settings.libs if re.search(r"/.*\.so[.\d]*$", name)),
        *more_folders,
    ]
    return [
        word
        for folder in dict.fromkeys(folders)
        for word in ("-Xlinker", "-rpath", "-Xlinker", folder)
    ]


def _library_argument(name: str) -> str:
    if os.path.isabs(name):
        return name
    if re.search(r"\.(a|so)(\.[\d.]+)?$", name):
        return f"-l:{name}"
    return f"-l{name.removesuffix('.lib')}"
