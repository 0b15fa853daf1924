"""Lists what the runtime exports as a DLL, which a Windows program shares with its own DLLs.

Left to export everything, the linkers would also export parts of the C and C++ libraries, of which
each module needs its own.
"""

import re
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

NAME = "cuforge-cpu.dll"

# The compiler's own symbols, the C++ library's, and those of OpenMP, which each module links.
_NOT_EXPORTED = re.compile(r"\.|__emutls|__kmpc_|_ZT[HW]|_Z[A-Z]*(S[tsaiod]|9__gnu_cxx)")
_EXTERNAL = 2  # a symbol's storage class
_CODE, _COMDAT = 0x20, 0x1000  # among a section's characteristics


def module_definition(archives: Iterable[str]) -> bytes:
    """Returns the text of a .def file that exports what these static libraries define."""
    objects = (member for archive in archives for member in _members(Path(archive).read_bytes()))
    symbols = dict(symbol for content in objects for symbol in _symbols(content))
    lines = (
        f'"{name}"{"" if is_code else " DATA"}'
        for name, is_code in sorted(symbols.items())
        if not _NOT_EXPORTED.match(name)
    )
    return "\n".join(["EXPORTS", *lines, ""]).encode()


def _members(archive: bytes) -> Iterator[bytes]:
    at = len(b"!<arch>\n")
    while header := archive[at : at + 60]:
        size = int(header[48:58])
        if header[:16].strip() not in (b"/", b"//"):  # the index, and the table of long names
            yield archive[at + 60 : at + 60 + size]
        at += 60 + size + size % 2


def _symbols(coff: bytes) -> Iterator[tuple[str, bool]]:
    """Yields the names that an object defines for others, each with whether it is code.

    Inline definitions and thread-local variables are left out: no other module imports those.
    """
    _, section_count, _, table, count = struct.unpack_from("<HHIII", coff)
    sections = [struct.unpack_from("<8s28xI", coff, 20 + 40 * at) for at in range(section_count)]
    strings, index = table + 18 * count, 0
    while index < count:
        name, section, storage, extra = struct.unpack_from("<8s4xh2xBB", coff, table + 18 * index)
        index += 1 + extra
        if storage != _EXTERNAL or section <= 0:
            continue
        section_name, flags = sections[section - 1]
        if name.startswith(bytes(4)):
            start = strings + int.from_bytes(name[4:], "little")
            name = coff[start : coff.index(0, start)]
        if not (flags & _COMDAT or section_name.startswith(b".tls")):
            yield name.rstrip(b"\0").decode(), bool(flags & _CODE)
