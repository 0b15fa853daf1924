#include "device_heap.h"

#include <map>
#include <mutex>
#include <set>

#include "areas.h"
#include "grid.h"
#include "pages.h"

namespace cuforge {
namespace {

constexpr std::size_t kHeapAlignment = 16;

// The lists lie outside the heap, where no overrun reaches them.
struct Heap {
  std::mutex mutex;
  std::map<const char*, std::size_t> blocks;
  std::map<char*, std::size_t> holes;
  std::set<std::pair<std::size_t, char*>> holes_by_size;
  std::size_t used = 0;
  std::size_t largest_area = 0;

  void add_hole(char* start, std::size_t size) {
    holes.emplace(start, size);
    holes_by_size.emplace(size, start);
  }

  std::size_t remove_hole(char* start) {
    const std::size_t size = holes.extract(start).mapped();
    holes_by_size.erase({size, start});
    return size;
  }
};

Heap& heap() {
  static auto& instance = *new Heap;
  return instance;
}

}  // namespace

std::size_t& device_heap_limit() {
  static std::size_t limit = 8 << 20;
  return limit;
}

void* allocate_in_heap(std::size_t wanted) {
  Heap& h = heap();
  const std::lock_guard<std::mutex> lock(h.mutex);
  const std::size_t limit = device_heap_limit();
  if (wanted > limit) return nullptr;
  // With room after it, in which `check` sees an overrun.
  const std::size_t size = round_up(wanted, kHeapAlignment) + kHeapAlignment;
  if (h.used + size > limit) return nullptr;
  if (limit > h.largest_area) {
    char* const start = map_area({"the heap of malloc in kernels", limit, kHugePage, kHugePage});
    if (!start) return nullptr;
    h.add_hole(start, h.largest_area = limit);
  }
  const auto best = h.holes_by_size.lower_bound({size, nullptr});
  if (best == h.holes_by_size.end()) return nullptr;
  char* const block = best->second;
  if (const std::size_t rest = h.remove_hole(block) - size) h.add_hole(block + size, rest);
  h.used += h.blocks[block] = size;
  return block;
}

bool free_in_heap(void* block) {
  Heap& h = heap();
  const std::lock_guard<std::mutex> lock(h.mutex);
  char* start = static_cast<char*>(block);
  const auto entry = h.blocks.extract(start);
  if (!entry) return false;
  std::size_t size = entry.mapped();
  h.used -= size;
  if (h.holes.count(start + size)) size += h.remove_hole(start + size);
  if (auto before = h.holes.lower_bound(start); before != h.holes.begin()) {
    --before;
    if (before->first + before->second == start) size += h.remove_hole(start = before->first);
  }
  h.add_hole(start, size);
  return true;
}

bool is_in_device_heap(const void* address) {
  const std::lock_guard<std::mutex> lock(heap().mutex);
  const auto after = heap().blocks.upper_bound(static_cast<const char*>(address));
  if (after == heap().blocks.begin()) return false;
  const auto& [start, size] = *std::prev(after);
  return address < start + size;
}

}  // namespace cuforge
