"""The parsers that scripts/fuzz.py feeds, each with samples and the errors that it may raise."""

import functools
import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from support.msbuild_expressions import CONDITIONS, GIVEN, VALUES
from support.readers import READERS
from support.recorded_profiles import RECORDED, is_users, recorded

from cuforge.build.install.binaries import needed_libraries
from cuforge.build.pipeline import PathMap
from cuforge.check.sanitizer.log import read_log
from cuforge.compat.version_ranges import parse_requirement
from cuforge.cxx.control_flow import barriers, code_of
from cuforge.explain.explanation import explain_text
from cuforge.findings import CuforgeError
from cuforge.launch.addresses import places_of
from cuforge.launch.driver_log import read_driver_log
from cuforge.msbuild.document import parse_document
from cuforge.msbuild.evaluation import evaluate
from cuforge.occupancy.launches import find_launches
from cuforge.occupancy.reports import read_kernels, read_nvlink
from cuforge.porting.rewrites import safe_rewrites
from cuforge.porting.typography import find_typographic
from cuforge.profile.ncu_report import read_report
from cuforge.profile.ncu_source import read_source_page
from cuforge.system.demangle import demangle
from cuforge.toolchain.install.import_libraries import read_exports

TESTS = Path(__file__).parents[1]
PTXAS = """\
ptxas info    : Compiling entry function '_Z1kPf' for 'sm_90'
ptxas info    : Function properties for _Z1kPf
    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
ptxas info    : Used 12 registers, used 1 barriers, 16+16 bytes smem
nvlink info    : Function properties for '_Z1kPf':
nvlink info    : used 12 registers, 0 stack, 32 bytes smem
.extern .shared .align 16 .b8 tile[];
.visible .entry _Z1kPf(.param .u64 p)
.maxntid 128, 1, 1
.minnctapersm 2
{
.loc 1 3 0
mov.u32 %r1, tile;
}
.file 1 "/a/k\\303\\251.cu"
"""
DRIVER_LOG = """\
[CUFORGE][AT] {"file": "a.cu", "line": 3, "kernel": "k"}
[12:00:00.000][1][CUDA][E] Block dimensions (2048,1,1) exceed the maximum
[12:00:00.000][1][CUDA][E] Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuLaunchKernel
[CUFORGE][F] {"id": "race", "severity": "error", "message": "m", "fix": "f", "line": 2}
"""
_ELF = b"\x7fELF\x02\x01\x01"
_SECTION = "<II16xQQ24x"  # name, type, offset, size
SYMBOLS = (
    "_ZN2ns5scaleIfLi4EEEvPT_i",
    "_Z3runIN6thrust4plusIfEEZ4mainEUliE_JiRKS2_EEvT_T0_DpT1_",
    "__nv_static_4_a_cu_ZN12_GLOBAL__N_11kILb1ELin3EA4_PFviESt6vectorIiSaIiEEEEvv",
)


@dataclass(frozen=True)
class Parser:
    parse: Callable[[Path, bytes], object]  # given a scratch folder
    samples: Callable[[], list[bytes]]
    refusal: type[Exception] = CuforgeError


def _of_text(parse, samples, refusal=CuforgeError):
    return Parser(lambda _, data: parse(data.decode(errors="replace")), samples, refusal)


def _of_file(parse, samples, refusal=CuforgeError):
    def written(folder, data):
        (folder / "binary").write_bytes(data)
        return parse(folder / "binary")

    return Parser(written, samples, refusal)


def _texts(*texts):
    return lambda: [text.encode() for text in texts]


def _files(*patterns):
    return lambda: [p.read_bytes() for pattern in patterns for p in sorted(TESTS.glob(pattern))]


def _evaluated(element):
    text = f"<Project><PropertyGroup>{GIVEN}{element}</PropertyGroup></Project>"
    return evaluate(parse_document(TESTS / "a.proj", text), {}).property("A")


def _adapted(text):
    return safe_rewrites(text), find_typographic(text), barriers(code_of(text))


def _sections(*pairs):
    """An ELF file of these sections, each a name and its content."""
    names = b"".join(name + b"\0" for name, _ in pairs)
    body, headers = names, struct.pack(_SECTION, len(names) - 1, 3, 64, len(names))
    for name, content in pairs:
        headers += struct.pack(_SECTION, names.index(name), 1, 64 + len(body), len(content))
        body += content
    head = struct.pack("<40sQ10x3H", _ELF, 64 + len(body), 64, len(pairs) + 1, 0)
    return head + body + headers


def with_line_table(version, files, line_range=14):
    """An ELF file in which address 16 is on line 3."""
    header = bytes([1, 1, 1, 251, line_range, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1]) + files
    program = b"\0\x09\x02" + struct.pack("<Q", 16) + b"\x14\x02\x08\x08\x09\x01\0\0\x01\x01"
    unit = struct.pack("<H", version) + b"\x08\0" * (version >= 5)
    unit += struct.pack("<I", len(header)) + header + program
    return _sections((b".debug_line", struct.pack("<I", len(unit)) + unit))


def _line_tables():
    new = b"\x01\x01\x08\x01/a\0\x02\x01\x08\x02\x0b\x02k.cu\0\0k.cu\0\0"
    return [with_line_table(4, b"a\0\0k.cu\0\x01\0\0\0"), with_line_table(5, new)]


def _dll():
    image = bytearray(b"MZ".ljust(0x300, b"\0"))
    struct.pack_into("<I4sHH12xH2xH", image, 0x3C, 0x40, b"PE\0\0", 0x8664, 1, 240, 0x20B)
    struct.pack_into("<5I", image, 0x58 + 108, 16, 0x200, 0x40, 0x280, 40)
    struct.pack_into("<8s4I12xI", image, 0x148, b".text", 0x100, 0x200, 0x100, 0x200, 0x20000000)
    struct.pack_into("<24x7I8s", image, 0x200, 1, 0x228, 0x22C, 0x230, 0x2F0, 0x234, 0, b"cuInit")
    struct.pack_into("<I", image, 0x28C, 0x234)
    return [bytes(image)]


def _programs():
    elf = struct.pack("<32sQ14xHH6x", _ELF, 64, 56, 2)
    elf += struct.pack("<I4xQQ8xQ16x", 1, 0, 0, 256) + struct.pack("<I4xQQ8xQ16x", 2, 176, 176, 48)
    return [*_dll(), elf + struct.pack("<6Q", 5, 224, 1, 0, 0, 0) + b"libm.so\0"]


def _places(path):
    return places_of(path, ["11"], PathMap(path.parent, {}))


_KERNELS = _files("programs/*.cu", "check/bugs/*.cu", "profile/slow/*.cu", "conformance/**/*.cu")
PARSERS = {
    **{
        name: Parser(reader, _texts(reader.sample.replace("WORDS", "结果")))
        for name, reader in READERS.items()
    },
    "adapter": _of_text(_adapted, _KERNELS),
    "launches": _of_text(lambda text: find_launches(f'# 1 "a.cu"\n{text}', "/cuda"), _KERNELS),
    "condition": _of_text(
        lambda text: _evaluated(f"<A Condition={quoteattr(text)}>1</A>"), _texts(*CONDITIONS)
    ),
    "expansion": _of_text(lambda text: _evaluated(f"<A>{escape(text)}</A>"), _texts(*VALUES)),
    "versions": _of_text(parse_requirement, _texts(">=12.4, <14", "12.x", "!= v13.0")),
    "explain": _of_text(explain_text, _files("explain/samples/*/*")),
    "driver-log": _of_text(lambda text: read_driver_log(text.split("\n")), _texts(DRIVER_LOG)),
    "sanitizer-log": _of_text(
        lambda text: read_log(text.split("\n")), _files("check/sanitizer/recorded/*.log")
    ),
    "ncu-source": _of_text(
        functools.partial(read_source_page, is_users=is_users),
        lambda: [recorded("good", "log")[:20_000], (RECORDED / "no-line-info.csv").read_bytes()],
        ValueError,
    ),
    "ncu-report": Parser(
        lambda _, data: read_report(data), lambda: [recorded("good", "report")], ValueError
    ),
    "ptxas": _of_text(
        lambda text: (read_nvlink(text), read_kernels(text, text)), _texts(PTXAS), ValueError
    ),
    "demangler": _of_text(demangle, _texts(*SYMBOLS)),
    "dwarf": _of_file(_places, lambda: [*_line_tables(), *_dll()]),
    "imports": _of_file(needed_libraries, _programs, OSError),
    "exports": _of_file(read_exports, _dll, ValueError),
}
