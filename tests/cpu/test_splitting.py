"""Kernels that are split into loops over threads, for each kind of processor."""

import platform
import re
from pathlib import Path

import pytest
from cpu.index_kernels import program
from support.cli import PROGRAMS


def runs(flag):
    cpuinfo = Path("/proc/cpuinfo")
    return platform.machine() == "x86_64" and cpuinfo.exists() and flag in cpuinfo.read_text()


PROCESSORS = [
    pytest.param(None, range(20), id="this"),
    *(
        pytest.param(name, seeds, id=name, marks=pytest.mark.skipif(not runs(flag), reason=flag))
        for name, flag, seeds in (
            ("x86-64-v3", "avx2", range(20, 35)),
            ("x86-64-v2", "sse4_2", range(35, 45)),
        )
    ),
]


@pytest.mark.parametrize(("processor", "seeds"), PROCESSORS)
def test_indices_give_what_plain_loops_give(cli, processor, seeds):
    flags = ["-w", "-fwrapv", *([f"-march={processor}"] if processor else [])]
    (cli.folder / "cuforge.toml").write_text(f"host-flags = {flags}\n")
    (cli.folder / "main.cu").write_text(program(seeds))
    assert cli.ok("run", "--device=cpu").stdout == "".join(f"{seed} same\n" for seed in seeds)


def test_only_kernels_that_need_fibers_keep_them(cli):
    source = PROGRAMS.parent / "conformance" / "split_kernels.cu"
    (cli.folder / "cuforge.toml").write_text("")
    (cli.folder / "main.cu").write_bytes(source.read_bytes())
    cli.ok("build", "--device=cpu")
    (lowered,) = cli.folder.rglob("*.2.ll")
    split = re.findall(r"^define .*@_Z\d+(\w+?)Pi\.block\(", lowered.read_text(), re.M)
    kernels = re.findall(r"__global__ void (\w+)", source.read_text())
    assert set(kernels) - set(split) == {"producer"}


def test_our_own_float_functions_are_as_exact_as_a_gpus(cli):
    printed = cli.ok("run", PROGRAMS / "float_functions.cu", "--device=cpu").stdout
    worst = {name: int(units) for name, units in map(str.split, printed.splitlines())}
    assert len(worst) == 7
    assert max(worst.values()) <= 2, worst
