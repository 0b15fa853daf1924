#include "areas.h"

#include <deque>
#include <map>
#include <mutex>

#include "addresses.h"
#include "grid.h"
#include "pages.h"

namespace cuforge {
namespace {

constexpr std::uintptr_t kFirstArea = 0x3000'0000'0000;
constexpr std::uintptr_t kEndOfAreas = kMisalignedTrap - kMisalignedReach;
// An index of 32 bits cannot lead from an area to an address outside the range.
constexpr std::uintptr_t kMargin = std::uintptr_t{1} << 38;
// No power of two, so that an index that is wrong by one does not reach another area.
constexpr std::size_t kGap = 132 * kHugePage;
constexpr std::size_t kMostFreedAreas = 4096;  // that are remembered
constexpr int kMostAttempts = 8;

struct Areas {
  std::mutex mutex;
  std::map<std::uintptr_t, Area> by_first_page;
  std::deque<std::uintptr_t> freed;
  std::uintptr_t next = kFirstArea + kMargin;
};

Areas& areas() {
  static auto& instance = *new Areas;
  return instance;
}

std::size_t mapped_size(const Area& area) {
  return round_up(area.before + area.size + area.after, kPage);
}

std::uintptr_t end_of(const std::pair<const std::uintptr_t, Area>& entry) {
  return entry.first + mapped_size(entry.second);
}

// The next place with a gap on both sides, or 0.
std::uintptr_t find_room(Areas& all, std::size_t size) {
  for (int rounds = 0; rounds < 2;) {
    const std::uintptr_t place = all.next;
    const auto after = all.by_first_page.lower_bound(place + size + kGap);
    if (place + size > kEndOfAreas - kMargin) {
      all.next = kFirstArea + kMargin;
      ++rounds;
    } else if (after != all.by_first_page.begin() && end_of(*std::prev(after)) + kGap > place) {
      all.next = round_up(end_of(*std::prev(after)) + kGap, kHugePage);
    } else {
      return place;
    }
  }
  return 0;
}

}  // namespace

char* map_area(Area wanted) {
  Areas& all = areas();
  const std::lock_guard<std::mutex> lock(all.mutex);
  const std::size_t size = mapped_size(wanted);
  // A debugger can then follow the pointers that the program holds, which the host still cannot.
  const bool is_for_debugger =
      device_offset && !wanted.host_has_it && debugger_reads_hidden_pages();
  wanted.host_has_it &= device_offset != 0;
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    char* const place = reinterpret_cast<char*>(find_room(all, size));
    if (!place) break;
    if (wanted.host_has_it || is_for_debugger ? map_pages_twice(place, visible_address(place), size)
                                              : map_pages(place, size)) {
      if (is_for_debugger) hide_pages(visible_address(place), size);
      wanted.start = place + wanted.before;
      return all.by_first_page.emplace(as_number(place), wanted).first->second.start;
    }
    // The place may be taken, by a shared library's own copy of the runtime for example.
    all.next += kMargin + kGap / 2;
  }
  return nullptr;
}

void unmap_area(const char* start) {
  Areas& all = areas();
  const std::lock_guard<std::mutex> lock(all.mutex);
  auto& [first_page, area] = *std::prev(all.by_first_page.upper_bound(as_number(start)));
  char* const place = area.start - area.before;
  if (area.host_has_it || (device_offset && debugger_reads_hidden_pages())) {
    unmap_pages_twice(place, visible_address(place), mapped_size(area));
  } else {
    unmap_pages(place, mapped_size(area));
  }
  area.is_freed = true;
  all.freed.push_back(first_page);
  if (all.freed.size() <= kMostFreedAreas) return;
  all.by_first_page.erase(all.freed.front());
  all.freed.pop_front();
}

std::size_t area_count() {
  const std::lock_guard<std::mutex> lock(areas().mutex);
  return areas().by_first_page.size() - areas().freed.size();
}

bool is_among_areas(std::uintptr_t address) {
  return address >= kFirstArea && address < kEndOfAreas;
}

std::optional<Area> area_near(std::uintptr_t address) {
  // Overruns go forward more often than back, and further.
  constexpr std::size_t kBehind = kGap / 8;
  Areas& all = areas();
  const std::lock_guard<std::mutex> lock(all.mutex);
  const auto after = all.by_first_page.upper_bound(address + kBehind);
  if (after == all.by_first_page.begin() || address >= end_of(*std::prev(after)) + kGap) return {};
  return std::prev(after)->second;
}

char* map_guarded(std::size_t size, const char* what) { return map_area({what, size}); }

}  // namespace cuforge
