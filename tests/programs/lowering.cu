// Correct kernels that make unusual IR. Each thread stores whether its result is right.
#include <cstdarg>
#include <cstdio>
#include <vector>

constexpr int kThreads = 64;

__device__ __noinline__ int own_index() { return threadIdx.x; }
__global__ void index_in_a_callee(int* ok) { ok[threadIdx.x] = own_index() == threadIdx.x; }

__device__ int 加一(char 数) { return 数 > 3 ? 数 + 1 : 数 * 数; }
__device__ int 加二(char 数) { return 数 + 2; }
__device__ int 位数(int 数) {
  int 位 = 0;
  for (; 数 > 0; 数 /= 10) ++位;
  return 位;
}
__device__ int (*表[])(char) = {加一, 加二};
__global__ void 中文(int* ok) {
  __shared__ int 共享[kThreads];
  int 和 = 0;
  for (int i = 0; i < threadIdx.x % 3; ++i) 和 += 加一(位数(ok[threadIdx.x] + 1000000));
  共享[threadIdx.x] = 表[threadIdx.x & 1](5);
  __syncthreads();
  ok[threadIdx.x] = 共享[threadIdx.x ^ 1] == 7 - threadIdx.x % 2 && 和 == threadIdx.x % 3 * 8;
}

struct Count {
  int low, high;
};
struct View {
  int* missing;
  Count count;
  int* data;
};
struct Span {
  int* data;
  int size;
};
__device__ int numbers[4] = {1, 2, 3, 4};
__device__ __noinline__ View view() { return {nullptr, {1, 2}, numbers + 1}; }
__device__ __noinline__ Span scratch() {
  __shared__ int cells[kThreads];
  return {cells, kThreads};
}
__device__ Span (*get_scratch)() = scratch;
__device__ View (*get_view)() = view;
__global__ void constant_structs(int* ok) {
  const View v = get_view();
  const Span s = get_scratch();
  s.data[threadIdx.x] = *v.data;
  __syncthreads();
  ok[threadIdx.x] = !v.missing && s.data[s.size - 1] == v.count.high;
}

__device__ int 求和(int n) { return n ? n + 求和(n - 1) : 0; }
__global__ void recursion_that_is_a_loop(int* ok) {
#ifdef __OPTIMIZE__
  const int n = 1000 + ok[threadIdx.x];
#else
  const int n = 10;
#endif
  ok[threadIdx.x] = 求和(n) == n * (n + 1) / 2;
}

__device__ char odd = 1;
__constant__ char odd_too = 1;
__constant__ float weights[4] = {1, 2, 3, 4};
__device__ char odd_again = 1;
__device__ float table[4] = {1, 2, 3, 4};
__device__ __noinline__ void copy4(float* to, const float* from) {
  *reinterpret_cast<float4*>(to) = *reinterpret_cast<const float4*>(from);
}
__global__ void arrays_as_vectors(int* ok) {
  float a[4], gap[1], b[4];
  copy4(a, table);
  gap[ok[threadIdx.x]] = odd + odd_too + odd_again;
  copy4(b, weights);
  ok[threadIdx.x] = a[3] + b[1] + gap[0] == 9;
}

struct Tag {
  int tag;
};
struct Tagged : Tag, Count {};
__device__ Tagged tagged[2] = {{{1}, {2, 3}}, {{4}, {5, 6}}};
__device__ unsigned char bytes[kThreads + 8] = {};
__global__ void unaligned_copies(int* ok) {
  const Count count = tagged[(size_t)threadIdx.x % 2];
  int word, other;
  memcpy(&word, &bytes[threadIdx.x], 4);
  __builtin_memcpy(&other, &bytes[threadIdx.x], 4);
  ok[threadIdx.x] = count.high == count.low + 1 && word + other == (int)0.5f;
}

__device__ double total(int count, ...) {
  va_list rest, again;
  va_start(rest, count);
  va_copy(again, rest);
  double sum = count ? va_arg(again, int) : 0;
  while (count--) {
    sum += va_arg(rest, int);
    sum += va_arg(rest, double);
    sum += *va_arg(rest, const int*);
  }
  va_end(again);
  va_end(rest);
  return sum;
}
__global__ void variadic_function(int* ok) {
  const int own = threadIdx.x;
  ok[own] = total(2, 'a', 0.5f, &own, 3, 0.25, numbers + 1) + total(0) == 199.75 + own;
}

__device__ int never_called(int x) { return x; }
template <int (*function)(int), int* place>
__device__ int ignores() { return 1; }
__device__ int first_of(const int* cells) { return cells[0]; }
__global__ void addresses_as_constants(int* ok) {
  __shared__ int cells[2];
  if (!threadIdx.x) cells[1] = 1;
  asm volatile("" ::"l"(&cells[1]) : "memory");
  __syncthreads();
  ok[threadIdx.x] = ignores<never_called, nullptr>() == first_of(cells + 1);
}

struct Base {
  int value = 3;
  __device__ virtual int get() const { return value; }
  __device__ int twice() const { return 2 * value; }
};
struct Left : virtual Base {};
struct Right : virtual Base {
  __device__ int get() const override { return value + 1; }
};
struct Both : Left, Right {};
__global__ void members(int* ok) {
  Both both;
  Left* volatile left = &both;
  Both* volatile none = nullptr;
  int (Base::*method)() const = threadIdx.x & 1 ? &Base::get : &Base::twice;
  ok[threadIdx.x] = (left->*method)() == (threadIdx.x & 1 ? 4 : 6) && !static_cast<Right*>(none);
}

struct __attribute__((packed)) Odd {
  char letter;
  long long wide : 40;
  int narrow : 7;
  short last;
};
__device__ Odd odds[kThreads];
__global__ void odd_types(int* ok) {
  Odd& own = odds[threadIdx.x];
  own.wide = -5ll * threadIdx.x, own.narrow = -3, own.last = 9;
  const __int128 large = (__int128(threadIdx.x + 1) << 70) / (ok[threadIdx.x] + 4);
  const Odd copy = own;
  __syncthreads();
  ok[threadIdx.x] = copy.wide + copy.narrow + copy.last == 6 - 5ll * threadIdx.x &&
                    large >> 68 == threadIdx.x + 1;
}

// Each block waits for the next, through shared memory.
__device__ int finished[9];
__global__ void wait_through_shared_memory(int* ok) {
  __shared__ int seen;
  for (bool waits = blockIdx.x + 1 < gridDim.x; waits;) {
    if (!threadIdx.x) seen = atomicAdd(&finished[blockIdx.x + 1], 0);
    __syncthreads();
    waits = !seen;
    __syncthreads();
  }
  if (!threadIdx.x) atomicExch(&finished[blockIdx.x], 1);
  if (!blockIdx.x) ok[threadIdx.x] = 1;
}

__device__ int raised;
__device__ int is_raised() { return atomicAdd(&raised, 0); }
__device__ int (*poll_flag)() = is_raised;
__global__ void wait_through_a_pointer(int* ok) {
  if (threadIdx.x < 32) {
    while (!poll_flag()) continue;
  } else {
    atomicExch(&raised, 1);
  }
  ok[threadIdx.x] = 1;
}

int main() {
  int* ok;
  cudaMalloc(&ok, kThreads * sizeof(int));
  const auto run = [&](const char* name, void (*kernel)(int*), int blocks = 1) {
    cudaMemset(ok, 0, kThreads * sizeof(int));
    kernel<<<blocks, kThreads>>>(ok);
    std::vector<int> found(kThreads);
    cudaMemcpy(found.data(), ok, kThreads * sizeof(int), cudaMemcpyDeviceToHost);
    printf("%s %s\n", name, found == std::vector<int>(kThreads, 1) ? "ok" : "wrong");
  };
#define RUN(kernel, ...) run(#kernel, kernel, ##__VA_ARGS__)
  RUN(index_in_a_callee);
  RUN(中文);
  RUN(constant_structs);
  RUN(recursion_that_is_a_loop);
  RUN(arrays_as_vectors);
  RUN(unaligned_copies);
  RUN(variadic_function);
  RUN(addresses_as_constants);
  RUN(members);
  RUN(odd_types);
  RUN(wait_through_shared_memory, 8);
  RUN(wait_through_a_pointer);
  cudaFree(ok);
}
