"""Profiles with no GPU: runs the program on the CPU device, and models a GPU's counts."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cuforge.build.pipeline import PathMap
from cuforge.compat.architectures import Arch
from cuforge.cpu import layout
from cuforge.findings import CuforgeError, Finding, error, note, warning
from cuforge.launch.addresses import is_users, places_of
from cuforge.launch.invocation import Invocation, run_invocation
from cuforge.launch.places import users_path
from cuforge.occupancy.reports import KernelFigures
from cuforge.profile.advice_code import cost_of
from cuforge.profile.counts import Counts, Series, Site, read_counts
from cuforge.profile.model import KernelProfile, LineCounts, Profile, Profiled, Traffic

Line = tuple[str, int]


def estimate(invocation: Invocation, arch: Arch, figures: Sequence[KernelFigures] = ()) -> Profiled:
    """Runs a program built for `profile`. `figures` are from ptxas, if a toolkit is here."""
    with tempfile.TemporaryDirectory(prefix="cuforge-", ignore_cleanup_errors=True) as folder:
        variables = {"CUFORGE_COUNTS": folder}
        code, printed, logged = run_invocation(invocation, variables, Path(folder), insist=True)
        try:
            counts = read_counts(Path(folder))
        except ValueError as problem:
            message = f"the CPU device's counts cannot be read: {problem}"
            fix = "The program may have overwritten them: run `cuforge check --device cpu`."
            raise CuforgeError(error("estimates-incomplete", message, fix)) from None

    # The kernels that run Thrust's algorithms here are not those that a GPU runs.
    kept = (each for each in counts.series if not Path(each.file).is_relative_to(layout.ADAPTERS))
    counts = replace(counts, series=tuple(kept))
    addresses = {each for series in counts.series for site in series.sites for each in site.path}
    places = places_of(invocation.program, addresses, invocation.paths)
    lines = {code: (place.file, place.line) for code, place in places.items() if is_users(place)}
    profile = _profile(counts, lines, invocation.paths, arch, figures)
    failures = map(invocation.paths.restore_finding, logged)
    return Profiled(profile, code, (*failures, *_limits(counts, profile)), printed)


def _profile(
    counts: Counts,
    lines: Mapping[str, Line],
    paths: PathMap,
    arch: Arch,
    figures: Sequence[KernelFigures],
) -> Profile:
    """Turns counts into a Profile. `lines` has the code addresses in the user's files."""
    by_kernel: dict[tuple[str, str, int], list[Series]] = defaultdict(list)
    for series in counts.series:
        by_kernel[series.name, users_path(series.file, paths), series.line].append(series)
    kernels = [
        _with_figures(_kernel(name, (file, line), own, lines), arch, figures)
        for (name, file, line), own in by_kernel.items()
    ]
    kernels.sort(key=lambda kernel: (-cost_of(kernel), kernel.name))
    return Profile(
        device="cpu", kernels=tuple(kernels), estimated=True, arch=str(arch), copies=counts.copies
    )


def _kernel(
    name: str, origin: Line, own: Sequence[Series], lines: Mapping[str, Line]
) -> KernelProfile:
    main = max(own, key=lambda series: sum(site.steps for site in series.sites))
    sites = [site for series in own for site in series.sites]
    return KernelProfile(
        name=name,
        launches=sum(series.launches for series in own),
        file=origin[0],
        line=origin[1],
        grid=main.grid,
        block=main.block,
        shared_bytes=main.static_shared + main.dynamic_shared,
        counted_launches=sum(series.launches for series in own if series.traced_blocks),
        lines=_line_counts(sites, lines),
    )


def _line_counts(sites: Sequence[Site], lines: Mapping[str, Line]) -> tuple[LineCounts, ...]:
    by_line: dict[Line | None, list[Site]] = defaultdict(list)
    for site in sites:
        # A library's code for the CPU device says nothing of its code for a GPU.
        if not site.length or site.path[-1] in lines:
            innermost = next((lines[code] for code in site.path[::-1] if code in lines), None)
            by_line[innermost].append(site)
    found = []
    for line, own in sorted(by_line.items(), key=lambda each: each[0] or ("", 0)):
        traffic = [sum(kind, Traffic()) for kind in zip(*(s.traffic for s in own), strict=True)]
        found.append(
            LineCounts(
                line[0] if line else None,
                line[1] if line else None,
                global_loads=traffic[0],
                global_stores=traffic[1],
                shared_loads=traffic[2],
                shared_stores=traffic[3],
                instructions=sum(site.length * site.steps for site in own),
                thread_instructions=sum(site.length * site.lane_steps for site in own),
            )
        )
    return tuple(found)


def _with_figures(
    kernel: KernelProfile, arch: Arch, figures: Sequence[KernelFigures]
) -> KernelProfile:
    named = [each for each in figures if each.name == kernel.name]
    if len(named) > 1:  # overloads, or static kernels of several files
        named = [each for each in named if (each.file, each.line) == (kernel.file, kernel.line)]
    if named:
        own = named[0]
        kernel = replace(
            kernel, symbol=own.symbol, registers=own.registers, spill_bytes=own.spill_bytes
        )
    return kernel.with_occupancy(arch)


def _limits(counts: Counts, profile: Profile) -> Iterator[Finding]:
    if not counts.series:
        return
    blocks = sum(series.blocks for series in counts.series)
    traced = sum(series.traced_blocks for series in counts.series)
    message = f"the counts are estimates, scaled from {traced:,} of {blocks:,} blocks"
    if traced == blocks:
        message = "the counts are estimates"
    message += f"; occupancy is for {profile.arch}"
    fix = "For measured figures and times, profile on a GPU. --arch chooses the architecture."
    if all(kernel.registers is None for kernel in profile.kernels):
        message += ", and registers and spills are unknown"
        fix += " Registers and spills need a toolkit: `cuforge toolkit install`."
    yield note("profile-estimated", message, fix)
    if not counts.is_whole:
        message = "the program did not end normally, so its last launches may be missing"
        yield warning("estimates-incomplete", message, "Let it return from main or call exit.")
    for name in dict.fromkeys(series.name for series in counts.series if series.overflowed):
        message = f"{name} has too many paths to follow, so part of its code is not counted"
        yield replace(warning("estimates-incomplete", message, "Profile it on a GPU."), kernel=name)
