"""Turns what `--break` names into places that a debugger understands."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cuforge.debug.kernels import Kernel, cpu_kernels, gpu_kernels, has_function
from cuforge.debug.sources import Renamed
from cuforge.findings import InputError, did_you_mean, error
from cuforge.system.demangle import demangle
from cuforge.system.text import decode

_FILE_AND_LINE = re.compile(r"(.+):([0-9]{1,9})", re.S)
_FUNCTION = re.compile(r"[\w:~<>(),*& ]+")


@dataclass(frozen=True)
class Stop:
    where: str  # a function or a symbol; with a line, a file
    line: int | None = None
    has_host_twin: bool = False  # a function of that name which only launches the kernel
    twin_is_hit: bool = False  # cuda-gdb itself spares only those of ordinary kernels


def stops_for(
    wanted: str, program: bytes, renamed: Sequence[Renamed], *, on_cpu: bool
) -> list[Stop]:
    if place := _FILE_AND_LINE.fullmatch(wanted):
        return _at_line(place[1], int(place[2]), program, renamed)
    kernels = cpu_kernels(program) if on_cpu else gpu_kernels(program)
    name = re.split("[<(]", wanted)[0].strip()
    named = [each for each in kernels if f"::{each.name}".endswith(f"::{name.lstrip(':')}")]
    if named and name != wanted.strip():
        named = _instances(wanted, named)
    if named and on_cpu:
        return [_at_cpu_kernel(each) for each in named]
    if named:
        return list(dict.fromkeys(_at_gpu_kernel(each, named, program) for each in named))
    names = sorted({each.name for each in kernels})
    short = {each.rpartition("::")[2] for each in names}
    is_misplaced_kernel = name.rpartition("::")[2] in short and "::" in name
    if _FUNCTION.fullmatch(wanted) and has_function(program, name) and not is_misplaced_kernel:
        return [Stop(wanted)]
    listed = f"Its kernels are {', '.join(names[:12])}." if names else "Give a FILE:LINE."
    fix = did_you_mean(name, [*names, *sorted(short)], listed)
    raise _unknown(f"the program has no kernel or function `{wanted}`", fix)


def _at_cpu_kernel(kernel: Kernel) -> Stop:
    if kernel.is_split:
        fix = "Leave out --config for the debug configuration, or give a FILE:LINE."
        raise _unknown(f"this optimised build runs the threads of {kernel.name} together", fix)
    return Stop(f"{kernel.symbol}.thread")


def _at_gpu_kernel(kernel: Kernel, namesakes: list[Kernel], program: bytes) -> Stop:
    # cuda-gdb finds a template only by its symbol, which for other kernels the stub may misspell.
    if "<" in demangle(kernel.symbol):
        return Stop(kernel.symbol, has_host_twin=True, twin_is_hit=True)
    any_is_local = any(
        "_GLOBAL__N" in each.symbol or b"\0%b\0" % each.symbol.encode() not in program
        for each in namesakes
    )
    return Stop(kernel.name, has_host_twin=True, twin_is_hit=any_is_local)


def _instances(wanted: str, kernels: list[Kernel]) -> list[Kernel]:
    spelled = {each: demangle(each.symbol) for each in kernels}
    tail = wanted.replace(" ", "")
    if found := [each for each in kernels if spelled[each].replace(" ", "").endswith(tail)]:
        return found
    choices = ", ".join(sorted(set(spelled.values()))[:12])
    fix = f"Choose from {choices}; or for one overload give its FILE:LINE."
    raise _unknown(f"`{wanted}` is not the name of a kernel", fix)


def _at_line(file: str, line: int, program: bytes, renamed: Sequence[Renamed]) -> list[Stop]:
    path = Path(os.path.abspath(file))
    copies = [each for each in renamed if each.original == path]
    tail = Path(file).parts
    copies = copies or [each for each in renamed if each.original.parts[-len(tail) :] == tail]
    if not copies and os.fsencode(path.name) + b"\0" not in program:
        fix = "Name a source file or header of this program."
        raise _unknown(f"no code of the program comes from {file}", fix)
    path = copies[0].original if copies else path
    if path.is_file():
        count = len(decode(path.read_bytes(), None).text.splitlines())
        if not 1 <= line <= count:
            raise _unknown(f"{file} has no line {line}", f"Choose one from 1 to {count}.")
    names = [each.compiled for each in copies] or [path.as_posix() if path.is_file() else file]
    return [Stop(name, line) for name in dict.fromkeys(names)]


def _unknown(message: str, fix: str) -> InputError:
    return InputError(error("breakpoint-not-found", message, fix))
