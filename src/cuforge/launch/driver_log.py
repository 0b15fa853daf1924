"""Reads the log that the driver writes to CUDA_LOG_FILE, whether or not the program checks.

The CPU device writes the same lines, and two kinds of its own: AT locates the next error, and F is
a whole finding. Where F describes a kernel's fault, it takes the place of that error's own finding.
"""

import functools
import json
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cuforge.findings import Finding, warning
from cuforge.launch.places import Place

FIRST_CUDA_WITH_LOG = (12, 8)  # driver 570
_ERROR_LINE = re.compile(r"\[CUDA\]\[E\] *(.*)")
_OWN_LINE = re.compile(r"\[CUFORGE\]\[(AT|F)\] *(.*)")
_RETURNING = re.compile(r"Returning (\d{1,9}) \((\w+)\) from (\w+)")
_CODE_ADDRESS = re.compile(r"[0-9a-f]{1,16}(@.+)?")
_MOST_OF_A_KIND = 5

Locate = Callable[[list[str]], Place | None]  # finds the user's line among code addresses


@dataclass(frozen=True)
class _Meaning:
    codes: list[int] | None = None
    calls: str = ""
    detail: str = ""
    id: str = ""
    message: str = ""
    fix: str = ""
    fatal: bool = False  # the context is lost, and every later call repeats the error


def read_driver_log(lines: Iterable[str], locate: Locate = lambda _: None) -> list[Finding]:
    """Makes one warning for each distinct error, in order, then adds the CPU device's findings."""
    counts: Counter[tuple[object, ...]] = Counter()
    first: dict[tuple[object, ...], tuple[_Meaning, str, dict[str, Any]]] = {}
    reported: dict[Finding, None] = {}
    faults: dict[str, Finding] = {}
    detail, lost = "", False
    place: dict[str, Any] = {}
    for line in lines:
        if own := _OWN_LINE.search(line):
            fields = _fields(own[2])
            if own[1] == "AT":
                place = _place(fields)
            elif finding := _finding(fields):
                callers = _callers(fields)
                if callers and (found := locate(callers)):
                    finding = replace(finding, file=found.file, line=found.line)
                if finding.kernel and any(m.fatal and m.id == finding.id for m in _meanings()):
                    faults[finding.id] = finding
                else:
                    reported[finding] = None
            continue
        if lost or not (logged := _ERROR_LINE.search(line)):
            continue
        if not (returned := _RETURNING.match(logged[1])):
            detail = detail or logged[1].strip()
            continue
        code, name, call = int(returned[1]), returned[2], returned[3]
        meaning = _meaning_of(code, call, detail)
        key = (code, meaning.message, call if meaning.codes is None else "", *place.values())
        if meaning.id:
            counts[key] += 1
            source = f"{name} from {call}" + (f": {detail.rstrip('.')}" if detail else "")
            first.setdefault(key, (meaning, source, place))
        detail, place, lost = "", {}, meaning.fatal
    findings = []
    of_kind = Counter(meaning.id for meaning, _, _ in first.values())
    seen: Counter[str] = Counter()
    for key, (meaning, source, place) in first.items():
        if meaning.fatal and (fault := faults.pop(meaning.id, None)):
            findings.append(fault if fault.file else replace(fault, **place))
            continue
        seen[meaning.id] += 1
        if seen[meaning.id] > _MOST_OF_A_KIND:
            continue
        repeats = f", {counts[key]} times" if counts[key] > 1 else ""
        if seen[meaning.id] == _MOST_OF_A_KIND < of_kind[meaning.id]:
            repeats += f"; {of_kind[meaning.id] - _MOST_OF_A_KIND} more of this kind are not shown"
        message = f"{meaning.message} ({source}{repeats})"
        findings.append(replace(warning(meaning.id, message, meaning.fix), **place))
    return [*findings, *faults.values(), *reported]


def _fields(text: str) -> dict[str, Any]:
    """Parses a line's JSON. One that a dying program left unfinished gives nothing."""
    try:
        return dict(json.loads(text, strict=False))
    except (ValueError, TypeError, RecursionError):
        return {}


def _place(fields: dict[str, Any]) -> dict[str, Any]:
    kinds = {"file": str, "line": int, "kernel": str}
    return {
        key: fields[key] for key in kinds if fields.get(key) and type(fields[key]) is kinds[key]
    }


def _callers(fields: dict[str, Any]) -> list[str]:
    callers = fields.get("callers")
    listed = map(str, callers) if isinstance(callers, list) else ()
    return list(filter(_CODE_ADDRESS.fullmatch, listed))


def _finding(fields: dict[str, Any]) -> Finding | None:
    if fields.get("severity") not in ("error", "warning", "note"):
        return None
    id, message, fix = (str(fields.get(key) or "") for key in ("id", "message", "fix"))
    return Finding(id, fields["severity"], message, fix, **_place(fields))


def _meaning_of(code: int, call: str, detail: str) -> _Meaning:
    return next(
        meaning
        for meaning in _meanings()
        if (meaning.codes is None or code in meaning.codes)
        and re.match(meaning.calls, call)
        and re.search(meaning.detail, detail)
    )


@functools.cache
def _meanings() -> list[_Meaning]:
    text = Path(__file__).with_name("driver_errors.toml").read_text(encoding="utf-8")
    return [_Meaning(**fields) for fields in tomllib.loads(text)["errors"]]
