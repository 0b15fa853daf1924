"""Checks that cuforge's own C++ is formatted, and free of warnings under each compiler."""

import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent / "src" / "cuforge"
CPU = PACKAGE / "cpu"
RUNTIME = CPU / "runtime"
INCLUDE = RUNTIME / "include"
FOR_LINUX = ("g++", "clang++-19")
COMPILERS = (*FOR_LINUX, "x86_64-w64-mingw32-g++-posix")
PUBLIC = [
    f"-include{path}"
    for pattern in ("*.h", "cooperative_groups/*.h")
    for path in sorted(INCLUDE.glob(pattern))
]
# -I, as -isystem would hide the warnings of the headers.
SEARCHED = (INCLUDE, RUNTIME / "src", RUNTIME / "hooks")
FLAGS = (
    "-std=gnu++17",
    "-fsyntax-only",
    "-Wall",
    "-Wextra",
    "-Werror",
    *map("-I{}".format, SEARCHED),
)


def compilations(sources: list[Path]) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """The compilers for each file, and its arguments."""
    for source in (*sources, *sorted(PACKAGE.glob("profile/*.cpp"))):
        yield COMPILERS, [str(source)]
    yield FOR_LINUX, ["-DCUFORGE_PORTABLE_FIBERS", str(RUNTIME / "src" / "fibers_posix.cpp")]
    for option in ("-U", "-D"):
        monitor = PACKAGE / "build/backends/gpu/monitor/monitor.cpp"
        yield FOR_LINUX, [f"{option}CUFORGE_SEES_EVERY_LAUNCH", str(monitor)]
    # Those that a program may include, read together as they would be in a .cpp file.
    yield COMPILERS, [*PUBLIC, "-xc++", os.devnull]


def as_in_a_cu_file() -> Iterator[list[str]]:
    """Reads the same headers with the pinned clang, on each side."""
    zig = Path(str(files("ziglang")))
    clang = [str(zig / "zig"), "clang", "--target=x86_64-linux-gnu", "--driver-mode=g++"]
    clang += ["-xcuda", "-nocudainc", "-nocudalib", "--cuda-gpu-arch=sm_90", *FLAGS]
    clang += ["-isystem", str(zig / "lib" / "include"), "-Wno-ignored-attributes"]
    clang += ["-Wno-unknown-cuda-version"]  # of a toolkit that it finds, and does not use
    for side in ("--cuda-device-only", "--cuda-host-only"):
        yield [*clang, side, "-includecuforge/prelude.h", *PUBLIC, os.devnull]


def commands() -> list[list[str]]:
    sources = sorted(RUNTIME.glob("*/*.cpp"))
    formatted = map(str, [*sources, *sorted(CPU.rglob("*.h"))])
    return [
        ["clang-format-19", "--dry-run", "--Werror", *formatted],
        *as_in_a_cu_file(),
        *(
            [compiler, *FLAGS, *arguments]
            for compilers, arguments in compilations(sources)
            for compiler in compilers
        ),
    ]


def main() -> int:
    def run(command: list[str]) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(command, capture_output=True, text=True, errors="replace")

    failed = False
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for done in pool.map(run, commands()):
            if done.returncode:
                failed = True
                print(f"== {done.args[0]}\n{done.stderr}", file=sys.stderr, flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
