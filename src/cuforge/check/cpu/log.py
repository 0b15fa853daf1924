"""Reads what cpu/runtime/checks/records.cpp writes: one JSON object to a line."""

import contextlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cuforge.launch.addresses import is_users, places_of, users_place
from cuforge.launch.invocation import Invocation
from cuforge.launch.places import Place, users_path


@dataclass(frozen=True)
class CpuRecord:
    kind: str
    text: str
    kernel: str | None
    place: Place | None
    other: Place | None  # of the allocation, or of the earlier access in a race
    facts: Mapping[str, Any]  # all its members


def read_records(file: Path, invocation: Invocation) -> list[CpuRecord]:
    written = []
    with contextlib.suppress(FileNotFoundError), file.open("rb") as lines:
        for line in lines:
            with contextlib.suppress(ValueError):  # a dying program may leave one unfinished
                written.append(json.loads(line.decode(errors="surrogateescape")))
    addresses = {address for each in written for address in (*each["stack"], *each["other"])}
    places = places_of(invocation.program, addresses, invocation.paths)

    def record(facts: dict[str, Any]) -> CpuRecord:
        site = facts["file"] and Place(users_path(facts["file"], invocation.paths), facts["line"])
        return CpuRecord(
            facts["kind"],
            facts["text"],
            facts["kernel"],
            site if site and is_users(site) else users_place(facts["stack"], places),
            users_place(facts["other"], places),
            facts,
        )

    return list(map(record, written))
