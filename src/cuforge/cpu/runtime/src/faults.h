// Catches the processor's faults, in kernels and in host code.
#pragma once

namespace cuforge {

// Installs the handlers, once. Call it before the program gets a pointer to device memory.
void catch_faults();

}  // namespace cuforge
