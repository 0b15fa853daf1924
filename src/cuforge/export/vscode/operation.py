"""Carries out `export vscode`, with what it needs of this machine and of the command line."""

import contextlib
import os
import shutil
from pathlib import Path

from cuforge.build import compile_database
from cuforge.build.backends.choosing import open_project
from cuforge.build.backends.cpu.builder import CpuBuilder
from cuforge.build.workspace import build_folder, workspace_for
from cuforge.context.context import Context
from cuforge.context.options import BuildOptions, settings_of
from cuforge.context.request import request_for
from cuforge.export.views import Export, Views
from cuforge.export.vscode import files
from cuforge.export.vscode.entries import TaskCommand
from cuforge.findings import CuforgeError, note
from cuforge.project.cuda_libraries import with_needs
from cuforge.project.load import locate
from cuforge.toolchain.choose.cpu import resolve_cpu
from cuforge.toolchain.choose.resolve import resolve
from cuforge.toolchain.install.tool_downloads import ZIG
from cuforge.toolchain.library_files import lacking_components


def export_vscode(context: Context, views: Views, *, force: bool) -> Export:
    origin, options, machine = context.origin, context.options, context.machine
    root, folder = origin if origin.is_dir() else origin.parent, build_folder(origin)
    in_cache = folder != root / "build"
    call = TaskCommand(
        path=origin.name if in_cache or locate(root) != origin else None,
        flags=_flags(options, root),
        device=options.device.lower(),
        database=folder / compile_database.NAME,
        builds_in_cache=in_cache,
    )
    on_cpu = context.device.is_cpu or not machine.gpus
    return files.merged_files(
        views, call, on_windows=machine.os == "windows", on_cpu=on_cpu, force=force
    )


def prepare_editor(context: Context) -> None:
    """Writes the compile database as a build would, so that IntelliSense works before one."""
    if not shutil.which("cuforge"):
        message = "the tasks call `cuforge`, which is not on PATH"
        fix = "Start VS Code from the environment that has it, or install it with pipx."
        context.reporter.finding(note("editor-not-ready", message, fix))
    try:
        lacking = _write_database(context)
        problem = lacking and f"the headers of {', '.join(lacking)} are not here yet"
    except CuforgeError as refusal:
        problem = refusal.findings[0].message
    if problem:
        message = f"IntelliSense waits for the first build: {problem}"
        context.reporter.finding(note("editor-not-ready", message, "Run `cuforge build`."))


def _write_database(context: Context) -> list[str]:
    """Returns the parts of a toolkit that the project needs and this machine lacks."""
    machine, folder = context.machine, build_folder(context.origin)
    if (folder / compile_database.NAME).exists():
        return []  # a build's, which knew the toolkit in use
    with context.silently():
        open_project(context)
    project = context.project.with_public_settings()
    names = [name for target in project.targets for name in target.settings.cuda_libs]
    work = workspace_for(folder / project.config).work
    if not context.device.is_cpu:
        with contextlib.suppress(CuforgeError):  # with no toolkit, the CPU device's headers serve
            toolchain = resolve(machine, request_for(context, project.targets))
            compile_database.write_database(project, toolchain, folder, work)
            return lacking_components(with_needs(names), toolchain)
    CpuBuilder(context, resolve_cpu(machine, ZIG.find() or ZIG.folder)).write_database(
        project, folder, work
    )
    return lacking_components(with_needs(names), None)


def _flags(options: BuildOptions, root: Path) -> tuple[str, ...]:
    """Returns the options of the export, for the builds that start in `root`."""
    settings = settings_of(options)

    def near(path: str | Path) -> str:
        try:
            return "./" + Path(os.path.relpath(path, root)).as_posix()
        except ValueError:  # on another drive
            return str(path)

    libraries = [near(name) if os.path.isabs(name) else name for name in settings.libs]
    values = {
        "--arch": options.arch,
        "--toolkit": options.toolkit,
        "--std": options.std,
        "--encoding": options.encoding,
    }
    switches = {
        "--rdc": options.separate_compilation,
        "--windows-shims": options.windows_shims,
        "--allow-unsupported": options.allow_unsupported,
        "--allow-commands": options.allow_commands,
    }
    return (
        *(f"-I{near(folder)}" for folder in settings.include_dirs),
        *(f"-D{define}" for define in settings.defines),
        *(f"-L{near(folder)}" for folder in settings.lib_dirs),
        *(f"-l{name}" for name in (*settings.cuda_libs, *libraries)),
        *(f"{flag}={value}" for flag, value in values.items() if value),
        *(flag for flag, is_on in switches.items() if is_on),
    )
