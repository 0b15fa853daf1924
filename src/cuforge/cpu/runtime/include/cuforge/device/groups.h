// The kinds of cooperative group.
#pragma once

#include "barriers.h"
#include "warp.h"

CUFORGE_BEGIN_DEVICE

namespace cuforge {

inline unsigned lanes_below() { return (1u << lane_id()) - 1; }

inline unsigned nth_lane(unsigned lanes, unsigned index) {
  for (; index; --index) lanes &= lanes - 1;
  return __builtin_ctz(lanes);
}

// Counts ranks where `chosen` counts lanes.
inline unsigned by_rank(unsigned chosen, unsigned lanes) {
  unsigned ranks = 0;
  for (unsigned bit = 1; lanes; lanes &= lanes - 1, bit <<= 1) {
    if (chosen & lanes & -lanes) ranks |= bit;
  }
  return ranks;
}

// All that a handle holds, so that any group can be passed as a thread_group.
struct Members {
  enum Kind { some_lanes, wide_tile, block, grid } kind;
  unsigned lanes = 0;
  unsigned count = 0;
  unsigned meta_rank = 0;
  unsigned meta_size = 1;
};

inline Members members_of(unsigned lanes) {
  return {Members::some_lanes, lanes, unsigned(__builtin_popcount(lanes))};
}

inline unsigned first_of_tile(unsigned count) { return thread_rank() / count * count; }

inline Members tile_of(unsigned count, unsigned parent_rank, unsigned parent_size) {
  const unsigned lanes = count >= 32 ? ~0u : ((1u << count) - 1) << first_of_tile(count) % 32;
  return {count > 32 ? Members::wide_tile : Members::some_lanes, lanes, count, parent_rank / count,
          (parent_size + count - 1) / count};
}

}  // namespace cuforge

namespace cooperative_groups {

class thread_group {
 public:
  explicit thread_group(const cuforge::Members& members) : members_(members) {}
  const cuforge::Members& members() const { return members_; }

  unsigned long long thread_rank() const;
  unsigned long long num_threads() const;
  unsigned long long size() const { return num_threads(); }

  void sync() const {
    if (members_.kind == members_.block) return cuforge_barrier(cuforge_here);
    if (members_.kind == members_.grid) return cuforge_sync_grid(cuforge_here);
    if (members_.kind == members_.wide_tile) {
      return cuforge_sync_tile(cuforge::first_of_tile(members_.count), members_.count,
                               cuforge_here);
    }
    __syncwarp(members_.lanes);
  }

 protected:
  cuforge::Members members_;
};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  thread_block() : thread_group({cuforge::Members::block}) {}
  static void sync() { cuforge_barrier(cuforge_here); }
  static arrival_token barrier_arrive() { return {}; }
  static void barrier_wait(arrival_token&&) { sync(); }
  static unsigned thread_rank() { return cuforge::thread_rank(); }
  static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned size() { return num_threads(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 dim_threads() { return blockDim; }
  static dim3 group_dim() { return blockDim; }
};

class grid_group : public thread_group {
 public:
  struct arrival_token {};

  grid_group() : thread_group({cuforge::Members::grid}) {}
  bool is_valid() const { return cuforge_is_cooperative(); }
  arrival_token barrier_arrive() const { return {}; }
  void barrier_wait(arrival_token&&) const { sync(); }
  static unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  static unsigned long long size() { return num_threads(); }
  static dim3 block_index() { return blockIdx; }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 group_dim() { return gridDim; }

  static unsigned long long block_rank() {
    return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }

  static unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + cuforge::thread_rank();
  }

  static dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }

  static dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
};

inline unsigned long long thread_group::thread_rank() const {
  if (members_.kind == members_.block) return cuforge::thread_rank();
  if (members_.kind == members_.grid) return grid_group::thread_rank();
  if (members_.kind == members_.wide_tile) return cuforge::thread_rank() % members_.count;
  return __builtin_popcount(members_.lanes & cuforge::lanes_below());
}

inline unsigned long long thread_group::num_threads() const {
  if (members_.kind == members_.block) return thread_block::size();
  return members_.kind == members_.grid ? grid_group::size() : members_.count;
}

// What tiles and coalesced groups share: their threads can exchange values.
class exchanging_group : public thread_group {
 public:
  using thread_group::thread_group;

  unsigned thread_rank() const { return unsigned(thread_group::thread_rank()); }
  unsigned num_threads() const { return members_.count; }
  unsigned size() const { return members_.count; }
  unsigned meta_group_rank() const { return members_.meta_rank; }
  unsigned meta_group_size() const { return members_.meta_size; }

  template <class Value>
  Value shfl(Value value, unsigned rank) const {
    rank %= size();
    if (members_.kind == members_.wide_tile) {
      const Value own = value;
      const unsigned first = cuforge::first_of_tile(size());
      cuforge_shuffle_in_tile(first, size(), &own, &value, sizeof own, first + rank, cuforge_here);
      return value;
    }
    const unsigned lane = members_.lanes == ~0u ? rank : cuforge::nth_lane(members_.lanes, rank);
    return cuforge::warp::read_lane(members_.lanes, value, lane);
  }

  template <class Value>
  Value shfl_down(Value value, unsigned delta) const {
    const unsigned rank = thread_rank();
    return shfl(value, delta < size() - rank ? rank + delta : rank);
  }

  template <class Value>
  Value shfl_up(Value value, unsigned delta) const {
    const unsigned rank = thread_rank();
    return shfl(value, delta <= rank ? rank - delta : rank);
  }

  int any(int predicate) const {
    int found = __any_sync(members_.lanes, predicate);
    for (unsigned step = warpSize; step < size(); step *= 2) {
      found |= shfl(found, thread_rank() ^ step);
    }
    return found;
  }

  int all(int predicate) const { return !any(!predicate); }

  unsigned ballot(int predicate) const {
    return cuforge::by_rank(__ballot_sync(members_.lanes, predicate), members_.lanes);
  }

  template <class Value>
  unsigned match_any(Value value) const {
    return cuforge::by_rank(__match_any_sync(members_.lanes, value), members_.lanes);
  }

  template <class Value>
  unsigned match_all(Value value, int& all_equal) const {
    return cuforge::by_rank(__match_all_sync(members_.lanes, value, &all_equal), members_.lanes);
  }
};

class coalesced_group : public exchanging_group {
 public:
  using exchanging_group::exchanging_group;
};

template <unsigned Size, class Parent = void>
class thread_block_tile : public thread_block_tile<Size, void> {
 public:
  using thread_block_tile<Size, void>::thread_block_tile;
};

template <unsigned Size>
class thread_block_tile<Size, void> : public exchanging_group {
  static_assert(Size >= 1 && Size <= 1024 && (Size & (Size - 1)) == 0,
                "the size of a tile is a power of two");

 public:
  using exchanging_group::exchanging_group;

  static unsigned thread_rank() { return cuforge::thread_rank() % Size; }
  static constexpr unsigned num_threads() { return Size; }
  static constexpr unsigned size() { return Size; }

  template <class Value>
  Value shfl_xor(Value value, unsigned bits) const {
    return shfl(value, thread_rank() ^ bits);
  }
};

}  // namespace cooperative_groups

CUFORGE_END
