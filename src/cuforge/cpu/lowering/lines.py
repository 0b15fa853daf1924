"""Reads from debug information where in the source an instruction or a function stands."""

import os
import re
from typing import NamedTuple

from cuforge.cpu.lowering.ir import Module, unquoted


class Place(NamedTuple):
    file: str
    line: int


def field(module: Module, node: str, name: str) -> str:
    """Returns a field of a node as it is written, without quotes; empty if it has none."""
    found = re.search(rf'[( ]{name}: (?:"([^"]*)"|([^,)]+))', module.metadata.get(node, ""))
    return (found[1] or found[2] or "") if found else ""


def file_node(module: Module, node: str) -> str:
    while node and not field(module, node, "file"):
        node = field(module, node, "scope")
    return field(module, node, "file")


def place_of(module: Module, node: str) -> Place:
    """Takes a location or a subprogram. Merged code has the line of the scope around it."""
    file = file_node(module, node)
    parts = (unquoted(field(module, file, name)) for name in ("directory", "filename"))
    path = os.path.normpath(os.path.join(*parts)) if file else ""
    while node and field(module, node, "line") in ("", "0"):
        node = field(module, node, "scope")
    return Place(path, int(field(module, node, "line") or 0))


def name_of(module: Module, subprogram: str) -> str:
    """Returns a function's name, without its namespace and template arguments."""
    name = unquoted(field(module, subprogram, "name"))
    return name if name.startswith("operator") else name.partition("<")[0]


class Relocator:
    """Moves the locations of a function's code to a new function, which is made from part of it."""

    def __init__(self, module: Module, original: str) -> None:
        self._module, self._original = module, original
        described = re.sub(
            r", (?:retainedNodes|declaration|templateParams): !\d+", "", module.metadata[original]
        )
        self.subprogram = module.new_node(described)
        self._moved: dict[str, str] = {}

    def moved(self, location: str) -> str:
        """Takes no location for the first line of the function."""
        if location not in self._moved:
            module = self._module
            line = f"line: {field(module, location or self._original, 'line') or 0}"
            if caller := field(module, location, "inlinedAt"):
                place = (
                    f"scope: {field(module, location, 'scope')}, inlinedAt: {self.moved(caller)}"
                )
            else:
                file = file_node(module, location or self._original)
                scope = (
                    f"!DILexicalBlockFile(scope: {self.subprogram}, file: {file}, discriminator: 0)"
                )
                place = f"scope: {module.new_node(scope)}"
            self._moved[location] = module.new_node(f"!DILocation({line}, {place})")
        return self._moved[location]
