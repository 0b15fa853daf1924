#include "regions.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "api_allocations.h"
#include "profiling.h"
#include "worker.h"

namespace cuforge::counters {
namespace {

constexpr unsigned kBoundary = 128;
constexpr std::size_t kLargestUnlisted = std::size_t{1} << 31;

struct Elements {
  std::size_t size;
  unsigned alignment;
  bool is_unlisted;  // not from the runtime API, as a Thrust vector is not
};

struct Declared {
  const volatile void* (*locate)();
  std::size_t size;
};

// By the start of the allocation, and under the API's lock.
std::map<std::uintptr_t, Elements>& elements() {
  static auto& noted = *new std::map<std::uintptr_t, Elements>;
  return noted;
}

struct SharedVariables {
  std::mutex mutex;
  std::vector<Declared> all;
};

SharedVariables& shared_variables() {
  static auto& variables = *new SharedVariables;
  return variables;
}

Region counted(std::uintptr_t start, std::size_t size, Space space) {
  Region region{start, size, true, space};
  region.skew = start % kBoundary;
  return region;
}

std::optional<Region> of_runtime(std::uintptr_t address) {
  const auto of = [](const auto& variable) {
    return Region{as_number(&variable), sizeof variable};
  };
  for (const Region& region : {of(threadIdx), of(blockIdx), of(blockDim), of(gridDim), of(flags),
                               of(this_worker->threads)}) {
    if (region.holds(address)) return region;
  }
  return {};
}

std::optional<Region> of_shared(std::uintptr_t address) {
  const Region dynamic =
      counted(as_number(dynamic_shared_memory()), kMaxSharedPerBlock, Space::shared);
  if (dynamic.holds(address)) return dynamic;
  const std::lock_guard<std::mutex> lock(shared_variables().mutex);
  for (const Declared& variable : shared_variables().all) {
    Region region = counted(as_number(variable.locate()), variable.size, Space::shared);
    region.is_static = true;
    if (region.holds(address)) return region;
  }
  return {};
}

Region of_global(std::uintptr_t address) {
  Region region{address, 1};
  auto noted = elements().upper_bound(address);
  const std::uintptr_t next = noted == elements().end() ? UINTPTR_MAX : noted->first;
  noted = noted == elements().begin() ? elements().end() : std::prev(noted);
  const bool is_noted = noted != elements().end();
  if (const api::Allocation* found = api::find_allocation(reinterpret_cast<void*>(address))) {
    region = counted(as_number(found->base), found->size, Space::global);
    region.is_counted = !found->is_constant;
  } else if (is_noted && noted->second.is_unlisted && address - noted->first < kLargestUnlisted) {
    region = counted(noted->first, std::min(next - noted->first, kLargestUnlisted), Space::global);
  }
  if (is_noted && noted->first == region.start) {
    region.element_size = noted->second.size;
    region.element_alignment = noted->second.alignment;
  }
  return region;
}

}  // namespace

unsigned Region::alignment_of(std::size_t bytes) const {
  // nvcc lays shared memory out itself, and so can tell which neighbours it may join.
  if (space == Space::shared) return kWidest;
  if (bytes <= element_size) return element_alignment;
  // The pointer was cast, which is done to get a vector type, or was no parameter.
  bytes |= kWidest;
  return static_cast<unsigned>(bytes & -bytes);
}

Region region_at(std::uintptr_t address) {
  if (const auto region = of_runtime(address)) return *region;
  if (const auto region = of_shared(address)) return *region;
  Region region;
  api::query("profile", [&] { region = of_global(address); });
  return region;
}

}  // namespace cuforge::counters

void cuforge::profiling::note_elements(const void* address, std::size_t size,
                                       std::size_t alignment) {
  using namespace counters;
  if (!address) return;
  api::query("profile", [&] {
    const api::Allocation* found = api::find_allocation_near(address);
    if (!found) return;
    const auto usable = static_cast<unsigned>(std::min<std::size_t>(alignment, kWidest));
    elements()[as_number(found ? found->base : address)] = {size, usable, !found};
  });
}

cuforge::profiling::SharedVariable::SharedVariable(const volatile void* (*locate)(),
                                                   std::size_t size) {
  const std::lock_guard<std::mutex> lock(counters::shared_variables().mutex);
  counters::shared_variables().all.push_back({locate, size});
}
