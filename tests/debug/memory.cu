#include <cooperative_groups.h>

struct View {
  int* data;
};

__constant__ int weights[2] = {1, 2};
__device__ int total = 40;
__managed__ int managed = 5;

extern "C" __global__ void use(int* data, View view) {
  extern __shared__ int dynamic[];
  extern __shared__ int2 pairs[];
  int local = min(7, data[0]);
  View own{&local};
  dynamic[0] = __shfl_sync(1, 9, 0);
  const int2 pair{9, 8};
  pairs[0] = pair;
  atomicAdd(&total, weights[0]);
  cooperative_groups::this_thread_block().sync();
  data[0] = total;  // in the kernel
  ++managed;
}

__global__ void fail(char how, int* null, char* data) {
  if (how == 'n') *null = 1;               // null
  if (how == 'a') atomicAdd(null, 1);      // atomic
  if (how == 'm') *(int*)(data + 1) = 1;  // misaligned
}

int main(int count, char** words) {
  int *data, numbers[4] = {10, 11, 12, 13};
  cudaMalloc(&data, sizeof numbers);
  cudaMemcpy(data, numbers, sizeof numbers, cudaMemcpyHostToDevice);
  use<<<dim3(1), 1, 8>>>(data, {data});
  if (count > 1) fail<<<1, 1>>>(words[1][0], nullptr, (char*)data);
  cudaDeviceSynchronize();
  if (count > 1) return data[1];  // host
  return 0;                       // on the host
}
