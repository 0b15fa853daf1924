#include "variables.h"

#include <map>
#include <mutex>

#include "grid.h"

namespace cuforge {
namespace {

struct Variables {
  std::mutex mutex;
  std::map<const void*, Variable> by_shadow;
};

Variables& variables() {
  static auto& instance = *new Variables;
  return instance;
}

}  // namespace

void add_variable(const Variable& variable) {
  const std::lock_guard<std::mutex> lock(variables().mutex);
  variables().by_shadow.emplace(variable.shadow, variable);
}

void remove_variable(const void* shadow) {
  const std::lock_guard<std::mutex> lock(variables().mutex);
  variables().by_shadow.erase(shadow);
}

std::optional<Variable> variable_on_host(const void* address) {
  const std::lock_guard<std::mutex> lock(variables().mutex);
  const auto after = variables().by_shadow.upper_bound(address);
  if (after == variables().by_shadow.begin()) return {};
  const Variable& before = std::prev(after)->second;
  if (as_number(address) - as_number(before.shadow) >= before.size) return {};
  return before;
}

std::optional<Variable> variable_on_device(const void* address, std::size_t reach) {
  const std::lock_guard<std::mutex> lock(variables().mutex);
  std::optional<Variable> nearest;
  for (const auto& [shadow, variable] : variables().by_shadow) {
    const bool reaches = as_number(address) - as_number(variable.real) < variable.size + reach;
    if (reaches && (!nearest || variable.real > nearest->real)) nearest = variable;
  }
  return nearest;
}

}  // namespace cuforge
