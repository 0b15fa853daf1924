"""Makes one plain list of what clang said about the two sides of a .cu file."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

_HEAD = re.compile(
    r"(?:(?P<file>\S.*?):(?P<line>\d+):(?P<column>\d+): |(?:zig|clang): )?"
    r"(?P<severity>(?:fatal )?error|warning|note): (?P<text>.*)"
)
_NOISE = re.compile(r"In file included from |\d+ (?:warning|error).* generated")
_OWN_HEADERS = os.path.dirname(os.path.abspath(__file__))
_CALLER = r"(?P<caller>__host__ __device__|__\w+__)"
_WRONG_CANDIDATE = re.compile(rf"call to (?P<callee>__\w+__) function from {_CALLER} function")
WRONG_REFERENCE = re.compile(
    rf"reference to (?P<callee>__\w+__) (?P<kind>function|variable) '(?P<name>.*)' in {_CALLER}"
)
REDECLARED = "target-attribute based function overloads"
_MOST_LIBRARY_NOTES = 4


@dataclass
class Diagnostic:
    severity: str  # empty for a line that is no diagnostic
    text: str
    file: str = ""
    line: int = 0
    column: int = 0
    excerpt: list[str] = field(default_factory=list)  # the source line, and the marks under it
    notes: "list[Diagnostic]" = field(default_factory=list)

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}:{self.column}: " if self.file else ""
        head = f"{place}{self.severity}: {self.text}" if self.severity else self.text
        return "\n".join([head, *self.excerpt, *map(str, self.notes)])


def parse(log: bytes) -> list[Diagnostic]:
    found: list[Diagnostic] = []
    last = None
    for line in re.split(r"\r?\n", log.decode("utf-8", "surrogateescape")):
        if head := _HEAD.fullmatch(line):
            place = head["file"] or "", int(head["line"] or 0), int(head["column"] or 0)
            last = Diagnostic(head["severity"], head["text"], *place)
            (found[-1].notes if found and last.severity == "note" else found).append(last)
        elif last and re.match(r" *\d* \| ?", line):
            last.excerpt.append(line)
        elif line and not _NOISE.match(line):
            found.append(Diagnostic("", line))
    return found


def library_folders(command: Sequence[str]) -> tuple[str, ...]:
    """Lists the folders whose headers are not the user's."""
    flags = ("-idirafter", "-isystem", "-iframework")
    return (_OWN_HEADERS, *(folder for flag, folder in pairwise(command) if flag in flags))


def of_both_sides(
    logs: Iterable[bytes], command: Sequence[str], more: Iterable[Diagnostic] = ()
) -> bytes:
    """Returns each diagnostic once, at the user's line, and in the order of the source."""
    libraries = library_folders(command)
    unique: dict[object, Diagnostic] = {}
    for each in (*(each for log in logs for each in parse(log)), *more):
        if each.text.startswith(REDECLARED):  # asked for only for the sake of dialect.py
            continue
        each = _at_users_line(_in_nvccs_words(each, libraries), libraries)
        # One line may make several wrong calls, as `std::cout << a << b` does.
        is_of_a_side = each.text.endswith(("is not allowed", "undefined in device code"))
        key = (each.file, each.line, *([] if is_of_a_side else [each.column, each.text]))
        unique.setdefault(key, each)
    files = {name: rank for rank, name in enumerate({each.file: 0 for each in unique.values()})}
    ordered = sorted(unique.values(), key=lambda each: (files[each.file], each.line))
    return "".join(f"{each}\n" for each in ordered).encode("utf-8", "surrogateescape")


def _in_nvccs_words(error: Diagnostic, libraries: tuple[str, ...]) -> Diagnostic:
    """Rewords the use of a function or variable of the other side."""
    wrong = [note for note in error.notes if _WRONG_CANDIDATE.search(note.text)]
    others = [note for note in error.notes if note not in wrong]
    if found := WRONG_REFERENCE.match(error.text):
        name = found["name"]
        if found["kind"] == "variable":
            return replace(error, text=f'identifier "{name}" is undefined in device code')
    elif not wrong or "cannot overload" in error.text:
        return error
    elif all(note.file.startswith(libraries) for note in wrong) and any(
        note.text.startswith("candidate function not viable") and note.file.startswith(libraries)
        for note in others
    ) and error.text.startswith("no matching function"):  # fmt: skip
        return replace(error, notes=others)  # this side has the function, for other arguments
    else:
        found = _WRONG_CANDIDATE.search(wrong[0].text)
        quoted = re.search(r"'(.*?)'", error.text)
        is_named = quoted and re.search("call to|constructor for", error.text)
        name = quoted[1] if quoted and is_named else "operator"
        declared = [replace(note, text="declared here") for note in wrong[:1]]
        error = replace(error, notes=[*declared, *(n for n in others if "candidate" not in n.text)])
    assert found
    text = (
        f'calling a {found["callee"]} function("{name}") '
        f"from a {found['caller']} function is not allowed"
    )
    return replace(error, text=text)


def _at_users_line(error: Diagnostic, libraries: tuple[str, ...]) -> Diagnostic:
    """Moves an error in a library's header to the line that led there, and drops its noise."""
    notes = error.notes
    if error.file.startswith(libraries):
        for note in notes:
            if note.file and not note.file.startswith(libraries):
                place = {"file": note.file, "line": note.line, "column": note.column}
                inner = replace(error, severity="note", text="within this", notes=[])
                notes = [inner, *(each for each in notes if each is not note)]
                error = replace(error, **place, excerpt=note.excerpt)  # type: ignore[arg-type]
                break
    kept, of_libraries = [], 0
    for note in notes:
        if note.file.startswith(libraries):
            is_own = note.file.startswith(_OWN_HEADERS)
            is_idle = note.text.endswith("declared here") or (
                is_own and "candidate" not in note.text
            )
            if is_idle or (of_libraries := of_libraries + 1) > _MOST_LIBRARY_NOTES:
                continue
            note = Diagnostic("note", note.text) if is_own else note
        if not (error.severity == "warning" and note.text.startswith("called by")):
            kept.append(note)
    return replace(error, notes=kept)
