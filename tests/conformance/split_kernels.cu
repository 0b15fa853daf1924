// Waits whose threads do not all take one path, which decides how the CPU device runs a kernel.
#include <cstdio>

__global__ void early_return(int* out) {
  __shared__ int seen[96];
  seen[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x >= 40) return;
  for (int round = 0; round < 3; ++round) {
    const int next = seen[(threadIdx.x + 7) % 40];
    __syncthreads();
    seen[threadIdx.x] += next;
    __syncthreads();
  }
  out[threadIdx.x] = seen[39 - threadIdx.x] + 1000 * __syncthreads_count(threadIdx.x % 3);
}

// One warp hands values to the others, through barriers on the two sides of a branch.
__global__ void producer(int* out) {
  __shared__ int slot;
  int total = 0;
  if (threadIdx.x < 32) {
    for (int round = 1; round <= 3; ++round) {
      if (threadIdx.x == 5) slot = round * round;
      __syncthreads();
      __syncthreads();
    }
  } else {
    for (int round = 0; round < 3; ++round) {
      __syncthreads();
      total = total * 10 + slot;
      __syncthreads();
    }
  }
  out[threadIdx.x] = total;
}

// Warps go round a different number of times, and shuffle in each round.
__global__ void row_for_each_warp(int* out) {
  const int lane = threadIdx.x % 32;
  int total = 0;
  for (int row = threadIdx.x / 32; row < 7; row += 3) {
    int sum = 0;
    for (int column = lane; column < 10 * row; column += 32) sum += column;
    for (int by = 16; by; by /= 2) sum += __shfl_xor_sync(~0u, sum, by);
    total += sum;
  }
  __syncthreads();
  out[threadIdx.x] = total;
}

// The inner loop is all that the outer one starts with, so a compiler may take them for one.
__global__ void loops_with_one_start(int* out) {
  unsigned x = threadIdx.x + 1;
  int rounds = 0;
  do {
    do x = x * 5 + 3;
    while (x % 7);
    x += __shfl_down_sync(~0u, x, 1) % 64;
  } while (++rounds < out[99] + 4);
  out[threadIdx.x] = x % 1000;
}

__global__ void lanes_leave_one_by_one(int* out) {
  int value = threadIdx.x % 11, votes = 0;
  for (unsigned mask = __ballot_sync(~0u, value > 0); value > 0;) {
    votes += __popc(mask) + __shfl_sync(mask, value, __ffs(mask) - 1);
    mask = __ballot_sync(mask, --value > 0);
  }
  out[threadIdx.x] = votes;
}

// A thread reads back what only it has stored, at an address that is the same in all.
__global__ void own_store(int* out) {
  __shared__ int cell;
  int mine = 0;
  if (threadIdx.x == 70) {
    cell = 5;
    out[98] = 1;
    mine = cell + out[98];
  }
  __syncthreads();
  out[threadIdx.x] = mine + 100 * cell;
}

__global__ void vectors_of_shared(int* out) {
  __shared__ __align__(16) int tile[96 * 4];
  const int t = threadIdx.x;
  *(int4*)&tile[4 * t] = make_int4(t, 2 * t, 3 * t, 4 * t);
  __syncthreads();
  const int2 pair = reinterpret_cast<int2&>(tile[2 * (191 - t)]);
  if (t % 5) atomicAdd(&out[97], pair.x);
  out[t] = pair.x - pair.y + atomicMax(&tile[t], 0) * (t > 200);
}

void show(const char* name, void (*kernel)(int*)) {
  int *device, values[100];
  cudaMalloc(&device, sizeof values);
  cudaMemset(device, 0, sizeof values);
  kernel<<<1, 96>>>(device);
  const cudaError_t error = cudaMemcpy(values, device, sizeof values, cudaMemcpyDeviceToHost);
  unsigned hash = 0;
  for (const int value : values) hash = hash * 31 + value;
  printf("%s: %s, %d %d %d, %08x\n", name, cudaGetErrorName(error), values[1], values[38],
         values[70], hash);
  cudaFree(device);
}

int main() {
  show("early return", early_return);
  show("producer", producer);
  show("a row for each warp", row_for_each_warp);
  show("loops with one start", loops_with_one_start);
  show("lanes leave one by one", lanes_leave_one_by_one);
  show("own store", own_store);
  show("vectors of shared memory", vectors_of_shared);
}
