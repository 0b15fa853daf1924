// needs: thrust
// libcu++ on both sides, above all the parts that are inline PTX on a GPU.
#include <cstdio>
#include <cuda/atomic>
#include <cuda/bit>
#include <cuda/cmath>
#include <cuda/std/array>
#include <cuda/std/atomic>
#include <cuda/std/bit>
#include <cuda/std/chrono>
#include <cuda/std/cmath>
#include <cuda/std/complex>
#include <cuda/std/cstring>
#include <cuda/std/limits>
#include <cuda/std/mdspan>
#include <cuda/std/numeric>
#include <cuda/std/optional>
#include <cuda/std/span>
#include <cuda/std/tuple>
#include <cuda/std/variant>
#include <nv/target>

namespace lib = cuda::std;

struct Triple {
  int a, b, c;
  __host__ __device__ bool operator==(const Triple& other) const { return c == other.c; }
};

__host__ __device__ void compute(unsigned n) {
  NV_IF_ELSE_TARGET(NV_IS_DEVICE, (printf("device\n");), (printf("host\n");))
  printf("bits: %d %d %d %u %u %u %x %x\n", lib::popcount(n), lib::countl_zero(n),
         lib::countr_zero(n), lib::bit_ceil(n), lib::bit_floor(n), unsigned(lib::bit_width(n)),
         lib::rotr(n, 4), lib::byteswap(n));
  printf("fields: %u %x %x %u\n", lib::bit_floor(n - 40), cuda::bitmask<unsigned>(n / 10, 8),
         cuda::bit_reverse(n), cuda::ceil_div(n, 7u));
  const lib::complex<float> root = lib::sqrt(lib::complex<float>(-9, n));
  printf("math: %.3f %.3f %.3f %.3f %d\n", root.real(), root.imag(), lib::exp(n / 40.0),
         lib::fmax(lib::floor(n / 3.0f), 1.0f),
         lib::isnan(lib::numeric_limits<float>::quiet_NaN()));

  lib::array<int, 6> values{1, 2, 3, 4, 5, int(n)}, copy;
  lib::memcpy(copy.data(), values.data(), sizeof copy);
  const lib::mdspan<int, lib::extents<int, 2, 3>> grid(copy.data());
  const lib::span<int> tail = lib::span<int>(values).subspan(3);
  const lib::optional<int> maybe = n;
  const lib::variant<int, float> either = 2.0f;
  const auto [first, second] = lib::make_tuple(maybe.value(), lib::get<float>(either));
  printf("containers: %d %d %d %g\n", grid(1, 2), lib::accumulate(tail.begin(), tail.end(), 0),
         first, second);
  const auto start = lib::chrono::system_clock::now();
  printf("time goes on: %d\n", lib::chrono::system_clock::now() >= start);
}

__global__ void on_device(unsigned n) { compute(n); }

struct Counters {
  cuda::atomic<int, cuda::thread_scope_device> sum, largest, by_exchange, bits, flag;
  cuda::atomic<float> real;
  lib::atomic<unsigned char> small;
  cuda::atomic<Triple, cuda::thread_scope_device> large;
};

__global__ void count(Counters* all) {
  __shared__ int in_block;
  if (threadIdx.x == 0) in_block = 0;
  __syncthreads();
  cuda::atomic_ref<int, cuda::thread_scope_block>(in_block)++;
  __syncthreads();
  all->sum.fetch_add(in_block, cuda::memory_order_relaxed);
  all->largest.fetch_max(blockIdx.x * 100 + threadIdx.x);
  all->bits |= 1 << threadIdx.x % 7;
  all->real.fetch_sub(0.5f);
  all->small += 3;
  int seen = all->by_exchange.load();
  while (!all->by_exchange.compare_exchange_weak(seen, seen + 2)) continue;
  if (blockIdx.x > 0) return;
  if (threadIdx.x == 0) {
    all->flag.wait(0);
    printf("woken: %d\n", all->large.load().c);
  } else if (threadIdx.x == 40) {
    Triple expected{};
    all->large.compare_exchange_strong(expected, Triple{1, 2, 3});
    cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_device);
    all->flag.exchange(1);
    all->flag.notify_all();
  }
}

__global__ void report(Counters* all) {
  printf("atomics: %d %d %d %d %g %d\n", all->sum.load(), all->largest.load(),
         all->by_exchange.load(), all->bits.load(), all->real.load(), all->small.load());
}

int main() {
  compute(40);
  on_device<<<1, 1>>>(40);
  Counters* counters;
  cudaMalloc(&counters, sizeof(Counters));
  cudaMemset(counters, 0, sizeof(Counters));
  count<<<3, 64>>>(counters);
  report<<<1, 1>>>(counters);
  cudaDeviceSynchronize();
  return cudaFree(counters);
}
