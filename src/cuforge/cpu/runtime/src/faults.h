// Catches the processor's faults, in kernels and in host code.
#pragma once

#include <string>

namespace cuforge {

// Installs the handlers, once. Call it before the program gets a pointer to device memory.
void catch_faults();

struct Cause {
  int error;         // the GPU's sticky error
  std::string text;  // goes after the subject, as in "reads through a null pointer"
  const char* fix;
};

// Fails the running kernel, with a finding at the line that called the runtime.
[[noreturn]] void fail_at_caller(const Cause& cause);

}  // namespace cuforge
