// OpenMP for the host code of .cu files, where gcc links the program.
//
// clang calls LLVM's OpenMP library, and gcc links its own. These are the entry points of the first
// in terms of the second, so a program has one pool of threads and one set of omp_* functions. The
// linker takes this object only for a program that uses them.
#ifndef __clang__

#include <algorithm>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <type_traits>
#include <utility>

using Count = unsigned long long;

extern "C" {
int omp_get_thread_num();
int omp_get_num_threads();
void GOMP_parallel(void (*)(void*), void*, unsigned threads, unsigned flags);
void GOMP_parallel_start(void (*)(void*), void*, unsigned threads);
void GOMP_parallel_end();
void GOMP_barrier();
void GOMP_critical_start();
void GOMP_critical_end();
void GOMP_critical_name_start(void**);
void GOMP_critical_name_end(void**);
bool GOMP_single_start();
void* GOMP_single_copy_start();
void GOMP_single_copy_end(void*);
bool GOMP_loop_ull_static_start(bool, Count, Count, Count, Count, Count*, Count*);
decltype(GOMP_loop_ull_static_start) GOMP_loop_ull_dynamic_start, GOMP_loop_ull_guided_start,
    GOMP_loop_ull_ordered_static_start, GOMP_loop_ull_ordered_dynamic_start,
    GOMP_loop_ull_ordered_guided_start;
bool GOMP_loop_ull_runtime_start(bool, Count, Count, Count, Count*, Count*);
decltype(GOMP_loop_ull_runtime_start) GOMP_loop_ull_ordered_runtime_start;
bool GOMP_loop_ull_runtime_next(Count*, Count*);
decltype(GOMP_loop_ull_runtime_next) GOMP_loop_ull_ordered_runtime_next;
void GOMP_loop_end_nowait();
void GOMP_ordered_start();
void GOMP_ordered_end();
void GOMP_task(void (*)(void*), void*, void (*)(void*, void*), long size, long alignment,
               bool may_defer, unsigned flags, void** depend, int priority, void* detach);
void GOMP_taskwait();
void GOMP_taskgroup_start();
void GOMP_taskgroup_end();
}

// clang's lock for a critical section with no name.
extern void* unnamed_lock[4] __asm__(".gomp_critical_user_.var");
void* unnamed_lock[4];

namespace {

using Site = void*;  // a source location, which only tools read

constexpr std::size_t kMostCaptures = 256;

struct Region {
  void (*body)();
  void* captures[kMostCaptures];
};

thread_local unsigned next_team_size;  // 0 for the default

template <std::size_t>
using Capture = void*;

// The caller removes the arguments, so a body does not mind getting more than it takes.
template <std::size_t... index>
void call_body(const Region& region, std::index_sequence<index...>) {
  int thread = omp_get_thread_num();
  const auto body = reinterpret_cast<void (*)(int*, int*, Capture<index>...)>(region.body);
  body(&thread, &thread, region.captures[index]...);
}

void run_region(void* region) {
  call_body(*static_cast<Region*>(region), std::make_index_sequence<kMostCaptures>{});
}

Region read_region(void (*body)(), int count, va_list captures) {
  if (count > int{kMostCaptures}) {
    std::fprintf(stderr, "cuforge: an OpenMP region uses over %zu variables\n", kMostCaptures);
    std::abort();
  }
  Region region{body, {}};
  for (int index = 0; index < count; ++index) region.captures[index] = va_arg(captures, void*);
  return region;
}

// LLVM's numbers for schedules. With `ordered`, each is higher by kOrdered.
enum Schedule {
  kStaticChunked = 33,
  kStatic = 34,
  kDynamic = 35,
  kGuided = 36,
  kRuntime = 37,
  kStaticSimd = 45,
  kOrdered = 32,
  kDistributeChunked = 91,
  kWithoutModifiers = 0xffff,
};

// Gives this thread its first chunk. clang numbers the iterations from 0 to `*upper`.
template <class Index>
void share_statically(int schedule, int* is_last, Index* lower, Index* upper,
                      std::make_signed_t<Index>* stride, Count chunk) {
  schedule &= kWithoutModifiers;
  const bool is_alone = schedule >= kDistributeChunked;  // the host has one team
  const Count thread = is_alone ? 0 : omp_get_thread_num();
  const Count threads = is_alone ? 1 : omp_get_num_threads();
  const Count count = Count(*upper - *lower) + 1;
  Count first, size;
  if (schedule == kStaticChunked || schedule == kStaticSimd || schedule == kDistributeChunked) {
    size = std::clamp<Count>(chunk, 1, count);
    first = std::min(thread * size, count);
    *stride = std::min(size * threads, count);
    *is_last = (count - 1) / size % threads == thread;
  } else {
    size = count / threads + (thread < count % threads);
    first = thread * (count / threads) + std::min(thread, count % threads);
    *stride = count;
    *is_last = size && first + size == count;
  }
  *lower += first;
  *upper = *lower + std::min(size, count - first) - 1;
}

// A loop whose chunks are handed out as it runs. One in a nested region stacks on it.
struct Loop {
  Loop* outer;
  Count base, count, first, end;
  bool is_ordered, has_chunk, is_new;
};

thread_local Loop* current_loop;

void start_loop(int schedule, Count base, Count count, Count chunk) {
  schedule &= kWithoutModifiers;
  const bool ordered = schedule >= kStaticChunked + kOrdered;
  schedule -= ordered ? kOrdered : 0;
  Loop& loop = *(current_loop = new Loop{current_loop, base, count, 0, 0, ordered, false, true});
  if (schedule == kRuntime) {
    const auto start = ordered ? GOMP_loop_ull_ordered_runtime_start : GOMP_loop_ull_runtime_start;
    loop.has_chunk = start(true, 0, count, 1, &loop.first, &loop.end);
    return;
  }
  auto start = ordered ? GOMP_loop_ull_ordered_static_start : GOMP_loop_ull_static_start;
  if (schedule == kDynamic) {
    start = ordered ? GOMP_loop_ull_ordered_dynamic_start : GOMP_loop_ull_dynamic_start;
  } else if (schedule == kGuided) {
    start = ordered ? GOMP_loop_ull_ordered_guided_start : GOMP_loop_ull_guided_start;
  } else if (schedule != kStaticChunked) {
    chunk = 0;
  }
  loop.has_chunk = start(true, 0, count, 1, chunk, &loop.first, &loop.end);
}

template <class Index>
int next_chunk(int* is_last, Index* lower, Index* upper, std::make_signed_t<Index>* stride) {
  Loop& loop = *current_loop;
  if (!std::exchange(loop.is_new, false)) {
    // These two go by the schedule that the loop started with.
    const auto next =
        loop.is_ordered ? GOMP_loop_ull_ordered_runtime_next : GOMP_loop_ull_runtime_next;
    loop.has_chunk = next(&loop.first, &loop.end);
  }
  if (!loop.has_chunk) {
    GOMP_loop_end_nowait();
    delete std::exchange(current_loop, loop.outer);
    return 0;
  }
  *lower = loop.base + loop.first;
  *upper = loop.base + loop.end - 1;
  *stride = 1;
  *is_last = loop.end == loop.count;
  return 1;
}

// The start of what clang fills in for a task; its private variables follow.
struct Task {
  void* shared;
  int (*body)(int, Task*);
  int part;
  int (*destroy)(int, Task*);  // null unless a private variable has a destructor
};

struct Running {
  Task* task;
  bool goes_on;
};

thread_local Running running;

void finish(Task* task) {
  if (task->destroy) task->destroy(0, task);
  std::free(task);
}

void run_task(void* handle) {
  Task* task = *static_cast<Task**>(handle);
  const Running outer = std::exchange(running, {task, true});
  while (std::exchange(running.goes_on, false)) task->body(omp_get_thread_num(), task);
  running = outer;
  finish(task);
}

int submit(Task* task, bool may_defer) {
  if (task == running.task) {  // an untied task submits itself to go on with its next part
    running.goes_on = true;
  } else {
    GOMP_task(run_task, &task, nullptr, sizeof task, alignof(Task*), may_defer, 0, nullptr, 0,
              nullptr);
  }
  return 0;
}

}  // namespace

extern "C" {

int __kmpc_global_thread_num(Site) { return omp_get_thread_num(); }
void __kmpc_push_num_threads(Site, int, int count) { next_team_size = count; }
void __kmpc_push_proc_bind(Site, int, int) {}
void __kmpc_push_num_teams(Site, int, int, int) {}

void __kmpc_fork_call(Site, int count, void (*body)(), ...) {
  va_list captures;
  va_start(captures, body);
  Region region = read_region(body, count, captures);
  va_end(captures);
  GOMP_parallel(run_region, &region, std::exchange(next_team_size, 0), 0);
}

void __kmpc_fork_teams(Site, int count, void (*body)(), ...) {
  va_list captures;
  va_start(captures, body);
  Region region = read_region(body, count, captures);
  va_end(captures);
  run_region(&region);
}

void __kmpc_serialized_parallel(Site, int) {
  next_team_size = 0;
  GOMP_parallel_start(nullptr, nullptr, 1);
}

void __kmpc_end_serialized_parallel(Site, int) { GOMP_parallel_end(); }

#define CUFORGE_LOOPS(suffix, Index)                                                           \
  void __kmpc_for_static_init_##suffix(Site, int, int schedule, int* is_last, Index* lower,    \
                                       Index* upper, std::make_signed_t<Index>* stride, Index, \
                                       Index chunk) {                                          \
    share_statically(schedule, is_last, lower, upper, stride, chunk);                          \
  }                                                                                            \
  void __kmpc_dispatch_init_##suffix(Site, int, int schedule, Index lower, Index upper, Index, \
                                     Index chunk) {                                            \
    start_loop(schedule, lower, Count(upper - lower) + 1, chunk);                              \
  }                                                                                            \
  int __kmpc_dispatch_next_##suffix(Site, int, int* is_last, Index* lower, Index* upper,       \
                                    std::make_signed_t<Index>* stride) {                       \
    return next_chunk(is_last, lower, upper, stride);                                          \
  }                                                                                            \
  void __kmpc_dispatch_fini_##suffix(Site, int) {}

CUFORGE_LOOPS(4, std::int32_t)
CUFORGE_LOOPS(4u, std::uint32_t)
CUFORGE_LOOPS(8, std::int64_t)
CUFORGE_LOOPS(8u, std::uint64_t)

void __kmpc_for_static_fini(Site, int) {}
void __kmpc_dispatch_deinit(Site, int) {}
void __kmpc_ordered(Site, int) { GOMP_ordered_start(); }
void __kmpc_end_ordered(Site, int) { GOMP_ordered_end(); }

void __kmpc_barrier(Site, int) { GOMP_barrier(); }
void __kmpc_flush(Site) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
int __kmpc_master(Site, int) { return omp_get_thread_num() == 0; }
void __kmpc_end_master(Site, int) {}
int __kmpc_masked(Site, int, int filter) { return omp_get_thread_num() == filter; }
void __kmpc_end_masked(Site, int) {}
int __kmpc_single(Site, int) { return GOMP_single_start(); }
void __kmpc_end_single(Site, int) {}

// The one with no name excludes those of the program's .cpp files too.
void __kmpc_critical(Site, int, void** lock) {
  lock == unnamed_lock ? GOMP_critical_start() : GOMP_critical_name_start(lock);
}

void __kmpc_critical_with_hint(Site, int, void** lock, unsigned) {
  __kmpc_critical(nullptr, 0, lock);
}

void __kmpc_end_critical(Site, int, void** lock) {
  lock == unnamed_lock ? GOMP_critical_end() : GOMP_critical_name_end(lock);
}

// The answer 1 has each thread add its own part, between this and the call that ends it.
int __kmpc_reduce_nowait(Site, int, int, std::size_t, void*, void*, void** lock) {
  GOMP_critical_name_start(lock);
  return 1;
}

int __kmpc_reduce(Site, int, int, std::size_t, void*, void*, void** lock) {
  GOMP_critical_name_start(lock);
  return 1;
}

void __kmpc_end_reduce_nowait(Site, int, void** lock) { GOMP_critical_name_end(lock); }

void __kmpc_end_reduce(Site, int, void** lock) {
  GOMP_critical_name_end(lock);
  GOMP_barrier();
}

// gcc's library lets the first to arrive publish, so that one is given a place for the source.
void __kmpc_copyprivate(Site, int, std::size_t, void* own, void (*copy)(void*, void*),
                        int is_source) {
  void* place;
  void** source = static_cast<void**>(GOMP_single_copy_start());
  if (!source) GOMP_single_copy_end(source = &place);
  if (is_source) *source = own;
  GOMP_barrier();
  if (!is_source) copy(own, *source);
  GOMP_barrier();
}

// As with OMP_CANCELLATION unset.
int __kmpc_cancel(Site, int, int) { return 0; }
int __kmpc_cancellationpoint(Site, int, int) { return 0; }

int __kmpc_cancel_barrier(Site, int) {
  GOMP_barrier();
  return 0;
}

Task* __kmpc_omp_task_alloc(Site, int, int, std::size_t size, std::size_t shared_size,
                            int (*body)(int, Task*)) {
  size = (size + 15) & ~std::size_t{15};
  auto* task = static_cast<Task*>(std::calloc(1, size + shared_size));
  if (!task) std::abort();
  task->shared = reinterpret_cast<char*>(task) + size;
  task->body = body;
  return task;
}

int __kmpc_omp_task(Site, int, Task* task) { return submit(task, true); }
void __kmpc_omp_task_begin_if0(Site, int, Task*) {}
void __kmpc_omp_task_complete_if0(Site, int, Task* task) { finish(task); }

// Tasks with dependences run at once, which is an order that meets them all.
int __kmpc_omp_task_with_deps(Site, int, Task* task, int, void*, int, void*) {
  return submit(task, false);
}

void __kmpc_omp_taskwait_deps_51(Site, int, int, void*, int, void*, int) {}

// One task takes the whole loop. Its bounds, its step and the mark of the last chunk lie in a row.
void __kmpc_taskloop(Site, int, Task* task, int, std::uint64_t* lower, std::uint64_t*, std::int64_t,
                     int, int, std::uint64_t, void*) {
  *reinterpret_cast<int*>(lower + 3) = 1;
  submit(task, false);
}

int __kmpc_omp_taskwait(Site, int) {
  GOMP_taskwait();
  return 0;
}

int __kmpc_omp_taskyield(Site, int, int) { return 0; }
void __kmpc_taskgroup(Site, int) { GOMP_taskgroup_start(); }
void __kmpc_end_taskgroup(Site, int) { GOMP_taskgroup_end(); }

}  // extern "C"

#endif
