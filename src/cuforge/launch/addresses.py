"""Turns the code addresses that a program on the CPU device writes into files and lines."""

import contextlib
import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from cuforge.build.pipeline import PathMap
from cuforge.cpu import layout
from cuforge.launch.places import Place, users_path
from cuforge.system.inlined_calls import inlined_calls
from cuforge.system.line_table import rows
from cuforge.system.sections import OF_CALLS, OF_LINES, debug_sections

_UNREADABLE = (OSError, LookupError, OverflowError, ValueError)
_OF_CCCL = re.compile(r"/cuda-cccl-[^/]+/")
_OF_A_COMPILER = re.compile(
    r"/include/(?:[^/]+/)?c\+\+/|/lib/(?:gcc|clang)/|/ziglang[^/]*/lib/|^/usr/inc"
    r"|/(?:[\w-]*mingw[\w-]*|ucrt64|clang64|w64devkit|sysroot/usr)/include/"
)


def is_of_thrust(place: Place) -> bool:
    return bool(_OF_CCCL.search(Path(place.file).as_posix()))


def is_users(place: Place) -> bool:
    path = Path(place.file)
    is_ours = path.is_relative_to(layout.ADAPTERS.parent)
    return not (is_ours or is_of_thrust(place) or _OF_A_COMPILER.search(path.as_posix()))


def places_of(program: Path, addresses: Iterable[str], paths: PathMap) -> dict[str, Place]:
    """Finds the line of each return address, as runtime/src/code_addresses.h spells them.

    One with no line is left out, as all are where the program has no DWARF table (macOS).
    """
    found = {}
    for binary, wanted in _by_binary(program, addresses).items():
        for address, (file, line) in _lines(binary, wanted).items():
            found[address] = Place(users_path(file, paths), line)
    return found


def users_place(stack: Iterable[str], places: Mapping[str, Place]) -> Place | None:
    """Finds the innermost frame that is in no header of cuforge's, Thrust's or the compiler's."""
    known = (places[address] for address in stack if address in places)
    return next(filter(is_users, known), None)


def users_line(program: Path, stack: Sequence[str], paths: PathMap) -> Place | None:
    """Finds the user's innermost line in the stack of a program that may be optimised."""
    own = places_of(program, stack, paths)
    frames = {address: [own[address]] if address in own else [] for address in stack}
    for binary, wanted in _by_binary(program, stack).items():
        with contextlib.suppress(*_UNREADABLE):
            sections = debug_sections(binary, OF_LINES + OF_CALLS)
            inlined = inlined_calls(sections.contents, [sections.base + each for each in wanted])
            for address, calls in inlined.items():
                places = (Place(users_path(file, paths), line) for file, line in calls if line)
                frames[wanted[address - sections.base]] += places
    known = (place for address in stack for place in frames[address])
    # A C library may have lines too, of sources that are not on this machine.
    return next((place for place in known if is_users(place) and os.path.isfile(place.file)), None)


def _by_binary(program: Path, addresses: Iterable[str]) -> dict[Path, dict[int, str]]:
    found: dict[Path, dict[int, str]] = {}
    for address in addresses:
        digits, _, library = address.partition("@")
        found.setdefault(Path(library or program), {})[int(digits, 16) - 1] = address
    return found


def _lines(binary: Path, wanted: Mapping[int, str]) -> dict[str, tuple[str, int]]:
    ordered, found = sorted(wanted), {}
    with contextlib.suppress(*_UNREADABLE):
        sections = debug_sections(binary)
        for start, end, file, line in rows(sections.contents):
            index = bisect_left(ordered, start - sections.base)
            while line and index < len(ordered) and ordered[index] < end - sections.base:
                found[wanted[ordered[index]]] = (file, line)
                index += 1
    return found
