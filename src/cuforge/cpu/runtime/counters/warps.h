// Puts the threads of a traced block back together as warps, and counts what those do.
#pragma once

#include <array>
#include <map>

#include "trace.h"

namespace cuforge::counters {

struct Counts {
  enum Index { steps, lane_steps, traffic };
  // From `traffic` on: requests, transactions and ideal, of global loads and stores and then of
  // shared ones.
  std::array<double, traffic + 12> values{};
  unsigned length = 0;  // in instructions; those of an access are in the stretch around it

  void add(const Counts& other, double weight) {
    length = other.length;
    for (std::size_t each = 0; each < values.size(); ++each) {
      values[each] += weight * other.values[each];
    }
  }
};

using CountsByPath = std::map<Path, Counts>;

CountsByPath count_warps(const Trace& trace);

}  // namespace cuforge::counters
