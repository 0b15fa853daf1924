"""What every check is given: the machine, and what a build would make of it."""

from dataclasses import dataclass

from cuforge.findings import CuforgeError, Finding, InputError, Severity
from cuforge.machine.model import Machine, Toolkit
from cuforge.toolchain.choose.cpu import CpuToolchain, resolve_cpu
from cuforge.toolchain.choose.resolve import resolve
from cuforge.toolchain.install.tool_downloads import ZIG
from cuforge.toolchain.model import Request, Toolchain


@dataclass(frozen=True)
class DoctorContext:
    machine: Machine
    request: Request
    toolchain: Toolchain | None
    verdicts: tuple[Finding, ...]  # what a build for a GPU would say
    cpu: CpuToolchain

    @property
    def has_hardware(self) -> bool:
        return has_hardware(self.machine)

    @property
    def cpu_suffices(self) -> bool:
        """Tells whether there is no GPU to build for, and no toolkit was asked for."""
        request = self.request
        asked = request.toolkit or request.requirement or request.arch or request.own_archs
        return not self.has_hardware and not asked

    @property
    def blocking_severity(self) -> Severity:
        """The severity of whatever keeps CUDA from being built."""
        return "warning" if self.cpu_suffices else "error"

    @property
    def toolkit(self) -> Toolkit | None:
        return self.toolchain.toolkit if self.toolchain else None


def doctor_context(machine: Machine, request: Request) -> DoctorContext:
    toolchain, verdicts = attempt(machine, request)
    return DoctorContext(machine, request, toolchain, verdicts, resolve_cpu(machine, ZIG.folder))


def has_hardware(machine: Machine) -> bool:
    on_bus = any(adapter.vendor == "NVIDIA" for adapter in machine.adapters)
    return on_bus or machine.nvidia_hardware or bool(machine.gpus or machine.hidden_gpus)


def attempt(machine: Machine, request: Request) -> tuple[Toolchain | None, tuple[Finding, ...]]:
    try:
        toolchain = resolve(machine, request)
    except InputError:
        raise
    except CuforgeError as refusal:
        return None, refusal.findings
    return toolchain, toolchain.findings


def same_path(one: str, other: str, machine: Machine) -> bool:
    return _spelling(one, machine) == _spelling(other, machine)


def is_inside(path: str, folder: str, machine: Machine) -> bool:
    return bool(folder) and _spelling(path, machine).startswith(_spelling(folder, machine) + "/")


def _spelling(path: str, machine: Machine) -> str:
    return (path.replace("\\", "/").lower() if machine.os == "windows" else path).rstrip("/")
