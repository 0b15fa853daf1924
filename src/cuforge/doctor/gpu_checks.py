"""Reports what is worth knowing about the GPUs, or about having none."""

from cuforge.compat.versions import version_text
from cuforge.doctor.doctor_context import DoctorContext
from cuforge.findings import Finding, note, warning
from cuforge.machine.model import Machine

_AMPERE = 80


def no_hardware(context: DoctorContext) -> list[Finding]:
    if context.has_hardware:
        return []
    machine = context.machine
    absent = "This container has no NVIDIA GPU" if machine.container else "There is no NVIDIA GPU"
    compiler = f"{context.cpu.name} {version_text(context.cpu.version, 2)}"
    message = f"{absent}, so programs will run on the CPU device, built by {compiler}."
    return [note("no-gpu", message, _how_to_reach_one(machine))]


def _how_to_reach_one(machine: Machine) -> str:
    if machine.container:
        return "If the host has one, start the container with `docker run --gpus all`."
    if machine.wsl == 1:
        return "WSL 1 cannot reach one. If the computer has one, run `wsl --set-version NAME 2`."
    if machine.wsl:
        return (
            "If the computer has one, install its driver in Windows, never inside WSL, and run "
            "`wsl --shutdown`."
        )
    return ""


def several_gpus(context: DoctorContext) -> list[Finding]:
    gpus = context.machine.gpus
    if len(gpus) < 2:
        return []
    message = f"There are {len(gpus)} GPUs. A program uses gpu:0, the {gpus[0].name}, by default."
    fix = "Choose another with --device gpu:1. These are CUDA's numbers; nvidia-smi's may differ."
    return [note("several-gpus", message, fix)]


def hidden_gpus(context: DoctorContext) -> list[Finding]:
    machine = context.machine
    if not machine.gpus or not machine.hidden_gpus:
        return []
    names = ", ".join(gpu.name for gpu in machine.hidden_gpus)
    message = f"CUDA_VISIBLE_DEVICES hides {len(machine.hidden_gpus)} of the GPUs: {names}."
    return [note("several-gpus", message, "Unset CUDA_VISIBLE_DEVICES to use them all.")]


def hybrid_graphics(context: DoctorContext) -> list[Finding]:
    machine = context.machine
    other = next((a.vendor for a in machine.adapters if a.vendor in ("Intel", "AMD")), None)
    if not other or not machine.gpus:
        return []
    if machine.os == "windows":
        fix = 'choose "High performance" for it under Settings > System > Display > Graphics'
    else:
        fix = "run it with __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia"
    return [
        note(
            "hybrid-graphics",
            f"There is an {other} GPU too. CUDA uses the {machine.gpus[0].name}, whichever of "
            "them drives the display.",
            f"Only for a program that shares buffers with OpenGL or Direct3D: {fix}.",
        )
    ]


def watchdog(context: DoctorContext) -> list[Finding]:
    machine = context.machine
    names = [gpu.name for index, gpu in enumerate(machine.gpus) if index in machine.watchdog_gpus]
    if not names:
        return []
    limit = f"{machine.tdr_delay_s} s" if machine.tdr_delay_s else "a few seconds"
    fix = "Split long work into several launches."
    if free := [n for n in range(len(machine.gpus)) if n not in machine.watchdog_gpus]:
        fix += f" Or use --device gpu:{free[0]}, which has no watchdog."
    if machine.os == "windows" or machine.wsl:
        fix += (
            " Or, for testing only and for the whole computer, run as administrator `reg add "
            r"HKLM\SYSTEM\CurrentControlSet\Control\GraphicsDrivers /v TdrDelay /t REG_DWORD "
            f"/d {max(60, 2 * (machine.tdr_delay_s or 0))}` and restart."
        )
    gpus = " and the ".join(dict.fromkeys(names))
    message = f"The display watchdog can end a kernel that runs longer than {limit} on the {gpus}."
    return [note("display-watchdog", message, fix)]


def counters(context: DoctorContext) -> list[Finding]:
    machine = context.machine
    if not machine.gpus or not machine.counters_admin_only or machine.admin:
        return []
    if machine.os == "windows":
        fix = (
            "In the NVIDIA Control Panel tick Desktop > Enable Developer Settings, then allow "
            "all users under Developer > Manage GPU Performance Counters. Or profile from an "
            "administrator's prompt."
        )
    else:
        fix = (
            f"{'On the host, put' if machine.container else 'Put'} `options nvidia "
            "NVreg_RestrictProfilingToAdminUsers=0` in /etc/modprobe.d/nvidia-profiling.conf, "
            "rebuild the initramfs (`sudo update-initramfs -u`) and reboot. Or "
        )
        fix += "add `--cap-add SYS_ADMIN` to `docker run`." if machine.container else "use sudo."
    message = (
        "Only administrators may read the GPU's performance counters, so ncu will fail with "
        "ERR_NVGPUCTRPERM."
    )
    installed = any(tool.name == "ncu" for tool in machine.tools)
    return [(warning if installed else note)("profiler-permission", message, fix)]


def outdated_profiler(context: DoctorContext) -> list[Finding]:
    names, gpus = {tool.name for tool in context.machine.tools}, context.machine.gpus
    if (
        "nvprof" not in names
        or names & {"ncu", "nsys"}
        or not gpus
        or gpus[0].arch.number < _AMPERE
    ):
        return []
    message = f"nvprof, the only profiler here, does not support the {gpus[0].name}."
    fix = "Install Nsight Systems and Nsight Compute from https://developer.nvidia.com/tools-overview."
    return [note("nvprof-unsupported-gpu", message, fix)]
