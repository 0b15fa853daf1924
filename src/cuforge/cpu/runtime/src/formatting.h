// printf for device code, whose arguments come packed in memory.
#pragma once

#include <string>

namespace cuforge {

struct Formatted {
  std::string text;
  int argument_count;
};

// Each argument lies at the next multiple of its size. A GPU hands them to the host's printf too.
Formatted format_packed(const char* format, const char* arguments);

}  // namespace cuforge
