"""Refuses what nvcc refuses and clang lets pass."""

import contextlib
import re
from collections.abc import Iterator

from cuforge.cpu.lowering import calls
from cuforge.cpu.lowering.flow import reachable
from cuforge.cpu.lowering.ir import GLOBAL, Function, Module
from cuforge.cpu.lowering.lines import field, name_of, place_of
from cuforge.cpu.lowering.program import Program, Space, references
from cuforge.findings import Finding, error

_MOST_STATIC_SHARED = 48 * 1024
_MOST_CONSTANT = 64 * 1024
_MOST_ARGUMENT_BYTES = 32764
# cuforge/markers.h gives __device__ and __host__ these attributes, which show in the IR.
_DEVICE_MARK, _HOST_MARK = "noprofile", '"disable-tail-calls"="true"'
# What nvcc lets device code call of the C++ library, and what libraries mark in their own ways.
_ALLOWED = re.compile(
    r"_Z(?:NK?)?St(?:\d+__\w+?)?(?:4move|7forward|9addressof|11__addressof|16initializer_list"
    r"|21is_constant_evaluated|3abs|5beginI|3endI)|_ZN9__gnu_cxx|_ZNK?(?:4cuda|6thrust|3cub)"
)
_PLAIN_WORDS = re.compile(
    r"(?:\s*\b(?:static|const|constexpr|unsigned|char|short|int|long|float|double|bool|\w+_t)\b)+\s*"
)


def host_calls(program: Program) -> Iterator[Finding]:
    """Finds device code that calls a constexpr host function, which clang compiles for both."""
    module = program.module
    if program.options.relaxed_constexpr:
        return
    for caller in module.defined():
        on_device_only = _DEVICE_MARK in caller.attributes and _HOST_MARK not in caller.attributes
        if not caller.subprogram or not (_is_kernel(caller) or on_device_only):
            continue
        for call in caller.instructions():
            callee = module.functions.get(call.callee)
            if callee and callee.subprogram and _is_of_the_host(module, callee):
                name = name_of(module, callee.subprogram)
                message = (
                    f"`{name_of(module, caller.subprogram)}` runs on the device, "
                    f"and calls the constexpr host function `{name}`"
                )
                fix = (
                    f"Use CUDA's own `{name}`, without `std::`"
                    if name in ("min", "max") and call.arguments
                    else f"Declare `{name}` __host__ __device__ if it is yours"
                )
                fix += ". Or give the file a cuforge.toml: a project gets --expt-relaxed-constexpr."
                yield error(
                    "host-call-in-device-code", message, fix, *place_of(module, call.location)
                )


def _is_of_the_host(module: Module, function: Function) -> bool:
    if _DEVICE_MARK in function.attributes or _ALLOWED.match(function.name.strip('@"')):
        return False
    name = name_of(module, function.subprogram)
    if calls.is_math(f"@{name}") or name.startswith(("is", "signbit", "fpclassify")):
        return False
    # Lambdas, and what the compiler writes itself, take the side of their callers.
    is_special = re.search(r"(?:[CD]I?[012]|aS)[EIBN]|Ul.*E\d*_|\$_\d", function.name)
    return not is_special and "Artificial" not in field(module, function.subprogram, "flags")


def host_arrays(program: Program) -> Iterator[Finding]:
    """Finds device code that reads a constant array of the host, which clang copies for it."""
    module = program.module
    arrays = {
        name: found[1]
        for name, each in module.variables.items()
        if each.content.startswith("[") and (found := re.fullmatch(r"@_ZL\d+(\w+)(\.const)?", name))
    }
    for function in module.defined() if arrays else ():
        if _DEVICE_MARK not in function.attributes and not _is_kernel(function):
            continue
        for each in function.instructions():
            for name in GLOBAL.findall(each.text) if "@_ZL" in each.text and each.location else ():
                if (array := arrays.pop(name, None)) is None:
                    continue
                place = place_of(module, each.location)
                if _is_declared_plainly(array, place.file):
                    message = f"device code uses `{array}`, which is an array of the host"
                    fix = "Declare it __constant__ or __device__."
                    yield error("host-call-in-device-code", message, fix, *place)


def _is_declared_plainly(array: str, path: str) -> bool:
    """Looks into the source, since the IR is the same with __device__ and without."""
    code = ""
    with contextlib.suppress(OSError), open(path, encoding="latin-1") as file:
        code = file.read()
    if "const" not in code:
        return False
    from cuforge.cxx.tokens import blank_comments

    code = re.sub(
        r"(?m)^[ \t]*#[ \t]*(include|define)\b.*", ";", blank_comments(code, strings=True)
    )
    starts = (found.start() for found in re.finditer(rf"\b{array}\s*(\[[^]]*\]\s*)+[={{]", code))
    heads = (code[max(code.rfind(sign, 0, at) for sign in ";{}") + 1 : at] for at in starts)
    declarations = [head for head in heads if "const" in head]
    return bool(declarations) and all(map(_PLAIN_WORDS.fullmatch, declarations))


def _is_kernel(function: Function) -> bool:
    return function.name.rstrip('"').endswith(".thread")


def limits(program: Program) -> Iterator[Finding]:
    """Finds kernels that need more than a GPU has."""
    used = references(program.module)
    for kernel in program.kernels:
        reached = reachable(used, [kernel.thread_function]) & program.variables.keys()
        variables = (program.variables[name] for name in reached)
        size = sum(each.size for each in variables if each.space == Space.SHARED)
        if size > _MOST_STATIC_SHARED:
            message = (
                f"`{kernel.name}` has {size} bytes of static shared memory, and may have 49152"
            )
            fix = (
                "Make its __shared__ arrays smaller, or use `extern __shared__` and raise "
                "cudaFuncAttributeMaxDynamicSharedMemorySize."
            )
            yield error("shared-memory-too-large", message, fix, *kernel.place)
        size = max((each.offset + each.size for each in kernel.parameters), default=0)
        if size > _MOST_ARGUMENT_BYTES:
            message = f"the parameters of `{kernel.name}` take {size} bytes, and may take 32764"
            fix = "Copy the data to device memory, and pass a pointer to it."
            yield error("compile-error", message, fix, *kernel.place)
    size = sum(each.size for each in program.variables.values() if each.space == Space.CONSTANT)
    if size > _MOST_CONSTANT:
        message = f"the __constant__ variables take {size} bytes, and may take 65536"
        place = program.kernels[0].place if program.kernels else (None, None)
        yield error("compile-error", message, "Make the largest __device__.", *place)


def undefined_functions(program: Program) -> Iterator[Finding]:
    """Finds calls of device functions that are in no file, or only in another."""
    module, tables = program.module, {kernel.table for kernel in program.kernels}
    if program.options.relocatable:
        return
    seen: set[str] = set()
    for caller in module.defined():
        for call in caller.instructions():
            callee = module.functions.get(call.callee)
            if not callee or callee.blocks or callee.name in tables | seen:
                continue
            if not calls.is_provided(callee.name):
                from cuforge.system.demangle import demangle

                seen.add(callee.name)
                name = demangle(callee.name[1:])
                message = f"device code calls `{name}`, which this file does not define"
                fix = "Define it in a header, or set separate-compilation = true in cuforge.toml."
                yield error(
                    "needs-separate-compilation", message, fix, *place_of(module, call.location)
                )
