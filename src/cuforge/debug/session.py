"""What a debugger is to be told, whichever it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cuforge.debug.choice import Debugger
from cuforge.debug.sources import Renamed
from cuforge.debug.stops import Stop


@dataclass(frozen=True)
class Session:
    debugger: Debugger
    program: Path
    arguments: Sequence[str]
    on_cpu: bool
    stops: Sequence[Stop]  # with any, the program is started
    renamed: Sequence[Renamed]
    work: Path  # the folder in which the compiler ran
    scratch: Path  # lasts as long as the session


def hints(session: Session) -> list[tuple[str, str]]:
    """Returns two status lines that tell the user what to type."""
    is_lldb = session.debugger.kind == "lldb"
    start = "" if session.stops else f"{'b' if is_lldb else 'break'} FILE:LINE, run, "
    if not session.on_cpu:
        one_thread = "cuda block 0 thread 5"
    elif is_lldb:
        one_thread = "breakpoint modify -c 'threadIdx.x == 5' 1, then continue"
    else:
        one_thread = "condition 1 threadIdx.x == 5, then continue"
    return [
        ("Type", f"{start}print threadIdx, next, step, continue, quit"),
        ("One thread", one_thread),
    ]
