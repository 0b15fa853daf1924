// Launches that do no work: "empty COUNT" makes many, and "grid BLOCKS" one with a barrier.
#include <cstdlib>
#include <cstring>

__global__ void empty() {}

// The store keeps the barrier from being optimised away.
__global__ void pass_on(int* last) {
  __shared__ int values[256];
  values[threadIdx.x] = blockIdx.x + 1;
  __syncthreads();
  if (blockIdx.x == gridDim.x - 1) last[threadIdx.x] = values[255 - threadIdx.x];
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int count = std::atoi(argv[2]);
  if (!std::strcmp(argv[1], "empty")) {
    for (int i = 0; i < count; ++i) empty<<<1, 1>>>();
    return cudaDeviceSynchronize();
  }
  int *last, blocks = 0;
  cudaMalloc(&last, 256 * sizeof(int));
  pass_on<<<count, 256>>>(last);
  cudaMemcpy(&blocks, last, sizeof blocks, cudaMemcpyDeviceToHost);
  return blocks != count;
}
