"""Times the CPU device beside PoCL and nvcc. See docs/benchmarks.md."""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from harness import (
    EXAMPLE,
    Case,
    Command,
    Results,
    Target,
    Timing,
    build_program,
    execute,
    find_nvcc,
    install,
    measure,
    options,
    report,
)

KERNELS = Path(__file__).with_name("kernels")


@dataclass(frozen=True)
class Setup:
    scratch: Path
    cuforge: Path
    repeats: int
    baseline: Path | None

    def build(self, name: str, cuforge: Path | None = None) -> Path:
        """Builds a copy, so that no two builds share a folder."""
        folder = shutil.copytree(KERNELS, Path(tempfile.mkdtemp(dir=self.scratch), "kernels"))
        return build_program(cuforge or self.cuforge, folder / name, "--device=cpu", "--yes")


@dataclass(frozen=True)
class Sample:
    elapsed: float  # seconds
    cpu: float
    peak_mb: float


def time_kernels(command: Command, threads: int) -> dict[str, Sample]:
    """Runs a program that times and verifies its own kernels; a wrong result ends the benchmark."""
    # PoCL renamed its setting in release 4.
    settings = ("CUFORGE_CPU_THREADS", "POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT")
    environment = {**dict.fromkeys(settings, str(threads)), "CUFORGE_CHECK_FILE": os.devnull}
    _, peak_mb, printed = execute(command, environment)
    rows = [line.split() for line in printed.splitlines() if line.endswith(" ok")]
    return {
        name: Sample(float(elapsed) / 1000, float(cpu) / 1000, peak_mb)
        for name, elapsed, cpu, _ in rows
    }


def kernels(setup: Setup) -> Results:
    program, opencl = setup.build("course.cu"), setup.scratch / "opencl"
    execute(["g++", "-O2", "-std=c++17", KERNELS / "opencl.cpp", "-lOpenCL", "-o", opencl])
    contenders = [([opencl, KERNELS / "course.cl"], 1), ([program], 1), ([program], 2)]
    pocl, one, two = samples = [defaultdict(list) for _ in contenders]
    for _ in range(setup.repeats):
        for (command, threads), by_name in zip(contenders, samples, strict=True):
            for name, sample in time_kernels(command, threads).items():
                by_name[name].append(sample)

    # CPU time is what other work on the machine disturbs least, but it cannot show a second core.
    def cpu(runs: list[Sample]) -> float:
        return statistics.median(run.cpu for run in runs)

    def elapsed(runs: list[Sample]) -> float:
        return statistics.median(run.elapsed for run in runs)

    ratios = {name: cpu(one[name]) / cpu(runs) for name, runs in pocl.items()}
    gains = {name: elapsed(one[name]) / elapsed(runs) for name, runs in two.items()}
    print("| Kernel | PoCL, ms | cuforge, ms | Ratio | On 2 cores, ms | 1 core / 2 cores |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, runs in one.items():
        theirs = f"{cpu(pocl[name]) * 1000:.1f}" if name in ratios else "-"
        ratio = f"{ratios[name]:.2f}x" if name in ratios else "-"
        both = f"{elapsed(two[name]) * 1000:.1f} | {gains[name]:.2f}x"
        print(f"| {name} | {theirs} | {cpu(runs) * 1000:.1f} | {ratio} | {both} |")
    print(flush=True)
    worst = max(ratios, key=ratios.__getitem__)
    mean = statistics.geometric_mean
    return [], [
        Target("cuforge / PoCL, geometric mean", mean(ratios.values()), 0.6),
        Target(f"cuforge / PoCL, at worst ({worst})", ratios[worst], 1.5),
        Target("Shuffle / tree reduction", cpu(one["shuffle_reduce"]) / cpu(one["reduce"]), 2),
        Target("1 core / 2 cores, geometric mean", mean(gains.values()), 1.7, at_least=True),
    ]


def launches(setup: Setup) -> Results:
    programs = {"A million empty launches": setup.build("launches.cu")}
    if setup.baseline:
        programs["The same, by the baseline"] = setup.build("launches.cu", setup.baseline)
    cases = [Case(name, [[program, "empty", "1000000"]]) for name, program in programs.items()]
    ours, *baselines = timings = measure(cases, setup.repeats)
    return timings, [Target("Launches / baseline", ours.median / b.median, 2) for b in baselines]


def memory(setup: Setup) -> Results:
    program = setup.build("launches.cu")
    cases = [
        Case(f"{blocks:,} blocks with a barrier", [[program, "grid", str(blocks)]])
        for blocks in (1000, 500_000)
    ]
    small, large = timings = measure(cases, 1)
    return timings, [Target("Memory: 500,000 blocks / 1,000", large.peak_mb / small.peak_mb, 1.1)]


def checking(setup: Setup) -> Results:
    """The checked program is run by itself, so that its own times and memory can be read."""
    project = shutil.copytree(KERNELS, setup.scratch / "checked", ignore=all_but_the_course)
    program = build_program(setup.cuforge, project, "--device=cpu", "--yes")
    execute([setup.cuforge, "check", project, "--device=cpu", "--", "register_matmul", "1"])
    checked = program.parent.with_name(f"{program.parent.name}-check") / program.name
    timings, targets = [], []
    for name in ("add", "matmul"):
        plain = time_kernels([program, name], 2)[name]
        slow = time_kernels([checked, name, "1"], 2)[name]
        timings.append(Timing(f"{name} under check, 2 cores", [slow.elapsed], slow.peak_mb))
        limit = round(10 * plain.peak_mb + 200)
        targets.append(Target(f"{name}: memory under check", slow.peak_mb, limit, " MB"))
    return timings, targets


def all_but_the_course(_folder: str, names: list[str]) -> set[str]:
    return set(names) - {"course.cu", "workloads.h"}


def first_build(setup: Setup) -> Results:
    setup.build("launches.cu")  # The runtime is compiled once for all programs.
    source = shutil.copy(EXAMPLE, setup.scratch)
    cases = [
        Case("nvcc", [[find_nvcc(setup.cuforge.parent), source, "-o", setup.scratch / "program"]]),
        Case(
            "cuforge build --device cpu",
            [[setup.cuforge, "build", source, "--device=cpu"]],
            lambda: execute([setup.cuforge, "clean", source]),
            must_print="Compiling",
        ),
    ]
    nvcc, cpu = timings = measure(cases, setup.repeats)
    return timings, [Target("First build / nvcc", cpu.median / nvcc.median, 1)]


PARTS = {part.__name__: part for part in (kernels, launches, memory, checking, first_build)}


def arguments() -> argparse.Namespace:
    parser = options(__doc__, 7)
    parser.add_argument("--only", choices=PARTS, action="append", help="measure this part alone")
    meaning = "another cuforge executable, whose launches are timed too"
    parser.add_argument("--baseline", type=Path, help=meaning)
    return parser.parse_args()


def main() -> int:
    args = arguments()
    with tempfile.TemporaryDirectory(prefix="cuforge-benchmark-") as folder:
        scratch = Path(folder)
        os.environ.setdefault("CUFORGE_HOME", str(scratch / "home"))
        os.environ.setdefault("POCL_CACHE_DIR", str(scratch / "pocl"))
        scripts = args.scripts or install(scratch / "venv")
        setup = Setup(scratch, scripts / "cuforge", args.repeats, args.baseline)
        print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n", flush=True)
        parts = [PARTS[name](setup) for name in args.only or PARTS]
    return report([t for part in parts for t in part[0]], [t for part in parts for t in part[1]])


if __name__ == "__main__":
    sys.exit(main())
