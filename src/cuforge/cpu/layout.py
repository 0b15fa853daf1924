"""Where the CPU device's own files lie in this installation."""

from pathlib import Path

_FOLDER = Path(__file__).parent
INCLUDE = _FOLDER / "runtime" / "include"
SOURCES = _FOLDER / "runtime" / "src"
HOOKS = _FOLDER / "runtime" / "hooks"  # headers that both of the next use
VARIANTS = {"check": _FOLDER / "runtime" / "checks", "profile": _FOLDER / "runtime" / "counters"}
LOWER_STEP = _FOLDER / "lower_step.py"
ADAPTERS = _FOLDER / "adapters"  # headers that fit other tools and libraries to the runtime
CCCL_ADAPTERS = ADAPTERS / "cuforge_cccl"  # those for Thrust and libcu++
# Keeps gdb's `step` out of these headers, wherever they are installed, and the system's libraries.
GDB_STEPPING = (
    *(f"skip -gfile cpu/runtime/include/{'*/' * depth}*.h" for depth in range(3)),
    "skip -rfunction ^(std::|cuforge::|__[a-z])",
)

_OF_MEMORY = ("allocations", "arrays", "copies", "memory", "sampling")


def runtime_batches(variant: str | None = None) -> dict[str, list[Path]]:
    """Groups the sources that compile as one, since the C++ library's headers take longest."""
    if variant:
        sources = sorted(VARIANTS[variant].glob("*.cpp"))
        # Apart, so that the linker leaves them out where the program has its own.
        apart = {each.stem: [each] for each in sources if each.stem == "delete_operators"}
        return {variant: [each for each in sources if each.stem not in apart], **apart}
    batches: dict[str, list[Path]] = {}
    for source in sorted(SOURCES.glob("*.cpp")):
        family = source.stem.partition("_")[0]
        name = family if family in ("api", "math") else "scheduler"
        if source.stem.removeprefix("api_") in _OF_MEMORY:
            name = "memory"  # or the API would take twice as long as any other batch
        # These choose the system's interfaces by macros, before any include.
        is_apart = family == "fibers"
        # The linker leaves it out where a variant's library defines the offset.
        is_apart |= source.stem == "device_offset"
        is_apart |= source.stem == "openmp"  # which needs a library that few programs link
        batches.setdefault(source.stem if is_apart else name, []).append(source)
    return batches


def runtime_files(variant: str | None = None) -> list[Path]:
    """Lists the sources and headers, with those of the library that a variant adds."""
    folders = (INCLUDE, SOURCES, *((HOOKS, VARIANTS[variant]) if variant else ()))
    return sorted(path for each in folders for path in each.rglob("[!.]*") if path.is_file())


def lowering_files() -> list[Path]:
    return [LOWER_STEP, *sorted((_FOLDER / "lowering").rglob("*.py"))]
