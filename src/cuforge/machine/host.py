"""Describes the processor, the C library and what is on the PCI bus."""

import os
import sys
import zlib

from cuforge.compat.versions import Version, parse_version
from cuforge.machine.adapters import PCI_DEVICES, display_adapters

WSL_LIBCUDA = "/usr/lib/wsl/lib/libcuda.so.1"


def processor() -> str:
    if sys.platform == "win32":
        name = os.environ.get("PROCESSOR_ARCHITEW6432") or os.environ.get(
            "PROCESSOR_ARCHITECTURE", "AMD64"
        )
    else:
        name = os.uname().machine
    return {"amd64": "x86_64", "arm64": "aarch64"}.get(name.lower(), name.lower())


def processor_identity() -> str:
    """Returns a word that differs between processors with different instructions."""
    if sys.platform == "win32":
        facts = os.environ.get("PROCESSOR_IDENTIFIER", "")
    else:
        try:
            with open("/proc/cpuinfo", encoding="ascii", errors="replace") as lines:
                facts = next((line for line in lines if line.startswith(("flags", "Features"))), "")
        except OSError:
            facts = ascii(os.uname())
    return f"{zlib.crc32(facts.encode(errors='replace')):08x}"


def glibc_version() -> Version | None:
    if sys.platform == "win32":
        return None
    try:
        return parse_version((os.confstr("CS_GNU_LIBC_VERSION") or "").removeprefix("glibc"))
    except (OSError, ValueError):
        return None


def has_nvidia_hardware(pci_devices: str = PCI_DEVICES) -> bool:
    """Tells whether an NVIDIA GPU is there, with or without a driver."""
    # WSL shows no NVIDIA device on its bus; Windows mounts this library only if it has one.
    if sys.platform != "win32" and os.path.exists(WSL_LIBCUDA):
        return True
    return any(adapter.vendor == "NVIDIA" for adapter in display_adapters(pci_devices))
