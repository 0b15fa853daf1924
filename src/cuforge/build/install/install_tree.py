"""Lays out what was built as bin/, lib/ and include/, in a tree that can be moved."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cuforge.build.builder import Builder
from cuforge.build.install.binaries import make_movable, run_paths
from cuforge.build.install.cmake_package import cmake_name, package_config
from cuforge.build.install.placing import place_files
from cuforge.build.install.shared_libraries import Bundle, bundle
from cuforge.build.pipeline import Built
from cuforge.build.workspace import build_folder
from cuforge.cxx.includes import HEADER_SUFFIXES
from cuforge.findings import Finding, InputError, Reporter, error, note
from cuforge.findings.wording import first_few
from cuforge.project.model import LIBRARY_KINDS, MODULE_KINDS, Project, Settings, Target
from cuforge.project.products import products

_CPU_RUNTIME = "lib/libcuforge-cpu.a"


def with_relative_run_path(project: Project, system: str) -> Project:
    """Puts a relative run path before all others, so that the installed libraries win."""
    if system == "windows":
        return project
    folder = f"{'@loader_path' if system == 'macos' else '$ORIGIN'}/../lib"
    first = Settings(link_flags=("-Xlinker", "-rpath", "-Xlinker", folder))
    targets = (replace(each, settings=first + each.settings) for each in project.targets)
    return replace(project, targets=tuple(targets))


def installable(project: Project, wanted: Sequence[Target]) -> list[Target]:
    """Chooses the target that is asked for with what it needs, or else the project's products."""
    roots = products(project) if len(wanted) > 1 else [t for t in wanted if t.kind != "test"]
    targets = [each for each in project.with_dependencies(*roots) if each.kind != "test"]
    if not targets:
        message = "there is nothing to install, as tests are left out"
        fix = "Choose a program or a library with --target."
        raise InputError(error("invalid-option", message, fix, project.origin))
    return targets


def install(
    project: Project,
    targets: Sequence[Target],
    built: Built,
    prefix: Path,
    reporter: Reporter,
) -> tuple[Path, ...]:
    """Installs the targets. They and `project` still have their public settings apart."""
    files: dict[Path, Path] = {}
    builder = built.builder

    def add(place: str | Path, source: Path) -> None:
        other = files.setdefault(prefix / place, source)
        if other != source and other.read_bytes() != source.read_bytes():
            message = f"{other} and {source} would both be installed as {place}"
            raise InputError(error("target-conflict", message, "Rename one.", source))

    made = {each: built.artifacts[each.name] for each in targets if each.name in built.artifacts}
    shared = "bin" if builder.windows else "lib"
    folders = {"static-lib": "lib", "shared-lib": shared}
    places = {t.name: f"{folders.get(t.kind, 'bin')}/{path.name}" for t, path in made.items()}
    for target, path in made.items():
        add(places[target.name], path)
        if target.kind == "shared-lib":  # which may look for its modules beside itself
            for each in project.with_dependencies(target):
                if each.kind in MODULE_KINDS and each in made:
                    add(f"{shared}/{made[each].name}", made[each])
        if builder.windows and target.kind in ("program", "shared-lib"):
            for folder, suffix in (("lib", ".lib"), ("bin", ".pdb"))[target.kind == "program" :]:
                if (beside := path.with_suffix(suffix)).is_file():
                    add(f"{folder}/{beside.name}", beside)
    binaries = [path for t, path in made.items() if t.kind in ("program", "shared-lib")]
    for path in built.runtime_files:
        add(f"{shared}/{path.name}", path)
    carried = bundle(binaries, _library_folders(targets, builder), project.root)
    for name, path in carried.files.items():
        add(f"{shared}/{name}", path)
    libraries = [each for each in targets if each.kind in LIBRARY_KINDS]
    own, outside = _include_folders(project, libraries)
    headers = [pair for folder in own for pair in _headers(folder, project, prefix)]
    for place, path in headers:
        add(Path("include", place), path)
    if builder.static_runtime and any(each.kind == "static-lib" for each in made):
        add(_CPU_RUNTIME, builder.static_runtime)
    name = cmake_name(project.name)
    with tempfile.TemporaryDirectory(prefix="cuforge-") as scratch:
        for index, (destination, source) in enumerate(files.items()):
            if source in binaries:
                files[destination] = _movable_copy(source, Path(scratch, str(index)), carried)
        if libraries:
            runtime = _CPU_RUNTIME if builder.static_runtime else None
            release = builder.cuda_release
            config = files[prefix / "lib/cmake" / name / f"{name}Config.cmake"] = Path(scratch, "c")
            config.write_bytes(
                package_config(
                    built.project, libraries, places, outside, runtime, release, bool(headers)
                )
            )
        runtimes = (
            each for each, path in carried.files.items() if project.root not in path.parents
        )
        common = {prefix / _CPU_RUNTIME, *(prefix / shared / each for each in runtimes)}
        common |= {prefix / shared / path.name for path in built.runtime_files}
        place_files(files, prefix, project.name, common)
    for finding in (*carried.findings(), *_left_out(project, targets, built)):
        reporter.finding(finding)
    if libraries and not headers and not any(each.kind == "program" for each in targets):
        fix = "Name their folder under `public-include-dirs` in cuforge.toml."
        reporter.finding(note("no-public-headers", "no headers were installed", fix))
    return tuple(files)


def _left_out(project: Project, targets: Sequence[Target], built: Built) -> list[Finding]:
    """Names what was built and not installed, unless it is declared to be a test."""
    installed = {target.name for target in targets}
    names = [n for n in built.artifacts if n not in installed and project.target(n).kind != "test"]
    message = f"not installed, as only tests need them: {first_few(names)}"
    fix = "To install one all the same, name it with --target."
    return [note("left-out-for-tests", message, fix)] if names else []


def _library_folders(targets: Sequence[Target], builder: Builder) -> list[Path]:
    folders = [folder for target in targets for folder in target.settings.lib_dirs]
    named = (Path(name) for target in targets for name in target.settings.libs)
    folders += [path.parent for path in named if path.is_absolute()]
    if builder.windows:  # a DLL often lies in the bin beside its import library's folder
        folders += [folder.parent / "bin" for folder in folders]
    return list(dict.fromkeys([*folders, *map(Path, builder.runtime_dirs)]))


def _include_folders(
    project: Project, libraries: Sequence[Target]
) -> tuple[list[Path], dict[str, list[Path]]]:
    """Returns the folders to copy, and for each library those of other software, which stay."""
    home = project.root.parent if len(project.root.parts) > 2 else project.root
    own: list[Path] = []
    outside = {}
    for library in libraries:
        folders = library.public.include_dirs or (project.root / "include",)
        own += [folder for folder in folders if folder.is_relative_to(home)]
        outside[library.name] = [folder for folder in folders if not folder.is_relative_to(home)]
    return list(dict.fromkeys(own)), outside


def _headers(folder: Path, project: Project, prefix: Path) -> Iterator[tuple[Path, Path]]:
    skipped = (prefix, prefix / "include", build_folder(project.origin))
    seen = set()
    for parent, below, names in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(parent))
        below[:] = sorted(
            name
            for name in below
            if name[0] != "." and Path(parent, name) not in skipped
            if os.path.realpath(Path(parent, name)) not in seen
        )
        for path in (Path(parent, name) for name in sorted(names) if name[0] != "."):
            # A folder of headers alone may have them under any name.
            is_header = folder.name == "include" or path.suffix.lower() in HEADER_SUFFIXES
            if is_header and path.is_file():
                yield path.relative_to(folder), path


def _movable_copy(binary: Path, copy: Path, carried: Bundle) -> Path:
    """Copies a program or a library of the project's own, less the run paths of this machine."""
    shutil.copy2(binary, copy)
    relative = [folder for folder in run_paths(copy) if folder.startswith("$ORIGIN")]
    outside = (str(path.parent) for path in carried.outside.values())
    make_movable(copy, [*relative, *outside], carried.files)
    return copy
