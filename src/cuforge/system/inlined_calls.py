"""Reads from DWARF, versions 2 to 5, the calls that a compiler has replaced by their code."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from cuforge.system.line_table import Cursor, files_of_unit

_INLINED_CALL = 0x1D
_LINES, _LOW, _HIGH, _RANGES, _CALL_FILE, _CALL_LINE = 0x10, 0x11, 0x12, 0x55, 0x58, 0x59
_ADDRESS_BASE, _RANGES_BASE = 0x73, 0x74

_ADDRESS, _TEXT, _SIGNED, _IN_ABBREVIATION, _RANGES_INDEX = 0x01, 0x08, 0x0D, 0x21, 0x23
_ADDRESS_INDICES = (0x1B, 0x29, 0x2A, 0x2B, 0x2C)
_NUMBERS = (0x0F, 0x15, 0x1A, 0x1B, 0x22, _RANGES_INDEX)
_OFFSETS = (0x0E, 0x10, 0x17, 0x1D, 0x1F)
_BLOCKS = {0x03: 2, 0x04: 4, 0x09: 0, 0x0A: 1, 0x18: 0}  # the width of the length; 0 for a number
_FORMS_OF_WIDTH = {
    0: (0x19,),
    1: (0x0B, 0x0C, 0x11, 0x25, 0x29),
    2: (0x05, 0x12, 0x26, 0x2A),
    3: (0x27, 0x2B),
    4: (0x06, 0x13, 0x1C, 0x28, 0x2C),
    8: (_ADDRESS, 0x07, 0x14, 0x20, 0x24),
    16: (0x1E,),
}
_WIDTHS = {form: width for width, forms in _FORMS_OF_WIDTH.items() for form in forms}

_Abbreviation = tuple[int, list[tuple[int, int, int]]]  # a tag; each attribute, form and constant
_Entry = dict[int, tuple[int, int]]  # the form and the value of each attribute


def inlined_calls(
    sections: Mapping[str, bytes], addresses: Collection[int]
) -> dict[int, list[tuple[str, int]]]:
    """Finds the file and line of each inlined call that leads to an address, innermost first."""
    found: dict[int, list[tuple[str, int]]] = {}
    cursor = Cursor(sections.get(".debug_info", b""))
    while cursor.at + 4 < len(cursor.data):
        length, width = cursor.unit_length()
        end = cursor.at + length
        if length:
            for address, place in _Unit(sections, width).calls(cursor, end, addresses):
                found.setdefault(address, []).insert(0, place)
        cursor.at = end
    return found


@dataclass
class _Unit:
    sections: Mapping[str, bytes]
    width: int  # of an offset
    version: int = 0
    root: _Entry = field(default_factory=dict)

    def calls(
        self, cursor: Cursor, end: int, addresses: Collection[int]
    ) -> Iterator[tuple[int, tuple[str, int]]]:
        self.version = cursor.fixed(2)
        if self.version >= 5 and cursor.fixed(2) & 0xFF != 1:  # not a unit of code
            return
        abbreviations = self._abbreviations(cursor.fixed(self.width))
        cursor.at += self.version < 5
        self.root = self._entry(cursor, abbreviations[cursor.number()])
        if not (addresses := self._held(self.root, addresses)):
            return
        files = files_of_unit(self.sections, self.root[_LINES][1])
        while cursor.at < end:
            if not (code := cursor.number()):
                continue
            entry = self._entry(cursor, abbreviations[code])
            if abbreviations[code][0] == _INLINED_CALL and _CALL_LINE in entry:
                for address in self._held(entry, addresses):
                    yield address, (files[entry[_CALL_FILE][1]], entry[_CALL_LINE][1])

    def _abbreviations(self, offset: int) -> dict[int, _Abbreviation]:
        cursor, found = Cursor(self.sections[".debug_abbrev"], offset), {}
        while code := cursor.number():
            tag, _, attributes = cursor.number(), cursor.fixed(1), []
            while (pair := (cursor.number(), cursor.number())) != (0, 0):
                constant = cursor.number(signed=True) if pair[1] == _IN_ABBREVIATION else 0
                attributes.append((*pair, constant))
            found[code] = (tag, attributes)
        return found

    def _entry(self, cursor: Cursor, abbreviation: _Abbreviation) -> _Entry:
        entry = {}
        for name, form, constant in abbreviation[1]:
            if form in _WIDTHS or form in _OFFSETS:
                entry[name] = (form, cursor.fixed(_WIDTHS.get(form, self.width)))
            elif form in _NUMBERS or form == _SIGNED:
                entry[name] = (form, cursor.number(signed=form == _SIGNED))
            elif form == _IN_ABBREVIATION:
                entry[name] = (form, constant)
            elif form == _TEXT:
                cursor.text()
            else:
                size = cursor.fixed(_BLOCKS[form]) if _BLOCKS[form] else cursor.number()
                cursor.at += size
        return entry

    def _held(self, entry: _Entry, addresses: Collection[int]) -> list[int]:
        # The linker moves the code that it drops to address 0.
        ranges = [(start, end) for start, end in self._ranges(entry) if start]
        return [each for each in addresses if any(start <= each < end for start, end in ranges)]

    def _address(self, form: int, value: int) -> int:
        return self._indexed(value) if form in _ADDRESS_INDICES else value

    def _indexed(self, index: int) -> int:
        return Cursor(self.sections[".debug_addr"], self.root[_ADDRESS_BASE][1] + 8 * index).fixed(
            8
        )

    def _ranges(self, entry: _Entry) -> Iterator[tuple[int, int]]:
        if _HIGH in entry:
            start, (form, value) = self._address(*entry[_LOW]), entry[_HIGH]
            is_length = form != _ADDRESS and form not in _ADDRESS_INDICES
            yield start, start + value if is_length else self._address(form, value)
        elif _RANGES in entry:
            base = self._address(*self.root.get(_LOW, (_ADDRESS, 0)))
            read = self._listed_ranges if self.version >= 5 else self._old_listed_ranges
            yield from read(*entry[_RANGES], base)

    def _old_listed_ranges(self, _: int, offset: int, base: int) -> Iterator[tuple[int, int]]:
        cursor = Cursor(self.sections[".debug_ranges"], offset)
        while (pair := (cursor.fixed(8, signed=True), cursor.fixed(8))) != (0, 0):
            if pair[0] == -1:
                base = pair[1]
            else:
                yield base + pair[0], base + pair[1]

    def _listed_ranges(self, form: int, offset: int, base: int) -> Iterator[tuple[int, int]]:
        cursor = Cursor(self.sections[".debug_rnglists"], offset)
        if form == _RANGES_INDEX:
            table = self.root[_RANGES_BASE][1]
            cursor.at = table + Cursor(cursor.data, table + self.width * offset).fixed(self.width)

        def address(kind: int) -> int:
            """Reads an address: by its index in kinds 1 to 3, and directly in kinds 5 to 7."""
            return self._indexed(cursor.number()) if kind < 4 else cursor.fixed(8)

        while kind := cursor.fixed(1):
            if kind == 4:  # two offsets from the base
                start, end = base + cursor.number(), base + cursor.number()
                yield start if base else 0, end
            elif kind in (1, 5):
                base = address(kind)
            elif kind in (2, 6):
                yield address(kind), address(kind)
            else:
                start = address(kind)
                yield start, start + cursor.number()
