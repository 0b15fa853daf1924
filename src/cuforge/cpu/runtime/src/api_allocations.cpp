#include "api_allocations.h"

#include <algorithm>
#include <cstdint>
#include <map>

#include "addresses.h"
#include "areas.h"
#include "faults.h"
#include "observer.h"
#include "pages.h"
#include "variables.h"

namespace cuforge::api {

namespace {

constexpr std::size_t kAlignment = 512;
constexpr std::size_t kLeastSlack = 32 << 10;
// Linux allows a process 65,530 mappings. Beyond this many, small allocations share areas.
constexpr std::size_t kMostSeparateAreas = 2048;
constexpr std::size_t kSharedAreaSize = 4 * kHugePage;

std::size_t used = 0;
std::size_t hosts_own_count = 0;

using Table = std::map<std::uintptr_t, Allocation>;

Table& table() {
  static auto& allocations = *new Table;
  return allocations;
}

std::shared_ptr<char> owned_area(const Area& wanted) {
  char* const start = map_area(wanted);
  require(start, "the host has no more memory", cudaErrorMemoryAllocation);
  return {start, unmap_area};
}

void place_alone(Allocation& made) {
  // Arrays that all start on a page boundary would compete for the same cache sets.
  static std::size_t count = 0;
  const bool on_device = made.kind == Memory::device;
  const std::size_t stagger = on_device ? count++ * kAlignment % kPage : 0;
  made.slack = std::clamp(made.size, kLeastSlack, kHugePage) / kPage * kPage;
  made.area = owned_area({nullptr, made.size, made.slack + stagger, made.slack, !on_device});
  made.base = visible_address(made.area.get());
}

// Side by side, as on a GPU. No address in the area is used twice, so each is still zeroed.
void place_with_others(Allocation& made) {
  struct Open {
    std::shared_ptr<char> area;
    std::size_t filled = kSharedAreaSize;
  };
  static Open* const open_areas = new Open[2];
  const bool host_has_it = made.kind != Memory::device;
  Open& open = open_areas[host_has_it];
  const std::size_t size = round_up(made.size, kAlignment);
  if (size > kSharedAreaSize - open.filled) {
    open = {owned_area({"an area of small allocations", kSharedAreaSize, kLeastSlack, kLeastSlack,
                        host_has_it}),
            0};
  }
  made.area = open.area;
  made.base = visible_address(open.area.get() + open.filled);
  open.filled += size;
}

bool is_hosts_own(const void* address) {
  const Allocation* found = hosts_own_count ? find_allocation(address) : nullptr;
  return found && found->is_hosts_own();
}

}  // namespace

// Half: a program that fills the device still leaves the host room.
std::size_t total_memory() {
  static const std::size_t total = host_memory() / 2 / kHugePage * kHugePage;
  return total;
}

std::size_t used_memory() { return used; }

Allocation& allocate(std::size_t size, Memory kind, unsigned flags) {
  const std::size_t room = kind == Memory::device ? total_memory() - used : 2 * total_memory();
  if (size > room) {
    fail(cudaErrorMemoryAllocation, std::to_string(size) +
                                        " bytes were asked for, and the CPU device has " +
                                        std::to_string(room) + " free");
  }
  catch_faults();
  Allocation made{nullptr, size, kind, flags};
  if (observer) {
    made.base = observer->allocate(made);
    require(made.base, "the host has no more memory", cudaErrorMemoryAllocation);
  } else if (size <= kSharedAreaSize / 8 && area_count() >= kMostSeparateAreas) {
    place_with_others(made);
  } else {
    place_alone(made);
  }
  if (kind == Memory::device) used += size;
  return adopt(made);
}

Allocation& adopt(const Allocation& memory) {
  const auto [place, is_new] = table().emplace(as_number(memory.base), memory);
  Allocation& entry = place->second;
  entry.size = std::max(entry.size, memory.size);
  hosts_own_count += is_new && entry.is_hosts_own();
  if (entry.kind == Memory::registered) add_variable({nullptr, entry.base, entry.base, entry.size});
  if (observer) observer->adopted(entry);
  return entry;
}

void release(const Allocation& allocation) {
  if (allocation.kind == Memory::device) used -= allocation.size;
  if (allocation.kind == Memory::registered) remove_variable(allocation.base);
  hosts_own_count -= allocation.is_hosts_own();
  if (observer) observer->release(allocation);
  table().erase(as_number(allocation.base));
}

void release_all() {
  for (auto next = table().begin(); next != table().end();) {
    const Allocation& allocation = next++->second;
    if (!allocation.is_symbol()) release(allocation);
  }
}

char* listed_address(const void* visible) {
  char* const address = static_cast<char*>(const_cast<void*>(visible));
  return is_hosts_own(real_address(address)) ? real_address(address) : address;
}

char* accessible_address(const void* listed) {
  char* const address = static_cast<char*>(const_cast<void*>(listed));
  const Allocation* found = find_allocation(address);
  return found && !found->is_hosts_own() ? real_address(address) : address;
}

Allocation* find_allocation(const void* address) {
  auto entry = table().upper_bound(as_number(address));
  if (entry == table().begin()) return nullptr;
  --entry;
  return as_number(address) - entry->first < entry->second.size ? &entry->second : nullptr;
}

Allocation* find_allocation_near(const void* address) {
  const auto after = table().upper_bound(as_number(address));
  if (after != table().begin()) {
    auto& [base, before] = *std::prev(after);
    if (as_number(address) - base <= before.size + before.slack) return &before;
  }
  if (after != table().end() && after->first - as_number(address) <= after->second.slack)
    return &after->second;
  return nullptr;
}

bool overlaps_allocation(const void* address, std::size_t size) {
  const auto after = table().upper_bound(as_number(address));
  return find_allocation(address) ||
         (after != table().end() && after->first - as_number(address) < size);
}

}  // namespace cuforge::api

void* cuforge::argument_for_kernel(void* visible) {
  return api::is_hosts_own(visible) ? visible_address(visible) : visible;
}

void cuforge::register_variable(void* host_shadow, void* real, std::size_t size, Space space,
                                const char* name) {
  using namespace api;
  query("cudaRegisterVariable", [&] {
    char* const storage = static_cast<char*>(real);
    add_variable({name, static_cast<char*>(host_shadow), storage, size});
    Allocation& entry = space == Space::managed
                            ? adopt({storage, size, Memory::managed_symbol, 0, name})
                            : adopt({visible_address(storage), size, Memory::symbol, 0, name});
    if (space == Space::device && device_offset)
      protect_page_before(storage + size + kVariablePadding);
    entry.is_constant = space == Space::constant;
  });
}
