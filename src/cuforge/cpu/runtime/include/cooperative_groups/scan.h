// Scans over a tile or a coalesced group, and the operators that they share with reductions.
#pragma once

#include "../cooperative_groups.h"

#ifdef __CUDACC__

CUFORGE_BEGIN_DEVICE

namespace cooperative_groups {

#define CUFORGE_OPERATOR(name, result)                          \
  template <class Value>                                        \
  struct name {                                                 \
    Value operator()(Value a, Value b) const { return result; } \
  };
CUFORGE_OPERATOR(plus, a + b)
CUFORGE_OPERATOR(less, b < a ? b : a)
CUFORGE_OPERATOR(greater, a < b ? b : a)
CUFORGE_OPERATOR(bit_and, (a & b))
CUFORGE_OPERATOR(bit_or, a | b)
CUFORGE_OPERATOR(bit_xor, a ^ b)
#undef CUFORGE_OPERATOR

// Combines each thread's value with those that stand a multiple of `stride` ranks before it.
template <class Value, class Combine>
Value scan_by(unsigned stride, const exchanging_group& group, Value value, Combine combine) {
  for (unsigned step = stride; step < group.size(); step *= 2) {
    const Value earlier = group.shfl_up(value, step);
    if (group.thread_rank() >= step) value = combine(value, earlier);
  }
  return value;
}

// A wide tile scans each warp and then the warps' totals, which decides how floats round.
template <class Value, class Combine>
Value scan_in(const exchanging_group& group, Value value, Combine combine, bool inclusive) {
  const bool wide = group.size() > 32;
  const exchanging_group warp = wide ? exchanging_group(tiled_partition<32>(group)) : group;
  const Value scanned = scan_by(1, warp, value, combine);
  value = inclusive ? scanned : warp.shfl_up(scanned, 1);
  const bool empty = !inclusive && warp.thread_rank() == 0;
  if (wide) {
    const Value totals = scan_by(32, group, warp.shfl(scanned, 31), combine);
    const Value before = group.shfl_up(totals, 32);
    if (group.thread_rank() >= 32) return empty ? before : Value(combine(value, before));
  }
  return empty ? Value{} : value;
}

template <class Value, class Combine = plus<Value>>
Value inclusive_scan(const exchanging_group& group, Value value, Combine combine = {}) {
  return scan_in(group, value, combine, true);
}

template <class Value, class Combine = plus<Value>>
Value exclusive_scan(const exchanging_group& group, Value value, Combine combine = {}) {
  return scan_in(group, value, combine, false);
}

}  // namespace cooperative_groups

CUFORGE_END

#endif
