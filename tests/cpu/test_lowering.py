"""Correct programs whose IR is out of the ordinary."""

import re

import pytest
from support.cli import PROGRAMS


@pytest.mark.parametrize("command", ["run", "run --debug", "check"])
def test_unusual_kernels_give_what_a_gpu_gives(cli, command):
    source = PROGRAMS / "lowering.cu"
    cases = re.findall(r"^  RUN\((\w+)", source.read_text(encoding="utf-8"), re.M)
    printed = cli.ok(*command.split(), source, "--device=cpu").stdout
    assert printed.splitlines()[: len(cases)] == [f"{case} ok" for case in cases]


def test_a_path_that_looks_like_ir_stays_as_it_is(cli):
    source = cli.folder / "lab@2024.cu"
    source.write_text(
        "__global__ void divide(int* x) { *x = 1 / *x; }\n"
        "int main() { int* x; cudaMalloc(&x, 4); cudaMemset(x, 0, 4); divide<<<1, 1>>>(x);"
        " cudaDeviceSynchronize(); }\n"
    )
    assert "lab@2024.cu:1" in cli.ok("run", source, "--device=cpu").stderr


_HEADER = """
template <class T> __device__ T reversed(T value);
struct Text {
  const char* letters;
  __device__ Text(const char* given) : letters(given) {}
  __device__ virtual size_t size() const;
};
__device__ inline int* cells() { __shared__ int all[32]; return all; }
"""
_LIBRARY = """
#include "library.cuh"
template <class T> __device__ T reversed(T value) {
  cells()[threadIdx.x] = value;
  __syncthreads();
  return cells()[31 - threadIdx.x];
}
template __device__ int reversed<int>(int);
__device__ size_t Text::size() const { size_t n = 0; while (letters[n]) ++n; return n; }
"""
_USER = """
#include <cstdio>
#include "library.cuh"
__global__ void kernel() {
  const int other = reversed<int>(threadIdx.x);
  if (!threadIdx.x) printf("%d %d %d\\n", other, cells()[7], int(Text("four").size()));
}
int main() { kernel<<<1, 32>>>(); cudaDeviceSynchronize(); }
"""


@pytest.mark.parametrize("flags", [[], ["--debug"]])
def test_files_share_instantiations_virtual_tables_and_shared_variables(cli, flags):
    (cli.folder / "cuforge.toml").write_text("separate-compilation = true\n")
    (cli.folder / "library.cuh").write_text(_HEADER)
    (cli.folder / "library.cu").write_text(_LIBRARY)
    (cli.folder / "main.cu").write_text(_USER)
    assert cli.ok("run", "--device=cpu", *flags).stdout == "31 7 4\n"


def test_an_unrolled_walk_makes_code_in_proportion(cli):
    (cli.folder / "cuforge.toml").write_text("")
    (cli.folder / "main.cu").write_text(
        "template <int count> __global__ void walk(float* p, int step) {\n"
        "  p += threadIdx.x;\n"
        "#pragma unroll\n"
        "  for (int i = 0; i < count; ++i, p += step) *p += 1;\n"
        "}\n"
        "template __global__ void walk<50>(float*, int);\n"
        "template __global__ void walk<100>(float*, int);\n"
        "int main() {}\n"
    )
    cli.ok("build", "--device=cpu")
    (lowered,) = cli.folder.rglob("*.2.ll")
    short, long = (
        re.search(rf"(?ms)^define [^\n]*ILi{count}E\w+\.region\.0.*?^}}", lowered.read_text())[0]
        for count in (50, 100)
    )
    assert len(long) < 2.5 * len(short)
