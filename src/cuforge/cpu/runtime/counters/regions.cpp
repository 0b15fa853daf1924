#include "regions.h"

#include <optional>

#include "api_allocations.h"
#include "areas.h"
#include "worker.h"

namespace cuforge::counters {
namespace {

constexpr unsigned kBoundary = 128;

Region of_variable(const DeviceVariable& variable) {
  using Kind = cuforge::Space;
  const std::uintptr_t start = as_number(variable.address);
  const bool is_counted = variable.space == Kind::device || variable.space == Kind::managed;
  return {start, variable.size, is_counted, Space::global, unsigned(start % kBoundary)};
}

}  // namespace

Region region_at(std::uintptr_t address) {
  if (is_among_areas(address)) {
    // A worker's shared memory is one area. The others hold allocations and the device's heap.
    const std::optional<Area> area = area_near(address);
    if (!area) return {address, 1};
    const bool is_shared = area->start + area->size == this_worker->shared_end;
    return {as_number(area->start), area->size, true, is_shared ? Space::shared : Space::global};
  }
  for (const Module* module : all_modules()) {
    for (auto each = module->variables; *each; ++each) {
      if (const Region region = of_variable(**each); region.holds(address)) return region;
    }
  }
  Region region{address, 1};
  api::query("profile", [&] {
    if (const api::Allocation* found = api::find_allocation(reinterpret_cast<void*>(address))) {
      region = {as_number(found->base), found->size, true};  // the host's memory, registered
    }
  });
  return region;
}

}  // namespace cuforge::counters
