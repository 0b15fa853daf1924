// One launch of a kernel.
#pragma once

#include <cstddef>
#include <utility>

#include "module.h"
#include "threads.h"

namespace cuforge {

struct LaunchConfig {
  dim3 grid;
  dim3 block;
  std::size_t shared;
  cudaStream_t stream;
  bool cooperative;
  Site site;
};

struct Grid {
  const Kernel* kernel;
  LaunchConfig config;
  const void* arguments;  // laid out as the kernel's parameters say, and aligned to 64 bytes
};

// Room for arguments.
struct alignas(64) Line {
  char bytes[64];
};

}  // namespace cuforge
