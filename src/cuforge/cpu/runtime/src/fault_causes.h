// Says what a program did wrong, from the address at which it faulted.
#pragma once

#include <cstdint>
#include <optional>

#include "faults.h"
#include "report.h"

namespace cuforge {

struct BadAccess {
  enum class Kind { unknown, read, write, jump, return_to } kind = Kind::unknown;
  std::optional<std::uintptr_t> address;
  // x86-64 names no address that is beyond 47 bits, or misaligned for a vector instruction.
  bool is_refused = false;
  std::uintptr_t stack_pointer = 0;
};

Cause cause_in_kernel(const BadAccess& access);
Cause stack_overflow();
// Nothing for a crash that has no connection with the device's memory.
std::optional<Report> report_on_host(const BadAccess& access);

}  // namespace cuforge
