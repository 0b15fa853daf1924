// Memory that the checker knows of though it did not hand it out: variables, literals, functions
// whose address is taken, registered host memory, and what device code takes from the heap.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "grid.h"

namespace cuforge::checks {

constexpr std::size_t kVariableGap = 256;  // lowering/checking.py leaves it after each constant
constexpr std::size_t kHeapGap = 16;

// Whose code may use it. The host's own are its copies of the device's variables.
enum class Side { both, device, host };

struct Span {
  std::uintptr_t start = 0;
  std::size_t size = 0;
  const char* name = nullptr;  // of a variable; empty for a literal
  Side side = Side::both;
  std::size_t gap = 0;  // bytes after it that belong to nothing else

  bool holds(std::uintptr_t address, std::size_t count = 1) const {
    return address - start < size && count <= size - (address - start);
  }
};

void add_span(const Span& span);
void remove_span(const void* start);
// The one that holds the address. In a gap, it is the nearer of the two around it.
std::optional<Span> span_near(std::uintptr_t address);
// The addresses from the span before one that is in none, to the span after it.
Span stretch_between_spans(std::uintptr_t address);

// Rises whenever something that a kernel could use no longer is.
extern std::atomic<unsigned> span_revision;
// Encloses all variables that host code must not touch.
extern Span device_variables;

}  // namespace cuforge::checks
