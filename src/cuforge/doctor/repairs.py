"""Plans what `doctor --fix` may do. Nothing changes before a repair's `apply` is called."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from cuforge.compat.versions import Version, parse_version, version_text, within
from cuforge.doctor.doctor_context import has_hardware
from cuforge.findings import CuforgeError, Reporter
from cuforge.machine.model import Machine
from cuforge.toolchain.choose.criteria import read_criteria
from cuforge.toolchain.choose.eligible import fitting_releases
from cuforge.toolchain.choose.pairs import toolkit_defects
from cuforge.toolchain.install.tool_downloads import ZIG
from cuforge.toolchain.model import Request, Toolchain


@dataclass(frozen=True)
class Repair:
    action: str  # an imperative phrase that says all that will change
    apply: Callable[[Reporter], object]  # raises CuforgeError


def cpu_repairs(machine: Machine) -> list[Repair]:
    """Plans to install the CPU device's compiler on this machine, if programs would run there."""
    if has_hardware(machine) or ZIG.find():
        return []
    from cuforge.toolchain.install.wheels import install_tool

    action = f"Install {ZIG.subject} for the CPU device ({ZIG.download_mb} MB to download)"
    return [Repair(action, functools.partial(install_tool, ZIG))]


def toolkit_repairs(
    machine: Machine, request: Request, toolchain: Toolchain | None, components: Sequence[str]
) -> list[Repair]:
    """Plans to install a toolkit, or to add the `components` that the chosen one lacks."""
    if toolchain is None or any(finding.id == "arch-too-new" for finding in toolchain.findings):
        versions = _versions_to_get(machine, request)
        return _installation(machine, versions, components, whole=True) if versions else []
    if components and toolchain.toolkit.origin == "cuforge" and toolchain.toolkit.version:
        return _installation(machine, [toolchain.toolkit.version[:2]], components, whole=False)
    return []


def _versions_to_get(machine: Machine, request: Request) -> list[Version]:
    """Lists the releases that fit a compiler here; failing that, those that fit all else."""
    try:
        criteria = read_criteria(machine, request)
    except CuforgeError:
        return []  # the diagnosis reports it, and no toolkit would help
    pinned = parse_version(request.toolkit or "")
    for view in (machine, replace(machine, compilers=())):
        versions = [
            release.version
            for release in fitting_releases(view, criteria)
            if release.version and within(release.version, pinned, pinned)
        ]
        if versions:
            break
    return versions


def _installation(
    machine: Machine, versions: list[Version], components: Sequence[str], *, whole: bool
) -> list[Repair]:
    from cuforge.toolchain.install.installable import download_mb, with_needs
    from cuforge.toolchain.install.release_choice import first_installable
    from cuforge.toolchain.install.toolkits import install_toolkit

    # The installer's own choice first: it weighs the driver too.
    release = first_installable(machine, [None, *map(version_text, reversed(versions))], versions)
    if release is None:
        return []
    sound = [(t.version or ())[:2] for t in machine.toolkits if not toolkit_defects(t, machine)]
    if whole and set(sound) & set(versions) and not release.with_gcc:
        return []  # one that fits is here already, so the trouble lies elsewhere
    apply = functools.partial(install_toolkit, release, components=components)
    if whole:
        return [Repair(release.describe_install(components), apply)]
    size = download_mb(with_needs(components), release.source)
    action = f"Add {', '.join(components)} to CUDA {release.name} ({size} MB to download)"
    return [Repair(action, apply)]
