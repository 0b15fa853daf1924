// What course.cu and opencl.cpp share: each kernel's launch and right answer, and the timing.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <vector>

using Floats = std::vector<float>;

// Every kernel reads arrays a and b and writes c, each of `count` floats, and is given `n`.
struct Workload {
  const char* name;
  int count, n;
  unsigned grid[2], block[2];
  void (*answer)(const Floats& a, const Floats& b, Floats& c, int n);
  float tolerance = 0;  // Relative. The inputs are small integers, so sums are exact in any order.
};

namespace answers {

inline void add(const Floats& a, const Floats& b, Floats& c, int n) {
  for (int i = 0; i < n; ++i) c[i] = a[i] + b[i];
}

inline void product(const Floats& a, const Floats& b, Floats& c, int n) {
  for (int row = 0; row < n; ++row) {
    for (int k = 0; k < n; ++k) {
      for (int x = 0; x < n; ++x) c[row * n + x] += a[row * n + k] * b[k * n + x];
    }
  }
}

inline void reduce(const Floats& a, const Floats&, Floats& c, int n) {
  for (int i = 0; i < n; ++i) c[i / 256] += a[i];
}

inline void stencil(const Floats& a, const Floats&, Floats& c, int n) {
  for (int y = 1; y < n - 1; ++y) {
    for (int i = y * n + 1; i < (y + 1) * n - 1; ++i) {
      c[i] = 0.25f * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n]) - a[i];
    }
  }
}

inline void scan(const Floats& a, const Floats&, Floats& c, int n) {
  for (int i = 0; i < n; ++i) c[i] = a[i] + (i % 256 ? c[i - 1] : 0);
}

inline void transpose(const Floats& a, const Floats&, Floats& c, int n) {
  for (int y = 0; y < n; ++y) {
    for (int x = 0; x < n; ++x) c[x * n + y] = a[y * n + x];
  }
}

inline void softmax(const Floats& a, const Floats&, Floats& c, int n) {
  for (size_t row = 0; row < a.size(); row += n) {
    double sum = 0;
    for (int x = 0; x < n; ++x) sum += c[row + x] = std::exp(a[row + x]);
    for (int x = 0; x < n; ++x) c[row + x] /= sum;
  }
}

}  // namespace answers

constexpr int kMega = 1 << 20;

inline const Workload kWorkloads[] = {
    {"add", 16 * kMega, 16 * kMega, {16 * kMega / 256, 1}, {256, 1}, answers::add},
    {"matmul", 512 * 512, 512, {32, 32}, {16, 16}, answers::product},
    {"reduce", 16 * kMega, 16 * kMega, {16 * kMega / 256, 1}, {256, 1}, answers::reduce},
    {"stencil", 4096 * 4096, 4096, {256, 256}, {16, 16}, answers::stencil},
    {"scan", 4 * kMega, 4 * kMega, {4 * kMega / 256, 1}, {256, 1}, answers::scan},
    {"transpose", 2048 * 2048, 2048, {64, 64}, {32, 8}, answers::transpose},
    {"register_matmul", 512 * 512, 512, {8, 8}, {16, 16}, answers::product},
    {"softmax", 4096 * 1024, 1024, {4096, 1}, {256, 1}, answers::softmax, 1e-4f},
    {"shuffle_reduce", 16 * kMega, 16 * kMega, {16 * kMega / 256, 1}, {256, 1}, answers::reduce},
};

// From 0 to 7, with no pattern that would hide a wrong index.
inline Floats small_integers(int count, unsigned state) {
  Floats values(count);
  for (float& value : values) value = (state = state * 1664525 + 1013904223) >> 29;
  return values;
}

// Prints the name, the best elapsed and the best CPU time in ms, and "ok" or "WRONG".
template <class Launch>
bool time_workload(const Workload& work, int runs) {
  const Floats a = small_integers(work.count, 1), b = small_integers(work.count, 2);
  Floats result(work.count), expected(work.count);
  Launch launch(work, a, b, result);
  double elapsed = INFINITY, cpu = INFINITY;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t cpu_start = std::clock();
    launch.run();
    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
    cpu = std::min(cpu, (std::clock() - cpu_start) * 1e3 / CLOCKS_PER_SEC);
    elapsed = std::min(elapsed, took.count());
  }
  launch.read(result);
  work.answer(a, b, expected, work.n);
  const bool right = std::equal(
      result.begin(), result.end(), expected.begin(),
      [&](float x, float y) { return std::fabs(x - y) <= work.tolerance * std::fabs(y); });
  std::printf("%-16s %9.3f %9.3f %s\n", work.name, elapsed, cpu, right ? "ok" : "WRONG");
  std::fflush(stdout);
  return right;
}

// The arguments are a kernel's name or "all", and the number of runs.
template <class Launch>
int time_workloads(int argc, char** argv) {
  const char* name = argc > 1 ? argv[1] : "all";
  const int runs = argc > 2 ? std::atoi(argv[2]) : 3;
  int timed = 0, wrong = 0;
  for (const Workload& work : kWorkloads) {
    const bool chosen = !std::strcmp(name, "all") || !std::strcmp(name, work.name);
    if (runs < 1 || !chosen || !Launch::has(work)) continue;
    ++timed;
    wrong += !time_workload<Launch>(work, runs);
  }
  if (timed) return wrong != 0;
  std::fprintf(stderr, "usage: %s [KERNEL [RUNS]]\nkernels: all", argv[0]);
  for (const Workload& work : kWorkloads) {
    if (Launch::has(work)) std::fprintf(stderr, " %s", work.name);
  }
  std::fputc('\n', stderr);
  return 2;
}
