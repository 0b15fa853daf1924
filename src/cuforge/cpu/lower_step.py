"""The build step that compiles both sides of a .cu file for the CPU, at the same time.

    python -I -S lower_step.py HOST_OBJECT DEVICE_OBJECT [NAME=VALUE...]
        -- CLANG... -- FLAGS OF THE HOST SIDE... -- OF THE DEVICE SIDE... -- CLANG'S BACK END...

The names are those of `lowering.Options`. Beside the host's object it writes the files that were
read (.d) and its findings (.json). It runs once for each source, so it imports little.
"""

import os
import subprocess
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuforge.findings import Finding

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
    *("-disable-loop-idiom-strlen", "-disable-loop-idiom-wcslen"),  # device code has neither
)
_LANES = {"+avx512vl": 16, "+avx2": 8}  # threads in a vector


def main(output: str, device_output: str, *words: str) -> int:
    marks = [index for index, word in enumerate(words) if word == "--"]
    ends = [-1, marks[0], *marks[-3:], len(words)]  # the user's flags may hold more marks
    options, clang, host, device, back = (
        [*words[ends[part] + 1 : ends[part + 1]]] for part in range(5)
    )
    host += ["-MD", "-MF", f"{output}.d", "-o", output]
    device += ["-MD", "-MF", f"{device_output}.d", "-MT", "device", "-o", "-"]
    rewriter = None
    flags: list[str] = []
    device_flags: list[str] = []
    while True:
        with (
            open(f"{output}.log", "w+b") as host_log,
            subprocess.Popen([*clang, *host, *flags], stderr=host_log) as host_side,
        ):
            command = [*clang, *device, *flags, *device_flags]
            device_side = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
            # Imported while clang works.
            import json

            from cuforge.cpu import lowering  # noqa: F401

            text, device_log = device_side.communicate()
            found = []
            if not device_side.returncode and not host_side.poll():
                found = _lower(text.decode("latin-1"), options, command, back, device_output)
            is_refused = bool(host_side.wait() or device_side.returncode)
            host_log.seek(0)
            logs = [host_log.read(), device_log]
        if not is_refused and not any(b"[-Wnvcc-compat]" in log for log in logs):
            break
        from cuforge.cpu.dialect import Rewriter

        rewriter = rewriter or Rewriter(clang, output)
        if not rewriter.rewrite(logs):
            break
        flags, device_flags = rewriter.flags, rewriter.device_flags
    if rewriter or any(logs):
        from cuforge.cpu.diagnostics import of_both_sides

        sys.stdout.buffer.write(of_both_sides(logs, clang, rewriter.warnings if rewriter else ()))
    with open(f"{output}.json", "w", encoding="ascii") as file:
        json.dump([] if is_refused else [each.to_json() for each in found], file)
    if is_refused:
        return 1
    with open(f"{output}.d", "ab") as of_both, open(f"{device_output}.d", "rb") as of_device:
        of_both.write(of_device.read())
    return int(any(each.severity == "error" for each in found))


def _lower(
    text: str, words: list[str], front: list[str], back: list[str], output: str
) -> "list[Finding]":
    """Makes the object of the device side from its IR, unless a finding is an error."""
    from cuforge.cpu import lowering

    back = [*back, "-x", "ir", "-w"]
    pairs = (word.partition("=") for word in words)
    given = {name: {"True": True, "False": False}.get(value, value) for name, _, value in pairs}
    options = lowering.Options(**given)  # type: ignore[arg-type]

    def with_types() -> str:
        return subprocess.check_output([*front, "-g", "-w"], encoding="latin-1")

    program, findings = lowering.prepare(text.replace("\r\n", "\n"), options, with_types)
    if any(finding.severity == "error" for finding in findings):
        return findings
    settings = [word for each in _OPTIMISER_SETTINGS for word in ("-mllvm", each)]
    # With -v, clang says which instructions the processor has.
    command = [*back, *_OPTIMISER, *settings, "-v", "-o", "-"]
    optimised, said = _run(command, str(program.module), f"{output}.1.ll")
    lanes = next((count for feature, count in _LANES.items() if feature in said), 0)
    _run([*back, "-c", "-o", output], lowering.finish(program, optimised, lanes), f"{output}.2.ll")
    return findings


def _run(command: list[str], text: str, path: str) -> tuple[str, str]:
    """Runs clang on IR, and returns its two outputs. The file stays, to be looked into."""
    with open(path, "w", encoding="latin-1", newline="\n") as file:
        file.write(text)
    done = subprocess.run([*command, path], capture_output=True, encoding="latin-1", check=False)
    if done.returncode:
        cause = done.stderr[done.stderr.find("error:") :][:2000]
        raise SystemExit(f"error: cuforge made device code that clang refuses: {path}\n{cause}")
    return done.stdout, done.stderr


if __name__ == "__main__":
    sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__)))))
    try:
        sys.exit(main(*sys.argv[1:]))
    except OSError as failure:
        sys.exit(f"error: {failure}")
