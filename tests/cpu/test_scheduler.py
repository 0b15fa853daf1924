"""Waits that end, waits that cannot, and faults, on the CPU device."""

import re
import shutil

import pytest
from support.cli import PROGRAMS

SOURCE = PROGRAMS / "scheduling.cu"
LINES = {
    match[1]: number
    for number, text in enumerate(SOURCE.read_text().splitlines(), 1)
    if (match := re.search(r"// LINE: (\w+)", text))
}


CLANG = shutil.which("clang++-19") or shutil.which("clang++")


def run(cli, case, *options, workers="2"):
    environment = {"CUFORGE_CPU_THREADS": workers}
    return cli("run", SOURCE, "--device=cpu", *options, "--", case, env=environment)


@pytest.mark.parametrize("workers", ["1", "4"])
@pytest.mark.parametrize(
    ("case", "printed"),
    [
        ("busy", "1 "),
        ("last-block", "60 "),
        ("local-array", "128 "),
        ("host-threads", "40000 "),
        ("fault", "cudaErrorIllegalAddress "),
    ],
)
def test_it_ends_as_on_a_gpu(cli, case, printed, workers):
    result = run(cli, case, workers=workers)
    assert (result.code, result.stdout) == (0, printed), result.stderr
    assert "cpu-deadlock" not in result.stderr


@pytest.mark.parametrize(
    ("case", "id", "code"),
    [
        ("spin", "cpu-deadlock", 1),
        ("lock", "cpu-deadlock", 1),
        ("shuffle", "cpu-deadlock", 1),
        ("divide", "cpu-result-may-differ", 0),
        ("lost", "kernel-output-lost", 0),
    ],
)
def test_what_has_no_answer_is_reported_at_its_line(cli, case, id, code):
    result = run(cli, case, "--json")
    assert [(f["id"], f["file"], f["line"]) for f in result.findings] == [
        (id, str(SOURCE), LINES[case])
    ]
    assert result.code == code


@pytest.mark.skipif(not CLANG, reason="needs clang++")
def test_clang_finds_the_same_waits(cli):
    copy = shutil.copy(SOURCE, cli.folder)  # with a build folder of its own
    command = ("run", copy, "--device=cpu", "--json", "--")
    assert cli(*command, "lock", env={"CXX": CLANG}).ids == ["cpu-deadlock"]
    assert "60 " in cli.ok(*command, "last-block", env={"CXX": CLANG}).stderr
