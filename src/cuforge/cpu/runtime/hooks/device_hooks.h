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
}
