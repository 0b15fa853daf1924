"""Compiles the CPU device's C++ runtime once for each compiler, and keeps it in the cache."""

import contextlib
import hashlib
import os
import time
import zlib
from collections.abc import Mapping
from pathlib import Path

from cuforge.build.backends.cpu.commands import runtime_flags
from cuforge.build.builder import Variant
from cuforge.build.engine import Engine
from cuforge.build.failures import plain_failure
from cuforge.build.plan import Plan, Prepared, Step
from cuforge.build.workspace import Workspace
from cuforge.context.context import Context
from cuforge.cpu import layout
from cuforge.findings import CuforgeError, Reporter, error, note
from cuforge.system.files import content_of, exclusive, remove_tree, write_atomically
from cuforge.system.folders import cache_folder
from cuforge.system.signatures import signature
from cuforge.system.writable import writable_cache
from cuforge.toolchain.choose.cpu import CpuToolchain

_LIBRARY = "libcuforge.a"
_SEAL = "seal.txt"  # the library's checksum; written last, and touched at each use
_KEPT = 4  # runtimes kept however long ago they were used
_IDLE_S = 24 * 3600


def runtime_library(
    context: Context,
    tools: CpuToolchain,
    environment: Mapping[str, str],
    variant: Variant | None = None,
) -> Path:
    """Returns the built library. Its folder's name changes with sources, compiler and flags.

    For a variant, it is the library that the variant adds to the runtime.
    """
    reporter, parent = context.reporter, Path(cache_folder(), "cpu-runtime")
    # Only its time and size, so that a cache that CI restores on a new machine still serves.
    program = (signature(tools.cxx[0]) or ())[:2]
    compiler = _digest([tools.cxx, tools.version, program, runtime_flags(tools)])
    sources = [(path.name, zlib.crc32(path.read_bytes())) for path in layout.runtime_files(variant)]
    folder = parent / _digest([compiler, sources])
    if not _is_whole(folder) and (spare := writable_cache(parent.name)) != parent:
        message = f"{parent} cannot be written, so the CPU device's runtime is in {spare}"
        reporter.finding(note("folder-read-only", message, "CUFORGE_HOME moves the cache."))
        parent, folder = spare, spare / folder.name
    if not _is_whole(folder):
        lock = parent / f"{compiler}.lock"
        with exclusive(lock, lambda: reporter.status("Waiting", "for the CPU runtime")) as held:
            if not _is_whole(folder):
                part = f"library for {variant}" if variant else "runtime"
                reporter.status("Compiling", f"the CPU device's {part} (once for {tools.name})")
                # Objects are kept, so that work on the runtime recompiles only what it touches.
                work = parent / f"objects-{_digest([compiler, layout.INCLUDE, variant])}"
                engine = Engine(Workspace(work, work), held, Reporter())
                prepared = Prepared(_plan(tools, variant), environment)
                outcome = engine.run(prepared, context.options.jobs, verbose=False)
                if not outcome.succeeded:
                    raise _failure(tools, outcome.log)
                _seal(work / _LIBRARY, folder)
                _prune(parent)
    with contextlib.suppress(OSError):
        os.utime(folder / _SEAL)
    return folder / _LIBRARY


def _digest(facts: list[object]) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def _checksum(library: Path) -> bytes:
    return b"%08x" % zlib.crc32(content_of(library))


def _is_whole(folder: Path) -> bool:
    return content_of(folder / _SEAL) == _checksum(folder / _LIBRARY)


def _seal(library: Path, folder: Path) -> None:
    """Moves a library that was just built into an empty `folder`, and vouches for it."""
    remove_tree(folder)
    folder.mkdir()
    os.replace(library, folder / _LIBRARY)
    write_atomically(folder / _SEAL, _checksum(folder / _LIBRARY))


def _failure(tools: CpuToolchain, log: str) -> CuforgeError:
    cause = plain_failure(log, "the build", linking=False)
    message = f"{tools.cxx[0]} cannot compile the CPU device's runtime: {cause.message}"
    fix = "Check that it compiles other C++17 programs, or name another compiler in CXX."
    return CuforgeError(error("cpu-runtime-failed", message, fix, cause.file, cause.line))


def _plan(tools: CpuToolchain, variant: Variant | None) -> Plan:
    start = (*tools.cxx, *runtime_flags(tools), f"-I{layout.INCLUDE}", "-w", "-c")
    start += (f"-I{layout.SOURCES}",)
    if variant:
        start += (f"-I{layout.HOOKS}", f"-I{layout.VARIANTS[variant]}")
    steps, files = [], {}
    for name, sources in layout.runtime_batches(variant).items():
        batch, output = f"{name}-batch.cpp", f"{name}.o"
        files[batch] = "".join(f"#include <{source.name}>\n" for source in sources).encode()
        depfile = f"{output}.d"
        # Without the system's headers, whose fingerprint can take longer than the compile.
        compile = (*start, batch, "-o", output, "-MMD", "-MF", depfile)
        steps.append(Step("compile", name, compile, output, (batch,), depfile, "headers"))
    objects = tuple(step.output for step in steps)
    command = (*tools.archiver, "rcs", _LIBRARY, *objects)
    return Plan((*steps, Step("archive", _LIBRARY, command, _LIBRARY, objects)), {}, files)


def _prune(parent: Path) -> None:
    """Removes old runtimes. One used or changed today stays, so no running build loses it."""

    def last_use(folder: Path) -> float:
        return (signature(str(folder / _SEAL)) or signature(str(folder)) or (0,))[0] / 1e9

    folders = sorted(filter(Path.is_dir, parent.iterdir()), key=last_use, reverse=True)
    for folder in folders[_KEPT:]:
        if time.time() - last_use(folder) > _IDLE_S:
            with contextlib.suppress(OSError):
                remove_tree(folder)
