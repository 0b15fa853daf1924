"""The faults that a GPU gives a program, and the findings that name their lines."""

import re

import pytest

# In each program, the argument chooses a case, and a comment names the line of its finding.
IN_KERNELS = """\
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>
struct Holder { int* data; };
struct Shape { __host__ __device__ virtual int sides() const { return 4; } };
struct Scale { int by; __device__ int of(int x) const { return by * x; } };  // this
__device__ int table[4] = {1, 2, 3, 4};
__host__ __device__ int twice(int x) { return 2 * x; }
__global__ void load(const int* from, long long index, int* to) {
  *to = from[index];  // heap stack vector shadow null freed past before
}
__global__ void held(Holder* holder) {
  *holder->data = 1;  // struct
}
__global__ void add(int* to) {
  atomicAdd(to, 1);  // atomic
}
__global__ void shift(const int* from, int* to) {
  *to = from[threadIdx.x - 1];  // unsigned
}
__global__ void method(const Scale* scale, int* to) { *to = scale->of(3); }
__global__ void dispatch(const Shape* shape, int* to) {
  *to = shape->sides();  // virtual
}
__global__ void call(int (*function)(int), int* to) {
  *to = function(1) + 1;  // function
}
__global__ void wide(const float* from, float4* to) {
  *to = *(const float4*)(from + 1);  // misaligned
}
__global__ void padded(int row, float4* to) {
  __shared__ float tile[8][33];
  tile[row][0] = 1;
  __syncthreads();
  *to = *(float4*)&tile[row][0];  // cast
}
__global__ void unsized(int* to) {
  extern __shared__ int values[];
  values[threadIdx.x * 8] = 7;  // shared
  __syncthreads();
  *to = values[0];
}
__device__ __noinline__ int deep(int n) { return n ? deep(n - 1) % n + 1 : 0; }  // recursion
__global__ void recurse(int depth, int* to) { *to = deep(depth); }
__global__ void flood(int count) {
  for (int index = 0; index < count; ++index) table[index] = -1;  // variable
}
__global__ void copy(int* to, const int* from, int size) {
  memcpy(to, from, size);  // memcpy
}
__global__ void release(int* memory) {
  free(memory);  // free
  *memory = 0;
}
int main(int, char** arguments) {
  const std::string chosen = arguments[1];
  int *out, *device, *host = (int*)calloc(4, 4), local[4] = {};
  cudaMalloc(&out, 256);
  cudaMalloc(&device, 256);
  std::vector<int> large(1 << 20);
  Holder holder{host};
  Shape shape;
  if (chosen == "heap") load<<<1, 1>>>(host, 0, out);
  if (chosen == "stack") load<<<1, 1>>>(local, 1, out);
  if (chosen == "vector") load<<<1, 1>>>(large.data(), 9, out);
  if (chosen == "shadow") load<<<1, 1>>>(table, 1, out);
  if (chosen == "null") load<<<1, 1>>>(nullptr, 5, out);
  if (chosen == "past") load<<<1, 1>>>(device, 1000064, out);
  if (chosen == "before") load<<<1, 1>>>(device, -1000000, out);
  if (chosen == "freed") { cudaFree(device); load<<<1, 1>>>(device, 0, out); }
  if (chosen == "struct") {
    cudaMemcpy(device, &holder, sizeof holder, cudaMemcpyHostToDevice);
    held<<<1, 1>>>((Holder*)device);
  }
  if (chosen == "virtual") {
    cudaMemcpy(device, &shape, sizeof shape, cudaMemcpyHostToDevice);
    dispatch<<<1, 1>>>((Shape*)device, out);
  }
  if (chosen == "atomic") add<<<64, 64>>>(host);
  if (chosen == "unsigned") shift<<<1, 1>>>(device, out);
  if (chosen == "this") method<<<1, 1>>>(new Scale{2}, out);
  if (chosen == "function") call<<<1, 1>>>(twice, out);
  if (chosen == "cast") padded<<<1, 1>>>(1, (float4*)out);
  if (chosen == "misaligned") wide<<<1, 1>>>((float*)device, (float4*)out);
  if (chosen == "shared") unsized<<<1, 1024>>>(out);
  if (chosen == "recursion") recurse<<<1, 1>>>(1 << 24, out);
  if (chosen == "variable") flood<<<1, 1>>>(1 << 20);
  if (chosen == "memcpy") copy<<<1, 1>>>(out, host, 16);
  if (chosen == "free") release<<<1, 1>>>(device);
  const int first = cudaDeviceSynchronize();
  printf("%d %d\\n", first, cudaMalloc(&out, 4));
}
"""
KERNEL_CASES = {
    "heap": "load reads host memory",
    "stack": " host memory",
    "vector": " host memory",
    "shadow": "reads the host's address of the variable `table`",
    "null": "reads through a null pointer",
    "past": "reads 4000000 bytes past the end of an allocation of 256 bytes",
    "before": "reads 4000000 bytes before the start of an allocation of 256 bytes",
    "freed": "reads freed memory, once an allocation of 256 bytes",
    "struct": "writes host memory",
    "virtual": "a virtual call on an object that the host constructed",
    "atomic": "writes host memory",
    "unsigned": "an unsigned index that went below 0",
    "this": "reads host memory",
    "function": "calls a function through a pointer that the host made",
    "misaligned": "not a multiple of the size of its type",
    "cast": "not a multiple of the size of its type",
    "shared": "shared memory",
    "recursion": "overflows its stack",
    "variable": "writes past the end of the variable `table`",
    "memcpy": "reads host memory",
    "free": "frees a pointer that is not from malloc in a kernel",
}

ON_THE_HOST = """\
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <string>
#include <thread>
#include <vector>
__device__ int table[4];
int main(int count, char** arguments) {
  const std::string chosen = arguments[1];
  int *device, *variable, *pinned, local[64];
  cudaMalloc(&device, 256);
  cudaMallocHost(&pinned, 256);
  cudaGetSymbolAddress((void**)&variable, table);
  if (chosen == "read")
    printf("%d", device[3]);  // read
  if (chosen == "write")
    device[count] = 1;  // write
  if (chosen == "memcpy")
    memcpy(local, device, 100 * count), printf("%d", local[count]);  // memcpy
  if (chosen == "printf")
    printf("%d %s.", count, (char*)device);  // printf
  if (chosen == "vector")
    printf("%d", std::vector<int>(device, device + 9 * count)[count]);  // vector
  if (chosen == "accumulate")
    printf("%d", std::accumulate(device, device + 9 * count, 0));  // accumulate
  if (chosen == "thread")
    std::thread([=] { device[1] = 2; }).join();  // thread
  if (chosen == "free")
    free(device);  // free
  if (chosen == "variable")
    printf("%d", variable[1]);  // variable
  if (chosen == "pinned" && !cudaFreeHost(pinned))
    printf("%d", pinned[1]);  // pinned
  puts("survived");
}
"""
HOST_CASES = {
    "read": "reads device memory, in an allocation of 256 bytes",
    "write": "writes device memory",
    "memcpy": "reads device memory",
    "printf": "reads device memory",
    "vector": "reads device memory",
    "accumulate": "reads device memory",
    "thread": "writes device memory",
    "free": "device memory, just before an allocation of 256 bytes",
    "variable": "in the variable `table`",
    "pinned": "reads freed memory",
}

CORRECT = """\
#include <cstdio>
#include <vector>
#define EXPECT(condition) if (!(condition)) printf("line %d\\n", __LINE__)
__device__ int table[4] = {1, 2, 3, 4};
__managed__ int counter = 10;
__global__ void add(int* to, int index) { to[index] += 1; }
__global__ void keep(int* pointer, int** place) { *place = pointer; }
__global__ void each(int** arrays) { *arrays[blockIdx.x] += blockIdx.x; }
__global__ void churn(int* failures) {
  for (int round = 0; round < 100; ++round) {
    int* block = (int*)malloc(4096 * (1 + (round + threadIdx.x) % 7));
    if (block) block[1000] = 1; else atomicAdd(failures, 1);
    free(block);
  }
}
__global__ void fill_heap(void** to) { to[0] = malloc(7 << 20); to[1] = malloc(7 << 20); }
int fetch(const int* from) {
  int value = -1;
  cudaMemcpy(&value, from, 4, cudaMemcpyDefault);
  return value;
}
int main() {
  int *device, *managed, *pinned, *variable, **pointers, local[4] = {5};
  cudaMalloc(&device, 16);
  cudaMallocManaged(&managed, 16);
  cudaMallocHost(&pinned, 16);
  cudaMallocManaged(&pointers, 100000 * sizeof(int*));
  cudaHostRegister(local, sizeof local, 0);
  cudaGetSymbolAddress((void**)&variable, table);
  *managed = *pinned = 20;
  for (int* memory : {device, managed, pinned, variable, local, &counter}) add<<<1, 1>>>(memory, 0);
  add<<<1, 1>>>(device, 1000);  // a GPU does not notice so small an overrun
  for (int index = 4; index < 2000; ++index) add<<<1, 1>>>(variable, index);
  keep<<<1, 1>>>(local, pointers);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  EXPECT(fetch(device) == 1 && *managed == 21 && *pinned == 21 && fetch(variable) == 2);
  EXPECT(local[0] == 6 && fetch(pointers[0]) == 6 && counter == 11);

  *managed = 0;
  churn<<<4, 8>>>(managed);
  fill_heap<<<1, 1>>>((void**)pointers);
  cudaDeviceSynchronize();
  EXPECT(*managed == 0 && pointers[0] && !pointers[1]);
  EXPECT(fetch(pointers[0]) == -1);

  // More than a process may have mappings.
  for (int index = 0; index < 100000; ++index) EXPECT(!cudaMalloc(&pointers[index], 4));
  each<<<100000, 1>>>(pointers);
  cudaDeviceSynchronize();
  for (int index = 0; index < 100000; ++index)
    EXPECT(fetch(pointers[index]) == index && !cudaFree(pointers[index]));
  EXPECT(fetch(pointers[99999]) == -1);
  cudaHostUnregister(local);
  puts("done");
}
"""


def _line_of(case, source):
    marked = (re.search(rf"//.* {case}\b", line) for line in source.splitlines())
    return next(number for number, found in enumerate(marked, 1) if found)


def _run(cli, case, config):
    return cli("run", "main.cu", "--device=cpu", "--json", *config, "--", case)


@pytest.mark.parametrize("config", [(), ("--debug",)], ids=["release", "debug"])
def test_a_fault_in_a_kernel_is_sticky_and_has_its_line(cli, config):
    cli.write({"main.cu": IN_KERNELS})
    for case, words in KERNEL_CASES.items():
        result = _run(cli, case, config)
        id, code = (
            ("misaligned-address", 716)
            if case in ("misaligned", "cast")
            else ("illegal-address", 700)
        )
        found = [each for each in result.findings if each["id"] == id]
        assert [each["line"] for each in found] == [_line_of(case, IN_KERNELS)], case
        assert words in found[0]["message"], case
        assert f"{code} {code}\n" in result.stderr, case


@pytest.mark.parametrize("config", [(), ("--debug",)], ids=["release", "debug"])
def test_host_code_that_touches_device_memory_crashes_at_its_line(cli, config):
    cli.write({"main.cu": ON_THE_HOST})
    for case, words in HOST_CASES.items():
        result = _run(cli, case, config)
        id = "program-crashed" if case == "pinned" else "host-reads-device-memory"
        found = [each for each in result.findings if each["severity"] == "error"]
        assert [(f["id"], f["line"]) for f in found] == [(id, _line_of(case, ON_THE_HOST))], case
        assert words in found[0]["message"], case
        assert result.code, case
        assert "survived" not in result.stderr, case


def test_every_kind_of_memory_works_on_both_sides(cli):
    cli.write({"main.cu": CORRECT})
    result = cli.ok("run", "main.cu", "--device=cpu")
    assert result.stdout == "done\n"
    assert "is from malloc in a kernel" in result.stderr
