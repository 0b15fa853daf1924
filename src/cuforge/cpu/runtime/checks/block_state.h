// What the checker knows of the block that this operating-system thread runs.
#pragma once

#include <map>

#include "ordering.h"
#include "regions.h"
#include "spans.h"

namespace cuforge::checks {

struct Access {
  const void* address;
  std::size_t size;
  const void* code;
  bool reads, writes, is_atomic;
};

// One access to shared memory, as it is remembered.
struct Touch {
  const void* code;
  Time time : 53;
  Time is_atomic : 1;
  Time thread : 10;
};

// Two writes race only if their values differ, which shows once the second has been made.
struct RivalWrite {
  const Region* region;  // null where there is none
  Access access;
  Touch earlier, later;
  char before[16];
};

// Value-initialised, so all zero at first.
struct BlockState {
  Ordering ordering;
  RivalWrite rival;
  std::map<const DeviceVariable*, Region*> shared;  // the dynamic one has the key null
  unsigned ended;                                   // threads that reached the kernel's last line
  unsigned first_ended;
  // The start of the block in which a thread last went out of bounds. A GPU ends it there.
  Time strayed[kMaxThreadsPerBlock];
  Span allowed[64];  // lately, as of `revision`
  unsigned revision;

  Span& allowed_at(const void* address) {
    return allowed[as_number(address) / kVariableGap % std::size(allowed)];
  }
};

extern __thread BlockState* block_state;

// races.cpp
Region* make_shared_region(const BlockState& block, std::size_t size, const char* name);
void watch_shared(BlockState& block, const Region& region, const Access& access);
void settle_rival_write(BlockState& block);

// bad_accesses.cpp. Each reports, and stops the launch where the access could do harm.
void outside_region(Region& region, const Access& access);
void outside_all_regions(const Access& access);
void unwritten_read(Region& region, const Access& access);
// `count` is the number of its elements, or 0 if it is no array.
[[noreturn]] void outside_variable(const Access& access, const Span& variable, std::size_t count);
[[noreturn]] void misaligned(const Access& access, unsigned alignment);
void judge_call(const void* function, const void* code);
void judge_virtual_call(const void* table, const void* code);
std::string access_text(const Access& access);
std::string region_text(const Region& region);

// host_accesses.cpp
void watch_host(const void* address, std::size_t size, bool writes, const void* code);
// Ends the program if the memory is CUDA's.
void host_frees(const void* memory, const char* how, const void* code);
void watch_host_crashes();

// accesses.cpp
bool is_unwritten(const Region& region, const void* address, std::size_t size);
// `from` is null for a fill.
void carry_marks(const void* to, const void* from, std::size_t size);

}  // namespace cuforge::checks
