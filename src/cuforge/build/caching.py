"""Sends a build's compiles through sccache or ccache.

Both know a compile by its preprocessed text, which can lack what matters. `nvcc -E` shows only
the device's side of `#ifdef __CUDA_ARCH__`, and sccache drops the line numbers that `check` and
debuggers read. Such a compile gets an idle flag that holds a digest of its sources.
"""

import hashlib
import os
from collections import defaultdict
from dataclasses import replace

from cuforge.build.builder import Staged
from cuforge.build.msvc import DEPFILE_FLAG
from cuforge.build.plan import Prepared, Step
from cuforge.build.staging import StagedSource
from cuforge.findings import Finding, note
from cuforge.toolchain.caches import Cache

VARIABLES = ("CUFORGE_CACHE", "CMAKE_CUDA_COMPILER_LAUNCHER")
# In its direct mode, a cache goes by the headers of last time, and misses one that has appeared.
_PREPROCESS_ALWAYS = {"CCACHE_NODIRECT": "1", "SCCACHE_DIRECT": "false"}


def through_cache(prepared: Prepared, staged: Staged, cache: Cache) -> Prepared:
    """Puts the cache before each compile of the plan that it can serve."""
    plan = prepared.plan
    sources = defaultdict(list)  # by the path that the compiler reads
    for name, target in staged.targets.items():
        for unit, source in zip(staged.units[name], target.sources, strict=True):
            sources[unit.path].append(source)
    steps, findings = [], []
    for step in plan.steps:
        path = step.inputs[0] if step.kind == "compile" and step.inputs else ""
        if path in sources and not {"-c", "/c"}.isdisjoint(step.command):
            is_nvcc = sources[path][-1].source.language == "cuda"
            if refusal := cache.refusal_of_nvcc() if is_nvcc else _refusal_of_zig(step, cache):
                findings.append(refusal)
            else:
                command = _cacheable(step, sources[path], cache, is_nvcc=is_nvcc)
                step = replace(step, command=(cache.program, *command))
        steps.append(step)
    plan = replace(plan, steps=tuple(steps), findings=(*plan.findings, *dict.fromkeys(findings)))
    environment = {**prepared.environment, **_PREPROCESS_ALWAYS}
    tool_files = [*prepared.tool_files, cache.program]
    return replace(prepared, plan=plan, environment=environment, tool_files=tool_files)


def cmake_launchers(cache: Cache, build_type: str) -> tuple[dict[str, str], list[Finding]]:
    """Returns CMake's launchers. Its commands take no digest, so doubtful ones stay uncached."""
    host = cuda = cache.program.replace(os.sep, "/")
    findings = []
    if cache.name == "ccache":
        # In this mode it goes by the files that a compile read, and not by `nvcc -E`.
        cuda = f"env;CCACHE_DEPEND=1;CCACHE_DIRECT=1;{cuda}" if os.name != "nt" else ""
        if not cuda:
            message = "on Windows, CMake runs nvcc without ccache"
            findings.append(note("cache-not-used", message, "Use --cache sccache."))
    elif "Deb" in build_type:
        host = cuda = ""
        message = (
            f"sccache could give a CMake {build_type} build old line numbers, so it is not used"
        )
        findings.append(note("cache-not-used", message, "Use --cache ccache."))
    elif refusal := cache.refusal_of_nvcc():
        cuda = ""
        findings.append(refusal)
    launchers = {"C": host, "CXX": host, "CUDA": cuda}
    return {f"CMAKE_{name}_COMPILER_LAUNCHER": each for name, each in launchers.items()}, findings


def _refusal_of_zig(step: Step, cache: Cache) -> Finding | None:
    if step.command[1] not in ("c++", "cc"):
        return None
    return note("cache-not-used", f"zig runs without {cache.name}: it has a cache of its own")


def _cacheable(
    step: Step, sources: list[StagedSource], cache: Cache, *, is_nvcc: bool
) -> list[str]:
    command = list(step.command)

    def digest() -> str:
        files = (node.file for source in sources for node in source.nodes)
        facts = ascii([step.command, [(str(file.path), file.text) for file in files]])
        return hashlib.sha256(facts.encode()).hexdigest()[:24]

    if cache.name == "ccache":
        if DEPFILE_FLAG in command:  # ccache would refuse to cache the compile
            del command[(at := command.index(DEPFILE_FLAG)) : at + 2]
        return [*command, f"-Xnvlink={digest()}"] if is_nvcc else command
    has_lines = any(flag.startswith("-g") and not flag.startswith("-gencode") for flag in command)
    if has_lines and "--use-local-env" not in command:  # which nvcc gets with MSVC
        seed = f"-frandom-seed={digest()}"
        command.append(f"-Xcompiler={seed}" if is_nvcc else seed)
    return command
