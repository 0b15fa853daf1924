// The tables that the lowering writes for each .cu file; lowering/tables.py has the same layouts.
#pragma once

#include <cuforge/threads.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace cuforge {

enum class Space : std::uint32_t {
  device,
  constant,
  literal,  // strings, tables of virtual functions and the like
  // The runtime chooses the addresses of the rest.
  managed,
  shared,
  dynamic_shared,
  thread_index,
  block_index,
  block_shape,
  grid_shape,
};

struct DeviceVariable {
  const char* symbol;
  const char* name;
  void* address;     // real; for a managed one, its initial value until it is registered
  void** (*slot)();  // where device code on this thread looks for the address
  std::uint64_t size;
  std::uint32_t alignment;
  Space space;
};

struct Parameter {
  std::uint32_t offset;
  std::uint32_t size;
  std::uint32_t may_hold_pointers;
};

struct SplitBlock;

// It has one of the two functions, or both. Lists of pointers end with null.
struct Kernel {
  const char* symbol;
  const char* name;
  Site site;
  void (*run_thread)(const void* arguments);
  void (*run_block)(const void* arguments, SplitBlock* block);
  const Parameter* parameters;
  DeviceVariable* const* variables;  // those with a slot that it may use
  std::uint32_t parameter_count;
  std::uint32_t argument_bytes;
  std::uint32_t max_threads;      // from __launch_bounds__
  std::uint32_t calls_elsewhere;  // so that it may use what any module exports
  std::uint64_t storage_bytes;    // that run_block needs
  // The runtime fills in these.
  std::uint64_t static_shared;
  std::uint64_t max_dynamic_shared;
};

struct Module {
  Kernel* const* kernels;
  DeviceVariable* const* variables;
  DeviceVariable* const* exported;  // those with a slot that other files' kernels may reach
};

// modules.cpp

// Takes what the host calls a kernel: the address of its stub. The caller holds the API's lock.
Kernel* find_kernel(const void* stub);
std::vector<const Module*> all_modules();

}  // namespace cuforge
