// The state of the kernel's thread that runs, and what the runtime itself asks of the scheduler.
//
// One operating-system thread runs one block at a time, so `__thread` means "of this block".
#pragma once

#include <cuforge/threads.h>

#include "fiber_switch.h"

extern __thread uint3 threadIdx;
extern __thread uint3 blockIdx;
extern __thread dim3 blockDim;
extern __thread dim3 gridDim;

namespace cuforge {

// The scheduler's record of a thread, once its block has had to wait.
struct Thread {
  Context* fiber;  // null until it starts
  uint3 index;
  Site site;  // where it waits
  const char* stack_top;
  unsigned mask;    // of the gather that it waits in
  unsigned result;  // of that gather or converge
  unsigned long long value;
  unsigned long long* values;
};

struct ThreadFlags {
  bool in_kernel;
  bool is_split;       // the block runs as loops over its threads, so none of them can wait
  bool has_fibers;     // a thread of this block has waited, so they now run one by one
  bool progressed;     // something changed that another thread may be waiting for
  unsigned fruitless;  // polls since then
  // While a whole block goes from one barrier to the next: the running thread, and the last.
  Thread* sweep;
  Thread* sweep_end;
};

extern __thread ThreadFlags flags;

inline bool on_device() { return flags.in_kernel; }

inline unsigned thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

inline unsigned lane_id() { return thread_rank() % warpSize; }

inline void made_progress() {
  flags.progressed = true;
  flags.fruitless = 0;
}

// Ends the launch with a sticky cudaError_t.
[[noreturn]] void fail_kernel(int error, const char* reason);

// For where the CPU device cannot give a GPU's answer. `unsupported` is an error and ends the
// program; `may_differ` is a warning, once for each site.
[[noreturn]] void unsupported(const char* feature, Site site);
void may_differ(const char* message, const char* fix, Site site);

}  // namespace cuforge
