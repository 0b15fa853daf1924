"""Makes seeded kernels that index memory in the ways that splitting and vectorising reason about.

Each body is __host__ __device__, so the program checks a launch against plain loops on the host.
"""

import random

HARNESS = """\
#include <cstdio>
#include <vector>
constexpr int N = 4096, ROOM = 80;
struct Place { unsigned x, y, z, width, height, block, threads; };
template <class T> __host__ __device__ T at(const T* in, long long i) {
  return i >= 0 && i < N ? in[i] : T(1);
}
template <class Body> __global__ void kernel(const long long* in, long long* out, int p, int q) {
  const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
  const uint3 own = threadIdx;
  Body()({own.x, own.y, own.z, blockDim.x, blockDim.y, blockIdx.x, threads}, in, out, p, q);
}
#ifdef __CUDA_ARCH__
#define MEET __syncthreads()
#else
#define MEET
#endif
template <class Body> void test(int seed, dim3 shape, int p, int q) {
  const unsigned threads = shape.x * shape.y * shape.z, count = 3 * threads * ROOM;
  std::vector<long long> in(N), wanted(count), got(count);
  for (int i = 0; i < N; ++i) in[i] = (i + 1) * 0x9e3779b97f4a7c15ull;
  for (unsigned b = 0; b < 3; ++b) for (unsigned z = 0; z < shape.z; ++z)
    for (unsigned y = 0; y < shape.y; ++y) for (unsigned x = 0; x < shape.x; ++x)
      Body()({x, y, z, shape.x, shape.y, b, threads}, in.data(), wanted.data(), p, q);
  long long *from, *to;
  cudaMalloc(&from, 8 * N);
  cudaMalloc(&to, 8 * count);
  cudaMemcpy(from, in.data(), 8 * N, cudaMemcpyHostToDevice);
  cudaMemset(to, 0, 8 * count);
  kernel<Body><<<3, shape>>>(from, to, p, q);
  cudaMemcpy(got.data(), to, 8 * count, cudaMemcpyDeviceToHost);
  printf("%d %s\\n", seed, got == wanted ? "same" : "differs");
  cudaFree(from);
  cudaFree(to);
}
"""
TYPES = ("unsigned char", "short", "int", "unsigned", "long long")
SHAPES = ("256", "100", "33", "16, 16", "8, 8", "24, 5", "7, 3, 2", "32, 4, 2", "1, 40", "1024")


class _Kernel:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []
        self.names = 0

    def pick(self, *choices):
        return choices[int(self.random.random() * len(choices))]

    def uniform(self):
        return self.pick("p", "q", "3", "8", "16", "32", "100", "(int)t.width", *self.counters[-1:])

    def index(self, depth):
        if not depth:
            return self.pick("(int)t.x", "t.x", "id", "(unsigned)id", "rank", *self.counters)
        a, u = self.index(depth - 1), self.uniform()
        divisor = self.pick("p", "q", "-p", "3", "8", "12", "16", "32", "(int)t.width")
        return "(" + self.pick(
            f"{a} + {u}",
            f"{a} - {u}",
            f"{u} - {a}",
            f"{a} + t.y * {self.pick('p', '16')}",
            f"{a} * {self.pick(2, 3, 4, 8, 'q')}",
            f"{a} / {divisor}",
            f"{a} % {divisor}",
            f"{a} >> {self.pick(1, 3, 4, 5)}",
            f"{a} & {self.pick(7, 15, 31, 255, '~15', '~7', 56)}",
            f"{a} ^ {self.pick(1, 16, 'q')}",
            f"({self.pick('signed char', 'unsigned char', 'short', 'int', 'long long')}){a}",
            f"{a} / {divisor} * {self.pick('q', 33)} + {a} % {divisor}",
            f"{a} < {u} ? {a} : {u}",
        ) + ")"  # fmt: skip

    def test(self):
        a = self.index(self.pick(0, 1, 1, 2))
        return self.pick(f"{a} < {self.uniform()}", f"{a} % 3 != 0", f"{a} == {self.uniform()}")

    def statement(self, depth, may_meet):
        self.names += 1
        name, kind = f"v{self.names}", self.pick(*TYPES)
        choice = self.pick("load", "load", "parts", "store", "branch", "loop", "loop", "meet")
        if choice == "meet" and may_meet:
            return f"const auto {name} = {self.index(2)}; MEET; h += at((const int*)in, {name});"
        if choice == "parts":
            count = self.pick(2, 3, 4, 8)
            reads = (f"h = h * 31 + {name}[{k}];" for k in range(count) if self.pick(0, 1, 1))
            start = f"const auto* {name} = (const {kind}*)in + i * {count};"
            body = " ".join([start, *reads])
            return f"if (long long i = {self.index(1)}; i >= 0 && i < 400) {{ {body} }}"
        if choice == "branch" and depth:
            return f"if ({self.test()}) {{ {self.block(depth - 1, False)} }} else {{ h += 5; }}"
        if choice == "loop" and depth:
            start, step, end = self.pick(
                ("0", "1", "q % 5 + 1"), ("rank", "t.threads", "1500"), ("t.x % 32", "32", "p * 3"),
                ("0", "1", "(int)t.x % 4"),
            )  # fmt: skip
            self.counters.append(name)
            body = self.block(depth - 1, may_meet and end == "q % 5 + 1")
            leave = "" if "MEET" in body else self.pick("", "", f"if ({self.test()}) break;")
            self.counters.pop()
            loop = f"for (; {name} < {end}; {name} += {step}) {{ {body} {leave} }}"
            return f"int {name} = {start}; {loop} h += at(in, {name});"
        if choice == "store" and self.names < 9:
            count = self.pick(1, 1, 2, 3, 4, 8)
            place = self.pick("id", "(3 * t.threads - 1 - id)")
            writes = (
                f"{name}[{k}] = h + {k};" for k in range(count) if not k or self.pick(0, 1, 1)
            )
            area = f"({kind}*)(out + {self.names} * 8 * 3 * t.threads)"
            return f"auto* {name} = {area} + {place} * {count}; {' '.join(writes)}"
        return f"h = h * 31 + at((const {kind}*)in, {self.index(self.pick(1, 2, 2, 3))});"

    def block(self, depth, may_meet):
        return "\n".join(self.statement(depth, may_meet) for _ in range(self.pick(1, 2, 3) + depth))


def program(seeds):
    bodies, launches = [], []
    for seed in seeds:
        kernel = _Kernel(seed)
        bodies.append(f"""struct Body{seed} {{
__host__ __device__ void operator()(Place t, const long long* in, long long* out, int p, int q) {{
const int rank = (t.z * t.height + t.y) * t.width + t.x, id = t.block * t.threads + rank;
unsigned long long h = 1;
{kernel.block(2, True)}
out[id] = h;
}} }};""")
        shape, p, q = kernel.pick(*SHAPES), kernel.pick(2, 9, 20, 64), kernel.pick(1, 5, 17, 48)
        launches.append(f"test<Body{seed}>({seed}, dim3({shape}), {p}, {q});")
    return "\n".join([HARNESS, *bodies, "int main() {", *launches, "}\n"])
