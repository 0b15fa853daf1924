// Writes what was found to the file that check/cpu/log.py reads.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "report.h"
#include "threads.h"

namespace cuforge::checks {

using Stack = std::vector<const void*>;  // return addresses, innermost first

// The callers, from `code` outward where that is among them.
Stack stack_from(const void* code = nullptr);

struct Record {
  const char* kind;
  std::string text{};
  Stack stack{};
  Stack other{};  // the allocation, or the earlier access of a race
  Site site{};
  const char* kernel = nullptr;  // by default, the one that is running
  std::string fields{};          // more members of the JSON object, each after a comma
};

void write_record(const Record& record);

// False once these have come often, as they do in a loop. Code in a header serves several lines,
// so the first few times are each worth a look at the stack.
bool is_worth_a_look(const void* code, const void* other = nullptr);

std::string bytes_text(std::size_t count);
std::string thread_text(unsigned rank);
std::string block_text();

// Marks the checker's own work on the host, which its hooks must not see. The linker may have given
// it the program's instrumented copy of a function of the C++ library.
extern __thread bool is_busy;
struct Busy {
  const bool before = std::exchange(is_busy, true);
  ~Busy() { is_busy = before; }
};

}  // namespace cuforge::checks
