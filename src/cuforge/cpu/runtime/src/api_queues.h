// The work that streams hold, and the threads that run it. Callers hold the API's lock.
//
// Work runs as late as CUDA allows, so that a missing wait shows on every run: a host thread that
// waits runs what its wait covers, and nothing else. Threads in the background run the work that
// the host polls for, that a kernel may be waiting for, or that has been left for a grace period.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <vector>

#include "api_work.h"

namespace cuforge::api {

// How a queue is ordered against the legacy default stream.
enum class Ordering { legacy, blocking, non_blocking };

// It outlives its stream for as long as it has work.
struct Queue;
std::shared_ptr<Queue> make_queue(Ordering ordering);

// The first `count` pieces of work that a queue was given. Without a queue, it is always reached.
struct Mark {
  std::shared_ptr<Queue> queue;
  std::uint64_t count = 0;

  bool is_reached() const;
};

using Marks = std::vector<Mark>;

Mark end_of(const std::shared_ptr<Queue>& queue);

// Runs work if too much is queued, and returns whether it did. Like every wait, that lets go of the
// lock.
bool make_room(const std::shared_ptr<Queue>& queue);
// Adds work that also waits for `after`, and returns its number, which is never 0.
std::uint64_t enqueue(const std::shared_ptr<Queue>& queue, Work&& work, const Mark& after = {});
// What a wait for this queue covers, of the work that has not finished.
Marks unfinished(const std::shared_ptr<Queue>& queue);

void finish(const Marks& marks);
void finish_all_work();
// Returns whether the marks are reached. Once it is asked again and again, the work starts.
bool poll(const Marks& marks);

// 0 where this thread runs no work.
std::uint64_t running_work_number();

using Clock = std::chrono::steady_clock;
// What the time would be for the running work, if its queue had started all work without delay.
Clock::time_point time_in_queue();
// That takes readings of the clock for all work, so it is done only once a program asks.
void start_timing_work();

}  // namespace cuforge::api
