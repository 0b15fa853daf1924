// What device code calls in a build for `check` or `profile`. lowering/watching.py adds the calls,
// and each variant's library defines the functions.
//
// A call comes just before the access, and its return address has the user's line. `alignment` is
// what the type in the source promises. A thread's variables are left out where the code names
// them, but not where it reaches them through a pointer.
#pragma once

#include <cstddef>

namespace cuforge::hooks {

// The numbers are those of `_Atomic` in lowering/watching.py.
enum class Atomic : unsigned { load, exchange, update, compare_and_swap };

}  // namespace cuforge::hooks

extern "C" {

void cuforge_watch_load(const void* address, std::size_t size, unsigned alignment);
void cuforge_watch_store(const void* address, std::size_t size, unsigned alignment);
// A store counts as an exchange.
void cuforge_watch_atomic(const void* address, std::size_t size, unsigned alignment,
                          cuforge::hooks::Atomic kind);
// memcpy, memset, and the copy of a struct or a vector type. An end with alignment 0 is not to be
// watched: it is a variable of the thread, or the source of a fill.
void cuforge_watch_copy(const void* to, const void* from, std::size_t size, unsigned to_alignment,
                        unsigned from_alignment);
void cuforge_watch_fence();

// Only a build for `check` has the rest, from lowering/checking.py.

// An access within the named variable at `start`, by an index that is not known to be in range.
// `count` is the number of its elements, or 0 if it is no array.
void cuforge_watch_bounds(const void* address, std::size_t size, const void* start,
                          std::size_t extent, std::size_t count, const char* name);
// A call through a pointer.
void cuforge_watch_call(const void* function);
// Comes before the table of virtual functions is read.
void cuforge_watch_virtual_call(const void* table);
// The thread leaves the kernel, by a `return` or at its last line.
void cuforge_watch_end(bool has_returned);
}
