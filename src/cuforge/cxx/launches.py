"""Finds the launches of kernels: `<<<grid, block>>>(`, also with spaces between the signs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cuforge.cxx.source import SourceText

_OPENING = re.compile(r"<(?<!<<)\s*+<\s*+<(?!<)")
_OPERATOR = re.compile(r"\boperator\s*\Z")  # as in `friend ostream &operator<< <T>(...)`
_MARK = re.compile(r"(>\s*+>\s*+>)\s*+\(|[;{}]")
_SPACED = re.compile(r"(?:<<(?<!<<<)|>>)(?:\s|\\\n)++[<>]")
_MAY_BE_SPACED = re.compile(r"<<[\s\\]*(?:/\*|//|\s<)|>>[\s\\]*(?:/\*|//|\s>)")


class Chevrons(NamedTuple):
    """The offsets of one launch's signs. Its grid and block stand between the two spans."""

    opening: tuple[int, int]
    closing: tuple[int, int]
    parenthesis: int  # that opens the kernel's arguments


def find_chevrons(code: str) -> Iterator[Chevrons]:
    """Finds each launch in `code`, which has its comments and strings blanked."""
    for opening in _OPENING.finditer(code):
        if _OPERATOR.search(code, max(opening.start() - 80, 0), opening.start()):
            continue
        depth = 0  # within braces, as of a lambda, a semicolon does not end the statement
        following = _OPENING.search(code, opening.end())
        end = following.start() if following else len(code)
        for mark in _MARK.finditer(code, opening.end(), end):
            depth += (mark[0] == "{") - (mark[0] == "}")
            if depth <= 0 and mark[1]:
                yield Chevrons(opening.span(), mark.span(1), mark.end() - 1)
            if depth <= 0 and mark[0] != "}":
                break


def spaced_signs(source: SourceText) -> Iterator[tuple[int, int]]:
    """Finds each `<< <` and `>> >`, also in a macro that holds only a part of a launch.

    A `>> >` that ends template arguments is among them, and means the same without its space.
    """
    if not _MAY_BE_SPACED.search(source.text):  # which spares lexing most files
        return
    code = source.bare
    spaced = [
        found
        for found in _SPACED.finditer(code)
        if found[0][0] == found[0][-1]
        and source.uncommented.startswith(found[0], found.start())  # no string stands between
        and not _OPERATOR.search(code, max(found.start() - 80, 0), found.start())
    ]
    if "<<<" in code or any(found[0][0] == "<" for found in spaced):
        yield from (found.span() for found in spaced)


def has_launch(code: str) -> bool:
    return any(find_chevrons(code))
