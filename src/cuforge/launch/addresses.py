"""Turns the code addresses that an instrumented program writes into files and lines.

Such a program is not optimised, so a line of the user's is in the access's own frame or a caller's.
"""

import contextlib
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from pathlib import Path

from cuforge.build.pipeline import PathMap
from cuforge.cpu import layout
from cuforge.launch.places import Place, users_path
from cuforge.system.line_table import rows
from cuforge.system.sections import debug_sections

_OF_CCCL = re.compile(r"/cuda-cccl-[^/]+/")
_OF_A_COMPILER = re.compile(
    r"/include/(?:[^/]+/)?c\+\+/|/lib/(?:gcc|clang)/|/ziglang[^/]*/lib/|^/usr/inc"
)


def is_of_thrust(place: Place) -> bool:
    return bool(_OF_CCCL.search(Path(place.file).as_posix()))


def is_users(place: Place) -> bool:
    path = Path(place.file)
    is_ours = path.is_relative_to(layout.ADAPTERS.parent)
    return not (is_ours or is_of_thrust(place) or _OF_A_COMPILER.search(path.as_posix()))


def places_of(program: Path, addresses: Iterable[str], paths: PathMap) -> dict[str, Place]:
    """Finds the line of each return address, as runtime/hooks/code_addresses.h spells them.

    One with no line is left out, as all are where the program has no DWARF table (macOS).
    """
    by_file: dict[str, dict[int, str]] = {}
    for address in addresses:
        digits, _, library = address.partition("@")
        by_file.setdefault(library or str(program), {})[int(digits, 16) - 1] = address
    found = {}
    for binary, wanted in by_file.items():
        for address, (file, line) in _lines(Path(binary), wanted).items():
            found[address] = Place(users_path(file, paths), line)
    return found


def users_place(stack: Iterable[str], places: Mapping[str, Place]) -> Place | None:
    """Finds the innermost frame that is in no header of cuforge's, Thrust's or the compiler's."""
    known = (places[address] for address in stack if address in places)
    return next(filter(is_users, known), None)


def _lines(binary: Path, wanted: Mapping[int, str]) -> dict[str, tuple[str, int]]:
    ordered, found = sorted(wanted), {}
    with contextlib.suppress(OSError, LookupError, OverflowError, ValueError):
        sections = debug_sections(binary)
        for start, end, file, line in rows(sections.contents):
            index = bisect_left(ordered, start - sections.base)
            while line and index < len(ordered) and ordered[index] < end - sections.base:
                found[wanted[ordered[index]]] = (file, line)
                index += 1
    return found
