"""A sample of the generated kernels gives the answers that a real GPU gave (see compare.py)."""

import pytest
from differential.compare import ANSWERS, answers, digest, recorded, with_cuforge


def test_the_record_is_of_the_kernels_that_the_generator_makes():
    assert f"# kernels {digest(recorded())}\n" in ANSWERS.read_text(encoding="utf-8")


@pytest.mark.parametrize("device", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
@pytest.mark.parametrize(("config", "first"), [("release", 0), ("release", 25), ("debug", 50)])
def test_sample(cli, device, config, first):
    seeds, expected = range(first, first + 25), recorded()
    build = with_cuforge(cli.command(), f"--device={device}", f"--config={config}")
    assert answers(seeds, build, cli.folder) == {seed: expected[seed] for seed in seeds}
