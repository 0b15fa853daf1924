"""Programs with many bugs give each at its marked line, and correct ones give nothing."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from support.conformance import programs

PROGRAMS = Path(__file__).with_name("programs")
_ON_WINDOWS = sys.platform == "win32"
_SLOW = [
    pytest.mark.slow,
    pytest.mark.skipif(not os.environ.get("CUFORGE_SLOW_TESTS"), reason="set CUFORGE_SLOW_TESTS"),
]
_DELIBERATE = {
    "api_asynchrony": {"cuda-error"},
    "api_errors": {"memory-leak"},
    "api_sticky_errors": {"out-of-bounds", "memory-leak"},
    "lock_step": {"shared-memory-race"},
    "split_kernels": {"divergent-barrier"},
    "waiting": {"shared-memory-race"},
}


def check(cli, program, *options, **keywords):
    copy = shutil.copytree if program.is_dir() else shutil.copy
    copy(program, cli.folder / program.name)
    return cli("check", program.name, "--device=cpu", "--json", *options, **keywords)


def marks(program):
    """Lists each expected finding's id, file, line, and words that its message must have."""
    return sorted(
        (found[1], file.name, number, found[3] or "")
        for file in (program.iterdir() if program.is_dir() else [program])
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if (found := re.search(r"// expect: ([\w-]+)( on Linux)?(?:: (.*))?", line))
        and (sys.platform == "linux" or not found[2])
    )


@pytest.mark.parametrize("program", sorted(PROGRAMS.iterdir()), ids=lambda path: path.stem)
@pytest.mark.parametrize(
    "compiler", [None, pytest.param("clang++-19", marks=pytest.mark.slow)], ids=["default", "clang"]
)
def test_each_bug_is_found_at_its_line(cli, program, compiler):
    if compiler and (_ON_WINDOWS or not shutil.which(compiler)):
        pytest.skip(f"needs {compiler}")

    result = check(cli, program, env={"CXX": compiler} if compiler else None)

    found = [(f["id"], Path(f["file"] or "").name, f["line"] or 0) for f in result.findings]
    assert sorted(found) == [mark[:3] for mark in marks(program)], result.stdout + result.stderr
    messages = dict(zip(found, (f["message"] for f in result.findings), strict=True))
    for *place, words in marks(program):
        assert words in messages[tuple(place)]
    assert result.code == bool(found)


def test_a_finding_names_the_thread_the_distance_and_the_allocation(cli):
    source = """__global__ void fill(int* data) { data[blockIdx.x * 40] = 1; }
int main() {
    int* data;
    cudaEvent_t event;
    cudaMalloc(&data, 100);
    cudaEventCreate(&event);
    fill<<<2, 1>>>(data);
    cudaFree(data);
}
"""
    cli.write({"main.cu": source})

    overrun, event = cli("check", "main.cu", "--device=cpu", "--json").json["findings"]

    assert overrun["kernel"] == "fill"
    assert overrun["message"] == (
        "thread 0 of block 1 writes 4 bytes, 60 bytes past the end of an allocation of 100 bytes "
        "(allocated in line 5)"
    )
    assert (event["id"], event["severity"], event["line"]) == ("handle-not-destroyed", "note", 6)


@pytest.mark.skipif(sys.platform != "linux", reason="these have a line only on Linux")
def test_a_host_crash_and_a_wrong_free_have_their_line(cli):
    source = """#include <cstdlib>
int main(int, char** arguments) {
    int *device, *pinned, *unset = nullptr;
    cudaMalloc(&device, 4);
    cudaMallocHost(&pinned, 4);
    if (*arguments[1] == 'f') free(device);
    if (*arguments[1] == 'd') delete[] pinned;
    return *unset;
}
"""
    cli.write({"main.cu": source})

    for way, line, advice in (("f", 6, "cudaFree."), ("d", 7, "cudaFreeHost"), ("n", 8, "pointer")):
        (found,) = cli("check", "main.cu", "--device=cpu", "--json", "--", way).findings
        assert (found["id"], found["line"]) == ("program-crashed", line)
        assert advice in found["fix"]


def test_a_plain_run_accepts_a_pointer_from_the_device_heap(cli):
    source = """__global__ void take(int** kept) { *kept = (int*)malloc(64); }
__global__ void use(int* memory) { *memory = 1; }
int main() {
    int** kept;
    cudaMallocManaged(&kept, sizeof *kept);
    take<<<1, 1>>>(kept);
    cudaDeviceSynchronize();
    use<<<1, 1>>>(*kept + 3);
    return cudaDeviceSynchronize();
}
"""
    cli.write({"main.cu": source})

    assert "illegal-address" not in cli.ok("run", "main.cu", "--device=cpu").stderr


@pytest.mark.parametrize("program", [pytest.param(p, id=p.name, marks=_SLOW) for p in programs()])
def test_the_conformance_suite_has_only_its_deliberate_errors(cli, program):
    result = check(cli, program.path, "--yes")

    found = {each["id"] for each in result.findings if each["severity"] != "note"}
    assert found == _DELIBERATE.get(program.name, set()), result.stdout
