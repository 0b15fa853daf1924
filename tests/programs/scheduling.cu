// Does what its argument names: things that a GPU would hang on, and their innocent look-alikes.
#include <cstdio>
#include <cstring>
#include <thread>

__global__ void wait_for_nobody(volatile int* flag) {
  while (*flag == 0) continue;  // LINE: spin
}

__global__ void never_unlock(int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) continue;  // LINE: lock
}

__global__ void half_a_shuffle(int* out) {
  if (threadIdx.x < 16) *out = __shfl_down_sync(0xffffffff, 1, 1);  // LINE: shuffle
  __syncthreads();
}

__global__ void work_until_told(volatile int* stop, int* out) {
  unsigned hash = 1;
  for (int i = 0; i < 3000000 && !*stop; ++i) hash = hash * 31 + i;
  *out = hash != 0;
}

__global__ void wait_for_last_block(volatile int* flag, int* out) {
  if (blockIdx.x == gridDim.x - 1) *flag = 1;
  while (*flag == 0) continue;
  if (threadIdx.x == 0) atomicAdd(out, 1);
}

__global__ void fault_between_barriers(int* out) {
  __syncthreads();
  if (blockIdx.x == 3 && threadIdx.x == 40) *out = 1;
  __syncthreads();
}

__global__ void count(int* out) {
  const int odd = __syncthreads_count(threadIdx.x % 2);
  if (threadIdx.x == 0) atomicAdd(out, odd);
}

__global__ void large_local_array(int* out) {
  volatile int local[100000];
  local[threadIdx.x] = local[99999 - threadIdx.x] = 1;
  __syncthreads();
  atomicAdd(out, local[threadIdx.x]);
}

__global__ void divide(int* out, int by) { *out = 7 / by; }  // LINE: divide
__global__ void greet() { printf("hello\n"); }               // LINE: lost

int main(int, char** argv) {
  auto is = [&](const char* name) { return std::strcmp(argv[1], name) == 0; };
  int *d, result = 0;
  cudaMalloc(&d, 2 * sizeof(int));
  cudaMemset(d, 0, 2 * sizeof(int));
  if (is("spin")) wait_for_nobody<<<2, 64>>>(d);
  if (is("lock")) never_unlock<<<1, 2>>>(d);
  if (is("shuffle")) half_a_shuffle<<<1, 32>>>(d);
  if (is("busy")) work_until_told<<<4, 2>>>(d + 1, d);
  if (is("last-block")) wait_for_last_block<<<60, 32>>>(d + 1, d);
  if (is("local-array")) large_local_array<<<2, 64>>>(d);
  if (is("divide")) divide<<<1, 1>>>(d, 0);
  if (is("lost")) {
    greet<<<1, 1>>>();
    return 0;
  }
  if (is("fault")) {
    fault_between_barriers<<<64, 128>>>(nullptr);
    std::printf("%s ", cudaGetErrorName(cudaDeviceSynchronize()));
    return 0;
  }
  if (is("host-threads")) {
    auto launch = [&] {
      for (int round = 0; round < 50; ++round) count<<<8, 100>>>(d);
    };
    std::thread first(launch), second(launch);
    first.join();
    second.join();
  }
  cudaMemcpy(&result, d, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("%d ", result);
}
