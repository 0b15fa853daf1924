"""Queued work on the CPU device, in the cases whose result on a GPU depends on timing."""

import pytest
from support.cli import PROGRAMS

SOURCE = PROGRAMS / "asynchrony.cu"


def run(cli, case):
    return cli("run", SOURCE, "--device=cpu", "--", case)


@pytest.mark.parametrize(
    ("case", "printed"), [("no-wait", "0 7 "), ("no-event", "0 "), ("source-reused", "3 ")]
)
def test_a_missing_wait_gives_the_wrong_value(cli, case, printed):
    assert run(cli, case).stdout == printed


@pytest.mark.parametrize(
    ("case", "printed"),
    [
        ("printed-order", "1 2 3 cudaSuccess "),
        ("late-fault", "cudaSuccess cudaErrorIllegalAddress "),
        ("graph-event", "cudaErrorNotReady 4 "),
        ("wait-in-host-function", "cudaErrorNotPermitted "),
        ("reset", "1 cudaSuccess "),
    ],
)
def test_a_wait_shows_the_results_that_it_covers(cli, case, printed):
    assert run(cli, case).stdout == printed


@pytest.mark.parametrize(
    ("case", "printed"),
    [
        ("full-queue", "1 5000 "),
        ("many-streams", "1 2000 "),
        ("queued-frees", "0 cudaErrorInvalidValue "),
    ],
)
def test_work_does_not_pile_up(cli, case, printed):
    assert run(cli, case).stdout == printed


@pytest.mark.parametrize("case", ["slow-host", "slow-thread", "busy-kernel", "exit-while-waiting"])
def test_a_kernel_may_wait_for_others(cli, case):
    result = run(cli, case)
    assert (result.code, result.stdout) == (0, "cudaSuccess "), result.stderr
    assert "cpu-deadlock" not in result.stderr


@pytest.mark.parametrize("case", ["deadlock-in-one-stream", "deadlock-of-two-streams"])
def test_a_wait_that_nothing_can_end_is_reported(cli, case):
    lines = SOURCE.read_text(encoding="utf-8").splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "LINE: wait" in text)
    result = run(cli, case)
    assert result.code == 1
    assert "error[cpu-deadlock]" in result.stderr
    assert f"asynchrony.cu:{line}" in result.stderr
