// Schedules the threads of one block.
#include <algorithm>
#include <climits>
#include <cstring>

#include "observer.h"
#include "report.h"
#include "worker.h"

__thread uint3 threadIdx;
__thread uint3 blockIdx;
__thread dim3 blockDim;
__thread dim3 gridDim;

namespace cuforge {

__thread ThreadFlags flags;
__thread Worker* this_worker;
Observer* observer;

namespace {

// Lanes that wait at a later place get their turn after this many, in case the others wait for
// them.
constexpr unsigned kMostFavours = 256;
constexpr unsigned kAfterAllWork = UINT_MAX;  // the step of a lane that only spins

unsigned lowest(unsigned lanes) { return __builtin_ctz(lanes); }
unsigned lane_bit(const Worker& w) { return 1u << (w.current - w.threads) % warpSize; }
Thread* lanes_of(Worker& w, unsigned warp) { return w.threads + warp * warpSize; }

Context* new_fiber(Worker& w) {
  if (Context* fiber = w.fibers.take()) return fiber;
  unsupported("more waiting threads than this machine has memory for", w.grid->kernel->site);
}

void index_threads(Worker& w) {
  const dim3 shape = blockDim;
  if (std::memcmp(&shape, &w.indexed_shape, sizeof shape) == 0) return;
  w.indexed_shape = shape;
  for (unsigned rank = 0; rank < shape.x * shape.y * shape.z; ++rank) {
    w.threads[rank].index = index_of_thread(rank, shape);
  }
}

// At the block's first wait, the threads before this one have returned and the rest not started.
__attribute__((noinline)) void start_scheduling(Worker& w) {
  flags.has_fibers = true;
  index_threads(w);
  const unsigned rank = thread_rank(), count = blockDim.x * blockDim.y * blockDim.z;
  w.warp_count = (count + warpSize - 1) / warpSize;
  std::fill_n(w.warps, w.warp_count, Warp{});
  for (unsigned other = rank; other < count; ++other) {
    w.threads[other].fiber = nullptr;
    Warp& warp = w.warps[other / warpSize];
    warp.ready = warp.live |= 1u << other % warpSize;
  }
  w.current = &w.threads[rank];
  w.current->fiber = w.first_fiber;
  w.current->stack_top = w.first_stack_top;
  w.current_warp = rank / warpSize;
  w.warps[w.current_warp].ready &= ~lane_bit(w);
  w.live = count - rank;
  w.arrived = w.votes = 0;
  w.barrier_spans_grid = w.barrier_has_vote = false;
}

// A sweep keeps no books: the threads before the running one are at the barrier, the rest ready.
__attribute__((noinline)) void end_sweep(Worker& w) {
  w.current = flags.sweep;
  flags.sweep = flags.sweep_end = nullptr;
  w.arrived = w.current - w.threads;
  w.current_warp = w.arrived / warpSize;
  for (unsigned warp = 0; warp < w.current_warp; ++warp) w.warps[warp].ready = 0;
  w.warps[w.current_warp].ready &= ~(lane_bit(w) * 2 - 1);
}

inline Worker& scheduling_worker() {
  Worker& w = *this_worker;
  if (__builtin_expect(!flags.has_fibers, false)) start_scheduling(w);
  if (flags.sweep) end_sweep(w);
  return w;
}

bool same_place(const Thread& a, const Thread& b) {
  return a.site.step == b.site.step && a.site.line == b.site.line;
}

bool is_earlier(const Thread& a, const Thread& b) { return a.site.step < b.site.step; }

void release_converged(Warp& warp, Thread* lanes) {
  const Thread* first = &lanes[lowest(warp.converging)];
  for (unsigned rest = warp.converging; rest; rest &= rest - 1) {
    if (is_earlier(lanes[lowest(rest)], *first)) first = &lanes[lowest(rest)];
  }
  const bool all = warp.favoured >= kMostFavours;
  do {
    unsigned group = 0;
    for (unsigned rest = warp.converging; rest; rest &= rest - 1) {
      if (same_place(lanes[lowest(rest)], *first)) group |= rest & -rest;
    }
    for (unsigned rest = group; rest; rest &= rest - 1) lanes[lowest(rest)].result = group;
    warp.ready |= group;
    warp.converging &= ~group;
    if (warp.converging) first = &lanes[lowest(warp.converging)];
  } while (all && warp.converging);
  warp.favoured = warp.converging ? warp.favoured + 1 : 0;
}

// Warps take turns, so that one that spins cannot keep out the one that it waits for.
__attribute__((noinline)) void move_to_next_warp(Worker& w) {
  for (unsigned tried = 0; tried < w.warp_count; ++tried) {
    if (++w.current_warp == w.warp_count) w.current_warp = 0;
    Warp& warp = w.warps[w.current_warp];
    if (!warp.ready && warp.converging) release_converged(warp, lanes_of(w, w.current_warp));
    if (warp.ready) return;
  }
  report_block_deadlock(w);
}

inline Thread& take_next_thread(Worker& w) {
  if (!w.warps[w.current_warp].ready) move_to_next_warp(w);
  unsigned& ready = w.warps[w.current_warp].ready;
  Thread& next = lanes_of(w, w.current_warp)[lowest(ready)];
  ready &= ready - 1;
  w.current = &next;
  threadIdx = next.index;
  return next;
}

inline void wait_for_turn(Worker& w) {
  Context* from = w.current->fiber;
  Thread& next = take_next_thread(w);
  if (__builtin_expect(!next.fiber, false)) next.fiber = new_fiber(w);
  if (next.fiber != from) switch_fiber(from, next.fiber);
}

__attribute__((noinline)) void release_barrier(Worker& w) {
  if (observer) observer->barrier_opens(w);
  if (w.barrier_spans_grid) wait_for_other_blocks(w, w.current->site);
  if (w.barrier_has_vote) w.last_vote = w.votes + ((w.live - w.votes) << 16);
  w.arrived = w.votes = 0;
  w.barrier_spans_grid = w.barrier_has_vote = false;
  for (unsigned warp = 0; warp < w.warp_count; ++warp) w.warps[warp].ready = w.warps[warp].live;
  w.current_warp = 0;
  if (w.live == blockDim.x * blockDim.y * blockDim.z) {
    flags.sweep = w.threads;
    flags.sweep_end = w.threads + w.live - 1;
  }
}

void try_to_gather(Warp& warp, Thread* lanes, unsigned mask) {
  const unsigned group = mask & warp.live;
  if ((warp.gathering & group) != group) return;
  unsigned long long values[warpSize] = {};
  for (unsigned rest = group; rest; rest &= rest - 1) {
    if ((lanes[lowest(rest)].mask & warp.live) != group) return;
    values[lowest(rest)] = lanes[lowest(rest)].value;
  }
  for (unsigned rest = group; rest; rest &= rest - 1) {
    Thread& lane = lanes[lowest(rest)];
    lane.result = group;
    if (lane.values) std::memcpy(lane.values, values, sizeof values);
  }
  if (observer) observer->lanes_met((lanes - this_worker->threads) / warpSize, mask);
  warp.gathering &= ~group;
  warp.ready |= group;
}

// False when it was the block's last. A thread that has returned no longer holds up the others.
bool retire_thread(Worker& w) {
  made_progress();
  if (flags.sweep) end_sweep(w);
  if (--w.live == 0) return false;
  Warp& warp = w.warps[w.current_warp];
  Thread* lanes = lanes_of(w, w.current_warp);
  warp.live &= ~lane_bit(w);
  for (unsigned rest = warp.gathering; rest; rest &= rest - 1) {
    if (warp.gathering & rest & -rest) try_to_gather(warp, lanes, lanes[lowest(rest)].mask);
  }
  if (w.arrived == w.live) release_barrier(w);
  return true;
}

bool start_next_block(Worker& w) {
  flags.has_fibers = false;
  if (w.blocks.next == w.blocks.end && !claim_blocks(w)) return false;
  const std::uint64_t rank = w.blocks.next++;
  const dim3 shape = gridDim;
  if (rank < shape.x) {
    blockIdx = {static_cast<unsigned>(rank), 0, 0};
  } else {
    const std::uint64_t row = rank / shape.x;
    blockIdx = {static_cast<unsigned>(rank % shape.x), static_cast<unsigned>(row % shape.y),
                static_cast<unsigned>(row / shape.y)};
  }
  threadIdx = {0, 0, 0};
  if (observer) observer->block_starts();
  made_progress();
  return true;
}

// Runs the block's threads from threadIdx on, or only that one once any has had to wait.
void run_threads(const Worker& w) {
  const auto run = w.grid->kernel->run_thread;
  const void* const arguments = w.grid->arguments;
  const dim3 shape = blockDim;
  for (uint3 thread = threadIdx; thread.z < shape.z; ++thread.z, thread.y = 0) {
    for (; thread.y < shape.y; ++thread.y, thread.x = 0) {
      for (threadIdx = thread; thread.x < shape.x; threadIdx.x = ++thread.x) {
        run(arguments);
        if (flags.has_fibers) return;
      }
    }
  }
}

// Whenever a fiber is started or unparked, threadIdx names a thread that has not started.
void fiber_main() {
  Worker& w = *this_worker;
  const char* const stack_top = static_cast<const char*>(__builtin_frame_address(0));
  for (;;) {
    Context* const self = flags.has_fibers ? w.current->fiber : w.first_fiber;
    (flags.has_fibers ? w.current->stack_top : w.first_stack_top) = stack_top;
    flags.is_split ? run_split_block(w) : run_threads(w);
    Context* next = nullptr;
    if (flags.has_fibers && retire_thread(w)) {
      Thread& thread = take_next_thread(w);
      next = thread.fiber;
      if (!next) thread.fiber = self;
    } else {
      w.first_fiber = self;
      if (!start_next_block(w)) next = w.home;
    }
    if (next) {
      w.fibers.park(self);
      switch_fiber(self, next);
    }
  }
}

unsigned wait_converged(Worker& w, const Site& site) {
  Thread& self = *w.current;
  self.site = site;
  w.warps[w.current_warp].converging |= lane_bit(w);
  wait_for_turn(w);
  return self.result;
}

__attribute__((noinline)) void wait_polling(const Site& site, unsigned step, const void* state) {
  Worker& w = scheduling_worker();
  watch_for_stall(w, site, static_cast<const char*>(state));
  wait_converged(w, {site.file, site.line, step});
}

// Its frame holds the kernel's registers and nothing of the scheduler's, so that the stack from
// `marker` up is the thread's whole state.
__attribute__((noinline)) void poll(const Site& site, unsigned step) {
  __builtin_unwind_init();
  const std::uint64_t marker = 0;
  if (!flags.is_split) wait_polling(site, step, &marker);
}

}  // namespace

Worker::Worker() : fibers(fiber_main) {}

void run_blocks(Worker& w) {
  blockDim = w.grid->config.block;
  gridDim = w.grid->config.grid;
  if (!start_next_block(w)) return;
  bind_variables(w);
  flags.is_split = prepare_split_blocks(w);
  w.home = w.fibers.enter();
  w.first_fiber = new_fiber(w);
  flags.in_kernel = true;
  switch_fiber(w.home, w.first_fiber);
  flags = ThreadFlags{};
  if (w.abandoned) {
    w.fibers.reset();
    std::fill_n(w.stack_used, kMaxThreadsPerBlock, 0);
  }
  w.abandoned = false;
  w.fibers.leave();
}

void abandon_block() {
  Worker& w = *this_worker;
  w.abandoned = true;
  switch_fiber(flags.has_fibers ? w.current->fiber : w.first_fiber, w.home);
  __builtin_unreachable();
}

}  // namespace cuforge

using namespace cuforge;

void cuforge_barrier(const Site& site) {
  Thread* const self = flags.sweep;
  if (__builtin_expect(self != flags.sweep_end, true)) {
    self->site = site;
    flags.sweep = self + 1;
    threadIdx = self[1].index;
    return switch_fiber(self->fiber, self[1].fiber);
  }
  Worker& w = scheduling_worker();
  w.current->site = site;
  if (++w.arrived == w.live) release_barrier(w);
  wait_for_turn(w);
}

unsigned cuforge_vote(unsigned yes, const Site& site) {
  Worker& w = scheduling_worker();
  w.barrier_has_vote = true;
  w.votes += yes;
  cuforge_barrier(site);
  return w.last_vote;
}

void cuforge_sync_grid(const Site& site) {
  if (!cuforge_is_cooperative()) {
    fail_kernel(719, "a grid can sync only after cudaLaunchCooperativeKernel");
  }
  scheduling_worker().barrier_spans_grid = true;
  cuforge_barrier(site);
}

bool cuforge_is_cooperative() { return this_worker->grid->config.cooperative; }

unsigned cuforge_gather(unsigned mask, unsigned long long value, unsigned long long* values,
                        const Site& site) {
  Worker& w = scheduling_worker();
  if (!(mask & lane_bit(w))) {
    warn_of_own_lane(site);
    mask = wait_converged(w, site);
  }
  Thread& self = *w.current;
  self.site = site;
  self.mask = mask;
  self.value = value;
  self.values = values;
  Warp& warp = w.warps[w.current_warp];
  warp.gathering |= lane_bit(w);
  try_to_gather(warp, lanes_of(w, w.current_warp), mask);
  wait_for_turn(w);
  return self.result;
}

void cuforge_sync_warp(unsigned mask, const Site& site) { cuforge_gather(mask, 0, nullptr, site); }

unsigned cuforge_shuffle(unsigned mask, unsigned value, unsigned source, const Site& site) {
  unsigned long long values[warpSize];
  cuforge_gather(mask, value, values, site);
  return static_cast<unsigned>(values[source % warpSize]);
}

unsigned cuforge_ballot(unsigned mask, unsigned yes, const Site& site) {
  unsigned long long values[warpSize];
  cuforge_gather(mask, yes, values, site);
  unsigned lanes = 0;
  for (int lane = 0; lane < warpSize; ++lane) lanes |= static_cast<unsigned>(values[lane]) << lane;
  return lanes;
}

unsigned cuforge_converge(const Site& site) {
  return flags.is_split ? 1u << lane_id() : wait_converged(scheduling_worker(), site);
}

void cuforge_spin(const Site& site) {
  flags.fruitless = 0;
  cuforge::poll(site, kAfterAllWork);
}

// The lowering adds the calls of these two.
extern "C" {

// Like cuforge_converge, at the end of a loop that may be waiting for another thread.
void cuforge_poll(const Site& site) { cuforge::poll(site, site.step); }

// Follows an atomic operation, a fence or a volatile store. One that changes nothing, such as a
// failed atomicCAS, may be the test of a waiting loop.
void cuforge_tried(bool changed, const Site& site) {
  if (changed) return made_progress();
  if (++flags.fruitless >= 32) cuforge_spin(site);
}
}
