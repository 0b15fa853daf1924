"""Finds a program's kernels and functions by the names in its symbol table."""

import re
from dataclasses import dataclass

from cuforge.system.demangle import bare_name

_NAME = rb"[\w$.\x80-\xff]"
_CPU_THREAD = re.compile(rb"\0(%b+)\.thread(?=\0)" % _NAME)  # what each thread runs
_GPU_STUB = re.compile(rb"_ZL?([0-9]+)(__device_stub__Z%b+)\0" % _NAME)


@dataclass(frozen=True)
class Kernel:
    name: str  # with its namespaces, and without template arguments
    symbol: str


def cpu_kernels(program: bytes) -> list[Kernel]:
    symbols = {found[1].decode(errors="replace") for found in _CPU_THREAD.finditer(program)}
    return [Kernel(bare_name(symbol), symbol) for symbol in sorted(symbols)]


def gpu_kernels(program: bytes) -> list[Kernel]:
    names = (found[2][: int(found[1])] for found in _GPU_STUB.finditer(program))
    stubs = {name.decode(errors="replace").removeprefix("__device_stub__Z") for name in names}
    return [Kernel(bare_name(f"_Z{stub}"), f"_Z{stub}") for stub in sorted(stubs)]


def has_function(program: bytes, name: str) -> bool:
    last = name.partition("(")[0].partition("<")[0].rpartition("::")[2].encode()
    own = re.escape(b"%d%b" % (len(last), last))
    mangled = re.search(rb"_Z(?:L|N\w{0,200}?)?%b" % own, program)
    return bool(last) and (bool(mangled) or b"\0%b\0" % last in program)
