"""Reads what a program's counters wrote on the CPU device: see cpu/runtime/counters/tally.cpp."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from cuforge.profile.model import Copies, Traffic
from cuforge.system.demangle import demangle

# By whether the source, and then the destination, is on the device.
_DIRECTIONS = {(0, 1): "host to device", (1, 0): "device to host", (1, 1): "device to device"}


@dataclass(frozen=True)
class Site:
    """One access, or one stretch of a line without jumps, as reached through one chain of calls."""

    path: tuple[str, ...]  # code addresses, from the kernel inwards
    length: int  # of a stretch, in a GPU's instructions
    steps: int  # one for each time that a warp came here
    lane_steps: int
    traffic: tuple[Traffic, ...]  # global loads and stores, then shared ones


@dataclass(frozen=True)
class Series:
    """The launches of a kernel that had about the same size. Its counts are scaled to them all."""

    name: str
    file: str
    line: int
    launches: int
    traced_launches: int
    blocks: int
    traced_blocks: int
    grid: tuple[int, int, int]
    block: tuple[int, int, int]
    dynamic_shared: int
    static_shared: int
    overflowed: bool
    sites: list[Site] = field(default_factory=list)


@dataclass(frozen=True)
class Counts:
    series: tuple[Series, ...]
    copies: tuple[Copies, ...]
    is_whole: bool  # no process ended before it could write its last counts


def read_counts(folder: Path) -> Counts:
    """Reads the file that each process left. Raises ValueError for one that cannot be read."""
    series: list[Series] = []
    copies: dict[str, Copies] = {}
    is_whole = True
    for file in sorted(folder.glob("*.tsv")):
        rows = [os.fsdecode(row).split("\t") for row in file.read_bytes().splitlines()]
        is_whole &= ["end"] in rows[-1:]
        for kind, *fields in rows:
            if kind == "kernel":
                series.append(_series(fields))
            elif kind == "site" and series:
                series[-1].sites.append(_site(fields))
            elif kind == "copies":
                source, target, count, size, pageable = map(int, fields)
                way = _DIRECTIONS.get((source, target), "other")
                more = Copies(way, count, size, None, pageable)
                copies[way] = copies.get(way, Copies(way, 0, 0)) + more
            elif kind != "end":
                raise ValueError(f"a row begins with {kind[:40]!r}")
    return Counts(tuple(series), tuple(each for each in copies.values() if each.count), is_whole)


def _series(fields: list[str]) -> Series:
    launches, traced_launches, blocks, traced_blocks = map(int, fields[:4])
    columns, rows, layers, x, y, z, dynamic, static, overflowed, line = map(int, fields[4:14])
    name, symbol, *file = fields[14:]
    full_name = demangle(symbol)
    return Series(
        full_name if name in full_name and not full_name.startswith("_Z") else name,
        "\t".join(file),
        line,
        launches,
        traced_launches,
        blocks,
        traced_blocks,
        (columns, rows, layers),
        (x, y, z),
        dynamic,
        static,
        bool(overflowed),
    )


def _site(fields: list[str]) -> Site:
    length, steps, lane_steps, *numbers = map(int, fields[:15])
    if len(fields) < 16:
        raise ValueError("a row ends too early")
    traffic = tuple(Traffic(*numbers[start : start + 3]) for start in range(0, 12, 3))
    return Site(tuple(fields[15:]), length, steps, lane_steps, traffic)
