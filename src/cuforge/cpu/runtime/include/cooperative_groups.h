// Cooperative groups: how to get one, and how to divide it.
#pragma once

#ifdef __CUDACC__

#include <stdint.h>

#include "cuforge/device/groups.h"

CUFORGE_BEGIN_DEVICE

namespace cooperative_groups {

// Older GPUs need it for wide tiles.
template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {};

inline thread_block this_thread_block() { return {}; }
inline grid_group this_grid() { return {}; }

template <unsigned MaxBlockSize>
thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) {
  return {};
}

inline coalesced_group coalesced_threads() {
  return coalesced_group(cuforge::members_of(__activemask()));
}

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<Size, Parent>(
      cuforge::tile_of(Size, unsigned(parent.thread_rank()), unsigned(parent.size())));
}

inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

inline thread_group tiled_partition(const thread_group& parent, unsigned size) {
  if (size == 0 || size > 32 || (size & (size - 1))) {
    cuforge_fail(719, "the size of a tile must be a power of two, and at most 32");
  }
  const unsigned rank = unsigned(parent.thread_rank());
  cuforge::Members tile = cuforge::tile_of(size, rank, unsigned(parent.size()));
  if (parent.members().kind == tile.some_lanes) {
    unsigned lanes = parent.members().lanes, index = 0;
    for (tile.lanes = 0; lanes; lanes &= lanes - 1) {
      if (index++ / size == rank / size) tile.lanes |= lanes & -lanes;
    }
    tile.count = __builtin_popcount(tile.lanes);
  }
  return thread_group(tile);
}

inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  return coalesced_group(tiled_partition(static_cast<const thread_group&>(parent), size).members());
}

template <class Label>
coalesced_group labeled_partition(const exchanging_group& parent, Label label) {
  const unsigned long long word = cuforge::warp::packed(label);
  const unsigned lanes = parent.members().lanes;
  cuforge::Members part = cuforge::members_of(__match_any_sync(lanes, word));
  const unsigned leader = part.lanes & -part.lanes;
  const unsigned leaders = __ballot_sync(lanes, leader >> cuforge::lane_id() & 1);
  part.meta_rank = __builtin_popcount(leaders & (leader - 1));
  part.meta_size = __builtin_popcount(leaders);
  return coalesced_group(part);
}

inline coalesced_group binary_partition(const exchanging_group& parent, bool side) {
  const unsigned lanes = parent.members().lanes;
  cuforge::Members part = cuforge::members_of(__match_any_sync(lanes, int{side}));
  if (part.lanes != lanes) {
    part.meta_rank = side;
    part.meta_size = 2;
  }
  return coalesced_group(part);
}

template <class Group>
void sync(const Group& group) {
  group.sync();
}

template <class Group>
void synchronize(const Group& group) {
  group.sync();
}

template <class Group>
auto thread_rank(const Group& group) {
  return group.thread_rank();
}

template <class Group>
auto group_size(const Group& group) {
  return group.size();
}

template <class Group, class Function, class... Arguments>
void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Function, class... Arguments>
auto invoke_one_broadcast(const exchanging_group& group, Function&& function,
                          Arguments&&... arguments) {
  if (group.thread_rank() == 0)
    return group.shfl(function(static_cast<Arguments&&>(arguments)...), 0);
  return group.shfl(std::decay_t<decltype(function(static_cast<Arguments&&>(arguments)...))>{}, 0);
}

}  // namespace cooperative_groups

CUFORGE_END

#endif
