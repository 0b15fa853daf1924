// The host's side of __device__, __constant__ and __managed__ variables, and of registered memory.
// The list has its own lock, so that a fault's handler can read it.
#pragma once

#include <cstddef>
#include <optional>

namespace cuforge {

// Follows each __device__ variable. Its last page is read-only, which stops a long overrun.
constexpr std::size_t kVariablePadding = 48 << 10;

struct Variable {
  const char* name;  // null for registered memory
  char* shadow;      // the host's address
  char* real;
  std::size_t size;
};

void add_variable(const Variable& variable);
void remove_variable(const void* shadow);

// The one whose shadow holds the address.
std::optional<Variable> variable_on_host(const void* address);
// The one whose storage holds the real address, or ends at most `reach` bytes before it.
std::optional<Variable> variable_on_device(const void* address, std::size_t reach = 0);

}  // namespace cuforge
