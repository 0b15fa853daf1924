"""Works out what each source reads, and what it needs before a current compiler takes it.

Staging only decides, and writes nothing. A build carries out the result in its work folder
(units.py), and an export writes it into the files of another build system.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cuforge.cxx.constructs import CCCL_HEADER
from cuforge.cxx.includes import IncludeScanner, Node, reachable
from cuforge.findings import Finding
from cuforge.porting.rewrites import Rewrite, joined_launches, ordered
from cuforge.project.model import Project, Settings, Source, Target

if TYPE_CHECKING:
    from cuforge.porting.adapter import Adapter

# A lambda with a word, such as __device__ or a macro for it, before or after its parameters; or a
# library that makes such lambdas itself.
_DEVICE_LAMBDA = re.compile(
    r"\[[=&*\w\s,]{0,200}\]\s*(?:\([^()]{0,400}\)\s*)?(?:__device__|__host__|[A-Z_]{2}\w*\s*[({])"
    rf"|<{CCCL_HEADER}"
)


@dataclass(frozen=True, eq=False)
class Group:
    """The files read by those sources of a target that have the same include folders and shims."""

    include_dirs: tuple[Path, ...]
    has_shims: bool
    graph: dict[Path, Node]
    changes: dict[Path, list[Rewrite]]  # each file that is unfit as it is, with any rewrites

    @cached_property
    def with_device_lambdas(self) -> set[Path]:
        nodes = self.graph.items()
        return {path for path, node in nodes if _DEVICE_LAMBDA.search(node.file.text)}


@dataclass(frozen=True)
class StagedSource:
    source: Source
    settings: Settings  # the target's, with the source's own
    group: Group
    roots: tuple[Path, ...]  # the source and its forced includes, as far as they exist
    prelude: str = ""  # the declarations that old code misses, to be read before the source
    shim_settings: Settings = field(default_factory=Settings)  # they yield to `settings`
    calls_openmp: bool = False  # so the link needs its library, even where OpenMP is off

    @cached_property
    def nodes(self) -> list[Node]:
        """The roots, and all that they include."""
        graph = self.group.graph
        return [graph[path] for path in reachable(graph, *self.roots)]

    @property
    def has_device_lambdas(self) -> bool:
        found = self.group.with_device_lambdas
        return bool(found) and any(node.file.path in found for node in self.nodes)


@dataclass(frozen=True)
class StagedTarget:
    sources: tuple[StagedSource, ...]  # in the target's order
    groups: tuple[Group, ...]
    cuda_libs: tuple[str, ...]  # those that its sources ask for


StagedProject = Mapping[str, StagedTarget]  # by target name


class Stager:
    """Stages targets for one system.

    With `flags_root`, headers are also sought in the folders that flags such as -isystem name,
    whose relative paths start there. `joins_launches` is for a compiler that cannot read `<< <`.
    """

    def __init__(
        self,
        scanner: IncludeScanner,
        *,
        windows: bool,
        is_gcc: bool = True,
        flags_root: Path | None = None,
        joins_launches: bool = False,
    ) -> None:
        self._joins_launches = joins_launches
        self.scanner = scanner
        self._windows = windows
        self._is_gcc = is_gcc
        self._flags_root = flags_root
        self._started_adapter: Adapter | None = None

    def stage_project(self, project: Project) -> StagedProject:
        return {each.name: self.stage(each) for each in project.with_public_settings().targets}

    def stage(self, target: Target) -> StagedTarget:
        """Stages a target whose settings include the public ones of its libraries."""
        alike: dict[tuple[tuple[Path, ...], bool], dict[Source, Settings]] = defaultdict(dict)
        for source in target.sources:
            settings = target.settings + source.settings
            alike[self._include_dirs(settings), bool(settings.windows_shims)][source] = settings
        staged, groups, libraries = {}, [], []
        for (include_dirs, has_shims), sources in alike.items():
            roots = {source: _roots(source, settings) for source, settings in sources.items()}
            every_root = (path for paths in roots.values() for path in paths)
            groups.append(group := self._group(every_root, include_dirs, has_shims))
            for source, settings in sources.items():
                plain = StagedSource(source, settings, group, roots[source])
                staged[source] = self._with_shims(plain) if has_shims else plain
            if has_shims:
                libraries += self._adapter.libraries(group.graph)
        named = " ".join((*target.settings.cuda_libs, *target.settings.libs)).lower()
        wanted = dict.fromkeys(name for name in libraries if f"{name}_static" not in named)
        return StagedTarget(tuple(staged[each] for each in target.sources), (*groups,), (*wanted,))

    def findings(self) -> list[Finding]:
        """Says what the shims have adapted so far, and where that changes a result."""
        return self._started_adapter.findings() if self._started_adapter else []

    def _include_dirs(self, settings: Settings) -> tuple[Path, ...]:
        if not self._flags_root:
            return settings.include_dirs
        from cuforge.project.flags.parser import named_paths

        named = named_paths(settings, self._flags_root)
        return (*settings.include_dirs, *(path for kind, path in named if kind == "headers"))

    def _group(self, roots: Iterable[Path], folders: tuple[Path, ...], has_shims: bool) -> Group:
        graph = self.scanner.graph(roots, folders, as_msvc=has_shims)
        rewrites = self._adapter.rewrites(graph) if has_shims else {}
        for path, node in graph.items() if self._joins_launches else ():
            if joined := joined_launches(node.file):
                rewrites[path] = ordered([*rewrites.get(path, ()), *joined])
        changes = {
            path: rewrites.get(path, [])
            for path, node in graph.items()
            if node.file.decoded.encoding not in ("utf-8", "utf-8-sig")
            or node.file.has_stray_marks
            or node.misspelled
            or path in rewrites
        }
        return Group(folders, has_shims, graph, changes)

    def _with_shims(self, staged: StagedSource) -> StagedSource:
        prelude, settings = self._adapter.needs(staged.nodes, staged.source.language)
        calls_openmp = self._adapter.calls_openmp(staged.nodes)
        return replace(staged, prelude=prelude, shim_settings=settings, calls_openmp=calls_openmp)

    @property
    def _adapter(self) -> "Adapter":
        from cuforge.porting.adapter import Adapter

        if self._started_adapter is None:
            self._started_adapter = Adapter(windows=self._windows, is_gcc=self._is_gcc)
        return self._started_adapter


def _roots(source: Source, settings: Settings) -> tuple[Path, ...]:
    return tuple(path for path in (source.path, *settings.force_includes) if path.is_file())
