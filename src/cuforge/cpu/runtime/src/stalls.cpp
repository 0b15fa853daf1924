// Tells a thread that waits from one that works, and reports those that would wait for ever.
//
// A loop that polls a flag may well be doing useful work. It is only stuck when its registers and
// stack are the same at every poll, so that nothing but another thread can ever end it.
#include <algorithm>
#include <chrono>
#include <cstring>
#include <string>
#include <thread>

#include "report.h"
#include "worker.h"

namespace cuforge {
namespace {

constexpr unsigned kPollsBetweenLooks = 2048;
constexpr unsigned kPollsBetweenNaps = 256;
constexpr double kPatienceSeconds = 0.1;  // before a busy loop, too, gets another block started
// Shorter waits are mostly for another block of the same launch.
constexpr double kSecondsBeforeOtherWork = 0.002;
constexpr double kSecondsWithoutHope = 2;
constexpr double kSuspicionSeconds = 30;

std::uint64_t hash_stack(const char* bottom, const char* top) {
  std::uint64_t hash = 0, word;
  for (const char* at = bottom; at + sizeof word <= top; at += sizeof word) {
    std::memcpy(&word, at, sizeof word);
    hash = (hash ^ word ^ hash >> 32) * 0x9e3779b97f4a7c15;
  }
  return hash;
}

bool stands_as_before(Worker& w, const char* bottom) {
  const std::uint64_t state = hash_stack(bottom, w.current->stack_top);
  PollHistory& history = w.spinning.history[w.current - w.threads];
  const std::uint64_t* end = history.states + history.count;
  if (std::find<const std::uint64_t*>(history.states, end, state) != end) return true;
  if (history.count == std::size(history.states)) return false;
  history.states[history.count++] = state;
  return true;
}

std::optional<double> start_other_work() { return start_work_beside_stall(admit_other_launches()); }

void warn_of_long_wait(const Worker& w, Site site) {
  report({"cpu-deadlock", "warning", "this loop has polled for 30 s, and no thread has finished",
          "If it waits for another thread, check that one sets the value. Ctrl-C ends it.", site,
          w.grid->kernel->name});
}

__attribute__((noinline)) void look_closer(Worker& w, Site site) {
  Spinning& s = w.spinning;
  if (job_has_failed()) abandon_block();
  const double now = seconds_now();
  if (s.fruitless_since == 0) s.fruitless_since = now;
  // One recruit for each period of patience, or busy loops would start all the blocks at once.
  static std::atomic<double> last_recruit{0};
  if (now - s.fruitless_since > kPatienceSeconds && now - last_recruit > kPatienceSeconds / 10) {
    last_recruit = now;
    recruit_worker(w);
    start_other_work();
  }
  if (now - s.fruitless_since > kSuspicionSeconds) warn_of_long_wait(w, site);
  for (unsigned rank = 0; rank < w.warp_count * warpSize; ++rank) s.history[rank].count = 0;
  s.watching = true;
  s.unchanged = 0;
}

__attribute__((noinline)) void nap(Worker& w, Site site) {
  if (job_has_failed()) abandon_block();
  std::this_thread::sleep_for(std::chrono::microseconds(50 * active_workers()));
  // The first nap may be enough for a lock's holder to get its core back.
  if (w.spinning.last_seen_stuck != 0) recruit_worker(w);
  note_stuck(w, site);
}

std::string block_name() {
  return "block (" + std::to_string(blockIdx.x) + ", " + std::to_string(blockIdx.y) + ", " +
         std::to_string(blockIdx.z) + ")";
}

}  // namespace

double seconds_now() {
  using Clock = std::chrono::steady_clock;
  static const Clock::time_point start = Clock::now();
  return 10 + std::chrono::duration<double>(Clock::now() - start).count();  // 0 means "never"
}

void watch_for_stall(Worker& w, Site site, const char* state) {
  Spinning& s = w.spinning;
  if (flags.progressed) {
    flags.progressed = s.watching = false;
    s.polls = 0;
    s.fruitless_since = 0;
    s.last_seen_stuck.store(0, std::memory_order_relaxed);
  } else if (!s.watching) {
    if (++s.polls % kPollsBetweenLooks == 0) look_closer(w, site);
  } else if (!stands_as_before(w, state)) {
    s.watching = false;
    s.last_seen_stuck.store(0, std::memory_order_relaxed);
  } else if (++s.unchanged > 6 * w.live && s.unchanged % kPollsBetweenNaps == 0) {
    nap(w, site);
  }
}

void note_stuck(Worker& w, Site site) {
  const double now = seconds_now();
  if (now - w.spinning.last_seen_stuck > 1) w.spinning.stuck_since = now;
  w.spinning.last_seen_stuck = now;
  if (now - w.spinning.stuck_since < kSecondsBeforeOtherWork) return;
  // The last time at which the host, or work that is no kernel, could have ended the wait.
  static std::atomic<double> last_hope{0};
  const std::optional<double> allowance = start_other_work();
  if (!allowance) last_hope = now;
  if (!all_workers_stuck()) return;
  if (!allowance && now - w.spinning.stuck_since > kSuspicionSeconds) warn_of_long_wait(w, site);
  if (!allowance || now - last_hope < kSecondsWithoutHope + *allowance) return;
  report_and_exit({"cpu-deadlock", "error",
                   "deadlock: " + block_name() + " waits here for what no thread will do",
                   "Check that some thread sets the value or frees the lock. A kernel cannot "
                   "wait for later work in its own stream, or for a host that waits for it. At "
                   "most 1024 of its blocks are resident at a time.",
                   site, w.grid->kernel->name});
}

void report_absent_lane(Site site, unsigned lane, Site elsewhere) {
  report_and_exit({"cpu-deadlock", "error",
                   "deadlock in " + block_name() +
                       ": a warp function waits for its mask, but lane " + std::to_string(lane) +
                       " waits at line " + std::to_string(elsewhere.line),
                   "Have every lane in the mask make the call with that mask, or compute the mask "
                   "with __ballot_sync before the branch.",
                   site, this_worker->grid->kernel->name});
}

void report_block_deadlock(const Worker& w) {
  unsigned warp = 0;
  while (warp + 1 < w.warp_count && !w.warps[warp].gathering) ++warp;
  const Warp& lanes = w.warps[warp];
  const Thread* const threads = w.threads + warp * warpSize;
  const Thread& waiter = threads[__builtin_ctz(lanes.gathering | 1u << 31)];
  unsigned lane = 0;
  for (; lane + 1 < warpSize; ++lane) {
    const bool has_joined = (lanes.gathering >> lane & 1) && threads[lane].mask == waiter.mask;
    if (((waiter.mask & lanes.live) >> lane & 1) && !has_joined) break;
  }
  report_absent_lane(waiter.site, lane, threads[lane].site);
}

}  // namespace cuforge
