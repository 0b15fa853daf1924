// Sorts every access of device code. Nearly all are fine, and leave here in a few instructions.
#include <algorithm>
#include <cstring>

#include "block_state.h"
#include "device_hooks.h"
#include "worker.h"

namespace cuforge::checks {
namespace {

constexpr std::uint64_t kAllWritten = 0x0101010101010101;

__attribute__((always_inline)) inline bool is_on_own_stack(std::uintptr_t address) {
  const char marker = 0;
  if (address - as_number(&marker) >= kStackBytes) return false;
  const Worker& w = *this_worker;
  return address <
         as_number(flags.has_fibers ? w.threads[thread_rank()].stack_top : w.first_stack_top);
}

__attribute__((always_inline)) inline bool was_allowed(const void* address, std::size_t size) {
  return block_state->revision == span_revision.load(std::memory_order_relaxed) &&
         block_state->allowed_at(address).holds(as_number(address), size);
}

__attribute__((always_inline)) inline void watch_marks(Region& region, const Access& access) {
  unsigned char* marks = region.written + region.offset_of(access.address);
  if (access.reads && !*marks && is_unwritten(region, access.address, access.size)) {
    unwritten_read(region, Access(access));
  }
  if (!access.writes) return;
  if (access.size == 4) {
    std::memcpy(marks, &kAllWritten, 4);
  } else {
    std::memset(marks, 1, access.size);
  }
}

// The slow paths get a copy, so that the fast ones keep `access` in registers.
__attribute__((always_inline)) inline void watch(const Access access, unsigned alignment) {
  // Local arrays live in a GPU's registers, where they have no alignment.
  if (!access.size || is_on_own_stack(as_number(access.address))) return;
  Region* const region = region_around(access.address);
  if (!region && !was_allowed(access.address, access.size)) outside_all_regions(Access(access));
  if (as_number(access.address) & (alignment - 1)) misaligned(Access(access), alignment);
  if (!region) return;
  if (!region->holds(access.address, access.size)) {
    outside_region(*region, Access(access));
  } else if (region->written) {
    watch_marks(*region, access);
  } else if (region->history) {
    watch_shared(*block_state, *region, Access(access));
  }
}

}  // namespace

// All of it, since the copy of a struct takes its padding along.
bool is_unwritten(const Region& region, const void* address, std::size_t size) {
  // It starts as zeros, so anything else was stored by a library that has no hooks.
  const auto* bytes = static_cast<const char*>(address);
  return !region.is_excused && !std::memchr(region.written + region.offset_of(address), 1, size) &&
         std::all_of(bytes, bytes + size, [](char byte) { return byte == 0; });
}

void carry_marks(const void* to, const void* from, std::size_t size) {
  const Region *target = region_around(to), *source = region_around(from);
  if (!target || !target->written || !target->holds(to, size)) return;
  unsigned char* marks = target->written + target->offset_of(to);
  if (source && source->written && !source->is_excused && source->holds(from, size)) {
    std::memmove(marks, source->written + source->offset_of(from), size);
  } else {
    std::memset(marks, 1, size);
  }
}

extern "C" {

void cuforge_watch_load(const void* address, std::size_t size, unsigned alignment) {
  watch({address, size, __builtin_return_address(0), true, false, false}, alignment);
}

void cuforge_watch_store(const void* address, std::size_t size, unsigned alignment) {
  watch({address, size, __builtin_return_address(0), false, true, false}, alignment);
}

void cuforge_watch_atomic(const void* address, std::size_t size, unsigned alignment,
                          hooks::Atomic kind) {
  using hooks::Atomic;
  // Locks are made of these two.
  if (kind == Atomic::exchange || kind == Atomic::compare_and_swap) cuforge_watch_fence();
  block_state->ordering.acquired[thread_rank()] = ++block_state->ordering.now;
  const bool reads = kind != Atomic::exchange, writes = kind != Atomic::load;
  watch({address, size, __builtin_return_address(0), reads, writes, true}, alignment);
}

void cuforge_watch_copy(const void* to, const void* from, std::size_t size, unsigned to_alignment,
                        unsigned from_alignment) {
  const void* const code = __builtin_return_address(0);
  if (from_alignment) watch({from, size, code, true, false, false}, from_alignment);
  if (to_alignment) watch({to, size, code, false, true, false}, to_alignment);
  if (from_alignment && to_alignment && to != from) carry_marks(to, from, size);
}

void cuforge_watch_fence() {
  block_state->ordering.released[thread_rank()] = ++block_state->ordering.now;
}

void cuforge_watch_bounds(const void* address, std::size_t size, const void* start,
                          std::size_t extent, std::size_t count, const char* name) {
  const Span variable{as_number(start), extent, name};
  if (!size || variable.holds(as_number(address), size)) return;
  outside_variable({address, size, __builtin_return_address(0), true, false, false}, variable,
                   count);
}

void cuforge_watch_call(const void* function) {
  if (!was_allowed(function, 1)) judge_call(function, __builtin_return_address(0));
}

void cuforge_watch_virtual_call(const void* table) {
  if (!was_allowed(table, 1)) judge_virtual_call(table, __builtin_return_address(0));
}
}

}  // namespace cuforge::checks
