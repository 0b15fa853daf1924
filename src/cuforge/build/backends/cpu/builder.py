"""Plans and judges the steps of a build for the CPU device."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from cuforge.build import compile_database
from cuforge.build.backends.cpu import commands
from cuforge.build.backends.cpu.host_flags import for_clang
from cuforge.build.backends.cpu.instrumentation import hook_flags, host_hook_flags
from cuforge.build.backends.cpu.planner import CpuPlanner, Support
from cuforge.build.backends.cpu.runtime import runtime_library
from cuforge.build.backends.cpu.runtime_dll import module_definition
from cuforge.build.backends.cpu.stand_ins import (
    is_of_cccl,
    library_includes,
    write_stand_ins,
)
from cuforge.build.backends.cpu.tools import compiler_environment
from cuforge.build.builder import Builder, Staged, Variant
from cuforge.build.engine import Outcome
from cuforge.build.failures import describe_failure
from cuforge.build.plan import Plan, Prepared, Step
from cuforge.compat.versions import version_text
from cuforge.context.context import Context
from cuforge.cpu import layout
from cuforge.findings import Finding, has_error
from cuforge.project.model import Project
from cuforge.system.signatures import signature
from cuforge.toolchain.choose.cpu import CpuToolchain
from cuforge.toolchain.install.tool_downloads import CCCL, obtain


class CpuBuilder(Builder):
    tools: CpuToolchain
    reads_spaced_launches = False

    def __init__(
        self,
        context: Context,
        tools: CpuToolchain,
        notes: Sequence[Finding] = (),  # told after a success; beside a refusal they mislead
        variant: Variant | None = None,
    ) -> None:
        self.summary = f"CPU device, {tools.name} {version_text(tools.version, 2)}"
        self.is_gcc = tools.name == "gcc"
        self.tools = tools
        self._context = context
        self._notes = list(notes)
        self._variant = variant
        self.folder_suffix = f"-cpu-{variant}" if variant else "-cpu"

    def write_database(self, project: Project, folder: Path, work: Path) -> Path:
        cccl = CCCL.find()
        tools = replace(self.tools, cccl=str(cccl) if cccl else None)
        arguments = partial(commands.editor_command, tools, work)
        return compile_database.write_entries(project, folder, arguments)

    def prepare(self, staged: Staged) -> Prepared:
        tools = self.tools
        includes = library_includes(staged.files)
        if wanted := next((each for each in includes.values() if is_of_cccl(each.name)), None):
            reason = f"{wanted.file.name} includes <{wanted.name}>."
            cccl = obtain(CCCL, reason, self._context.reporter)
            tools = replace(tools, cccl=str(cccl) if cccl else None)
        write_stand_ins(staged.workspace.work, includes, tools.cccl)
        environment = self._environment()
        runtime = runtime_library(self._context, tools, environment)
        self.static_runtime = runtime
        support = Support(str(runtime))
        if variant := self._variant:
            hooks = runtime_library(self._context, tools, environment, variant)
            flags = hook_flags(variant), host_hook_flags(tools, variant)
            support = Support(str(runtime), *flags, str(hooks), variant)
        if self.windows and any(each.kind == "shared-lib" for each in staged.project.targets):
            support = replace(support, exports=module_definition(support.libraries))
        outputs = staged.workspace.outputs
        units, notes = for_clang(tools, staged.units)
        self._notes += notes
        planner = CpuPlanner(staged.project, tools, support, units, outputs)
        plan = planner.plan(staged.library_files)
        lowering = [*map(str, layout.lowering_files())]
        identity = [runtime.parent.name, [signature(path) for path in lowering]]
        own = [
            *lowering,
            *map(str, (*layout.runtime_files(), *layout.CCCL_ADAPTERS.iterdir(), runtime)),
        ]
        return Prepared(plan, environment, identity, [tools.cxx[0], *own], tools.cxx)

    def judge(self, staged: Staged, plan: Plan, outcome: Outcome) -> list[Finding]:
        work = staged.workspace.work
        if outcome.succeeded:
            # Those of earlier builds too: a doubt about a result holds for every run.
            lowered = (finding for step in plan.steps for finding in _lowering_findings(work, step))
            return [*self._notes, *lowered]
        from cuforge.build.backends.cpu.refusals import Refusals, judge, wrong_side

        includes, encoding = library_includes(staged.files), staged.project.encoding
        causes = [] if outcome.failures else describe_failure(None, outcome.log, encoding, None)
        findings: list[Finding] = []
        refused: Refusals = {}
        for step, log in outcome.failures:
            own = _lowering_findings(work, step)
            refusals, explained = judge(log, includes, staged.files)
            findings += own
            refused |= {key: each for key, each in refusals.items() if key not in refused}
            if not explained and not has_error(own):
                self._context.reporter.output(log)
                if not causes:
                    side = wrong_side(log)
                    causes = [side] if side else describe_failure(step, log, encoding, None)
        return [*causes, *findings, *refused.values()]

    def _environment(self) -> dict[str, str]:
        environment = compiler_environment(self.tools)
        # The library is libc++.a or c++.lib.
        if self.tools.name == "zig" and not any(
            Path(environment["ZIG_GLOBAL_CACHE_DIR"]).glob("o/*/*c++.*[ab]")
        ):
            subject = "zig's C++ library at the first link, which takes a few minutes"
            self._context.reporter.status("Preparing", subject)
        return environment


def _lowering_findings(work: Path, step: Step) -> list[Finding]:
    """Returns what the lowering said of this step's source."""
    if step.kind != "lower":
        return []
    try:
        return [Finding(**each) for each in json.loads((work / f"{step.output}.json").read_bytes())]
    except (OSError, ValueError, TypeError):
        return []
