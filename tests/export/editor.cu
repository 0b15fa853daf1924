// What an editor must read without an error.
#include <algorithm>
#include <cmath>
#include <complex>
#include <iostream>
#include <memory>
#include <new>
#include <random>
#include <string>
#include <vector>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <curand_kernel.h>
#include <cassert>

__managed__ int count;

template <class T>
__global__ void __launch_bounds__(64) work(T* data, unsigned* turn) {
  __shared__ T tile[64];
  int* own = new int(abs(-1));
  tile[threadIdx.x] = fmaxf(sqrtf(data[0]), std::sin(data[1])) + max(*own, 2) + std::abs(data[2]);
  delete own;
  __syncthreads();
  assert(turn);
  atomicInc(turn, 3);
  data[0] = __shfl_down_sync(~0u, tile[0], 1) + __half2float(__float2half(1));
  printf("%d\n", count);
}

int main() {
  std::vector<float> host(std::max(1, 2));
  float* data;
  cudaMalloc(&data, 256);
  work<<<1, 64>>>(data, nullptr);
  std::cout << std::sqrt(2.0) << std::abs(std::complex<float>(1, 2));
}
