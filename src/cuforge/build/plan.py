"""Describes a build as data: every command, what it reads and what it writes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Literal

from cuforge.findings import Finding
from cuforge.project.model import Settings, Source

StepKind = Literal["configure", "lower", "compile", "archive", "link", "copy"]
_VERBS: dict[StepKind, str] = {
    "configure": "Configuring",
    "lower": "Compiling",  # both sides of a .cu file, for the CPU device
    "compile": "Compiling",
    "archive": "Archiving",
    "link": "Linking",
    "copy": "Writing",
}


@dataclass(frozen=True)
class Unit:
    """A source, ready for its compiler."""

    source: Source
    path: str  # what the compiler reads: the source, or a copy in the work folder
    settings: Settings
    device_lambdas: bool = False  # allowing them costs nvcc a quarter more time


@dataclass(frozen=True)
class Step:
    """One command. Relative paths start at the work folder."""

    kind: StepKind
    subject: str
    command: tuple[str, ...]
    output: str
    inputs: tuple[str, ...]
    depfile: str | None = None  # where the tool lists what it read
    searches: Literal["headers", "libraries"] | None = None  # for headers, from its first input
    side_outputs: tuple[str, ...] = ()

    @property
    def verb(self) -> str:
        """The word that shows its progress."""
        return _VERBS[self.kind]


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...]
    artifacts: dict[str, PurePath]  # by target name
    files: dict[str, bytes] = field(default_factory=dict)  # written before the steps run
    findings: tuple[Finding, ...] = ()
    runtime_files: tuple[PurePath, ...] = ()  # outputs of no target, which the artifacts load


@dataclass(frozen=True)
class Prepared:
    """A plan, and what the engine must know of its tools."""

    plan: Plan
    environment: Mapping[str, str]
    identity: object = None  # of the tools: when its text changes, everything is rebuilt
    tool_files: Sequence[str] = ()  # a change in one of these calls for a new look
    driver: Sequence[str] = ()  # starts the C++ compiler, if that is gcc or clang
