// Shares the blocks of a launch among operating-system threads.
#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

#include "worker.h"

namespace cuforge {
namespace {

constexpr double kDeadlockSeconds = 3;
constexpr unsigned kMostWorkers = 32;  // unless blocks wait for each other
// Waking a worker costs more than running this many threads of a small kernel.
constexpr std::uint64_t kThreadsWorthSharing = 512;

struct ChildLaunch {
  Grid grid;
  std::vector<Line> arguments;
};

}  // namespace

struct Job {
  const Grid* grid;
  std::uint64_t block_count;
  std::uint64_t number;
  std::atomic<bool> failed{false};
  std::atomic<bool> may_have_blocks{true};  // spares a small launch the lock
  // The pool's mutex guards the rest.
  BlockRange unclaimed{};
  std::vector<BlockRange> returned{};
  std::vector<Worker*> active{};
  unsigned wanted = 0;  // workers that are still to join
  bool admits_others = false;
  KernelFault fault{};
  std::vector<ChildLaunch> children{};
  std::uint64_t at_barrier = 0;
  std::uint64_t barriers_passed = 0;
};

namespace {

// The Worker of a thread that launches, and a mark of the thread that had it last.
struct Caller {
  Worker* worker = new Worker;
  std::uint64_t mark = 0;
};

struct Pool {
  std::mutex mutex;
  std::condition_variable job_posted;
  std::condition_variable job_changed;
  std::vector<Job*> jobs;
  unsigned idle = 0;
  unsigned wanted = 0;  // by all jobs together
  std::vector<Caller> spare_callers;
  std::uint64_t marks = 0;
};

// Never destroyed: idle workers outlive main.
Pool& pool() {
  static Pool* const instance = new Pool;
  return *instance;
}

bool has_unclaimed(const Job& job) {
  return job.unclaimed.next < job.unclaimed.end || !job.returned.empty();
}

BlockRange take_blocks(Job& job) {
  if (job.failed || !has_unclaimed(job)) return {};
  BlockRange taken;
  if (!job.returned.empty()) {
    // The lowest first: blocks that wait mostly wait for earlier ones.
    const auto first = std::min_element(job.returned.begin(), job.returned.end(),
                                        [](auto& a, auto& b) { return a.next < b.next; });
    taken = {first->next, first->next + 1};
    if (++first->next == first->end) job.returned.erase(first);
  } else {
    const std::uint64_t share = (job.unclaimed.end - job.unclaimed.next) / (4 * worker_count());
    taken = {job.unclaimed.next, job.unclaimed.next + std::clamp<std::uint64_t>(share, 1, 1024)};
    job.unclaimed.next = taken.end;
  }
  job.may_have_blocks.store(has_unclaimed(job), std::memory_order_relaxed);
  return taken;
}

void work_on(Job& job, Worker& worker, std::unique_lock<std::mutex>& lock) {
  job.active.push_back(&worker);
  worker.job = &job;
  worker.grid = job.grid;
  worker.blocks = take_blocks(job);
  worker.spinning.last_seen_stuck = 0;
  lock.unlock();
  run_blocks(worker);
  lock.lock();
  job.active.erase(std::find(job.active.begin(), job.active.end(), &worker));
  if (job.active.empty()) pool().job_changed.notify_all();
}

void helper_main() {
  this_worker = new Worker;
  catch_kernel_faults(*this_worker);
  Pool& p = pool();
  std::unique_lock<std::mutex> lock(p.mutex);
  for (;;) {
    p.job_posted.wait(lock, [&] { return p.wanted; });
    Job& job = **std::find_if(p.jobs.begin(), p.jobs.end(), [](Job* each) { return each->wanted; });
    --job.wanted;
    --p.wanted;
    --p.idle;
    work_on(job, *this_worker, lock);
    ++p.idle;
  }
}

void want_workers(Job& job, unsigned count) {
  Pool& p = pool();
  try {
    for (; p.idle < p.wanted + count; ++p.idle) std::thread(helper_main).detach();
  } catch (const std::system_error&) {
    count = p.idle - p.wanted;  // the system has no more threads to give
  }
  job.wanted += count;
  p.wanted += count;
  for (unsigned woken = 0; woken < count; ++woken) p.job_posted.notify_one();
}

void recruit(Job& job) {
  if (has_unclaimed(job) && !job.wanted && job.active.size() < kMaxResidentBlocks) {
    want_workers(job, 1);
  }
}

// Any thread may launch, and they pass their Workers on.
Caller take_caller() {
  static __thread std::uint64_t mark = 0;
  Pool& p = pool();
  if (p.spare_callers.empty()) p.spare_callers.emplace_back();
  Caller caller = p.spare_callers.back();
  p.spare_callers.pop_back();
  this_worker = caller.worker;
  if (mark == 0 || mark != caller.mark) {
    caller.mark = mark = ++p.marks;
    this_worker->fibers.reset();
    catch_kernel_faults(*this_worker);
  }
  return caller;
}

}  // namespace

__thread std::uint64_t next_launch_number = 1;

KernelFault run_grid(const Grid& grid) {
  Job job{&grid, volume(grid.config.grid), next_launch_number++};
  job.unclaimed.end = job.block_count;
  {
    Pool& p = pool();
    std::unique_lock<std::mutex> lock(p.mutex);
    p.job_changed.wait(lock, [&] {
      return std::all_of(p.jobs.begin(), p.jobs.end(), [](Job* one) { return one->admits_others; });
    });
    p.jobs.push_back(&job);
    if (job.block_count > kThreadsWorthSharing / volume(grid.config.block)) {
      want_workers(job, std::min<std::uint64_t>(worker_count(), job.block_count) - 1);
    }
    const Caller caller = take_caller();
    work_on(job, *caller.worker, lock);
    p.job_changed.wait(lock, [&] { return job.active.empty(); });
    p.spare_callers.push_back(caller);
    p.wanted -= job.wanted;
    p.jobs.erase(std::find(p.jobs.begin(), p.jobs.end(), &job));
    p.job_changed.notify_all();
  }
  // A child may start any time after its launch; tail launches come after all the others.
  const auto tail_stream = reinterpret_cast<cudaStream_t>(0x3);
  for (const bool tail : {false, true}) {
    for (ChildLaunch& child : job.children) {
      if (job.fault.error || (child.grid.config.stream == tail_stream) != tail) continue;
      child.grid.arguments = child.arguments.data();
      job.fault = run_grid(child.grid);
    }
  }
  return job.fault;
}

namespace {

unsigned usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::thread::hardware_concurrency();
}

}  // namespace

unsigned worker_count() {
  static const unsigned count = [] {
    const char* chosen = std::getenv("CUFORGE_CPU_THREADS");
    const long number = chosen ? std::strtol(chosen, nullptr, 10) : 0;
    if (number > 0) return static_cast<unsigned>(std::min<long>(number, kMaxResidentBlocks));
    return std::clamp(usable_cores(), 1u, kMostWorkers);
  }();
  return count;
}

std::size_t admit_other_launches() {
  const std::lock_guard<std::mutex> lock(pool().mutex);
  if (!std::exchange(this_worker->job->admits_others, true)) pool().job_changed.notify_all();
  return pool().jobs.size();
}

bool claim_blocks(Worker& worker) {
  if (!worker.job->may_have_blocks.load(std::memory_order_relaxed)) return false;
  const std::lock_guard<std::mutex> lock(pool().mutex);
  worker.blocks = take_blocks(*worker.job);
  return worker.blocks.next < worker.blocks.end;
}

bool job_has_failed() { return this_worker->job->failed; }

std::uint64_t launch_number() { return this_worker->job->number; }

void defer_child_launch(const Grid& grid) {
  const std::size_t size = grid.kernel->argument_bytes;
  ChildLaunch child{grid, std::vector<Line>(size / sizeof(Line) + 1)};
  std::memcpy(child.arguments.data(), grid.arguments, size);
  const std::lock_guard<std::mutex> lock(pool().mutex);
  this_worker->job->children.push_back(std::move(child));
}

void fail_kernel(int error, const char* reason) {
  if (!flags.in_kernel) std::abort();
  {
    const std::lock_guard<std::mutex> lock(pool().mutex);
    Job& job = *this_worker->job;
    if (!job.failed.exchange(true)) job.fault = {error, reason};
    pool().job_changed.notify_all();
  }
  abandon_block();
}

void recruit_worker(Worker& worker) {
  const std::lock_guard<std::mutex> lock(pool().mutex);
  Job& job = *this_worker->job;
  if (worker.blocks.next < worker.blocks.end) job.returned.push_back(worker.blocks);
  job.may_have_blocks = has_unclaimed(job);
  worker.blocks = {};
  recruit(job);
}

void wait_for_other_blocks(Worker& worker, Site site) {
  recruit_worker(worker);
  Pool& p = pool();
  std::unique_lock<std::mutex> lock(p.mutex);
  Job& job = *worker.job;
  const std::uint64_t passed = job.barriers_passed;
  if (++job.at_barrier == job.block_count) {
    job.at_barrier = 0;
    ++job.barriers_passed;
    p.job_changed.notify_all();
  }
  const auto is_over = [&] { return job.failed || job.barriers_passed != passed; };
  while (!p.job_changed.wait_for(lock, std::chrono::milliseconds(100), is_over)) {
    recruit(job);
    lock.unlock();
    note_stuck(worker, site);
    lock.lock();
  }
  lock.unlock();
  made_progress();
  worker.spinning.last_seen_stuck = 0;
  if (job.failed) abandon_block();
}

bool all_workers_stuck() {
  const std::lock_guard<std::mutex> lock(pool().mutex);
  const double now = seconds_now();
  const auto is_stuck = [&](Worker* worker) {
    return now - worker->spinning.last_seen_stuck < 1 &&
           now - worker->spinning.stuck_since > kDeadlockSeconds;
  };
  return std::all_of(pool().jobs.begin(), pool().jobs.end(), [&](Job* job) {
    return !job->wanted && std::all_of(job->active.begin(), job->active.end(), is_stuck);
  });
}

unsigned active_workers() {
  const std::lock_guard<std::mutex> lock(pool().mutex);
  return static_cast<unsigned>(this_worker->job->active.size());
}

}  // namespace cuforge
