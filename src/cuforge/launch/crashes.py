"""Names the way in which a program died."""

import signal
from collections.abc import Iterable

from cuforge.findings import Finding, error

_BAD_POINTER = (
    "Host code used a bad pointer. Often it reads memory from cudaMalloc without cudaMemcpy, or a "
    "large array on the stack. Build with --debug to find the line in a debugger."
)
_ABORTED = "An assert failed or an exception was not caught; its message is above."
_DIVISION = "Host code divided an integer by zero. Build with --debug to find the line."
_INSTRUCTION = "Often a function ends without returning its value; see the compiler's warnings."

_SIGNALS = {
    "SIGSEGV": ("a segmentation fault", _BAD_POINTER),
    "SIGBUS": ("a bus error", _BAD_POINTER),
    "SIGABRT": ("an abort", _ABORTED),
    "SIGFPE": ("an arithmetic error", _DIVISION),
    "SIGILL": ("an illegal instruction", _INSTRUCTION),
    "SIGTRAP": ("a trap", _INSTRUCTION),
    "SIGKILL": ("a kill", "If nobody ended it, the system ran out of memory: use less."),
}
_WINDOWS_STATUS = {
    0xC0000005: ("an access violation", _BAD_POINTER),
    0xC000001D: ("an illegal instruction", _INSTRUCTION),
    0xC0000094: ("a division by zero", _DIVISION),
    0xC00000FD: ("a stack overflow", "Windows gives 1 MB of stack: keep arrays in std::vector."),
    0xC0000135: ("a missing DLL", "Put the DLL's folder on PATH, or under `lib-dirs`."),
    0xC0000374: ("a corrupted heap", "Host code wrote past an allocation, or freed one twice."),
    0xC0000409: ("an abort", _ABORTED),
}


def crash_of(name: str, code: int) -> Finding | None:
    """Names the crash behind an exit code. An interrupt or a closed pipe is none."""
    label = f"0x{code:08X}"
    known = _WINDOWS_STATUS.get(code)
    if -code in list(signal.Signals):
        label = signal.Signals(-code).name
        known = _SIGNALS.get(label)
    if known is None:
        return None
    return error("program-crashed", f"{name} died of {known[0]} ({label})", known[1])


def explains_crash(findings: Iterable[Finding]) -> bool:
    return any(each.id in ("program-crashed", "host-reads-device-memory") for each in findings)


def shell_exit_code(code: int) -> int:
    return 128 - code if code < 0 else code
