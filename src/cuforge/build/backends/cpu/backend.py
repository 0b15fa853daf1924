"""The backend for the CPU device."""

from cuforge.build.backends.cpu.builder import CpuBuilder
from cuforge.build.backends.cpu.instrumentation import as_written
from cuforge.build.backends.cpu.settings import for_cpu
from cuforge.build.backends.cpu.tools import cpu_toolchain
from cuforge.build.backends.planned import PlannedBackend, needed_targets
from cuforge.build.builder import Variant
from cuforge.build.failures import known_causes
from cuforge.build.pipeline import Built, build_targets
from cuforge.findings import Finding
from cuforge.project.model import Project, Target
from cuforge.toolchain.caches import Cache


class CpuBackend(PlannedBackend):
    always_reads_log = True

    def build_with_tools(
        self, project: Project, targets: list[Target], variant: Variant | None, cache: Cache | None
    ) -> Built:
        context, options = self.context, self.context.options
        _ = context.pin  # no toolkit is used, but --locked still vouches for the file
        for_gpus = [("--arch", options.arch), ("--toolkit", options.toolkit)]
        if variant == "profile":  # which takes occupancy and registers from them
            for_gpus = []
        project, notes = for_cpu(project, [f"{name} {value}" for name, value in for_gpus if value])
        if variant:
            project = as_written(project, variant)
        builder = CpuBuilder(context, cpu_toolchain(context), notes, variant)
        return build_targets(context, project, needed_targets(project, targets), builder, cache)

    @property
    def device_name(self) -> str:
        return "the CPU device"

    def known_causes(self, output: str) -> list[Finding]:
        return known_causes(output, self.build_system, None)
