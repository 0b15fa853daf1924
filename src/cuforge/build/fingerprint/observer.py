"""Looks at files and folders, each once, and keeps what it saw as a Fingerprint."""

import functools
import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from cuforge.build.fingerprint.model import UNKNOWN, Fingerprint
from cuforge.system.signatures import CLOCK_TICK_NS, Signature, listing, names_in, signature

_SECOND_NS = 1_000_000_000


class Observer:
    """The files were in use from the time `since`, and `earlier` saw some of them before then.

    A file that changed in between is recorded as unknown, since either version may have been read.
    """

    def __init__(
        self,
        since: int | None = None,
        earlier: Fingerprint | None = None,
        is_output: Callable[[str], bool] = lambda path: False,
    ) -> None:
        self.fingerprint = Fingerprint()
        self._since = since
        self._earlier = earlier or Fingerprint()
        self._is_output = is_output
        self._is_folder = functools.cache(os.path.isdir)
        self._signatures: dict[str, Signature] = {}
        self._names: dict[str, set[str]] = {}
        self._found: dict[tuple[tuple[str, ...], str], tuple[str, ...]] = {}

    def signature(self, path: str) -> Signature:
        if path not in self._signatures:
            found = signature(path)
            if self._is_output(path):
                self.fingerprint.outputs[path] = found
            else:
                if self._is_recent(found) or self._earlier.inputs.get(path, found) != found:
                    found = UNKNOWN
                self.fingerprint.inputs[path] = found
            self._signatures[path] = found
        return self._signatures[path]

    def look_at(self, files: Iterable[str | Path], folders: Iterable[Path] = ()) -> None:
        """Records these files, and every name in these folders."""
        for path in files:
            self.signature(os.fspath(path))
        for folder in map(os.fspath, folders):
            names = listing(folder)
            self.fingerprint.listings[folder] = () if self._is_recent(signature(folder)) else names

    def search(self, folders: tuple[str, ...], name: str) -> tuple[str, ...]:
        """Finds the file `name` in each of `folders` that has one."""
        key = (folders, name)
        if key not in self._found:
            *parents, last = name.replace("\\", "/").split("/")
            found = (self._find(folder, parents, last) for folder in folders)
            self._found[key] = tuple(filter(None, found))
        return self._found[key]

    def _find(self, folder: str, parents: list[str], last: str) -> str | None:
        """Reads folders, because most names are missing, and one listing answers for them all."""
        is_new = False
        for name in (*parents, last):
            if name not in ("", ".", ".."):
                if folder not in self._names:
                    self._names[folder] = set(map(str.lower, names_in(folder)))
                if name.lower() not in self._names[folder]:
                    self.fingerprint.missing.setdefault(folder, set()).add(name.lower())
                    return None
                is_new |= name.lower() in self._earlier.missing.get(folder, ())
            folder = os.path.join(folder, name)
        path = folder
        if self._is_folder(path):
            return None
        if is_new and not self._is_output(path):  # moving its folder in leaves a file's times alone
            self._signatures[path] = self.fingerprint.inputs[path] = UNKNOWN
        return path if self.signature(path) else None

    def _is_recent(self, found: Signature) -> bool:
        if found is None or self._since is None:
            return False
        times = (found[0], found[2])
        # FAT and some network drives count in steps of two seconds.
        tick = CLOCK_TICK_NS if any(each % _SECOND_NS for each in times) else 2 * _SECOND_NS
        return any(self._since - tick <= each <= time.time_ns() for each in times)
