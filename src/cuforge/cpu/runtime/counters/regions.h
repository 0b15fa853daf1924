// Which of a GPU's memories an address stands for.
#pragma once

#include <cstddef>
#include <cstdint>

#include "requests.h"

namespace cuforge::counters {

struct Region {
  std::uintptr_t start = 0;
  std::size_t size = 0;
  bool is_counted = false;  // constant memory is not, nor are literals and threadIdx
  Space space = Space::global;
  unsigned skew = 0;  // how far past a boundary it starts here, where a GPU starts it on one

  bool holds(std::uintptr_t address) const { return address - start < size; }
};

// For the running block. It may take a lock, so callers keep the answer.
Region region_at(std::uintptr_t address);

}  // namespace cuforge::counters
