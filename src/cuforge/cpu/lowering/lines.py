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
