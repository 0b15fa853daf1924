"""Inlined calls are read from the debug information that real compilers write."""

import shutil
import subprocess
import sys

import pytest

from cuforge.system.inlined_calls import inlined_calls
from cuforge.system.line_table import rows
from cuforge.system.sections import OF_CALLS, OF_LINES, debug_sections

SOURCE = """\
#define INLINE static inline __attribute__((always_inline))
volatile int seen;
INLINE void inner(int value) {
  if (__builtin_expect(value > 5, 0)) seen = value;
}
INLINE void outer(int count) {
  for (int index = 0; index < count; ++index)
    inner(index * seen);
}
int main(int count, char** arguments) {
  outer(count);
  seen = 1;
  inner(arguments[0][0]);
}
"""


@pytest.mark.skipif(sys.platform != "linux", reason="builds an ELF file")
@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize("flags", ["-gdwarf-4 -g1", "-gdwarf-5 -g1", "-g -ffunction-sections"])
def test_each_instruction_has_the_calls_that_lead_to_it(tmp_path, compiler, flags):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    (tmp_path / "main.c").write_text(SOURCE, encoding="utf-8")
    subprocess.run([compiler, "-O2", *flags.split(), "main.c"], cwd=tmp_path, check=True)
    sections = debug_sections(tmp_path / "a.out", OF_LINES + OF_CALLS).contents
    lines = {start: line for start, _, _, line in rows(sections)}
    calls = inlined_calls(sections, lines)
    chains = {(line, *(at for _, at in calls.get(start, ()))) for start, line in lines.items()}
    assert {(4, 8, 11), (4, 13), (7, 11), (12,)} <= chains
    assert all(file.endswith("main.c") for each in calls.values() for file, _ in each)
