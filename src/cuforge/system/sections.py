"""Reads the sections that hold the debug information of an ELF or PE file."""

from dataclasses import dataclass
from pathlib import Path

_COFF_SYMBOL_SIZE = 18
OF_LINES = (".debug_line", ".debug_line_str", ".debug_str")
OF_CALLS = (".debug_info", ".debug_abbrev", ".debug_addr", ".debug_ranges", ".debug_rnglists")


@dataclass(frozen=True)
class DebugSections:
    base: int  # the address that the file gives to its own start
    contents: dict[str, bytes]


def debug_sections(binary: Path, wanted: tuple[str, ...] = OF_LINES) -> DebugSections:
    """Reads the wanted sections. Raises ValueError for another kind of file."""
    with binary.open("rb") as file:
        return _of_pe(binary, wanted) if file.read(2) == b"MZ" else _of_elf(binary, wanted)


def _of_elf(binary: Path, wanted: tuple[str, ...]) -> DebugSections:
    from cuforge.system.elf import open_elf

    with open_elf(binary) as elf:
        return DebugSections(0, {s.name: s.data() for s in elf.iter_sections() if s.name in wanted})


def _of_pe(binary: Path, wanted: tuple[str, ...]) -> DebugSections:
    from cuforge.system.pe import open_pe

    contents = {}
    with open_pe(binary) as image:
        # A name of over 8 characters is a slash and an offset into the texts after the symbols.
        header = image.FILE_HEADER
        texts = header.PointerToSymbolTable + _COFF_SYMBOL_SIZE * header.NumberOfSymbols
        for section in (each for each in image.sections if each.Name.startswith(b"/")):
            at = texts + int(section.Name[1:].rstrip(b"\0"))
            name = image.__data__[at : at + 32].partition(b"\0")[0].decode("latin-1")
            if name in wanted:
                contents[name] = section.get_data(length=section.Misc_VirtualSize)
        return DebugSections(image.OPTIONAL_HEADER.ImageBase, contents)
