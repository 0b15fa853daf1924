"""Tells a missing feature, and code of the wrong side, from a failed step's ordinary errors."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from cuforge.build.backends.cpu.stand_ins import REFUSAL, LibraryInclude, is_of_cccl
from cuforge.cpu.features import Feature, feature_of_header, feature_of_library, feature_of_name
from cuforge.cxx.source import SourceFile
from cuforge.findings import Finding, error

_ERROR = re.compile(
    r"^(?P<file>\S.*?):(?P<line>\d+)(?::\d+)?: (?:fatal )?error: (?P<text>.*)"
    r"(?:\n +\d+ \| (?P<code>.*))?",
    re.M,
)
# As cpu/diagnostics.py words them.
_WRONG_CALL = re.compile(r'calling a __(host|device)__ function\("(.*)"\) from a ')
_HOST_VARIABLE = re.compile(r'identifier "(.*)" is undefined in device code')
_MISSING_HEADER = re.compile(rf"{REFUSAL} <(.+)>|^(\S+): No such file|^'(.+)' file not found")
_UNKNOWN = re.compile(
    r"not (been )?declared|undeclared|does not name a|unknown type|no (member|template|type) named"
    r"|not a member of|not a namespace|no arguments to|must be available|implicit declaration"
    r"|incomplete type|has no member"
)
_QUOTED = re.compile(r"[‘'`]([\w:]+)[’']")
_UNDEFINED = re.compile(
    r"undefined (?:reference to [`‘']|symbol: _?)(\w+)|^ +\"_?(\w+).*\", ref", re.M
)
_MISSING_LIBRARY = re.compile(
    r"(?:cannot find -l|library not found for -l|unable to find .*library (?:-l|')|library ')(\w+)"
)

Refusals = dict[str, Finding]  # by feature
_Place = tuple[str | Path | None, int | None]


def judge(
    log: str, includes: Mapping[str, LibraryInclude], files: Mapping[Path, SourceFile]
) -> tuple[Refusals, bool]:
    """Returns the features that the log shows to be missing, and whether they explain it."""
    errors = list(_ERROR.finditer(log))
    # After a missing header, every other error may be its echo.
    if headers := _first_of_each(_of_headers(errors, includes)):
        return headers, True
    if not errors:
        linked = _first_of_each(_of_link(log, files))
        names = [found[1] or found[2] for found in _UNDEFINED.finditer(log)]
        return linked, bool(linked) and all(map(feature_of_name, names))
    named = [list(_of_names(each)) for each in errors]
    return _first_of_each(pair for pairs in named for pair in pairs), bool(named[0])


def wrong_side(log: str) -> Finding | None:
    """Returns the log's first error, if that is the use of something of the other side."""
    first = _ERROR.search(log)
    if not first:
        return None
    text, place = first["text"], (first["file"], int(first["line"]))
    if variable := _HOST_VARIABLE.match(text):
        message = f"device code uses `{variable[1]}`, which is a variable of the host"
        fix = "Pass its value as an argument, or declare it __device__ or __constant__."
        return error("host-call-in-device-code", message, fix, *place)
    if text.startswith("kernel launch from __device__ or __global__"):
        fix = "Set `separate-compilation = true` in cuforge.toml, or pass --rdc."
        message = "a launch from device code needs separate compilation"
        return error("needs-separate-compilation", message, fix, *place)
    if not (call := _WRONG_CALL.match(text)):
        return None
    fix = f"Declare `{call[2]}` __host__ __device__ if it is yours, or call it "
    if call[1] == "host":
        return error("host-call-in-device-code", text, f"{fix}before the launch.", *place)
    return error("device-call-in-host-code", text, f"{fix}from a kernel.", *place)


def _first_of_each(found: Iterator[tuple[str, Finding]]) -> Refusals:
    refusals: Refusals = {}
    for key, finding in found:
        refusals.setdefault(key, finding)
    return refusals


def _of_headers(
    errors: list[re.Match[str]], includes: Mapping[str, LibraryInclude]
) -> Iterator[tuple[str, Finding]]:
    for each in errors:
        if not (missing := _MISSING_HEADER.search(each["text"])):
            continue
        name = missing[1] or missing[2] or missing[3]
        known = includes.get(name)
        place = (known.file, known.line) if known else (each["file"], int(each["line"]))
        if feature := feature_of_header(name):
            yield _refusal(feature, f"<{name}>", place)
        elif missing[1] and is_of_cccl(name):
            message = f"<{name}> needs Thrust's headers, which are not installed"
            fix = "Add --yes to let cuforge download them."
            yield "Thrust", error("cpu-headers-missing", message, fix, *place)


def _of_names(diagnostic: re.Match[str]) -> Iterator[tuple[str, Finding]]:
    text = diagnostic["text"].partition("; did you mean")[0]
    # Where an attribute is unknown, clang finds fault with the declaration around it.
    attribute = re.search(r"\b__cluster\w+", diagnostic["code"] or "")
    if attribute and (feature := feature_of_name(attribute[0])):
        yield _refusal(feature, attribute[0], (diagnostic["file"], int(diagnostic["line"])))
    if not _UNKNOWN.search(text):
        return
    for quoted in _QUOTED.findall(text):
        name = quoted.rpartition("::")[2]
        is_template = re.search("does not name a type|no template named", text)
        if feature := feature_of_name(name) or (is_template and feature_of_name(f"{name}<")):
            yield _refusal(feature, name, (diagnostic["file"], int(diagnostic["line"])))
            return


def _of_link(log: str, files: Mapping[Path, SourceFile]) -> Iterator[tuple[str, Finding]]:
    for name in dict.fromkeys(found[1] or found[2] for found in _UNDEFINED.finditer(log)):
        if feature := feature_of_name(name):
            yield _refusal(feature, name, _first_use(name, files))
    for name in _MISSING_LIBRARY.findall(log):
        if feature := feature_of_library(name):
            yield _refusal(feature, f"-l{name}", (None, None))


def _first_use(name: str, files: Mapping[Path, SourceFile]) -> _Place:
    for path, file in files.items():
        if name in file.text and (found := re.search(rf"\b{name}\b", file.uncommented)):
            return path, file.line_at(found.start())
    return None, None


def _refusal(feature: Feature, use: str, place: _Place) -> tuple[str, Finding]:
    message = f"the CPU device does not support {feature.name}: {use}"
    fix = f"{feature.instead} This program needs a GPU as it is; `cuforge build` compiles for one."
    return feature.name, error("cpu-unsupported", message, fix.strip(), *place)
