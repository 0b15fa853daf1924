"""The build step that compiles the device side of a .cu file for the CPU.

    python -I -S lower_step.py OUTPUT [NAME=VALUE...] -- CLANG'S FRONT END... -- ITS BACK END...

The names are those of `lowering.Options`. It also writes OUTPUT.json, its findings. It runs once
for each source, so it imports little.
"""

import os
import subprocess
import sys

# The optimiser leaves loops as the source has them, so that kernels can be split along them.
_OPTIMISER = ("-fno-vectorize", "-fno-slp-vectorize", "-S", "-emit-llvm")
_OPTIMISER_SETTINGS = (
    "-keep-loops=true",
    "-switch-to-lookup=false",
    "-unroll-runtime=false",
    "-unroll-allow-partial=false",
    "-unroll-threshold=600",  # nvcc unrolls and inlines far more than a CPU's compiler
    "-inline-threshold=1000",
    "-disable-vector-combine",
)


def main(output: str, *words: str) -> int:
    first = words.index("--")
    last = len(words) - 1 - words[::-1].index("--")
    front, back = words[first + 1 : last], [*words[last + 1 :], "-x", "ir", "-w"]
    with open(f"{output}.json", "w", encoding="ascii") as file:
        file.write("[]")
    reading = subprocess.Popen([*front, "-o", "-"], stdout=subprocess.PIPE)
    # Imported while clang works.
    import json

    from cuforge.cpu import lowering

    text = reading.communicate()[0].decode("latin-1")
    if reading.returncode:
        return 1
    pairs = (word.partition("=") for word in words[:first])
    given = {name: {"True": True, "False": False}.get(value, value) for name, _, value in pairs}
    options = lowering.Options(**given)  # type: ignore[arg-type]
    program, findings = lowering.prepare(text.replace("\r\n", "\n"), options)
    with open(f"{output}.json", "w", encoding="ascii") as file:
        json.dump([each.to_json() for each in findings], file)
    if any(finding.severity == "error" for finding in findings):
        return 1
    settings = [word for each in _OPTIMISER_SETTINGS for word in ("-mllvm", each)]
    optimised = _run(
        [*back, *_OPTIMISER, *settings, "-o", "-"], str(program.module), f"{output}.1.ll"
    )
    lowered = lowering.finish(program, optimised.replace("\r\n", "\n"))
    _run([*back, "-c", "-o", output], lowered, f"{output}.2.ll")
    return 0


def _run(command: list[str], text: str, path: str) -> str:
    """Runs clang on IR, which stays in a file for whoever must mend the lowering."""
    with open(path, "w", encoding="latin-1", newline="\n") as file:
        file.write(text)
    done = subprocess.run([*command, path], stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise SystemExit(f"error: cuforge made device code that clang refuses: {path}")
    return done.stdout.decode("latin-1")


if __name__ == "__main__":
    sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__)))))
    sys.exit(main(*sys.argv[1:]))
