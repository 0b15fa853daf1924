"""Finds the CPU device's compilers, offering to download the pinned clang."""

import os

from cuforge.build.fingerprint.compiler_queries import CompilerDriver
from cuforge.context.context import Context
from cuforge.findings import CuforgeError, error
from cuforge.machine.host import processor_identity
from cuforge.system.writable import writable_cache
from cuforge.toolchain.choose.cpu import CpuToolchain, resolve_cpu, with_clang
from cuforge.toolchain.install.tool_downloads import GET_ZIG, ZIG, obtain


def cpu_toolchain(context: Context) -> CpuToolchain:
    folder = obtain(ZIG, "The CPU device compiles CUDA with clang.", context.reporter)
    if folder is None:
        message = f"the CPU device needs {ZIG.subject}, which is not installed"
        raise CuforgeError(error("cpu-compiler-missing", message, GET_ZIG))
    tools = resolve_cpu(context.machine, folder.resolve())
    for finding in tools.findings:
        context.reporter.finding(finding)
    # The build's fingerprint asks the same question, and the answer is cached.
    driver = CompilerDriver(tools.cxx, compiler_environment(tools))
    if not driver.search_list:
        message = f"{tools.cxx[0]} does not say where its C++ library's headers are"
        fix = "Check that it compiles other C++17 programs, or name another compiler in CXX."
        raise CuforgeError(error("cpu-runtime-failed", message, fix))
    macros = driver.macros if tools.name == "zig" else []
    return with_clang(tools, driver.search_list, macros, processor_identity())


def compiler_environment(tools: CpuToolchain) -> dict[str, str]:
    # Failures are judged by the compiler's words.
    environment = {**os.environ, "LANGUAGE": "en"}
    if tools.name == "zig":
        cache = str(writable_cache("zig"))
        environment |= dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), cache)
    return environment
