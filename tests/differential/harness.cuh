// What every generated program starts with: the inputs, small device functions, and the launcher.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

// No compiler can know these values, so what is computed from them is computed by the device.
struct Inputs {
  u64 u64s[128];
  i64 i64s[128];
  f64 f64s[128];
  u32 u32s[128], counts[128];
  i32 i32s[128];
  f32 f32s[128];
  u16 u16s[128];
  i16 i16s[128];
  u8 u8s[128];
  i8 i8s[128];
  bool bools[128];
};

// One for each thread, and only that thread touches it.
struct Own {
  u64 hash;
  u32 word;
  i16 as_i16;
  u16 as_u16;
  i8 as_i8;
  u8 as_u8;
  u8 padding[6];
};

// Each total is changed by one kind of atomic operation, so their order does not matter.
struct Outputs {
  u64 sum64, max64;
  u32 sum, product, ored, anded, xored, count, bins[8];
  i32 lowest, highest;
  u32 strided[2048];
  Own own[4096];
  u64 trace[1024];
};

__constant__ i32 constants[8] = {3, -7, 11, 0, 65537, -1, 255, 1 << 30};

// A compiler may move or fold a NaN without making it canonical, so these ignore its bits.
template <class T>
__device__ inline u64 bits(T value) {
  return (u64)value;
}
__device__ inline u64 bits(f32 value) { return value != value ? 1 : __float_as_uint(value); }
__device__ inline u64 bits(f64 value) { return value != value ? 1 : __double_as_longlong(value); }

__host__ __device__ inline u64 mix(u64 hash, u64 value) {
  return ((hash << 23 | hash >> 41) ^ value) * 0x9e3779b97f4a7c15ull + 1;
}

// With -DTRACE a program also prints a sum for each line, which shows where two runs part.
#ifdef TRACE
#define SEE(value) atomicAdd(&out->trace[__LINE__ % 1024], mix(id, bits(value)))
#else
#define SEE(value) (hash = mix(hash, bits(value)))
#endif

// Where a thread is. `number` is the expression for its number in the block.
#define PLACE(number)                                                               \
  const int tid = number, threads = blockDim.x * blockDim.y * blockDim.z;           \
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; \
  const int id = block * threads + tid, lane = tid % 32, warp = tid / 32;           \
  const int lanes = min(32, threads - warp * 32);                                   \
  const u32 present = 0xffffffffu >> (32 - lanes)

template <class T>
__device__ inline T quotient(T a, T b) {
  return b == 0 || b == (T)-1 ? a : a / b;
}

template <class T>
__device__ inline T modulo(T a, T b) {
  return b == 0 || b == (T)-1 ? b : a % b;
}

template <class T>
__device__ inline void exchange(T& a, T& b) {
  T old = a;
  a = b;
  b = old;
}

__device__ inline void atomic_multiply(u32* total, u32 factor) {
  u32 seen = 0, expected;
  do {
    expected = seen;
    seen = atomicCAS(total, expected, expected * factor);
  } while (seen != expected);
}

// These show the order in which arguments are evaluated.
__device__ inline u32 advance(u32& state) { return state = state * 5 + 1; }
__device__ inline u32 weigh(u32 a, u32 b, u32 c) { return a + 3 * b + 7 * c; }
struct Weighed {
  u32 value;
  __device__ Weighed(u32 a, u32 b) : value(a + 3 * b) {}
};

Inputs make_inputs() {
  const u32 special[] = {0,          0x80000000, 0x7f800000, 0xff800000, 0x7fc00000, 0xffc01234,
                         1,          0x807fffff, 0x7f7fffff, 0x4f000000, 0xcf000000, 0x4f800000,
                         0x5f000000, 0xdf000001, 0x5f800000, 0x47000000, 0x43800000, 0xbf000000};
  const u32 far[] = {255, 256, 257, 65536, 0x80000000, 0xffffffff};
  Inputs in;
  u64 state = 1;
  for (int i = 0; i < 128; ++i) {
    const u64 random = state = mix(state, i);
    const auto integer = [&](int width) -> u64 {
      const u64 sign = 1ull << (width - 1), edges[] = {0, 1, ~0ull, sign, sign - 1, sign + 1};
      return i % 7 == 0   ? edges[i / 7 % 6]
             : i % 7 == 1 ? (random >> 58) - 20
                          : random >> (64 - width);
    };
    in.i8s[i] = in.u8s[127 - i] = integer(8);
    in.i16s[i] = in.u16s[127 - i] = integer(16);
    in.i32s[i] = in.u32s[127 - i] = integer(32);
    in.i64s[i] = in.u64s[127 - i] = integer(64);
    in.bools[i] = random >> 63;
    in.counts[i] = i % 21 == 0 && i ? far[i / 21 - 1] : (random >> 32) % 72;
    const int exponent = i % 7 == 1 ? (random >> 20) % 64 - 50 : (random >> 20) % 16 - 62;
    in.f32s[i] = in.f64s[i] =
        i % 7 == 2 ? ((i64)random >> 57) / 2. : ldexp((f64)(i64)random, exponent);
    if (i % 7 == 0 && i < 126) {
      memcpy(&in.f32s[i], &special[i / 7], sizeof(f32));
      in.f64s[i] = in.f32s[i];
    }
  }
  in.f64s[125] = 5e-324, in.f64s[124] = -1e300;
  return in;
}

const Inputs host = make_inputs();

struct Test {
  int seed;
  void (*launch)(const Inputs* in, Outputs* out);
};

// Prints the seed and a hash of all outputs, for each test or for the seeds on the command line.
int run_tests(const std::vector<Test>& tests, int argc, char** argv) {
  static Outputs outputs;
  Inputs* in;
  Outputs* out;
  cudaMalloc(&in, sizeof *in);
  cudaMalloc(&out, sizeof *out);
  cudaMemcpy(in, &host, sizeof host, cudaMemcpyHostToDevice);
  for (const Test& test : tests) {
    bool chosen = argc == 1;
    for (int i = 1; i < argc; ++i) chosen |= atoi(argv[i]) == test.seed;
    if (!chosen) continue;
    memset(&outputs, 0, sizeof outputs);
    outputs.product = 1, outputs.anded = ~0u;
    cudaMemcpy(out, &outputs, sizeof outputs, cudaMemcpyHostToDevice);
    test.launch(in, out);
    cudaMemcpy(&outputs, out, sizeof outputs, cudaMemcpyDeviceToHost);
    if (const cudaError_t error = cudaGetLastError()) {
      fprintf(stderr, "%s\n", cudaGetErrorName(error));
      return 1;
    }
    u64 hash = 0, word;
    for (size_t at = 0; at < sizeof outputs; at += sizeof word) {
      memcpy(&word, (const char*)&outputs + at, sizeof word);
      hash = mix(hash, word);
    }
    for (int line = 0; line < 1024; ++line) {
      if (outputs.trace[line]) printf("line %d: %016llx\n", line, outputs.trace[line]);
    }
    printf("%d %016llx\n", test.seed, hash);
    fflush(stdout);
  }
  cudaFree(in);
  cudaFree(out);
  return 0;
}
