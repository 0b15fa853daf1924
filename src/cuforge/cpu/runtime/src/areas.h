// The pages that kernels use. They lie in a part of the address space where systems put nothing of
// their own accord, far from each other and from the runtime's data. An address is not used again
// until terabytes of others have been, so a pointer to freed memory faults.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace cuforge {

// All addresses here are real.
struct Area {
  const char* what;  // as in "the block's shared memory"; null for a single allocation
  std::size_t size;
  std::size_t before = 0;  // mapped before `start`, so that a small overrun is harmless
  std::size_t after = 0;
  bool host_has_it = false;  // also mapped at its visible address
  char* start = nullptr;
  bool is_freed = false;
};

// Returns the start of zeroed memory, `before` bytes into a page, or null if there is no more.
char* map_area(Area wanted);
void unmap_area(const char* start);
std::size_t area_count();

// Whether the address lies in the part of the address space that holds the areas.
bool is_among_areas(std::uintptr_t address);
// The area that holds the address, or from which an overrun leads to it. It may be a freed one.
std::optional<Area> area_near(std::uintptr_t address);

}  // namespace cuforge
