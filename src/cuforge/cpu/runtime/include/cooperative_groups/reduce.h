// Reductions over a tile or a coalesced group. The order is a GPU's, which decides how floats
// round.
#pragma once

#include "scan.h"

#ifdef __CUDACC__

CUFORGE_BEGIN_DEVICE

namespace cooperative_groups {

template <class Value, class Combine>
auto reduce(const exchanging_group& group, Value value, Combine combine)
    -> std::decay_t<decltype(combine(value, value))> {
  std::decay_t<decltype(combine(value, value))> total = value;
  const auto butterfly = [&](const exchanging_group& among, unsigned narrowest) {
    for (unsigned step = among.size() / 2; step >= narrowest; step /= 2) {
      total = combine(total, among.shfl(total, among.thread_rank() ^ step));
    }
  };
  if (group.size() > 32) butterfly(tiled_partition<32>(group), 1);
  butterfly(group, group.size() > 32 ? 32 : 1);
  return total;
}

template <class Value, class Combine>
auto reduce(const coalesced_group& group, Value value, Combine combine) {
  using Total = std::decay_t<decltype(combine(value, value))>;
  if (group.size() == 32)
    return reduce(static_cast<const exchanging_group&>(group), value, combine);
  return group.shfl(inclusive_scan<Total>(group, value, combine), group.size() - 1);
}

}  // namespace cooperative_groups

CUFORGE_END

#endif
