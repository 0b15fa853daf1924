"""`profile --device cpu`: its counts are those of a GPU, and so is its advice."""

import csv
import functools
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from cuforge.api import BuildOptions
from cuforge.build.operation import build_program
from cuforge.compat.architectures import Arch
from cuforge.context.context import command
from cuforge.launch.invocation import Invocation
from cuforge.profile.advice import advise
from cuforge.profile.counts import read_counts
from cuforge.profile.estimates import estimate
from cuforge.profile.model import Traffic

pytestmark = pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("g++"), reason="compiles many programs with g++"
)

PATTERNS = Path(__file__).parent / "patterns"
SLOW = Path(__file__).parent / "slow"
KINDS = {
    "loads": "global_loads",
    "stores": "global_stores",
    "shared loads": "shared_loads",
    "shared stores": "shared_stores",
}
with (SLOW / "ncu_counts.tsv").open(encoding="utf-8") as table:
    MEASURED = list(csv.DictReader(table, delimiter="\t"))


@functools.cache
def estimated(path, *arguments):
    with command(path, BuildOptions(device="cpu")) as context:
        built = build_program(context, "profile")
    return estimate(Invocation(built.path, arguments, built.environment, built.paths), Arch(86))


def kernels_of(result):
    return {kernel.name: kernel for kernel in result.profile.kernels}


def ratios(traffic):
    return traffic.per_request, traffic.ideal / traffic.requests


def advice_for(result, kernel):
    """As if it were alone, since a kernel that is small beside the others gets none."""
    return {finding.id for finding in advise(replace(result.profile, kernels=(kernel,)))}


@pytest.mark.parametrize("files", [("global.cu", "helpers.cuh"), ("shared.cu",)], ids="+".join)
def test_each_line_counts_what_its_comment_says(files):
    result = estimated(PATTERNS / files[0])
    assert result.code == 0
    counted = {
        (line.file, line.line): line for kernel in result.profile.kernels for line in kernel.lines
    }
    expected, found = {}, {}
    for path in (PATTERNS / name for name in files):
        for number, text in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if said := re.findall(r"((?:shared )?(?:loads|stores)) (\d+)/(\d+)", text):
                expected[text] = {kind: (int(taken), int(ideal)) for kind, taken, ideal in said}
                line = counted[str(path), number]
                traffic = {kind: getattr(line, field) for kind, field in KINDS.items()}
                found[text] = {k: ratios(each) for k, each in traffic.items() if each.requests}
    assert len(expected) > 15
    assert found == expected


@pytest.mark.parametrize("name", ["global.cu", "shared.cu"])
def test_each_kernel_gets_the_advice_that_its_comment_names(name):
    result = estimated(PATTERNS / name)
    text, kernels = (PATTERNS / name).read_text(encoding="utf-8"), kernels_of(result)
    heads = re.findall(r"(?<!>\n)__global__ void (\w+).*\{(?:  // (.*))?", text)
    expected = {kernel: set(ids.split()) for kernel, ids in heads}
    assert {kernel: advice_for(result, kernels[kernel]) for kernel in expected} == expected


def test_a_struct_is_copied_in_pieces_as_wide_as_its_alignment():
    kernels = kernels_of(estimated(PATTERNS / "global.cu"))
    for_one_warp = {
        "char": (1, 1, 1),
        "double": (1, 8, 8),
        "float3": (3, 36, 12),
        "float4": (1, 16, 16),
        "Loose": (4, 64, 16),
        "Tight": (1, 16, 16),
        "Doubles": (2, 32, 16),
    }
    for element, counts in for_one_warp.items():
        kernel = kernels[f"copy<{element}>"]
        assert kernel.global_loads == kernel.global_stores == Traffic(*(64 * n for n in counts))


def test_only_loads_and_stores_of_global_memory_count_as_such():
    kernels = kernels_of(estimated(PATTERNS / "global.cu"))
    once = Traffic(64, 256, 256)
    for name in ("unit", "other_memories"):
        assert (kernels[name].global_loads, kernels[name].global_stores) == (once, once)
    assert kernels["histogram"].global_loads == once
    assert kernels["histogram"].global_stores == Traffic()
    assert kernels["after_long_loop"].global_loads.requests == 128 * 300


def test_bank_conflicts_depend_on_stride_and_width():
    kernels = kernels_of(estimated(PATTERNS / "shared.cu"))
    expected = {
        "float, 0": (1, 1),
        "float, 1": (1, 1),
        "float, 2": (2, 1),
        "float, 32": (32, 1),
        "float, 33": (1, 1),
        "char, 1": (1, 1),
        "double, 0": (1, 1),
        "double, 1": (2, 2),
        "double, 2": (4, 2),
        "float4, 1": (4, 4),
        "float4, 2": (8, 4),
    }

    def loads(arguments):
        lines = kernels[f"strided<{arguments}>"].lines
        return ratios(sum((line.shared_loads for line in lines), Traffic()))

    assert {arguments: loads(arguments) for arguments in expected} == expected
    sizes = [kernels[name].shared_bytes for name in ("padded_tile", "dynamic", "outside")]
    assert sizes == [32 * 33 * 4, 8192, 32768]


def test_active_lanes_tell_an_interleaved_sum_from_a_sequential_one():
    kernels = kernels_of(estimated(PATTERNS / "shared.cu"))

    def active(name):
        lines = kernels[name].lines
        return sum(x.thread_instructions for x in lines) / sum(x.instructions for x in lines)

    assert active("padded_tile") == pytest.approx(32, rel=0.01)
    assert active("modulo_sum") < 22
    assert active("sequential_sum") > 29


@pytest.mark.parametrize("row", MEASURED, ids=lambda row: f"{row['program']}-{row['kernel']}")
def test_counts_are_within_a_tenth_of_those_of_ncu(row):
    kernel = kernels_of(estimated(SLOW / row["program"], row["argument"]))[row["kernel"]]
    counts = {
        "load_requests": kernel.global_loads.requests,
        "load_sectors": kernel.global_loads.transactions,
        "store_requests": kernel.global_stores.requests,
        "store_sectors": kernel.global_stores.transactions,
    }
    assert counts == pytest.approx({key: int(row[key]) for key in counts}, rel=0.1)
    conflicts = int(row["shared_passes"]) - int(row["shared_ideal"])
    assert kernel.shared.excess == pytest.approx(conflicts, rel=0.1)


@pytest.mark.parametrize(
    ("program", "argument"),
    # Spills are the compiler's to tell.
    [
        *dict.fromkeys((r["program"], r["argument"]) for r in MEASURED if r["kernel"] != "mix"),
        ("copies.cu", "4096"),
        ("copies_fixed.cu", "4096"),
        ("shared_hog.cu", "65536"),
    ],
)
def test_the_slow_programs_get_the_advice_of_a_gpu(program, argument):
    expected = re.findall(r"// expect: (\S+)", (SLOW / program).read_text(encoding="utf-8"))
    advice = advise(estimated(SLOW / program, argument).profile)
    assert [finding.id for finding in advice] == expected


def test_many_launches_and_large_grids_are_sampled_and_say_so():
    result = estimated(PATTERNS / "launches.cu")
    kernels = kernels_of(result)
    launches = {name: kernel.launches for name, kernel in kernels.items()}
    assert launches == {"steps::scatter": 4000, "fill": 101, "last": 1}
    assert kernels["steps::scatter"].global_stores.requests == 4000
    assert kernels["steps::scatter"].sectors_per_request == pytest.approx(18, rel=0.1)
    assert kernels["fill"].grid == (100, 100, 1)
    assert kernels["fill"].global_stores.requests == 2 * 10_100
    (said,) = result.findings
    assert re.search(r"estimates, scaled from \d{3} of 14,101 blocks", said.message)
    assert "registers and spills are unknown" in said.message
    copies = [(each.direction, each.count, each.bytes) for each in result.profile.copies]
    assert copies == [("host to device", 1, 16384), ("device to host", 2, 2000)]


def test_a_crash_leaves_the_counts_so_far():
    result = estimated(PATTERNS / "launches.cu", "crash")
    assert result.code != 0
    assert kernels_of(result)["steps::scatter"].sectors_per_request
    assert "estimates-incomplete" in [finding.id for finding in result.findings]


@pytest.mark.parametrize("text", ["kernel\t1\n", "nonsense\n", "site\t1\n", "copies\tx\n"])
def test_damaged_counts_are_refused(tmp_path, text):
    (tmp_path / "1.tsv").write_text(text)
    with pytest.raises(ValueError):  # noqa: PT011
        read_counts(tmp_path)


def test_the_command_gives_estimates_and_no_times(cli):
    report = cli.ok(
        "profile", PATTERNS / "launches.cu", "--device=cpu", "--arch=sm_90", "--json"
    ).json
    assert (report["estimated"], report["arch"]) == (True, "sm_90")
    assert [kernel["time_us"] for kernel in report["kernels"]] == [None] * 3
    assert "cpu-setting-unused" not in [finding["id"] for finding in report["findings"]]
    refused = cli("profile", PATTERNS / "launches.cu", "--device=cpu", "--arch=fast", "--json")
    assert (refused.code, refused.ids) == (2, ["arch-malformed"])


@pytest.mark.network
def test_the_kernels_that_stand_in_for_thrusts_are_left_out(cli):
    result = cli.ok("profile", PATTERNS / "thrust.cu", "--device=cpu", "--yes", "--json")
    assert [kernel["name"] for kernel in result.json["kernels"]] == ["own"]
    assert result.ids == []


@pytest.mark.nvcc
def test_a_toolkit_adds_registers_and_spills(cli):
    result = cli("profile", SLOW / "spills.cu", "--device=cpu", "--json", "--", "4096")
    assert result.json["kernels"][0]["registers"] == 64
    assert "register-spills" in result.ids
