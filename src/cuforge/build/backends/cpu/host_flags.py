"""Keeps from clang the host flags that were written for another compiler."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from cuforge.build.fingerprint.compiler_queries import CompilerDriver
from cuforge.build.plan import Unit
from cuforge.findings import Finding, note
from cuforge.project.flags.parser import split_flags
from cuforge.toolchain.choose.cpu import CpuToolchain

Units = Mapping[str, Sequence[Unit]]  # by target name

# Only these can be gcc's own, since clang is told to pass over the warnings that it does not know.
_DOUBTFUL = re.compile(r"-(?!f(openmp|pic|pie)$)(f|m|g[a-z]|-param)", re.I)
# clang knows these, but only its own linker and libraries could finish what they start.
_OF_THE_LINK = re.compile(r"-flto|--?coverage|-fprofile-(arcs|generate|use)|-ftest-coverage")


def for_clang(tools: CpuToolchain, units: Units) -> tuple[Units, list[Finding]]:
    """Takes from the .cu files each host flag that the pinned clang cannot use, with a note."""
    clang = CompilerDriver(tools.backend, os.environ)
    dropped: dict[str, None] = {}

    def fitted(unit: Unit) -> Unit:
        if unit.source.language != "cuda":
            return unit
        kept: list[str] = []
        for option in split_flags(unit.settings.host_flags, "host_flags", windows=False):
            first = option.words[0]
            if _OF_THE_LINK.match(first) or (
                _DOUBTFUL.match(first) and clang.refuses(option.words)
            ):
                dropped[str(option)] = None
            else:
                kept += option.words
        return replace(unit, settings=replace(unit.settings, host_flags=tuple(kept)))

    units = {name: [*map(fitted, each)] for name, each in units.items()}
    message = f"the CPU device compiles .cu files with clang, and without {', '.join(dropped)}"
    fix = "They apply to the other sources, and to a build for a GPU."
    return units, [note("cpu-setting-unused", message, fix)] if dropped else []
