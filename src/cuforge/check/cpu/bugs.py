"""Turns the CPU checker's records into one finding for each bug."""

import functools
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from cuforge.check.cpu.log import CpuRecord
from cuforge.check.cpu.races import race_findings
from cuforge.check.failed_calls import judge_failed_call
from cuforge.check.model import finding_at
from cuforge.cxx.excerpts import line_of
from cuforge.findings import Finding, note

_AT_THE_END = ("leak", "undestroyed")
# Threads that pass the first such place fail at the next one.
_ONE_FOR_A_KERNEL = ("barrier", "shared-overrun", "dynamic-overrun")
_FILLS_MEMORY = re.compile("Memcpy|Memset|Launch")


def findings_of(records: list[CpuRecord], code: int | None) -> list[Finding]:
    """Makes one finding for each bug. Leaks count only if the exit code, `code`, is 0."""
    kept = [each for each in records if code == 0 or each.kind not in _AT_THE_END]
    places: dict[object, Finding] = {}
    for finding in _in_order(_with_leaks_summed(kept)):
        # The instances of a template, and kernels that share a function, have one bug between them.
        places.setdefault((finding.id, finding.file, finding.line or finding.message), finding)
    findings = list(places.values())
    if any(each.severity != "note" and not each.line for each in findings):
        message = "some findings have no line: the program's debug information could not be read"
        findings.append(note("check-incomplete", message, "Check on Linux or Windows."))
    return findings


def _in_order(records: list[CpuRecord]) -> Iterator[Finding]:
    fetched = {each.facts["number"] for each in records if each.kind == "fetched"}
    # A divergent barrier upsets every order that its kernel relies on.
    divergent = {each.kernel for each in records if each.kind == "barrier"}
    races = [each for each in records if each.kind == "race" and each.kernel not in divergent]
    left_unwritten = lacks_memory = False
    for record in records:
        if lacks_memory and record.kind in ("failed-call", "null"):
            continue
        if record.kind == "failed-call":
            finding = _of_failed_call(record, fetched=record.facts["number"] in fetched)
            if finding.severity == "error":
                left_unwritten |= bool(_FILLS_MEMORY.search(record.facts["call"]))
                lacks_memory |= record.facts["call"].startswith("cudaMalloc")
            yield finding
        elif races and record is races[0]:
            yield from race_findings(races)
        elif record.kind in _ONE_FOR_A_KERNEL:
            own = (r for r in records if (r.kind, r.kernel) == (record.kind, record.kernel))
            yield _finding(min(own, key=lambda each: each.place.line if each.place else 0))
        elif record.kind in _kinds() and not _is_excused(record, records, left_unwritten):
            is_sum = record.kind == "unwritten-shared" and _adds_to_it(record)
            yield _finding(replace(record, kind="unwritten-shared-sum") if is_sum else record)


def _is_excused(record: CpuRecord, records: list[CpuRecord], left_unwritten: bool) -> bool:
    if record.kind in ("host-access", "host-variable"):
        return _follows_another(record, records)
    if record.kind != "unwritten-shared":
        return record.kind == "unwritten" and left_unwritten
    # A read that came too early, or whose write went astray, is that bug and not another.
    memory = record.text.rpartition(" of the ")[2]
    return _follows_another(record, records) or any(
        each.kernel == record.kernel
        and (
            each.kind == "barrier"
            or (each.kind.endswith(("race", "overrun")) and memory in each.text)
        )
        for each in records
    )


def _adds_to_it(record: CpuRecord) -> bool:
    """Tells whether the access builds on the unwritten value, as `sums[i] += x` does."""
    if " updates " in record.text or not record.place:
        return True
    line = line_of(record.place.file, record.place.line)
    return bool(re.search(r"[-+*|]=|\+\+ *;", line))


def _follows_another(record: CpuRecord, records: list[CpuRecord]) -> bool:
    def memory(each: CpuRecord) -> object:
        return each.kind, each.kernel, each.other, each.facts.get("variable")

    own = (each for each in records if memory(each) == memory(record))
    return next(own, record) is not record


def _with_leaks_summed(records: list[CpuRecord]) -> list[CpuRecord]:
    leaks = [each for each in records if each.kind == "leak"]

    def summed(leak: CpuRecord) -> CpuRecord:
        same = [each.facts for each in leaks if each.place == leak.place]
        count, size = (sum(facts[key] for facts in same) for key in ("count", "size"))
        allocations = f" in {count} allocations" if count > 1 else ""
        return replace(leak, text=f"{size} bytes{allocations} are never freed")

    return [summed(each) if each.kind == "leak" else each for each in records]


def _of_failed_call(record: CpuRecord, *, fetched: bool) -> Finding:
    file, line = record.place or (None, None)
    finding = judge_failed_call(
        record.facts["call"], record.facts["error"], file, line, fetched=fetched
    )
    detail = f" ({record.text})" if record.text else ""
    return replace(finding, message=finding.message + detail, kernel=record.kernel)


def _finding(record: CpuRecord) -> Finding:
    kind, place, allocated = _kinds()[record.kind], record.place, record.other
    text = record.text
    if allocated:
        is_elsewhere = not place or place.file != allocated.file
        text += f" (allocated in {Path(allocated.file).name + ', ' if is_elsewhere else ''}"
        text += f"line {allocated.line})"
    severity = kind.get("severity", "error")
    message = kind.get("message", "{text}").format(text=text)
    return finding_at(kind["id"], severity, message, kind["fix"], place, record.kernel)


@functools.cache
def _kinds() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("kinds.toml").read_text(encoding="utf-8"))
