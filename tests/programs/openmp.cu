// OpenMP in host code. Prints the name of each construct that gives a wrong result, and "done".
#include <omp.h>

#include <cstdio>
#include <set>
#include <string>
#include <vector>

#define CHECK(name, condition) \
  if (!(condition)) std::printf("%s\n", name)
#define PRAGMA(text) _Pragma(#text)

// Each iteration runs once, the last one is known, and `ordered` keeps the order.
#define LOOP(Index, ...)                                                                   \
  for (const Index count : {0, 1, 3, 4, 5, 101}) {                                         \
    std::vector<int> runs(count), order;                                                   \
    long sum = 0, last = -1;                                                               \
    PRAGMA(omp parallel for schedule(__VA_ARGS__) reduction(+ : sum) lastprivate(last))    \
    for (Index i = 0; i < count; ++i) ++runs[i], sum += i + 1, last = i;                   \
    CHECK(#__VA_ARGS__, runs == std::vector<int>(count, 1) && (!count || last + 1 == count)); \
    CHECK(#__VA_ARGS__ " sum", sum == long(count * (count + 1) / 2));                      \
    PRAGMA(omp parallel for schedule(__VA_ARGS__) ordered)                                 \
    for (Index i = 0; i < count; ++i) {                                                    \
      PRAGMA(omp ordered)                                                                  \
      order.push_back(i);                                                                  \
    }                                                                                      \
    for (Index i = 0; i < count; ++i) CHECK(#__VA_ARGS__ " ordered", order.at(i) == i);    \
  }

void loops() {
  LOOP(int, static)
  LOOP(int, static, 2)
  LOOP(int, static, 1000)
  LOOP(long long, dynamic)
  LOOP(int, guided, 3)
  LOOP(int, runtime)
  LOOP(int, auto)
  unsigned long long total = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
  for (std::size_t outer = 0; outer < 10; ++outer) {
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
    for (unsigned inner = 0; inner < 10; ++inner) total += outer * inner;
  }
  CHECK("nested", total == 45 * 45);
}

void teams() {
  std::set<int> threads;
  int singles = 0, masters = 0, sections = 0, copied = 0, alone = 0;
#pragma omp parallel num_threads(3)
  {
#pragma omp critical
    threads.insert(omp_get_thread_num());
#pragma omp barrier
    CHECK("barrier", threads.size() == 3);
    int own = 0;
#pragma omp single copyprivate(own)
    own = 7, ++singles;
#pragma omp critical(named)
    copied += own;
#pragma omp master
    ++masters;
#pragma omp sections reduction(+ : sections)
    {
      sections += 1;
#pragma omp section
      sections += 2;
    }
    CHECK("sections", sections == 3);
#pragma omp parallel if (false)
#pragma omp atomic
    alone += omp_get_num_threads() + omp_get_thread_num();
  }
  CHECK("single", singles == 1 && masters == 1 && copied == 21);
  CHECK("if", alone == 3);
}

int fibonacci(int n) {
  if (n < 2) return n;
  int first, second;
#pragma omp task shared(first) if (n > 5)
  first = fibonacci(n - 1);
#pragma omp task shared(second) untied
  second = fibonacci(n - 2);
#pragma omp taskwait
  return first + second;
}

void tasks() {
  int number = 0, last = 0;
  std::string chain;
#pragma omp parallel
#pragma omp single
  {
    number = fibonacci(15);
    for (std::string word : {"one word too long to be kept inline,", " two"}) {
#pragma omp task depend(inout : chain) firstprivate(word)
      chain += word;
    }
#pragma omp taskloop lastprivate(last)
    for (int i = 0; i < 10; ++i) last = i;
  }
  CHECK("tasks", number == 610 && last == 9);
  CHECK("depend", chain == "one word too long to be kept inline, two");
}

int main() {
  omp_set_num_threads(4);
  loops();
  teams();
  tasks();
  std::puts("done");
}
