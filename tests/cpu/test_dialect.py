"""What nvcc accepts is accepted, and what it refuses is refused. The verdicts are nvcc 13.0's."""

import re
from pathlib import Path

import pytest

LAX = r"""
#include <cmath>
#include <cstdio>
#include <iostream>
#include <utility>
#include "parts.h"
#ifdef __CUDA_ARCH__
#define CALLABLE __host__ __device__
#else
#define CALLABLE
#endif
#define CONFIGURATION(blocks, threads) << <blocks, threads>> >
#define GIVE_UP(code) exit(code)
struct Pair {
  float x = 1;
  CALLABLE Pair(float value = 2) : x(value) {}
  CALLABLE Pair operator+(Pair other) const { return Pair(x + other.x); }
};
struct Plain { __device__ Plain() = default; int x; };
int Counter::bits(int x) const { return __popc(x); }
__device__ int halve(int x) { return x / 2; }
template <class T> __device__ int kind(T) { return 0; }
template <> int kind<char>(char) { return 1; }
int on_host(int x) { return x + 1; }
__host__ __device__ int checked(int x) {
  if (x < 0) GIVE_UP(1);
  return x > 100 ? on_host(x) : x;
}
__device__ int lane() { int id; asm("mov.u32 %0, %laneid;" : "=r"(id)); return id; }
const int scale = 3;
__constant__ const int primes[] = {2, 3, 5};
__global__ void objects() {
  __shared__ Pair pairs[2], last;
  extern __shared__ int sized[2];
  __device__ __shared__ int both;
  pairs[threadIdx.x] = Pair(threadIdx.x + 3);
  sized[threadIdx.x] = both = 4;
  __syncthreads();
  if (threadIdx.x) return;
  last = pairs[0] + pairs[1];
  printf("objects %g %d\n", last.x, sized[1] + both);
}
__global__ void functions(int x, void* memory) {
  register int n = std::pair<int, int>(1, x).second;
  float narrowed[] = {n, 2.5}, whole;
  long double wide = n;
#pragma unroll
  const float fraction = std::modf(narrowed[1], &whole);
  switch (n) {
    case 0: int unused = 1; break;
    case 7: if (memory > 0) memory += 4;
  }
  *(int*)__builtin_assume_aligned(memory + 4, 4) = (int)memory % 8;
  printf("functions %d %d %d %d %g %g %d %d\n", Counter().bits(n), halve(n), kind('a'), checked(n),
         fraction, double(wide), ((int*)memory)[1], primes[n % 3] * scale);
}
__global__ void wrong(int x, int* to) { *to = checked(x == 200 ? x : 0); }
int main(int count, char**) {
  int* memory, squares = 0, zeros[count + 1] = {0};
  Plain plain;
  int (*useless)(int) = halve;
  int (*other)() = lane;
  cudaMalloc(&memory, 16);
  objects << <1, 2 >> > ();
  functions CONFIGURATION(1, 1)(7, memory);
  launch_from_header();
  cudaDeviceSynchronize();
  printf("host %d %d %d line %d\n", checked(200), zeros[1], !!isdigit('1'), __LINE__);
  for (int i = 65530; i < 65540 + count; ++i) squares += i * i == zeros[0];
  wrong<<<1, 1>>>(199 + squares, memory);
  std::cout << (cudaDeviceSynchronize() != cudaSuccess) << "\n" << std::flush;
}
"""
PARTS = """\
// 这是一个头文件，用来声明计数器和启动核函数
struct Counter { __device__ int bits(int x) const; };
int halve(int x);
__global__ void in_header() { printf("header %d\\n", __LINE__); }
inline void launch_from_header() { in_header << <1,
  1>> >(); }
"""


def places(result):
    return [(f["id"], Path(f["file"]).name, f["line"]) for f in result.findings]


@pytest.mark.parametrize("folder", ["plain", "我的 程序"])
def test_nvccs_dialect(cli, folder):
    cli.write(
        {f"{folder}/lax.cu": LAX.encode("utf-8-sig"), f"{folder}/parts.h": PARTS.encode("gbk")}
    )
    result = cli("run", f"{folder}/lax.cu", "--device=cpu")
    line = LAX.count("\n", 0, LAX.index('"host %d')) + 1
    expected = f"objects 7 8\nfunctions 3 3 1 7 0.5 7 4 9\nheader 4\nhost 201 0 1 line {line}\n1\n"
    assert result.stdout == expected, result.stderr
    assert 'warning: calling a __host__ function("on_host")' in result.stderr
    assert result.stderr.count("Compiling lax.cu") == 1


HOST_CALL, DEVICE_CALL = "host-call-in-device-code", "device-call-in-host-code"
REFUSED = {
    "function": ("int h();\n__global__ void k() { h(); }", HOST_CALL),
    "library": ("\n__device__ int d() { return rand(); }", HOST_CALL),
    "stream": ("#include <iostream>\n__global__ void k() { std::cout << 1 << 2; }", HOST_CALL),
    "variable": ("int g;\n__global__ void k(int* p) { *p = g; }", HOST_CALL),
    "array": ("const int t[] = {1, 2};\n__global__ void k(int* p) { *p = t[*p]; }", HOST_CALL),
    "constexpr": ("#include <array>\n__global__ void k(std::array<int, 1> a) { a[0]; }", HOST_CALL),
    "device": ("__device__ int d();\nint main() { return d(); }", DEVICE_CALL),
    "both": ("__device__ int d();\n__host__ __device__ int f() { return d(); }", DEVICE_CALL),
    "child": ("__global__ void c() {}\n__global__ void k() { c<<<1, 1>>>(); }", "needs-separate"),
    "shared": (
        "\n__global__ void k(int* p) { __shared__ int s[12289]; *p = s[*p]; }",
        "shared-memory-too-large",
    ),
    "initialised": ("\n__global__ void k() { __shared__ int s = 0; }", "compile-error"),
    "semicolon": ("__global__ void k() {\n  int i = 1\n  i++;\n}", "compile-error"),
    "cast": ("\nint main(int, char** words) { return (int)words; }", "compile-error"),
    "arguments": ("\nint main() { memcpy(1, 2, 3); }", "compile-error"),
    "cluster": ("\n__global__ void __cluster_dims__(2, 1, 1) k() {}", "cpu-unsupported"),
    "texture": ("\ntexture<float, 2> image;", "cpu-unsupported"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_is_told_once_at_its_line(cli, case):
    code, expected = REFUSED[case]
    cli.write({"k.cu": code})
    result = cli("build", "k.cu", "--device=cpu", "--json")
    found, name, line = places(result)[0]
    assert (result.code, found[: len(expected)], name, line) == (1, expected, "k.cu", 2)
    assert len(re.findall(r": error: ", result.stderr)) <= 1
    assert not re.search("when compiling for|runtime.include", result.stderr)


def test_a_project_may_call_constexpr_host_functions_as_on_a_gpu(cli):
    source = """\
#include <algorithm>
#include <cstdio>
__global__ void k(int x) { printf("%d", std::max(x, 2)); }
int main() { k<<<1, 1>>>(1); cudaDeviceSynchronize(); }
"""
    cli.write({"cuforge.toml": 'name = "p"\n', "k.cu": source})
    assert cli.ok("run", "--device=cpu").stdout == "2"


SEPARATE = {
    "cuforge.toml": """\
name = "separate"
separate-compilation = true
[target.parts]
kind = "static-lib"
sources = ["parts.cu", "table.cu"]
[target.app]
sources = ["main.cu"]
dependencies = ["parts"]
""",
    "table.cu": "__device__ int table[2] = {7, 8};\n",
    "parts.cu": """\
#include <cstdio>
__device__ int counter = 5;
__constant__ int step;
__managed__ int shown = 2;
static __device__ int own = 100;
__device__ int next() { return counter += step + own; }
__global__ void child(int n) { printf("child %d\\n", n); }
""",
    "main.cu": """\
#include <cstdio>
extern __device__ int counter, table[2];
extern __constant__ int step;
extern __managed__ int shown;
static __device__ int own;
__device__ int next();
__global__ void child(int n);
template <int N> __global__ void nested() { printf("nested %d\\n", N); }
static __global__ void parent() {
  child<<<1, 1>>>(next() + own + table[1]);
  nested<3><<<1, 1>>>();
  shown += 1;
}
int main() {
  int value = 10;
  cudaMemcpyToSymbol(step, &value, 4);
  cudaMemcpyToSymbol(own, &value, 4);
  parent<<<1, 1>>>();
  child<<<1, 1>>>(0);
  cudaMemcpyFromSymbol(&value, counter, 4);
  printf("%d %d\\n", value, shown);
}
""",
}


@pytest.mark.parametrize("config", ["release", "debug"])
def test_separate_compilation_and_launches_from_kernels(cli, config):
    cli.write(SEPARATE)
    result = cli.ok("run", "--device=cpu", "--config", config)
    assert result.stdout == "child 133\nnested 3\nchild 0\n115 3\n"
