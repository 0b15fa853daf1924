"""Plans a build for the CPU device, without reading or writing a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from cuforge.build import gnu
from cuforge.build.backends.cpu import commands, runtime_dll
from cuforge.build.plan import Step, Unit
from cuforge.build.steps import Link, Planner
from cuforge.findings import warning
from cuforge.project.model import Project, Settings, Target
from cuforge.toolchain.choose.cpu import CpuToolchain


@dataclass(frozen=True)
class Support:
    """What every program for the CPU device is built with."""

    runtime: str  # the static library
    instrumentation: tuple[str, ...] = ()  # more flags for the host side of .cu files
    host_instrumentation: tuple[str, ...] = ()  # and for the other sources
    hooks: str | None = None  # the static library that instrumented code calls
    variant: str | None = None
    exports: bytes | None = None  # the .def file of both, where they are to be linked as a DLL

    @property
    def libraries(self) -> list[str]:
        return [*filter(None, [self.hooks]), self.runtime]


class CpuPlanner(Planner):
    def __init__(
        self,
        project: Project,
        tools: CpuToolchain,
        support: Support,
        units: Mapping[str, Sequence[Unit]],
        outputs: PurePath,
    ) -> None:
        super().__init__(project, tools.os, gnu, units, outputs)
        self.tools = tools
        self.support = support
        self._device_objects: dict[str, str] = {}  # by the object of the host side
        shared = (target for target in project.targets if target.kind == "shared-lib")
        self._in_shared_libraries = {each.name for each in project.with_dependencies(*shared)}

    def compile(self, unit: Unit, output: str) -> None:
        if unit.source.language != "cuda":
            depfile = f"{output}.d"
            command = commands.host_command(self.tools, unit, output, depfile)
            command += self.support.host_instrumentation
            self.read_source("compile", unit, command, output, depfile)
            return
        command = commands.cuda_command(
            self.tools,
            unit,
            output,
            self.support.variant,
            self.support.instrumentation,
            relaxed_constexpr=self._has_relaxed_constexpr(unit.settings),
        )
        device = self._device_objects[output] = commands.device_object(output)
        self.read_source("lower", unit, command, output, f"{output}.d", (device, f"{output}.json"))

    def _has_relaxed_constexpr(self, settings: Settings) -> bool:
        """Says whether kernels may call constexpr host functions.

        A project's build for a GPU always allows that. A lone file gets the verdict of a bare nvcc,
        which is how others will compile it.
        """
        is_lone = self.project.origin.suffix.lower() == ".cu"
        return not is_lone or any("relaxed-constexpr" in each for each in settings.nvcc_flags)

    def _with_device_objects(self, files: Sequence[str]) -> list[str]:
        pairs = ((file, self._device_objects.get(file)) for file in files)
        return [file for pair in pairs for file in pair if file]

    def archive(self, target: Target, objects: list[str]) -> None:
        members = self._with_device_objects(objects)
        command = [*self.tools.archiver, "rcs", str(self.artifact(target)), *members]
        self.finish(target, "archive", command, objects, len(self.tools.archiver))

    def may_be_shared(self, target: Target) -> bool:
        """Says yes only where it must: thread-local variables, such as threadIdx, get slower."""
        return target.name in self._in_shared_libraries

    def module(self, target: Target, unit: Unit) -> None:
        message = f"{target.name} is not built: the CPU device loads no {target.kind} module"
        fix = "Build and run it for a GPU: --device gpu."
        self.findings.append(warning("cpu-unsupported", message, fix, unit.source.path))

    def link(self, target: Target, link: Link) -> None:
        # Last, so that a program takes the runtime of its shared library, and not a second one.
        runtime = self.support.libraries
        if self.support.exports:
            self._link_runtime_dll(self.support.exports)
            has_openmp = "-fopenmp" in gnu.link_arguments(link.settings, ())
            import_library = gnu.shared_library_argument(self.outputs / runtime_dll.NAME)
            runtime = [import_library, *([self.support.runtime] if has_openmp else [])]
        arguments = [*self._with_device_objects(link.arguments), *runtime]
        command = commands.link_command(self.tools, link.settings, arguments, self.artifact(target))
        # The import library is no step's main output, so the DLL stands for it.
        read = [*map(str, self.runtime_files), *self.support.libraries]
        self.finish(target, "link", command, [*link.inputs, *read], len(self.tools.cxx))

    def _link_runtime_dll(self, exports: bytes) -> None:
        if self.runtime_files:
            return
        dll, definition = self.outputs / runtime_dll.NAME, "runtime.def"
        self.runtime_files.append(dll)
        self.files[definition] = exports
        inputs = (definition, *self.support.libraries)
        settings = Settings(link_flags=tuple(gnu.target_flags(dll, "shared-lib", self.os, False)))
        command = tuple(commands.link_command(self.tools, settings, inputs, dll))
        step = Step("link", dll.name, command, str(dll), inputs)
        self.steps.append(replace(step, side_outputs=(gnu.shared_library_argument(dll),)))
