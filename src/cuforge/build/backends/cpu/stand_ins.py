"""Headers that take the place of a library's own: they adapt Thrust, or refuse what cannot run."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from cuforge.build.backends.cpu.commands import STAND_INS
from cuforge.cpu import layout
from cuforge.cpu.features import feature_of_header
from cuforge.cxx.source import SourceFile
from cuforge.system.files import write_if_changed

REFUSAL = "cuforge refuses"
_OF_CCCL = re.compile(r"(thrust|cuda|nv)/.+")
_PLAIN_NAME = re.compile(r"(\w[\w.+-]*/)*\w[\w.+-]*", re.A)


@dataclass(frozen=True)
class LibraryInclude:
    name: str
    file: Path
    line: int


def library_includes(files: Mapping[Path, SourceFile]) -> dict[str, LibraryInclude]:
    """Finds the first #include of each header that is Thrust's, or that the CPU device lacks."""
    found: dict[str, LibraryInclude] = {}
    for file in files.values():
        for include in _in_file(file):
            found.setdefault(include.name, include)
    return found


def is_of_cccl(name: str) -> bool:
    return bool(_OF_CCCL.fullmatch(name)) and feature_of_header(name) is None


def write_stand_ins(work: Path, includes: Mapping[str, LibraryInclude], cccl: str | None) -> None:
    """Writes the stand-in headers, which also hide those of a toolkit in /usr/include."""
    folder = work / STAND_INS
    texts = dict(_cccl_replacements()) if cccl else {}
    refused = (name for name in includes if not (cccl and is_of_cccl(name)))
    texts |= {name: f"#error {REFUSAL} <{name}>\n" for name in refused}
    for name, text in texts.items():
        write_if_changed(folder / name, text.encode())
    # One left from an earlier build would hide the library's own.
    for path in folder.rglob("*"):
        if path.is_file() and path.relative_to(folder).as_posix() not in texts:
            path.unlink()


def _cccl_replacements() -> Iterator[tuple[str, str]]:
    """Yields the name and text of each header that leads from Thrust or libcu++ to one of ours."""
    table = tomllib.loads((layout.CCCL_ADAPTERS / "replaced.toml").read_text(encoding="utf-8"))
    for ours, names in table.items():
        for name in names:
            text = f"#undef CUFORGE_REPLACED\n#define CUFORGE_REPLACED <{name}>\n"
            yield name, f"{text}#include <{layout.CCCL_ADAPTERS.name}/{ours}>\n"


def _in_file(file: SourceFile) -> Iterator[LibraryInclude]:
    wanted = [
        include
        for include in file.includes
        if _PLAIN_NAME.fullmatch(include.name)
        and (_OF_CCCL.fullmatch(include.name) or feature_of_header(include.name))
        and not (layout.INCLUDE / include.name).is_file()
    ]
    optional = {name[1:-1] for each in file.directives if wanted for name in each.probes}
    for include in wanted:
        if include.name not in optional or is_of_cccl(include.name):
            yield LibraryInclude(include.name, file.path, file.line_at(include.span[0]))
