// What code that is built for `check` calls. The definitions are in runtime/checks/.
#pragma once

#include <cstddef>
#include <type_traits>

namespace cuforge::checks {

// The translator puts this last in each kernel, so a thread that returns early does not call it.
void kernel_end_reached();

// Storage with nothing near it, for a __shared__ variable on this operating-system thread.
void* shared_storage(std::size_t size, const char* name);

template <class T>
T& shared_variable(T& declared, const char* name) {
  return *static_cast<T*>(shared_storage(sizeof declared, name));
}

// A static variable of a device function.
void allow_variable(const volatile void* address, std::size_t size, const char* name);

// `caller` is the user's call. With `may_unlock`, it may hand earlier writes to another thread.
void atomic_called(const void* caller, bool may_unlock);
void fence_called();

void index_is_outside(const char* name, long long index, std::size_t count);

// Wraps the first subscript of a local, __device__ or __constant__ array.
template <class Declared, class Index>
constexpr Index within(Index index, [[maybe_unused]] const char* name) {
  constexpr std::size_t count = std::extent_v<std::remove_reference_t<Declared>>;
  if constexpr (count > 0 && (std::is_integral_v<Index> || std::is_enum_v<Index>)) {
    if (static_cast<std::size_t>(index) >= count && !__builtin_is_constant_evaluated()) {
      index_is_outside(name, static_cast<long long>(index), count);
    }
  }
  return index;
}

// `(Whole(), value)` is `value`. If that is a struct, it is about to be copied whole: as an
// argument, which is reported here, or as a call's result, which now takes a step that g++ has a
// hook for.
struct Whole {};

#ifndef __clang__
void value_is_read(const volatile void* address, std::size_t size, const void* code);

template <class T, class Value = std::remove_reference_t<T>,
          std::enable_if_t<
              std::conjunction_v<std::is_class<Value>, std::is_trivially_copyable<Value>>, int> = 0>
__attribute__((noinline)) constexpr T&& operator,(Whole, T&& value) {
  if (std::is_reference_v<T> && !std::is_empty_v<Value> && !__builtin_is_constant_evaluated()) {
    value_is_read(__builtin_addressof(value), sizeof value, __builtin_return_address(0));
  }
  return static_cast<T&&>(value);
}
#endif

}  // namespace cuforge::checks
