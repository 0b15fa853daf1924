// Runs a block of a kernel that the lowering has split into regions; see lowering/splitting/.
//
// Each thread has a state: the region that it is to run next. The earliest region runs first, for
// all of its threads together, as loops over rows of neighbours.
#pragma once

#include <cstdint>

#include "grid.h"

namespace cuforge {

// Threads with one y and z, and x from `first` to before `end`.
struct Row {
  std::uint32_t first, end, y, z;
  std::uint32_t start;  // the rank of the thread with x = 0
};

// The start of a block's storage. Each array is a line longer than it need be, so that they do not
// compete for the same cache sets.
struct SplitStorage {
  std::uint8_t states[kMaxThreadsPerBlock + 64];
  // The operands and the result of a wait.
  std::uint32_t masks[kMaxThreadsPerBlock + 16];
  std::uint32_t values[kMaxThreadsPerBlock + 16];
  std::uint32_t sources[kMaxThreadsPerBlock + 16];
  std::uint32_t results[kMaxThreadsPerBlock + 16];
};

constexpr unsigned kReturned = 255;  // the state of a thread that has no more to do

struct SplitBlock {
  // Lowered code reads these five.
  SplitStorage* storage = nullptr;
  const Row* rows;  // of the threads that run now
  const Row* rows_end;
  std::uint32_t first;  // the rank of the first of them
  std::uint32_t limit;  // the earliest state among the others

  std::size_t storage_bytes = 0;
  dim3 shape{0, 0, 0};
  unsigned count = 0;  // of threads
  bool runs_all;       // in which case `running` is not kept
  std::uint32_t running[kMaxThreadsPerBlock / warpSize];
  Row all_rows[kMaxThreadsPerBlock];
  Row some_rows[kMaxThreadsPerBlock];

  unsigned existing_lanes(unsigned warp) const {
    const unsigned rest = count - warp * warpSize;
    return rest >= warpSize ? ~0u : (1u << rest) - 1;
  }

  unsigned running_lanes(unsigned warp) const {
    return runs_all ? existing_lanes(warp) : running[warp];
  }
};

struct Worker;

// Returns false where the worker's launch is to run thread by thread.
bool prepare_split_blocks(Worker& worker);
void run_split_block(Worker& worker);

}  // namespace cuforge
