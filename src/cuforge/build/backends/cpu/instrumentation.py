"""Makes the changes by which a CPU build for `check` or `profile` differs from a plain one."""

from dataclasses import replace

from cuforge.build.backends.cpu.commands import past_the_driver
from cuforge.build.builder import Variant
from cuforge.project.model import Project, Settings
from cuforge.toolchain.choose.cpu import CpuToolchain

# These make host code call runtime/checks/host_hooks.cpp.
_OF_CLANG: tuple[str, ...] = (
    *past_the_driver("-fsanitize=thread"),  # which refuses it for Windows
    *("-mllvm", "-tsan-instrument-func-entry-exit=0"),
)
_OF_GCC = (
    "-fsanitize=thread",
    "--param=tsan-instrument-func-entry-exit=0",
    "-U__SANITIZE_THREAD__",  # or the C++ library would call more of the sanitizer's own library
)


def as_written(project: Project, variant: Variant) -> Project:
    """Turns off the optimiser, which would merge, move and drop the accesses that are watched."""

    def adapted(settings: Settings) -> Settings:
        flags = tuple(flag for flag in settings.host_flags if not flag.startswith(("-O", "-flto")))
        return replace(settings, optimize=False, host_flags=flags)

    marked = Settings(defines=("CUFORGE_CHECKING",) if variant == "check" else ())
    return project.with_settings(
        lambda target: adapted(target.settings) + marked, lambda _, source: adapted(source.settings)
    )


def hook_flags(variant: Variant) -> tuple[str, ...]:
    """Returns the flags that hook the host side of a .cu file. The link never gets them."""
    return _OF_CLANG if variant == "check" else ()


def host_hook_flags(tools: CpuToolchain, variant: Variant) -> tuple[str, ...]:
    """Returns the hook flags for sources that are not CUDA. A profile counts nothing in those."""
    if variant == "profile":
        return ()
    flags = _OF_GCC if tools.name == "gcc" else _OF_CLANG
    if tools.name == "gcc" and (tools.version or ()) >= (11,):
        flags += ("-Wno-tsan",)
    return (*flags, "-include", "cuforge/watched_libc.h")
