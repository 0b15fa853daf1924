// What a build for `profile` tells the counters, beside the compiler's own hooks.
#pragma once

#include <cstddef>
#include <type_traits>

namespace cuforge::profiling {

// `body` is the mangled type of the kernel's body, which holds its template arguments.
void thread_starts(const char* body, const void* stack_top);
void thread_ends();

// The elements that a kernel's parameter points to: their alignment decides how wide a load can be.
void note_elements(const void* address, std::size_t size, std::size_t alignment);

template <class T, std::size_t Size = sizeof(std::enable_if_t<!std::is_void_v<T>, T>)>
void note_argument(const void* address, int) {
  note_elements(address, Size, alignof(T));
}

template <class T>
void note_argument(const void* address, long) {
  note_elements(address, 1, 1);
}

// The running function casts a pointer to one of a vector type.
void note_cast(std::size_t alignment);

// One of these follows each __shared__ variable. `locate` gives that of the running block.
struct SharedVariable {
  SharedVariable(const volatile void* (*locate)(), std::size_t size);
};

// Never defined: the translator reads from it that this is such a build.
void built_for_profile();

}  // namespace cuforge::profiling

#ifdef __GXX_RTTI
#include <typeinfo>
#define CUFORGE_TYPE_NAME(T) typeid(T).name()
#else
#define CUFORGE_TYPE_NAME(T) ""
#endif
