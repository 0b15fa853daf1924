"""Defines what the tools of one device add to the pipeline of a build."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cuforge.build.engine import Outcome
from cuforge.build.plan import Plan, Prepared, Unit
from cuforge.build.staging import StagedProject
from cuforge.build.workspace import Workspace
from cuforge.context.context import Context
from cuforge.cxx.source import SourceFile
from cuforge.findings import Finding
from cuforge.project.model import Project
from cuforge.toolchain.choose.cpu import CpuToolchain
from cuforge.toolchain.model import Toolchain

Variant = Literal["check", "profile"]  # a build for that command, in a folder of its own


@dataclass(frozen=True)
class Staged:
    """A project whose sources are ready for the compiler."""

    project: Project
    workspace: Workspace
    targets: StagedProject
    files: dict[Path, SourceFile]  # the sources, and the user's headers that they read
    units: Mapping[str, Sequence[Unit]]  # by target name, as is the next
    library_files: Mapping[str, Sequence[str]]
    context: Context


class Builder(ABC):
    """Holds chosen tools, plans their steps, and judges what came of those."""

    tools: Toolchain | CpuToolchain
    summary: str  # names the tools
    folder_suffix = ""
    is_gcc: bool
    reads_spaced_launches = True  # Visual Studio's `<< <` and `>> >`
    runtime_dirs: tuple[str, ...] = ()  # hold the libraries that a program loads
    cuda_release: str | None = None  # X.Y of the toolkit
    static_runtime: Path | None = None  # what its static libraries need, and no toolkit has

    @property
    def windows(self) -> bool:
        return self.tools.os == "windows"

    @abstractmethod
    def write_database(self, project: Project, folder: Path, work: Path) -> Path: ...

    def linkable(self, project: Project, names: Collection[str]) -> Project:
        """Fits the libraries of the targets `names` to those that are installed."""
        return project

    @abstractmethod
    def prepare(self, staged: Staged) -> Prepared: ...

    @abstractmethod
    def judge(self, staged: Staged, plan: Plan, outcome: Outcome) -> list[Finding]:
        """Returns what the steps found. After a failure, at least one is an error.

        What a failed step printed has been held back, and is for this method to show.
        """
