// Cooperative groups' tiles of more than one warp.
#include <cstring>

#include "grid.h"
#include "observer.h"

namespace cuforge {
namespace {

struct TileBarrier {
  unsigned arrived;
  unsigned round;
};

// Tiles nest as the nodes of a binary tree, and are numbered so.
__thread TileBarrier barriers[kMaxThreadsPerBlock / warpSize];
__thread const void* offered[kMaxThreadsPerBlock];

}  // namespace
}  // namespace cuforge

using namespace cuforge;

void cuforge_sync_tile(unsigned first, unsigned count, const Site& site) {
  volatile TileBarrier& barrier = barriers[(kMaxThreadsPerBlock + first) / count];
  const unsigned round = barrier.round, arrived = barrier.arrived + 1;
  barrier.arrived = arrived % count;
  made_progress();
  if (arrived == count && observer) observer->warps_met(first / warpSize, count / warpSize);
  if (arrived == count) barrier.round = round + 1;
  while (barrier.round == round) cuforge_spin(site);
}

void cuforge_shuffle_in_tile(unsigned first, unsigned count, const void* own, void* result,
                             unsigned size, unsigned source, const Site& site) {
  offered[thread_rank()] = own;
  cuforge_sync_tile(first, count, site);
  std::memcpy(result, offered[source], size);
  cuforge_sync_tile(first, count, site);
}
