// Kernels as a CUDA course writes them; course.cl has their OpenCL twins.
//
//   cuforge run course.cu --device cpu -- [KERNEL [RUNS]]
#include <map>
#include <string>

#include "workloads.h"

__global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

__global__ void matmul(const float* a, const float* b, float* c, int n) {
  __shared__ float left[16][16], right[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void reduce(const float* a, const float* b, float* c, int n) {
  __shared__ float part[256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  part[t] = i < n ? a[i] : 0;
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) part[t] += part[t + step];
    __syncthreads();
  }
  if (t == 0) c[blockIdx.x] = part[0];
}

__global__ void stencil(const float* a, const float* b, float* c, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
    int i = y * n + x;
    c[i] = 0.25f * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n]) - a[i];
  }
}

// Kogge and Stone's inclusive scan of each block.
__global__ void scan(const float* a, const float* b, float* c, int n) {
  __shared__ float part[256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  part[t] = i < n ? a[i] : 0;
  for (int step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    float before = 0;
    if (t >= step) before = part[t - step];
    __syncthreads();
    if (t >= step) part[t] += before;
  }
  if (i < n) c[i] = part[t];
}

__global__ void transpose(const float* a, const float* b, float* c, int n) {
  __shared__ float tile[32][33];
  int x = threadIdx.x, y = threadIdx.y;
  int left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int j = 0; j < 32; j += 8) tile[y + j][x] = a[(top + y + j) * n + left + x];
  __syncthreads();
  for (int j = 0; j < 32; j += 8) c[(left + y + j) * n + top + x] = tile[x][y + j];
}

// A block computes 64 x 64 elements, and each thread 4 x 4 of them.
__global__ void register_matmul(const float* a, const float* b, float* c, int n) {
  __shared__ float left[64][16], right[16][64];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * 64, column = blockIdx.x * 64;
  float sum[4][4] = {{0}};
  for (int start = 0; start < n; start += 16) {
    for (int j = 0; j < 64; j += 16) {
      left[y + j][x] = a[(row + y + j) * n + start + x];
      right[y][x + j] = b[(start + y) * n + column + x + j];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k) {
      float from_left[4], from_right[4];
      for (int i = 0; i < 4; ++i) from_left[i] = left[y * 4 + i][k];
      for (int j = 0; j < 4; ++j) from_right[j] = right[k][x * 4 + j];
      for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 4; ++j) sum[i][j] += from_left[i] * from_right[j];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) c[(row + y * 4 + i) * n + column + x * 4 + j] = sum[i][j];
  }
}

// One block for each row of n elements.
__global__ void softmax(const float* a, const float* b, float* c, int n) {
  __shared__ float part[256];
  int t = threadIdx.x;
  a += blockIdx.x * n, c += blockIdx.x * n;
  float largest = -INFINITY;
  for (int i = t; i < n; i += blockDim.x) largest = fmaxf(largest, a[i]);
  part[t] = largest;
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) part[t] = fmaxf(part[t], part[t + step]);
    __syncthreads();
  }
  largest = part[0];
  __syncthreads();
  float sum = 0;
  for (int i = t; i < n; i += blockDim.x) sum += c[i] = expf(a[i] - largest);
  part[t] = sum;
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) part[t] += part[t + step];
    __syncthreads();
  }
  for (int i = t; i < n; i += blockDim.x) c[i] /= part[0];
}

__device__ float warp_sum(float value) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2) {
    value += __shfl_down_sync(0xffffffff, value, offset);
  }
  return value;
}

__global__ void shuffle_reduce(const float* a, const float* b, float* c, int n) {
  __shared__ float part[32];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  int lane = t % warpSize, warp = t / warpSize;
  float sum = warp_sum(i < n ? a[i] : 0);
  if (lane == 0) part[warp] = sum;
  __syncthreads();
  if (warp == 0) {
    sum = warp_sum(lane < blockDim.x / warpSize ? part[lane] : 0);
    if (lane == 0) c[blockIdx.x] = sum;
  }
}

const std::map<std::string, void (*)(const float*, const float*, float*, int)> kKernels = {
    {"add", add},
    {"matmul", matmul},
    {"reduce", reduce},
    {"stencil", stencil},
    {"scan", scan},
    {"transpose", transpose},
    {"register_matmul", register_matmul},
    {"softmax", softmax},
    {"shuffle_reduce", shuffle_reduce},
};

void must(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

class Launch {
 public:
  static bool has(const Workload& work) { return kKernels.count(work.name); }

  Launch(const Workload& work, const Floats& a, const Floats& b, const Floats& c)
      : work_(work), a_(copy(a)), b_(copy(b)), c_(copy(c)) {}

  ~Launch() { cudaFree(a_), cudaFree(b_), cudaFree(c_); }

  void run() {
    const dim3 grid(work_.grid[0], work_.grid[1]), block(work_.block[0], work_.block[1]);
    const auto kernel = kKernels.at(work_.name);
    kernel<<<grid, block>>>(a_, b_, c_, work_.n);
    must(cudaDeviceSynchronize());
  }

  void read(Floats& c) {
    must(cudaMemcpy(c.data(), c_, c.size() * sizeof(float), cudaMemcpyDeviceToHost));
  }

 private:
  static float* copy(const Floats& values) {
    float* memory;
    must(cudaMalloc(&memory, values.size() * sizeof(float)));
    must(cudaMemcpy(memory, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
    return memory;
  }

  const Workload& work_;
  float *a_, *b_, *c_;
};

int main(int argc, char** argv) { return time_workloads<Launch>(argc, argv); }
