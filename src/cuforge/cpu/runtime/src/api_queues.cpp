#include "api_queues.h"

#include <algorithm>
#include <cstdlib>
#include <list>
#include <system_error>
#include <thread>

namespace cuforge::api {

using namespace std::chrono_literals;

struct Queue {
  struct Entry {
    Work work;
    Marks after;
    std::uint64_t number;
    std::uint64_t tick;  // at which it was added
    Clock::time_point added;
  };

  Ordering ordering;
  std::list<Entry> entries{};
  std::uint64_t finished = 0;
  std::uint64_t due = 0;  // up to this count, work may run in the background
  unsigned polls = 0;     // since it was last empty
  std::size_t bytes_held = 0;
  bool is_running = false;  // its first entry
  Clock::time_point time{};

  std::uint64_t count() const { return finished + entries.size(); }
};

namespace {

constexpr std::size_t kMostEntries = 1024;  // in one queue
constexpr std::size_t kMostBytesHeld = 64 << 20;
constexpr std::size_t kMostBusyQueues = 256;

// The grace period is counted in ticks, so that a debugger or a busy machine, which stop the whole
// process, do not use it up. It passes slowly while the host waits, and so cannot be spinning.
constexpr std::chrono::microseconds kLongestTick = 16ms, kShortestTick = 50us;
constexpr std::uint64_t kWeightOfFreeTick = 16;
constexpr std::uint64_t kGrace = 4 * kWeightOfFreeTick;

// A few queries show the same on every run. More are a loop.
constexpr unsigned kPollsBeforeStart = 16;
constexpr double kSecondsForAnotherThread = 20;
constexpr int kTicksBeforeExit = 10;

struct Queues {
  std::vector<std::shared_ptr<Queue>> busy;
  std::list<Queue::Entry> spare;  // so that a launch allocates nothing
  std::uint64_t added = 0;
  std::uint64_t finished = 0;
  std::size_t running = 0;
  std::condition_variable work_finished;
  unsigned waiting_hosts = 0;
  bool is_timed = false;

  std::uint64_t ticks = 0;
  std::chrono::microseconds tick = kLongestTick;
  bool has_timer = false;
  std::condition_variable work_added;
  unsigned idle_runners = 0;
  std::condition_variable work_is_due;

  std::uint64_t stalls = 0;
  std::uint64_t finished_at_last_stall = 0;
};

// Never destroyed: the threads in the background outlive main.
Queues& all_queues() {
  static Queues* const instance = new Queues;
  return *instance;
}

struct Running {
  std::uint64_t number;  // 0 outside any work
  Clock::duration delay;
};

thread_local Running running = {};

// Of two streams that may both go on, the later work goes first: that shows a missing wait between
// them. Host functions keep their order, since programs print from them.
Queue* preferred(Queue* a, Queue* b) {
  if (!a || !b) return a ? a : b;
  const auto rank = [](const Queue* queue) {
    const Queue::Entry& next = queue->entries.front();
    const auto number = static_cast<std::int64_t>(next.number);
    return next.work.type == cudaGraphNodeTypeHost ? -number : number;
  };
  return rank(a) > rank(b) ? a : b;
}

bool are_reached(const Marks& marks) {
  return std::all_of(marks.begin(), marks.end(), [](const Mark& one) { return one.is_reached(); });
}

Queue* next_toward(const Marks& marks);

// A queue whose first entry can start now and brings this one further, or null.
Queue* next_toward(Queue& queue) {
  if (queue.is_running) return nullptr;
  const Marks& after = queue.entries.front().after;
  return are_reached(after) ? &queue : next_toward(after);
}

Queue* next_toward(const Marks& marks) {
  Queue* best = nullptr;
  for (const Mark& mark : marks) {
    if (!mark.is_reached()) best = preferred(best, next_toward(*mark.queue));
  }
  return best;
}

Queue* next_due() {
  Queue* best = nullptr;
  for (const auto& queue : all_queues().busy) {
    if (queue->due > queue->finished) best = preferred(best, next_toward(*queue));
  }
  return best;
}

void run_first(Queue& queue) {
  Queues& all = all_queues();
  Queue::Entry& entry = queue.entries.front();
  const bool is_timed = all.is_timed;
  running = {entry.number, {}};
  if (is_timed) {
    queue.time = std::max(queue.time, entry.added);
    for (const Mark& mark : entry.after) queue.time = std::max(queue.time, mark.queue->time);
    running.delay = Clock::now() - queue.time;
  }
  next_launch_number = entry.number << 24;  // with room for a graph's kernels, and their children
  queue.is_running = true;
  ++all.running;
  perform(entry.work);
  --all.running;
  queue.is_running = false;
  if (is_timed) queue.time = time_in_queue();
  running = {};

  queue.bytes_held -= entry.work.bytes_held;
  entry.work.run = nullptr;
  entry.after.clear();
  all.spare.splice(all.spare.begin(), queue.entries, queue.entries.begin());
  ++queue.finished;
  ++all.finished;
  all.work_finished.notify_all();
  if (!queue.entries.empty()) return;
  queue.polls = 0;
  all.busy.erase(std::find_if(all.busy.begin(), all.busy.end(),
                              [&](auto& one) { return one.get() == &queue; }));
}

[[noreturn]] void runner_main() {
  Queues& all = all_queues();
  const Locked locked;
  for (;;) {
    while (Queue* queue = next_due()) {
      --all.idle_runners;
      run_first(*queue);
      ++all.idle_runners;
    }
    sleep_on(all.work_is_due);
  }
}

// A runner that is busy may stay so, in a kernel or host function that waits.
void start_due_work() {
  Queues& all = all_queues();
  if (!next_due()) return;
  if (all.idle_runners) return all.work_is_due.notify_one();
  try {
    std::thread(runner_main).detach();
    ++all.idle_runners;
  } catch (const std::system_error&) {
    // The system has no more threads to give. The next tick tries again.
  }
}

void start_all_work() {
  for (const auto& queue : all_queues().busy) queue->due = queue->count();
  start_due_work();
}

// Returns whether the grace period of any work has ended.
bool end_grace_periods() {
  bool has_ended = false;
  for (const auto& queue : all_queues().busy) {
    std::uint64_t count = queue->finished;
    for (const Queue::Entry& entry : queue->entries) {
      if (all_queues().ticks - entry.tick < kGrace) break;
      ++count;
    }
    has_ended |= queue->due <= queue->finished && count > queue->finished && !queue->is_running;
    queue->due = std::max(queue->due, count);
  }
  return has_ended;
}

[[noreturn]] void timer_main() {
  Queues& all = all_queues();
  const Locked locked;
  for (;;) {
    const Clock::time_point idle_since = Clock::now();
    while (all.busy.empty()) sleep_on(all.work_added);
    // A host that leaves the device idle for so long was computing, not spinning.
    if (Clock::now() - idle_since > kLongestTick) all.tick = kLongestTick;
    {
      const auto tick = all.tick;
      const Unlocked unlocked;
      std::this_thread::sleep_for(tick);
    }
    all.ticks += all.waiting_hosts ? 1 : kWeightOfFreeTick;
    // A host that spins for one result after another gets them ever sooner, until it waits again.
    if (end_grace_periods() && !all.waiting_hosts) all.tick = std::max(all.tick / 2, kShortestTick);
    start_due_work();
  }
}

// Runs what is left, for its faults and for the warning that its output is lost. As on a GPU, a
// kernel that still waits does not keep the program from ending.
void finish_at_exit() {
  if (running.number || on_device()) return;
  Queues& all = all_queues();
  const Locked locked;
  for (const auto& queue : all.busy) {
    for (Queue::Entry& entry : queue->entries) {
      // What a host function uses may be gone.
      const bool has_started = queue->is_running && &entry == &queue->entries.front();
      if (entry.work.type == cudaGraphNodeTypeHost && !has_started) entry.work.run = nullptr;
    }
  }
  for (int idle_ticks = 0; !all.busy.empty() && idle_ticks < kTicksBeforeExit;) {
    const std::uint64_t finished = all.finished, stalls = all.stalls;
    start_all_work();
    sleep_on(all.work_finished, 100ms);
    const bool works = std::any_of(all.busy.begin(), all.busy.end(), [](const auto& queue) {
      return queue->is_running && queue->entries.front().work.type != cudaGraphNodeTypeHost;
    });
    idle_ticks = all.finished != finished || (works && all.stalls == stalls) ? 0 : idle_ticks + 1;
  }
}

void start_timer() {
  all_queues().has_timer = true;
  flush_device_output();  // sets up the warning of lost output, which has to come after the work
  std::atexit(finish_at_exit);
  std::thread(timer_main).detach();
}

// The other queues that the legacy default stream's rule makes this one wait for.
Marks implicit_waits(const Queue& queue) {
  Marks marks;
  if (queue.ordering == Ordering::non_blocking) return marks;
  for (const auto& other : all_queues().busy) {
    if (other->ordering != queue.ordering && other->ordering != Ordering::non_blocking)
      marks.push_back(end_of(other));
  }
  return marks;
}

}  // namespace

std::shared_ptr<Queue> make_queue(Ordering ordering) {
  return std::make_shared<Queue>(Queue{ordering});
}

bool Mark::is_reached() const { return !queue || queue->finished >= count; }

Mark end_of(const std::shared_ptr<Queue>& queue) { return {queue, queue->count()}; }

bool make_room(const std::shared_ptr<Queue>& queue) {
  const auto& busy = all_queues().busy;
  const bool is_full = queue->entries.size() >= kMostEntries || queue->bytes_held >= kMostBytesHeld;
  if (running.number || (!is_full && busy.size() <= kMostBusyQueues)) return false;
  finish({end_of(is_full ? queue : busy.front())});
  return true;
}

std::uint64_t enqueue(const std::shared_ptr<Queue>& queue, Work&& work, const Mark& after) {
  Queues& all = all_queues();
  if (!all.has_timer) start_timer();
  if (all.spare.empty()) all.spare.emplace_back();
  Queue::Entry& entry = all.spare.front();
  entry.work = std::move(work);
  entry.after = implicit_waits(*queue);
  if (!after.is_reached()) entry.after.push_back(after);
  entry.number = ++all.added;
  entry.tick = all.ticks;
  if (all.is_timed) entry.added = Clock::now();

  if (all.busy.empty()) all.work_added.notify_one();
  if (queue->entries.empty()) all.busy.push_back(queue);
  queue->bytes_held += entry.work.bytes_held;
  queue->entries.splice(queue->entries.end(), all.spare, all.spare.begin());
  return entry.number;
}

Marks unfinished(const std::shared_ptr<Queue>& queue) {
  Marks marks = queue->ordering == Ordering::legacy ? implicit_waits(*queue) : Marks{};
  if (!queue->entries.empty()) marks.push_back(end_of(queue));
  return marks;
}

void finish(const Marks& marks) {
  if (on_device()) return;
  require(!running.number, "a host function cannot wait for the device", cudaErrorNotPermitted);
  Queues& all = all_queues();
  ++all.waiting_hosts;
  while (!are_reached(marks)) {
    if (Queue* queue = next_toward(marks)) {
      all.tick = kLongestTick;
      run_first(*queue);
    } else {
      sleep_on(all.work_finished);
    }
  }
  --all.waiting_hosts;
}

void finish_all_work() {
  Marks marks;
  for (const auto& queue : all_queues().busy) marks.push_back(end_of(queue));
  finish(marks);
}

bool poll(const Marks& marks) {
  if (are_reached(marks)) return true;
  for (const auto& [queue, count] : marks) {
    if (queue && ++queue->polls > kPollsBeforeStart) queue->due = std::max(queue->due, count);
  }
  if (!all_queues().running) start_due_work();
  // A loop of polls must leave the lock, and a core, to the work.
  if (all_queues().running || next_due()) sleep_on(all_queues().work_finished, kShortestTick);
  return false;
}

std::uint64_t running_work_number() { return running.number; }

Clock::time_point time_in_queue() { return Clock::now() - running.delay; }
void start_timing_work() { all_queues().is_timed = true; }

}  // namespace cuforge::api

std::optional<double> cuforge::start_work_beside_stall(std::size_t launches) {
  using namespace api;
  Queues& all = all_queues();
  const Locked locked;
  ++all.stalls;
  start_all_work();
  const bool has_moved = std::exchange(all.finished_at_last_stall, all.finished) != all.finished;
  if (has_moved || !all.waiting_hosts || all.running > launches || next_due()) return std::nullopt;
  return another_thread_may_signal ? kSecondsForAnotherThread : 0;
}
