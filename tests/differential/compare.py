"""Compares generated kernels with the answers that a real GPU gave, or records those answers."""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from differential.generator import kernel, program

ANSWERS = Path(__file__).with_name("answers.txt")
KERNELS_IN_A_PROGRAM = 25
SECONDS_FOR_A_RUN = 60


def recorded():
    """The GPU's hash for each seed."""
    lines = ANSWERS.read_text(encoding="utf-8").splitlines()
    return _hashes(line for line in lines if not line.startswith("#"))


def digest(seeds):
    """Tells whether the generator still makes the kernels that were recorded."""
    return hashlib.sha256("".join(map(kernel, seeds)).encode()).hexdigest()[:16]


def _hashes(lines):
    return {int(seed): answer for seed, answer in map(str.split, lines)}


def _capture(command, timeout=None):
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired as late:
        return 1, (late.stdout or b"").decode(), "it did not finish"
    return done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace")


def with_cuforge(cuforge, *options, processor=None):
    """A builder takes a source file, and returns the program or raises with the messages."""

    def build(source):
        if processor:  # which only a manifest can name
            folder = source.with_suffix("")
            folder.mkdir()
            source.rename(folder / source.name)
            manifest = f'host-flags = ["-march={processor}"]\n'
            (folder / "cuforge.toml").write_text(manifest, encoding="utf-8")
            source = folder
        code, printed, messages = _capture([*cuforge, "build", source, "--yes", "--json", *options])
        if code:
            raise RuntimeError(messages + printed)
        return json.loads(printed)["artifacts"][0]

    return build


def with_nvcc(nvcc, *options):
    def build(source):
        binary = source.with_suffix(".exe")
        code, _, messages = _capture([nvcc, "-arch=native", "-w", *options, source, "-o", binary])
        if code:
            raise RuntimeError(messages)
        return binary

    return build


def answers(seeds, build, folder):
    """Builds one program. Returns each seed's hash, or why there is none."""
    source = Path(folder, f"seeds_{seeds[0]}_{seeds[-1]}.cu")
    source.write_text(program(seeds), encoding="utf-8")
    try:
        binary = build(source)
    except RuntimeError as error:
        return dict.fromkeys(seeds, f"{source.name} did not build:\n{str(error)[:2000]}")
    found = {}
    while left := [seed for seed in seeds if seed not in found]:  # a fault ends the program
        code, printed, messages = _capture([binary, *left], SECONDS_FOR_A_RUN)
        found |= _hashes(printed.splitlines())
        if stopped := [seed for seed in left if seed not in found]:
            found[stopped[0]] = f"exit code {code}: {messages.strip()[:500]}"
    return found


def _in_programs(seeds, build, jobs):
    """Yields the answers of one program after another."""
    size = KERNELS_IN_A_PROGRAM
    groups = [seeds[start : start + size] for start in range(0, len(seeds), size)]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(jobs) as pool:
        yield from pool.map(lambda group: answers(group, build, folder), groups)


def _say(text):
    sys.stdout.write(f"{text}\n")
    sys.stdout.flush()


def check(args):
    expected = recorded()
    seeds = sorted({seed for each in args.seeds for seed in each} or expected)
    if missing := [seed for seed in seeds if seed not in expected]:
        sys.exit(f"Seed {missing[0]} is not recorded; the last is {max(expected)}.")
    cuforge = [args.cuforge] if args.cuforge else [sys.executable, "-m", "cuforge"]
    options = f"--device={args.device}", f"--config={args.config}"
    build = with_cuforge(cuforge, *options, processor=args.processor)
    wrong = []
    for found in _in_programs(seeds, build, args.jobs):
        differing = [seed for seed in found if found[seed] != expected[seed]]
        for answer in dict.fromkeys(found[seed] for seed in differing):
            _say(f"{' '.join(str(s) for s in differing if found[s] == answer)}: {answer}")
        wrong += differing
    _say(f"{len(seeds) - len(wrong)} of {len(seeds)} kernels agree with the GPU.")
    if wrong:
        _say(f"These differ: {' '.join(map(str, wrong))}")
    return bool(wrong)


def record(args):
    seeds = range(args.count)
    optimised, debug = (
        {
            seed: answer
            for found in _in_programs(seeds, with_nvcc(args.nvcc, *options), args.jobs)
            for seed, answer in found.items()
        }
        for options in ([], ["-G"])
    )
    unsure = [s for s in seeds if optimised[s] != debug[s] or not optimised[s].isalnum()]
    for seed in unsure:
        _say(f"{seed}: {optimised[seed]}, but with -G {debug[seed]}")
    if unsure:
        sys.exit("Nothing was recorded: these kernels have no one answer, so mend the generator.")
    gpu = _capture(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"])[1].splitlines()[0]
    release = next(line for line in _capture([args.nvcc, "-V"])[1].splitlines() if ", V" in line)
    lines = [f"# {gpu}, nvcc {release.split(', V')[1]}, with and without -G"]
    lines += [f"# kernels {digest(seeds)}", *(f"{seed} {optimised[seed]}" for seed in seeds)]
    args.to.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


def show(args):
    sys.stdout.write(program([args.seed]))
    if args.seed in (expected := recorded()):
        _say(f"// A GPU prints: {args.seed} {expected[args.seed]}")


def seed_range(text):
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, dest="command")
    checking = commands.add_parser("check", help="compare a device with the record")
    checking.add_argument("seeds", nargs="*", type=seed_range, help="as 7 or 0-99 (default: all)")
    checking.add_argument("--config", default="release", choices=("release", "debug"))
    checking.add_argument("--device", default="cpu")
    checking.add_argument("--processor", help="x86-64-v3 for AVX2, or x86-64-v2 for no masks")
    checking.add_argument("--cuforge", help="the executable (default: that of this Python)")
    checking.add_argument("--jobs", type=int, default=1, help="programs to build at once")
    recording = commands.add_parser("record", help="record the answers of this machine's GPU")
    recording.add_argument("--count", type=int, default=1000)
    recording.add_argument("--nvcc", default="nvcc")
    recording.add_argument("--jobs", type=int, default=os.cpu_count())
    recording.add_argument("--to", type=Path, default=ANSWERS)
    commands.add_parser("show", help="print one kernel as a program").add_argument("seed", type=int)
    args = parser.parse_args()
    return {"check": check, "record": record, "show": show}[args.command](args)


if __name__ == "__main__":
    sys.exit(main())
