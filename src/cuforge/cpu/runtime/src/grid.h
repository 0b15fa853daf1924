// Between the runtime API and the scheduler.
#pragma once

#include <cstdint>
#include <optional>

#include "launch.h"

namespace cuforge {

constexpr unsigned kMaxThreadsPerBlock = 1024;
constexpr unsigned kMaxResidentBlocks = 1024;  // also the limit of a cooperative launch
constexpr std::size_t kMaxSharedPerBlock = 227 * 1024;

inline std::uintptr_t as_number(const volatile void* address) {
  return reinterpret_cast<std::uintptr_t>(address);
}

inline std::uint64_t volume(dim3 shape) { return std::uint64_t{shape.x} * shape.y * shape.z; }

inline uint3 index_of_thread(unsigned rank, dim3 shape) {
  return {rank % shape.x, rank / shape.x % shape.y, rank / shape.x / shape.y};
}

inline std::uint64_t block_rank() {
  return (std::uint64_t{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

// The scheduler provides these.

struct KernelFault {
  int error = 0;  // a sticky cudaError_t, or 0
  const char* reason = "";
};

// Runs a valid launch, and all that it launches in turn, to its end.
KernelFault run_grid(const Grid& grid);
// The number of this thread's next launch. What kernels print is kept in the order of these.
extern __thread std::uint64_t next_launch_number;
unsigned worker_count();

// Writes what kernels have printed, as a GPU does whenever the host waits for it.
void flush_device_output();
// What recursion may take of a thread's stack.
inline std::size_t& device_stack_limit() {
  static std::size_t limit = 1024;
  return limit;
}
// What malloc in device code may hand out in all.
std::size_t& device_heap_limit();
bool is_in_device_heap(const void* address);

// The runtime API provides these.

// Starts all queued work, since one of this many running launches waits for something. Returns
// nothing while the host or other work may still end that wait, and else the seconds to allow for
// host threads that the API cannot see.
std::optional<double> start_work_beside_stall(std::size_t launches);

}  // namespace cuforge
