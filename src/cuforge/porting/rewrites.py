"""Fixes that keep a source's meaning, and that Visual Studio compiles without cuforge."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cuforge.cxx.launches import find_chevrons, spaced_signs
from cuforge.cxx.source import SourceText
from cuforge.cxx.tokens import closing

_RENAMED = {
    "cudaThreadExit": "cudaDeviceReset",
    **{
        f"cudaThread{rest}": f"cudaDevice{rest}"
        for rest in ("Synchronize", "GetLimit", "SetLimit", "GetCacheConfig", "SetCacheConfig")
    },
}
_OLD_CALL = re.compile(rf"\b(?:{'|'.join(_RENAMED)})\b")
_DEFINING = re.compile(r"#[ \t]*(?:define|undef|ifn?def)[ \t]+\Z")
_REMOVED_HEADERS = frozenset(
    {
        "cuda_texture_types.h",
        "cuda_surface_types.h",
        "texture_fetch_functions.h",
        "surface_functions.h",
        "sm_11_atomic_functions.h",
        "sm_12_atomic_functions.h",
        "sm_13_double_functions.h",
        "device_functions_decls.h",
    }
)
_VOID_MAIN = re.compile(r"\b(void)\s+(?:__cdecl\s+)?(?:main|_tmain)\s*\([^()]{0,200}\)\s*([{;])")
_RETURN_OR_LAMBDA = re.compile(
    r"\breturn(?=\s*;)|\]\s*(?:\([^()]{0,400}\)\s*)?(?:(?:mutable|noexcept|->\s*void)\s*)*\{"
)
_SUFFIX = re.compile(r"\b(?:0[xX][0-9a-fA-F]+|\d+)[uU]?([iI](?:64|32))\b")


@dataclass(frozen=True)
class Rewrite:
    start: int  # in characters
    end: int
    replacement: str
    id: str
    message: str


def safe_rewrites(text: str) -> list[Rewrite]:
    """Finds the rewrites, in order and without overlap. None adds or removes a line."""
    source = SourceText(text)
    return ordered([*include_rewrites(source), *code_rewrites(source.bare)])


def code_rewrites(code: str) -> list[Rewrite]:
    """Finds the rewrites outside #include lines. `code` has its comments and strings blanked."""
    return [*_old_calls(code), *_launches(code), *_void_main(code), *_suffixes(code)]


def joined_launches(source: SourceText) -> list[Rewrite]:
    """Rewrites Visual Studio's `<< <` and `>> >` for clang, keeping lines and columns."""
    rewrites = []
    for start, end in spaced_signs(source):
        text = source.text
        rewrites.append(Rewrite(start, end, text[start] * 3 + text[start + 2 : end - 1], "", ""))
    return rewrites


def current_header(name: str) -> str:
    """Names the header that holds today what `name` held."""
    return "cuda_runtime.h" if name.lower() in _REMOVED_HEADERS else name


def ordered(rewrites: Iterable[Rewrite]) -> list[Rewrite]:
    """Sorts rewrites by their place. Of two that overlap, the earlier stays."""
    kept: list[Rewrite] = []
    for rewrite in sorted(rewrites, key=lambda each: (each.start, each.end)):
        if not kept or kept[-1].end <= rewrite.start:
            kept.append(rewrite)
    return kept


def apply_rewrites(text: str, rewrites: Iterable[Rewrite]) -> str:
    pieces = []
    done = 0
    for rewrite in ordered(rewrites):
        pieces += [text[done : rewrite.start], rewrite.replacement]
        done = rewrite.end
    return "".join([*pieces, text[done:]])


def include_rewrites(source: SourceText) -> Iterator[Rewrite]:
    """Respells the headers that only Windows finds, or that CUDA no longer has."""
    for include in source.includes:
        name, span = include.name, include.name_span
        if "\\" in name and not name.startswith("\\\\"):
            message = f"only Windows reads the backslash in #include {name}"
            yield Rewrite(*span, re.sub(r"\\+", "/", name), "windows-only-source", message)
        elif current_header(name) != name:
            message = f"CUDA no longer has {name}"
            yield Rewrite(*span, current_header(name), "api-removed", message)


def _old_calls(code: str) -> Iterator[Rewrite]:
    for found in _OLD_CALL.finditer(code):
        if not _DEFINING.search(code, max(found.start() - 40, 0), found.start()):
            message = f"CUDA 13 removed {found[0]}; {_RENAMED[found[0]]} does the same"
            yield Rewrite(*found.span(), _RENAMED[found[0]], "api-removed", message)


def _launches(code: str) -> Iterator[Rewrite]:
    """Joins spaced signs, but not Visual Studio's `<< <` and `>> >`, which compile as they are."""
    for launch in find_chevrons(code):
        for span, joined in ((launch.opening, "<<<"), (launch.closing, ">>>")):
            written = code[slice(*span)]
            if not written.startswith(joined[:2]) and len(written.splitlines()) == 1:
                message = f"a kernel launch is written {joined}, without spaces"
                yield Rewrite(*span, joined, "windows-only-source", message)


def _void_main(code: str) -> Iterator[Rewrite]:
    message = "only MSVC takes `void main`"
    position = 0
    while found := _VOID_MAIN.search(code, position):
        yield Rewrite(*found.span(1), "int", "windows-only-source", message)
        position = found.end()
        end = closing(code, position - 1) if found[2] == "{" else position
        while inner := _RETURN_OR_LAMBDA.search(code, position, end):
            position = inner.end()
            if inner[0] == "return":
                yield Rewrite(*inner.span(), "return 0", "windows-only-source", message)
            else:
                position = closing(code, position - 1)
        position = max(position, end)


def _suffixes(code: str) -> Iterator[Rewrite]:
    for found in _SUFFIX.finditer(code):
        suffix = "LL" if found[1].endswith("64") else ""
        message = f"only MSVC takes the suffix of {found[0]}"
        yield Rewrite(*found.span(1), suffix, "windows-only-source", message)
