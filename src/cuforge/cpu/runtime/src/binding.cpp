// Places a kernel's shared variables, and tells its code where they and the built-in ones are.
#include <algorithm>
#include <vector>

#include "addresses.h"
#include "observer.h"
#include "worker.h"

namespace cuforge {
namespace {

// A GPU faults beyond a block's shared memory, rounded up to this.
constexpr std::size_t kSharedGranule = 128;
constexpr std::size_t kLeastAlignment = 16;  // so that any array may be read as vectors
constexpr std::size_t kSharedArea = 1 << 20;

std::size_t next_multiple(std::size_t size, std::size_t unit) {
  return (size + unit - 1) & ~(unit - 1);
}

void* fixed_address(const DeviceVariable& variable) {
  switch (variable.space) {
    case Space::thread_index:
      return &threadIdx;
    case Space::block_index:
      return &blockIdx;
    case Space::block_shape:
      return &blockDim;
    case Space::grid_shape:
      return &gridDim;
    default:
      return variable.address;
  }
}

// The static variables come first, and all the dynamic ones share the rest.
void bind_each(Worker& w, DeviceVariable* const* variables) {
  std::size_t size = 0, widest = kSharedGranule, dynamic_alignment = kLeastAlignment;
  bool has_shared = false;
  for (auto each = variables; *each; ++each) {
    const DeviceVariable& variable = **each;
    const std::size_t alignment = std::max<std::size_t>(variable.alignment, kLeastAlignment);
    if (variable.space == Space::shared) {
      size = next_multiple(size, alignment) + variable.size;
    } else if (variable.space == Space::dynamic_shared) {
      dynamic_alignment = std::max(dynamic_alignment, alignment);
    } else {
      *variable.slot() = fixed_address(variable);
      continue;
    }
    widest = std::max(widest, alignment);
    has_shared = true;
  }
  if (!has_shared) return;
  const std::size_t dynamic_size = w.grid->config.shared;
  const std::size_t dynamic_start = next_multiple(size, dynamic_alignment);
  const std::size_t total = next_multiple(dynamic_start + dynamic_size, widest);
  if (!w.shared_end) {
    char* const area = map_guarded(kSharedArea, "the block's shared memory");
    w.shared_end = area ? area + kSharedArea : nullptr;
  }
  if (!w.shared_end || total > kSharedArea) {
    unsupported("this much shared memory", w.grid->kernel->site);
  }
  char* const start = w.shared_end - total;
  std::size_t offset = 0;
  for (auto each = variables; *each; ++each) {
    const DeviceVariable& variable = **each;
    if (variable.space == Space::shared) {
      offset = next_multiple(offset, std::max<std::size_t>(variable.alignment, kLeastAlignment));
      *variable.slot() =
          observer ? observer->shared_memory(variable, variable.size) : start + offset;
      offset += variable.size;
    } else if (variable.space == Space::dynamic_shared) {
      *variable.slot() =
          observer ? observer->shared_memory(variable, dynamic_size) : start + dynamic_start;
    }
  }
}

}  // namespace

void bind_variables(Worker& w) {
  const Kernel& kernel = *w.grid->kernel;
  if (!kernel.calls_elsewhere) return bind_each(w, kernel.variables);
  std::vector<DeviceVariable*> variables;
  const auto add = [&](DeviceVariable* const* list) {
    for (; *list; ++list) {
      if (!std::count(variables.begin(), variables.end(), *list)) variables.push_back(*list);
    }
  };
  add(kernel.variables);
  for (const Module* module : all_modules()) add(module->exported);
  variables.push_back(nullptr);
  bind_each(w, variables.data());
}

}  // namespace cuforge

bool cuforge_is_shared(const volatile void* address) {
  using namespace cuforge;
  for (auto each = this_worker->grid->kernel->variables; *each; ++each) {
    const DeviceVariable& variable = **each;
    if (variable.space != Space::shared && variable.space != Space::dynamic_shared) continue;
    const std::size_t size =
        variable.space == Space::shared ? variable.size : this_worker->grid->config.shared;
    if (as_number(address) - as_number(*variable.slot()) < size) return true;
  }
  return false;
}
