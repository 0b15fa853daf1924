"""Rewrites what nvcc accepts and clang refuses, at the places where clang complains.

It is used only after a complaint, so other builds pay nothing. clang then reads a copy under the
original's name, in which no line has moved. cuforge/dialect.h has what the rewrites need.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cuforge.cpu.diagnostics import REDECLARED, WRONG_REFERENCE, Diagnostic, library_folders, parse
from cuforge.cxx.tokens import blank_comments, closing

_MOST_ROUNDS = 8
_SPACE = " \t\r\n"


class Place(NamedTuple):
    path: str
    code: str  # the file's bytes as Latin-1, without comments and strings
    offset: int

    @property
    def before(self) -> str:
        """The statement up to here."""
        start = max(self.code.rfind(sign, 0, self.offset) for sign in ";{}") + 1
        return self.code[start : self.offset]

    @property
    def after(self) -> str:
        """The rest of the statement."""
        return self.code[self.offset : self.code.find(";", self.offset) + 1 or None]

    @property
    def is_only_for_the_device(self) -> bool:
        """Whether a function around it is one that the host's compiler never sees."""
        heads, start = [], 0
        for sign in re.finditer("[;{}]", self.code[: self.offset]):
            if sign[0] == "{":
                heads.append(self.code[start : sign.start()])
            elif sign[0] == "}" and heads:
                heads.pop()
            start = sign.end()
        return any(re.search("__(global|device)__", h) and "__host__" not in h for h in heads)

    def edit(self, start: int, end: int, text: str) -> "Edit":
        """Replaces a span, which is counted from here."""
        return Edit(self.path, self.offset + start, self.offset + end, text)


class Edit(NamedTuple):
    path: str
    start: int
    end: int
    text: str


class Rewriter:
    """Collects the rewrites of one source and its headers, over several runs of clang."""

    def __init__(self, clang: Sequence[str], output: str) -> None:
        self.device_flags: list[str] = []
        self.warnings: list[Diagnostic] = []  # where nvcc warns too
        self.has_marked = False
        self._source, self._output = clang[-1], output
        self._libraries = library_folders(clang)
        self._copies: dict[str, str] = {}
        self._code: dict[str, str] = {}
        self._rounds = 0

    @property
    def flags(self) -> list[str]:
        pairs = (("-remap-file", f"{path};{copy}") for path, copy in self._copies.items())
        remaps = [word for pair in pairs for each in pair for word in ("-Xclang", each)]
        return [*remaps, "-include", "cuforge/dialect.h"]

    def rewrite(self, logs: Iterable[bytes]) -> bool:
        """Acts on what clang said. Returns whether another run may go better."""
        self._rounds += 1
        if self._rounds > _MOST_ROUNDS:
            return False
        found = [each for log in logs for each in parse(log)]
        if not self.device_flags and any("'long double' type support" in d.text for d in found):
            self.device_flags = ["-Xclang", "-mlong-double-64"]  # as a GPU has it
            return True
        # A declaration of the wrong side causes errors elsewhere, so it is mended alone.
        for rules in (_FIRST_RULES, _RULES):
            edits = {
                edit
                for each in found
                for pattern, rule in rules
                if re.search(pattern, each.text) and (place := self.place(each))
                for edit in rule(self, each, place)
            }
            if edits:
                self._apply(edits)
                return True
        return False

    def place(self, diagnostic: Diagnostic) -> Place | None:
        """Finds where a diagnostic points, if that is in a file of the user's."""
        if not diagnostic.file or diagnostic.file.startswith(self._libraries):
            return None
        path, line = self._physical(diagnostic.file, diagnostic.line)
        if path not in self._code:
            try:
                self._code[path] = blank_comments(self.text(path), strings=True)
            except OSError:  # a name from #line
                return None
        code = self._code[path]
        lines = code.split("\n")
        if not 0 < line <= len(lines):
            return None
        return Place(path, code, sum(map(len, lines[: line - 1])) + line + diagnostic.column - 2)

    def text(self, path: str) -> str:
        return Path(self._copies.get(path, path)).read_bytes().decode("latin-1")

    def _physical(self, name: str, line: int) -> tuple[str, int]:
        """Follows a name to the staged copy that gives it in its first line (build/copies.py)."""
        if not os.path.isabs(self._source):
            first = os.fsencode(f'#line 1 "{name}"\n')
            for copy in Path(self._source).parent.glob("*-*"):
                with copy.open("rb") as file:
                    if file.readline() == first:
                        return copy.as_posix(), line + 1
        return name, line

    def _apply(self, edits: set[Edit]) -> None:
        for path in sorted({each.path for each in edits}):
            text = self.text(path)
            limit = len(text)
            for _, start, end, new in sorted((e for e in edits if e.path == path), reverse=True):
                if end <= limit:
                    text, limit = text[:start] + new + text[end:], start
            copy = self._copies.setdefault(path, f"{self._output}.{len(self._copies)}.rewritten")
            Path(copy).write_bytes(text.encode("latin-1"))
        self._code.clear()


Rule = Callable[[Rewriter, Diagnostic, Place], Iterator[Edit]]


def _start_of_name(place: Place, joints: tuple[str, ...] = ("::",)) -> int:
    """Counts back from a name over what qualifies it, as in `a<T>::name` or `a[i].name`."""
    code, start = place.code, place.offset
    while joint := next((j for j in joints if code[:start].rstrip(_SPACE).endswith(j)), None):
        start = len(code[:start].rstrip(_SPACE)) - len(joint)
        depth = 0
        while start and (depth or code[start - 1] in ")]>_" or code[start - 1].isalnum()):
            start -= 1
            depth += (code[start] in ")]>") - (code[start] in "([<")
    return start - place.offset


def _for_both_sides(place: Place) -> Edit:
    start = _start_of_name(place)
    return place.edit(start, start, "__host__ __device__ ")


def _redeclared(rewriter: Rewriter, error: Diagnostic, place: Place) -> Iterator[Edit]:
    """nvcc adds up the sides that the declarations of a function name."""
    for note in error.notes:
        is_earlier = re.search("previous declaration|target attributes do not match", note.text)
        if is_earlier and "__global__" not in error.text and (earlier := rewriter.place(note)):
            rewriter.has_marked = True
            yield from map(_for_both_sides, (place, earlier))


def _defaulted(rewriter: Rewriter, error: Diagnostic, _: Place) -> Iterator[Edit]:
    """nvcc ignores the side of a function that is `= default`."""
    for note in error.notes:
        place = rewriter.place(note) if re.search("call to __|declared here", note.text) else None
        is_defaulted = place and re.fullmatch(r"[^{]*=\s*default\s*;", place.after)
        if place and is_defaulted and "__host__ __device__ " not in place.before:
            yield _for_both_sides(place)


def _wrong_side(rewriter: Rewriter, error: Diagnostic, place: Place) -> Iterator[Edit]:
    """nvcc lets a function of both sides call one of the host, and the host name a device's."""
    found = WRONG_REFERENCE.match(error.text)
    if not found or found["kind"] != "function":
        return
    macros = (rewriter.place(note) for note in error.notes if "expanded from macro" in note.text)
    name = re.compile(rf"{re.escape(found['name'].partition('<')[0])}\b\s*(?:<[^;()]*>\s*)?(\()?")
    for each in filter(None, (place, *macros)):
        if not (use := name.match(each.code, each.offset)):
            continue
        # nvcc checks the host's calls in a template or a redeclared function no more than that.
        is_unchecked = rewriter.has_marked or any("called by" in n.text for n in error.notes)
        if not use[1] and found["caller"] == "__host__":
            macro, end = "CUFORGE_DEVICE_FUNCTION", use.end()
        elif not use[1] or found["caller"] != "__host__ __device__":
            return
        elif found["callee"] == "__host__":
            macro, end = "CUFORGE_HOST_CALL", closing(each.code, use.start(1))
            rewriter.warnings.append(replace(error, severity="warning", notes=[]))
        elif is_unchecked:
            macro, end = "CUFORGE_DEVICE_CALL", closing(each.code, use.start(1))
        else:
            return
        start = _start_of_name(each, ("::", ".", "->"))
        yield each.edit(start, start, f"{macro}(")
        yield Edit(each.path, end, end, ")")
        return


def _shared_objects(_: Rewriter, __: Diagnostic, place: Place) -> Iterator[Edit]:
    """nvcc runs no constructor for a __shared__ variable, so it becomes a view of bare bytes."""
    statement, start = place.before + place.after, -len(place.before)
    mark = re.search(r"(?:static\s+)?__shared__(?:\s+static\b)?", statement)
    if not mark or "=" in re.sub(r"\[[^]]*\]", "", place.after):
        return
    yield place.edit(start + mark.start(), start + mark.end(), "typedef")
    for name in re.finditer(r"(\w+)\s*(?:\[[^]]*\]\s*)*[,;]", place.after):
        yield place.edit(name.start(), name.start(), "cuforge_type_of_")
        yield place.edit(len(place.after), len(place.after), f" CUFORGE_SHARED_OBJECT({name[1]})")


def _extern_shared(_: Rewriter, __: Diagnostic, place: Place) -> Iterator[Edit]:
    """nvcc takes an `extern __shared__` of a known size for a definition."""
    if found := re.search(r"\bextern\b", place.before + place.after):
        yield place.edit(found.start() - len(place.before), found.end() - len(place.before), "")


def _idle_qualifier(_: Rewriter, __: Diagnostic, place: Place) -> Iterator[Edit]:
    """nvcc ignores __device__ beside __shared__, and on a parameter."""
    statement = place.before + place.after
    is_parameter = place.before.count("(") > place.before.count(")")
    if is_parameter and (found := re.match(r"__(?:device|constant)__", place.after)):
        yield place.edit(0, found.end(), "")
    elif "__shared__" in statement and (found := re.search("__device__", statement)):
        yield place.edit(found.start() - len(place.before), found.end() - len(place.before), "")


def _unroll(rewriter: Rewriter, error: Diagnostic, place: Place) -> Iterator[Edit]:
    """nvcc only warns of a hint that it cannot use."""
    pragma = r"(?m)^[ \t]*#[ \t]*pragma[ \t]+(?:no)?unroll\b[^\r\n]*"
    on_its_line = re.match(pragma, place.code[place.code.rfind("\n", 0, place.offset) + 1 :])
    if error.severity == "error" and (on_its_line or "#pragma unroll" in error.text):
        yield from (Edit(place.path, *each.span(), "") for each in re.finditer(pragma, place.code))


def _registers(rewriter: Rewriter, _: Diagnostic, place: Place) -> Iterator[Edit]:
    """In inline PTX, nvcc takes %laneid for %%laneid."""
    start = place.offset - len(place.before)
    statement = rewriter.text(place.path)[start : place.offset + len(place.after)]
    for found in re.finditer(r"(?<!%)%(?=[a-z_]\w)", statement):
        yield Edit(place.path, start + found.start(), start + found.start(), "%")


def _zeroed_array(_: Rewriter, __: Diagnostic, place: Place) -> Iterator[Edit]:
    """gcc lets an array of variable length be `= {0}`. The error points at that length."""
    name = re.search(r"(\w+)\s*(?:\[[^]]*\]\s*)*\[[^]]*$", place.before)
    zero = r"(?:0\.?0*[fFuUlL]*|NULL|nullptr|false)?"
    value = re.fullmatch(rf"[^=]*(=[ \t{{]*{zero}[ \t}},]*;)", place.after)
    if name and value:
        yield place.edit(*value.span(1), f"; memset({name[1]}, 0, sizeof {name[1]});")


def _bypassed(rewriter: Rewriter, error: Diagnostic, _: Place) -> Iterator[Edit]:
    """A `case` may jump past `int x = 1;`, which becomes `int x; x = 1;`."""
    for note in error.notes:
        place = rewriter.place(note) if "bypasses variable init" in note.text else None
        name = place and re.match(r"\w+(?=\s*=)", place.after)
        if place and name and not re.search(r"\b(const|auto)\b|[&,]", place.before):
            yield place.edit(name.end(), name.end(), f"; {name[0]}")


def _on_the_device(rule: Rule) -> Rule:
    """Limits a rule to device code, where gcc would refuse the same in host code."""

    def limited(rewriter: Rewriter, error: Diagnostic, place: Place) -> Iterator[Edit]:
        if place.is_only_for_the_device:
            yield from rule(rewriter, error, place)

    return limited


def _replacing(pattern: str, replacement: str) -> Rule:
    """Makes a rule that replaces what stands where the error points."""

    def rule(_: Rewriter, __: Diagnostic, place: Place) -> Iterator[Edit]:
        if found := re.match(pattern, place.after):
            lines = "\n" * (found[0].count("\n") - found.expand(replacement).count("\n"))
            yield place.edit(0, found.end(), found.expand(replacement) + lines)

    return rule


_FIRST_RULES: list[tuple[str, Rule]] = [
    (f"function '.*' cannot overload|{REDECLARED}|no function template matches", _redeclared),
    ("no matching|reference to __", _defaulted),
]
_RULES: list[tuple[str, Rule]] = [
    ("reference to __", _wrong_side),
    ("initialization is not supported for __shared__", _shared_objects),
    ("__shared__ variable '.*' cannot be 'extern'", _extern_shared),
    ("are not allowed on non-static local variables", _idle_qualifier),
    ("", _unroll),
    ("invalid % escape in inline assembly", _registers),
    ("variable-sized object may not be", _zeroed_array),
    ("a type specifier is required", _replacing(r"main\b", "int main")),
    ("cannot jump from switch", _on_the_device(_bypassed)),
    ("should return a value", _on_the_device(_replacing(r"return\s*;", "return {};"))),
    ("pointer to smaller type", _on_the_device(_replacing(r"\([\w\s]+\)", r"\g<0>(size_t)"))),
    ("between pointer and zero", _on_the_device(_replacing(r">\s*0\b", "!= 0"))),
    ("arithmetic on a pointer to void", _replacing(r"[-+]=", r"\g<0> cuforge::Bytes() =")),
    ("arithmetic on a pointer to void", _replacing(r"[-+](?![-+=])", r"+ cuforge::Bytes() \g<0>")),
]
