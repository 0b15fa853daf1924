// Launches from a kernel.
#include <algorithm>

#include "observer.h"
#include "report.h"
#include "worker.h"

using namespace cuforge;

namespace {

bool is_within_limits(const Grid& grid) {
  const dim3 blocks = grid.config.grid, threads = grid.config.block;
  const std::uint64_t count = volume(threads);
  return count && std::max({threads.x, threads.y, threads.z * 16}) <= kMaxThreadsPerBlock &&
         count <= std::min(kMaxThreadsPerBlock, grid.kernel->max_threads) && blocks.x && blocks.y &&
         blocks.z && blocks.x <= 0x7fffffff && std::max(blocks.y, blocks.z) <= 65535 &&
         grid.config.shared <= grid.kernel->max_dynamic_shared;
}

}  // namespace

extern "C" {

// Each thread has its own, since computing the arguments may let other threads run.
void* cudaGetParameterBuffer(std::size_t, std::size_t size) {
  std::vector<Line>& buffer = this_worker->child_arguments[thread_rank()];
  buffer.resize(size / sizeof(Line) + 1);
  if (observer) observer->heap_allocated(buffer.data(), size);
  return buffer.data();
}

void cuforge_launch(const Kernel* kernel, const void* arguments, const dim3& blocks,
                    const dim3& threads, unsigned shared, unsigned long long stream,
                    const Site& site) {
  if (observer) observer->heap_freed(arguments);
  const auto handle = reinterpret_cast<cudaStream_t>(stream);
  const Grid grid{kernel, {blocks, threads, shared, handle, false, site}, arguments};
  if (is_within_limits(grid)) return defer_child_launch(grid);
  report({"invalid-launch-config", "warning",
          "a launch from a kernel did not run: its grid or block is zero or beyond the limits",
          "Keep a block within 1024 threads, and skip a launch that has no work.", site,
          kernel->name});
}
}
