"""What the CPU device's runtime API does that no recording from a GPU can show."""

import re

POINTERS = """\
#include <cstdio>
__device__ int variable[4];
__global__ void store(int* __restrict__ target, int index) { target[index] = 5; }
int main() {
  int on_host[4], *device, *managed;
  cudaMalloc(&device, 16);
  cudaMallocManaged(&managed, 16);
  store<<<1, 1>>>(device + 4, -1);
  store<<<1, 1>>>(device, 1000);
  store<<<1, 1>>>(on_host, 0);
  store<<<1, 1>>>(variable, 0);
  cudaMemAdvise(managed, 16, cudaMemAdviseSetPreferredLocation, 0);
  cudaMemPrefetchAsync(managed, 16, cudaCpuDeviceId);
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  printf("%s: %d\\n", properties.name, cudaThreadSynchronize() + cudaGetLastError());
}
"""

WITHOUT_A_LINE = """\
__global__ void read(cudaTextureObject_t texture, float* to) { *to = tex1D<float>(texture, 0); }
__global__ void clear(float* to) { cudaMemsetAsync(to, 0, 4, 0); }
int main() {
  float* data;
  cudaMalloc(&data, 16);
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {data, cudaCreateChannelDesc<float>(), 16};
  cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  read<<<1, 2>>>(texture, data);
  clear<<<1, 2>>>(data);
  return cudaDeviceSynchronize();
}
"""

PLAIN_C = """\
#include <cuda_runtime_api.h>
int round_trip(int value) {
  void* device;
  int result = 0;
  cudaMalloc(&device, sizeof value);
  cudaMemcpy(device, &value, sizeof value, cudaMemcpyHostToDevice);
  cudaMemcpy(&result, device, sizeof value, cudaMemcpyDeviceToHost);
  return result;
}
"""


def test_a_host_pointer_faults_where_a_small_overrun_does_not(cli):
    (cli.folder / "pointers.cu").write_text(POINTERS, encoding="utf-8")
    result = cli.ok("run", "pointers.cu", "--device=cpu")
    assert result.stdout == f"cuforge CPU device: {700 + 700}\n"
    lines = re.findall(r"warning\[illegal-address\].*\n.*pointers\.cu:(\d+)", result.stderr)
    assert lines == ["3"]


def test_each_difference_that_has_no_line_is_warned_of_once(cli):
    (cli.folder / "differs.cu").write_text(WITHOUT_A_LINE, encoding="utf-8")
    result = cli.ok("run", "differs.cu", "--device=cpu")
    said = re.findall(r"warning\[cpu-result-may-differ\]: A (\w+)", result.stderr)
    assert said == ["texture", "copy"]


def test_the_api_works_from_plain_c(cli):
    project = cli.folder / "mixed"
    project.mkdir()
    (project / "copy.c").write_text(PLAIN_C, encoding="utf-8")
    (project / "main.cu").write_text(
        '#include <cstdio>\nextern "C" int round_trip(int);\n'
        'int main() { printf("%d\\n", round_trip(42)); }\n',
        encoding="utf-8",
    )
    assert cli.ok("run", project, "--device=cpu").stdout == "42\n"
