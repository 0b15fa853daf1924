// The table of all memory that a kernel may use. Its addresses are visible ones, and callers hold
// the API's lock.
#pragma once

#include <memory>

#include "api_call.h"

namespace cuforge::api {

enum class Memory { device, managed, pinned, registered, symbol, managed_symbol };

struct Allocation {
  char* base;
  std::size_t size;
  Memory kind;
  unsigned flags = 0;
  const char* name = nullptr;  // of a symbol
  bool in_graph = false;       // a graph may use it again after it is freed
  cudaMemPool_t pool = nullptr;
  std::size_t slack = 0;  // mapped on each side, so that a small overrun is as harmless as on a GPU
  std::shared_ptr<char> area = nullptr;  // unmapped with the last allocation in it
  bool is_constant = false;
  bool is_being_freed = false;  // by a cudaFreeAsync that is still queued

  bool is_managed() const { return kind == Memory::managed || kind == Memory::managed_symbol; }
  bool is_host() const { return kind == Memory::pinned || kind == Memory::registered; }
  bool is_symbol() const { return kind == Memory::symbol || kind == Memory::managed_symbol; }
  // Whether its visible address is also its real one, since it cannot be mapped twice.
  bool is_hosts_own() const { return kind == Memory::registered || kind == Memory::managed_symbol; }
  std::size_t bytes_from(const void* address) const {
    return base + size - static_cast<const char*>(address);
  }
};

// Zeroed, and aligned to 512 bytes.
Allocation& allocate(std::size_t size, Memory kind, unsigned flags = 0);
// Lists memory that the program owns.
Allocation& adopt(const Allocation& memory);
void release(const Allocation& allocation);
// Leaves only the symbols.
void release_all();

// Undoes argument_for_kernel, for a pointer that a kernel has stored.
char* listed_address(const void* visible);
// The allocation that holds the address, or null.
Allocation* find_allocation(const void* address);
// Also accepts its slack, and the address one past its end.
Allocation* find_allocation_near(const void* address);
bool overlaps_allocation(const void* address, std::size_t size);

// Where the runtime itself reads and writes what a listed address points to.
char* accessible_address(const void* listed);

std::size_t total_memory();
std::size_t used_memory();

// Told of each copy, where a profile is made.
inline void (*copy_observer)(const void* to, const void* from, std::size_t size) = nullptr;

}  // namespace cuforge::api
