"""Runs one build from start to end: it stages, plans, runs and records."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cuforge.build.builder import Builder, Staged
from cuforge.build.caching import through_cache
from cuforge.build.claims import Claim
from cuforge.build.cleaning import record_outputs
from cuforge.build.engine import Engine
from cuforge.build.failures import confirmed_link_faults
from cuforge.build.fingerprint.collecting import collect, collect_files
from cuforge.build.fingerprint.model import Fingerprint
from cuforge.build.fingerprint.observer import Observer
from cuforge.build.staging import StagedTarget, Stager
from cuforge.build.units import UnitWriter
from cuforge.build.workspace import build_folder, lock, open_workspace
from cuforge.context.context import Context
from cuforge.cxx.includes import IncludeScanner
from cuforge.findings import CuforgeError, Finding, by_severity, note, warning
from cuforge.project.model import Project, Settings, Target
from cuforge.system.signatures import signature
from cuforge.toolchain.caches import Cache


@dataclass(frozen=True)
class PathMap:
    """Maps the copies and links in a work folder back to the user's own files."""

    work: Path
    origins: dict[str, Path]

    def restore(self, text: str) -> str:
        if not self.origins:
            return text
        work = re.escape(self.work.as_posix()).replace("/", r"[/\\]")
        pattern = rf"(?:{work}[/\\])?((?:src[/\\][0-9a-f]{{8}}|links)[/\\][0-9a-f]{{10}}-[\w.]+)"
        return re.sub(
            pattern,
            lambda found: str(self.origins.get(found[1].replace("\\", "/"), found[0])),
            text,
        )

    def restore_finding(self, finding: Finding) -> Finding:
        file = finding.file and self.restore(finding.file)
        return replace(finding, message=self.restore(finding.message), file=file)


@dataclass(frozen=True)
class Built:
    artifacts: dict[str, Path]  # by target name
    steps_run: int
    paths: PathMap
    project: Project  # with the libraries that its sources ask for
    claim: Claim
    builder: Builder
    runtime_files: tuple[Path, ...] = ()  # beside the artifacts, which load them


def build_targets(
    context: Context,
    project: Project,
    targets: Sequence[Target],
    builder: Builder,
    cache: Cache | None = None,
) -> Built:
    """Builds `targets` of `project`, which include all that they depend on.

    No other build replaces the artifacts until the command ends.
    """
    options, reporter = context.options, context.reporter
    reporter.status("Building", f"{project.name} ({project.config}; {builder.summary})")
    workspace = open_workspace(project.origin, project.config + builder.folder_suffix, reporter)
    work, start = workspace.work, time.time_ns()
    with lock(workspace, reporter) as descriptor:
        work.mkdir(parents=True, exist_ok=True)
        database = builder.write_database(project, build_folder(project.origin), work)
        scanner = IncludeScanner(project.encoding)
        stager = Stager(
            scanner,
            windows=builder.windows,
            is_gcc=builder.is_gcc,
            joins_launches=not builder.reads_spaced_launches,
        )
        writer = UnitWriter(work, windows=builder.windows, is_gcc=builder.is_gcc)
        for source in (source for target in targets for source in target.sources):
            scanner.read(source.path)  # raises for one that is missing, which staging passes over
        by_name = {target.name: stager.stage(target) for target in targets}
        units = {name: writer.write(name, target) for name, target in by_name.items()}
        libraries = {target.name: _library_files(target) for target in targets}
        linked = (_with_libraries(each, by_name.get(each.name)) for each in project.targets)
        project = builder.linkable(replace(project, targets=tuple(linked)), units.keys())
        staged = Staged(project, workspace, by_name, scanner.files, units, libraries, context)
        prepared = builder.prepare(staged)
        if cache:
            prepared = through_cache(prepared, staged, cache)
        plan = prepared.plan
        for finding in (*_encoding_findings(scanner), *stager.findings(), *plan.findings):
            reporter.finding(finding)
        outputs = [*map(Path, (*plan.artifacts.values(), *plan.runtime_files))]
        record_outputs(workspace, (path.name for path in outputs))
        paths = PathMap(work, writer.origins)
        scanned = _staging_fingerprint(scanner, start)
        collect(scanned)
        collect_files(prepared.tool_files)
        collect(Fingerprint(outputs={str(database): signature(str(database))}))
        engine = Engine(workspace, descriptor, reporter, paths.restore)
        outcome = engine.run(prepared, options.jobs, options.verbose, scanned)
        collect(outcome.fingerprint)
        findings = [paths.restore_finding(each) for each in builder.judge(staged, plan, outcome)]
        if not outcome.succeeded:
            from cuforge.build.old_source import with_source_causes
            from cuforge.build.unknown_libraries import with_unknown_libraries

            if faults := confirmed_link_faults(targets, outcome.log):
                raise CuforgeError(*faults)
            findings = with_unknown_libraries(findings, outcome.log, project)
            findings = with_source_causes(
                findings, outcome.log, staged, writer.origins, builder.windows
            )
            raise CuforgeError(*by_severity(dict.fromkeys(findings)))
        for finding in findings:
            reporter.finding(finding)
        artifacts = {name: Path(path) for name, path in plan.artifacts.items()}
        claim = context.resources.enter_context(Claim(workspace, outputs))
        runtime_files = tuple(map(Path, plan.runtime_files))
        return Built(artifacts, outcome.steps_run, paths, project, claim, builder, runtime_files)


def _with_libraries(target: Target, staged: StagedTarget | None) -> Target:
    """Adds what its sources ask for to a target's link. Its units keep their settings."""
    if not staged:
        return target
    openmp = any(source.calls_openmp for source in staged.sources) or None
    more = Settings(cuda_libs=staged.cuda_libs, openmp=openmp)
    return replace(target, settings=target.settings + more)


def _library_files(target: Target) -> tuple[str, ...]:
    """Finds the user's own libraries among `libs`, which may hold device code."""
    patterns = ("lib{}.so", "lib{}.a", "{}.lib", "{}")
    candidates = (
        folder / pattern.format(name)
        for name in target.settings.libs
        if not os.path.isabs(name)
        for folder in target.settings.lib_dirs
        for pattern in patterns
    )
    named = (name for name in target.settings.libs if os.path.isabs(name))
    return (*named, *(str(path) for path in candidates if os.path.isfile(path)))


def _encoding_findings(scanner: IncludeScanner) -> Iterator[Finding]:
    guessed = defaultdict(list)
    for path, file in scanner.files.items():
        if file.decoded.guessed:
            guessed[file.decoded.encoding].append(path)
        elif "\ufffd" in file.text and not file.decoded.encoding.startswith("utf-"):
            line = file.line_at(file.text.index("\ufffd"))
            message = f"{path.name} has bytes that are not {file.decoded.encoding}"
            fix = "Save the whole file as UTF-8, or name the encoding that it has."
            yield warning("wrong-encoding", message, fix, path, line)
    for encoding, paths in guessed.items():
        more = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
        message = f"{min(paths).name}{more} read as {encoding}"
        fix = "If its text comes out wrong, name the encoding: --encoding cp1251."
        yield note("encoding-detected", message, fix, min(paths))


def _staging_fingerprint(scanner: IncludeScanner, since: int) -> Fingerprint:
    """Records what staging read and looked for. The compiler sees only copies of some of that."""
    observer = Observer(since)
    observer.look_at(scanner.files)
    for folder, name in scanner.searches:
        observer.search((str(folder),), name)
    return observer.fingerprint
