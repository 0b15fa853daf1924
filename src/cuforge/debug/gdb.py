"""Builds the command line of gdb and of cuda-gdb."""

from pathlib import Path

from cuforge.cpu.layout import GDB_STEPPING
from cuforge.debug.session import Session
from cuforge.system.programs import ask

_GPU_ONLY = Path(__file__).with_name("gpu_only.gdb")
_HOOKS = Path(__file__).with_name("hooks.gdb")


def gdb_command(session: Session, *, is_interactive: bool) -> list[str]:
    early = ["set basenames-may-differ on", "set print thread-events off"]
    if not is_interactive:
        early += ["set confirm off", "set pagination off"]
    for each in session.renamed:
        for name in dict.fromkeys((each.compiled, (session.work / each.compiled).as_posix())):
            early.append(f"set substitute-path {_quoted(name)} {_quoted(each.shown.as_posix())}")
    # Shared libraries and code for a GPU are loaded only when the program runs.
    late = [*(_hooks(session) if session.on_cpu else ()), "set breakpoint pending on"]
    for stop in session.stops:
        place = stop.where if stop.line is None else f"'{stop.where}':{stop.line}"
        late += [f"break {place}", *[f"source {_GPU_ONLY}"] * stop.has_host_twin]
        if stop.twin_is_hit and _has_python(session, "gdb.BreakpointLocation"):
            # So far all are on the host. A stop there can swallow one of a running kernel.
            late.append("python for each in gdb.breakpoints()[-1].locations: each.enabled = False")
    if session.on_cpu:
        late.append("set breakpoint pending auto")
    if session.stops:
        late.append("run")
    return [
        session.debugger.path,
        "-q",
        *(word for command in early for word in ("-iex", command)),
        *(word for command in late for word in ("-ex", command)),
        "--args",
        str(session.program),
        *session.arguments,
    ]


def _hooks(session: Session) -> list[str]:
    if not _has_python(session, "gdb"):
        return list(GDB_STEPPING)
    return [f"python CUFORGE_SETUP = {GDB_STEPPING!a}", f"source {_HOOKS}"]


def _has_python(session: Session, name: str) -> bool:
    probe = [session.debugger.path, "-nx", "-batch", "-ex", f"python print({name} and 6 * 7)"]
    return "42" in ask(probe).output.split()


def _quoted(text: object) -> str:
    """Quotes one word of a gdb command."""
    return '"' + str(text).replace("\\", "\\\\").replace('"', '\\"') + '"'
