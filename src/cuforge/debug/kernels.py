"""Finds a program's kernels and functions by the names in its symbol table."""

import re
from dataclasses import dataclass

from cuforge.system.demangle import bare_name

_NAME = rb"[\w$.\x80-\xff]"
# On the CPU device, the function that runs one thread of a kernel, or a whole block.
_CPU_ENTRY = re.compile(rb"\0(%b+)\.(thread|block)(?=\0)" % _NAME)
_GPU_STUB = re.compile(rb"_ZL?([0-9]+)(__device_stub__Z%b+)\0" % _NAME)


@dataclass(frozen=True)
class Kernel:
    name: str  # with its namespaces, and without template arguments
    symbol: str
    is_split: bool = False  # into loops over its threads, by an optimised build for the CPU device


def cpu_kernels(program: bytes) -> list[Kernel]:
    entries = {(name.decode(errors="replace"), kind) for name, kind in _CPU_ENTRY.findall(program)}
    symbols = sorted({symbol for symbol, _ in entries})
    return [Kernel(bare_name(each), each, (each, b"block") in entries) for each in symbols]


def gpu_kernels(program: bytes) -> list[Kernel]:
    names = (found[2][: int(found[1])] for found in _GPU_STUB.finditer(program))
    stubs = {name.decode(errors="replace").removeprefix("__device_stub__Z") for name in names}
    return [Kernel(bare_name(f"_Z{stub}"), f"_Z{stub}") for stub in sorted(stubs)]


def has_function(program: bytes, name: str) -> bool:
    last = name.partition("(")[0].partition("<")[0].rpartition("::")[2].encode()
    own = re.escape(b"%d%b" % (len(last), last))
    mangled = re.search(rb"_Z(?:L|N\w{0,200}?)?%b" % own, program)
    return bool(last) and (bool(mangled) or b"\0%b\0" % last in program)
