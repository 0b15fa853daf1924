"""Plans what is the same for every device: targets, their objects and their names."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from types import ModuleType

from cuforge.build import msvc
from cuforge.build.code_page import utf8_resource
from cuforge.build.copies import plain_name
from cuforge.build.plan import Plan, Step, StepKind, Unit
from cuforge.findings import Finding, InputError, error
from cuforge.project.model import MODULE_KINDS, Project, Settings, Target
from cuforge.system.operating_system import OperatingSystem

_LONGEST_COMMAND = 7000  # Windows takes 32,767 characters, and cmd.exe 8,191
_PIC = Settings(host_flags=("-fPIC",))


@dataclass(frozen=True)
class Link:
    parts: list[Target]  # the target, and the static libraries that become part of it
    settings: Settings
    arguments: list[str]  # its objects and the project's libraries
    inputs: list[str]  # the files of these, and the libraries under `libs`
    external: list[str]  # of those, the libraries that the project did not build


class Planner(ABC):
    def __init__(
        self,
        project: Project,
        os: OperatingSystem,
        host: ModuleType,  # gnu or msvc
        units: Mapping[str, Sequence[Unit]],
        outputs: PurePath,
    ) -> None:
        self.project = project
        self.os = os
        self.host = host
        self.units = units
        self.outputs = outputs
        self.steps: list[Step] = []
        self.files: dict[str, bytes] = {}
        self.findings: list[Finding] = []
        self.runtime_files: list[PurePath] = []

    @abstractmethod
    def compile(self, unit: Unit, output: str) -> None: ...

    @abstractmethod
    def archive(self, target: Target, objects: list[str]) -> None: ...

    @abstractmethod
    def link(self, target: Target, link: Link) -> None: ...

    @abstractmethod
    def module(self, target: Target, unit: Unit) -> None: ...

    @abstractmethod
    def may_be_shared(self, target: Target) -> bool:
        """Says whether its code is to be fit for a shared library."""

    def plan(self, library_files: Mapping[str, Sequence[str]]) -> Plan:
        """Plans the targets that `units` names, which must include their dependencies."""
        for name, units in self.units.items():
            target = self.project.target(name)
            if target.kind in MODULE_KINDS:
                self.module(target, units[0])
                continue
            objects = [self.object_of(target, unit) for unit in units]
            movable = self.os != "windows" and self.may_be_shared(target)
            for unit, output in zip(units, objects, strict=True):
                self.compile(
                    replace(unit, settings=unit.settings + _PIC) if movable else unit, output
                )
            if target.kind != "static-lib":
                self.link(target, self._link_of(target, objects, library_files))
            elif objects:  # one of headers alone only passes on its settings
                self.archive(target, objects)
        plan = Plan(tuple(self.steps), self._artifacts(), self.files, tuple(self.findings))
        return replace(plan, runtime_files=tuple(self.runtime_files))

    def _link_of(
        self, target: Target, objects: list[str], library_files: Mapping[str, Sequence[str]]
    ) -> Link:
        static = self.project.static_libraries(target)
        shared = [self.artifact(each) for each in self.project.shared_libraries(target)]
        archives = [str(self.artifact(each)) for each in static if self.units[each.name]]
        settings = sum(map(left_to_link, static), target.settings)
        if self.os == "windows" and target.kind != "shared-lib":
            compiling = (unit.settings for unit in self.units[target.name])
            resource = utf8_resource(compiling, settings, for_msvc=self.host is msvc)
            self.files |= resource
            objects = [*objects, *resource]
        flags = self.host.target_flags(self.artifact(target), target.kind, self.os, bool(shared))
        # Visual Studio's libraries use each other unannounced, and ld reads each only in its turn.
        again = archives if len(archives) > 1 and self.os != "windows" else []
        external = [file for each in (target, *static) for file in library_files.get(each.name, ())]
        return Link(
            [target, *static],
            settings + Settings(link_flags=tuple(flags)),
            [*objects, *archives, *again, *map(self.host.shared_library_argument, shared)],
            [*objects, *archives, *map(str, shared), *external],
            external,
        )

    def _artifacts(self) -> dict[str, PurePath]:
        written = {step.output for step in self.steps}
        paths = {name: self.artifact(self.project.target(name)) for name in self.units}
        files = []
        for name, path in paths.items():
            files.append((target := self.project.target(name), path.name))
            if target.kind == "shared-lib":  # on Windows, its import library too
                files.append((target, type(path)(self.host.shared_library_argument(path)).name))
        refuse_equal_names(files, self.project)
        return {name: path for name, path in paths.items() if str(path) in written}

    def artifact(self, target: Target) -> PurePath:
        name, windows = target.name, self.os == "windows"
        if target.kind == "static-lib":
            return self.outputs / str(self.host.library_name(name))
        if target.kind == "shared-lib":
            suffix = ".dylib" if self.os == "macos" else ".so"
            return self.outputs / (f"{name}.dll" if windows else f"lib{name}{suffix}")
        if target.kind in MODULE_KINDS:
            return self.outputs / target.module_file
        return self.outputs / (f"{name}.exe" if windows else name)

    def folder(self, target: Target) -> str:
        return f"obj/{plain_name(PurePath(target.name))}"

    def object_of(self, target: Target, unit: Unit) -> str:
        return f"{self.folder(target)}/{plain_name(unit.source.path)}{self.host.OBJECT_SUFFIX}"

    def read_source(
        self,
        kind: StepKind,
        unit: Unit,
        command: list[str],
        output: str,
        depfile: str | None,
        side_outputs: tuple[str, ...] = (),
    ) -> Step:
        path = unit.source.path
        shown = path.relative_to(self.project.root) if self.project.root in path.parents else path
        step = Step(kind, str(shown), tuple(command), output, (unit.path,), depfile, "headers")
        self.steps.append(replace(step, side_outputs=side_outputs))
        return self.steps[-1]

    def finish(
        self,
        target: Target,
        kind: StepKind,
        command: list[str],
        inputs: list[str],
        tool_words: int = 1,
    ) -> None:
        artifact = self.artifact(target)
        read = tuple(inputs)
        if is_too_long(command):
            # Not ninja's own response files, which cannot be UTF-16.
            name = f"{self.folder(target)}/arguments.rsp"
            self.files[name] = self.host.response_file(command[tool_words:])
            command, read = [*command[:tool_words], f"@{name}"], (*read, name)
        step = Step(kind, artifact.name, tuple(command), str(artifact), read)
        if target.kind != "static-lib":
            step = replace(step, searches="libraries")
        if target.kind == "shared-lib":  # on Windows, it has an import library
            step = replace(step, side_outputs=(self.host.shared_library_argument(artifact),))
        self.steps.append(step)


def refuse_equal_names(files: Iterable[tuple[Target, str]], project: Project) -> None:
    """Raises InputError if two targets have a file of one name."""
    owners: dict[str, str] = {}
    for target, file in files:
        if (other := owners.setdefault(file.lower(), target.name)) != target.name:
            message = f"the targets `{other}` and `{target.name}` would both write {file}"
            fix = "Rename one."
            if other.lower() == target.name.lower():
                fix += " Letter case does not tell files apart on every system."
            raise InputError(error("target-conflict", message, fix, project.origin, target.line))


def is_too_long(command: Sequence[str]) -> bool:
    return sum(map(len, command)) + 3 * len(command) > _LONGEST_COMMAND


def left_to_link(library: Target) -> Settings:
    """Returns what a static library leaves for the program to link."""
    own = library.settings
    return Settings(
        openmp=own.openmp or None, cuda_libs=own.cuda_libs, libs=own.libs, lib_dirs=own.lib_dirs
    )
