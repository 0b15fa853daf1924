// The scheduler's own state: a Job is one running launch, and a Worker runs its blocks one by one.
//
// A block's threads run in a plain loop until one has to wait. From then on each has a fiber, and
// the waiting thread hands over directly to the next that can run.
#pragma once

#include <atomic>
#include <cstdint>

#include "fibers.h"
#include "grid.h"
#include "split.h"

namespace cuforge {

// One bit for each lane. A live lane in none of the others is running, or at the block's barrier.
struct Warp {
  unsigned live;
  unsigned ready;
  unsigned converging;
  unsigned gathering;
  unsigned favoured;  // times in a row that some converging lanes went on while others waited
};

struct BlockRange {
  std::uint64_t next = 0;
  std::uint64_t end = 0;
};

// What a thread's stack looked like at its last few polls.
struct PollHistory {
  std::uint64_t states[4];
  unsigned count;
};

struct Spinning {
  unsigned polls = 0;
  unsigned unchanged = 0;  // polls in a row at which the thread stood exactly as before
  bool watching = false;
  double fruitless_since = 0;
  std::atomic<double> stuck_since{0};
  std::atomic<double> last_seen_stuck{0};
  PollHistory history[kMaxThreadsPerBlock];
};

struct Job;

struct Worker {
  Job* job = nullptr;
  const Grid* grid = nullptr;
  BlockRange blocks;
  FiberPool fibers;
  Context* home = nullptr;
  Context* first_fiber = nullptr;  // runs the loop while the block has no others
  const char* first_stack_top = nullptr;
  bool abandoned = false;

  Thread* current = nullptr;
  unsigned current_warp = 0;
  unsigned warp_count = 0;
  unsigned live = 0;
  unsigned arrived = 0;
  bool barrier_spans_grid = false;
  bool barrier_has_vote = false;
  unsigned votes = 0;
  unsigned last_vote = 0;
  dim3 indexed_shape{0, 0, 0};
  Warp warps[kMaxThreadsPerBlock / warpSize];
  Thread threads[kMaxThreadsPerBlock];
  Spinning spinning;

  char* shared_end = nullptr;  // a block's shared memory lies before it, and nothing after
  SplitBlock split;
  unsigned stack_used[kMaxThreadsPerBlock] = {};  // by recursion, as a GPU would count it
  std::vector<Line> child_arguments[kMaxThreadsPerBlock];
  char signal_stack[128 * 1024];

  Worker();
};

extern __thread Worker* this_worker;

// block.cpp

// Runs blocks of the job until none is left or the launch has failed.
void run_blocks(Worker& worker);
// Leaves the block where it stands, for good.
[[noreturn]] void abandon_block();

// binding.cpp

// Tells the kernel's code where this worker keeps its built-in and shared variables.
void bind_variables(Worker& worker);

// job.cpp

bool claim_blocks(Worker& worker);
bool job_has_failed();
std::uint64_t launch_number();
void defer_child_launch(const Grid& grid);
// Lets another operating-system thread start a block that this one may be waiting for.
void recruit_worker(Worker& worker);
void wait_for_other_blocks(Worker& worker, Site site);
// Launches run one at a time, until the running one waits and calls this. Returns how many run.
std::size_t admit_other_launches();
// Whether every worker of every job has been provably stuck for some seconds.
bool all_workers_stuck();
unsigned active_workers();

// stalls.cpp

double seconds_now();
// Called at each poll of a waiting loop: finds a block that waits for another, or for ever.
// The thread's state lies on its stack, from `state` up.
void watch_for_stall(Worker& worker, Site site, const char* state);
// Called again and again while a worker cannot go on; ends the program once no worker can.
void note_stuck(Worker& worker, Site site);
[[noreturn]] void report_absent_lane(Site site, unsigned lane, Site elsewhere);
[[noreturn]] void report_block_deadlock(const Worker& worker);

// faults.cpp

// Turns a crash in a kernel on this thread into fail_kernel.
void catch_kernel_faults(Worker& worker);

}  // namespace cuforge
