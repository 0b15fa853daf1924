// The host's and the device's address spaces.
//
// A pointer as the program sees it in memory is "visible". A kernel adds `device_offset` to it,
// which gives the "real" address. So the host faults on a pointer to device memory, and a kernel on
// a pointer to host memory. Pinned and managed memory is mapped at both addresses.
#pragma once

#include <cstddef>
#include <cstdint>

#include "launch.h"

namespace cuforge {

// The libraries for `check` and `profile` define it as 0.
extern const std::uintptr_t device_offset;

// A kernel makes a misaligned access within kMisalignedReach of this. Nothing is mapped there.
constexpr std::uintptr_t kMisalignedTrap = 0x4000'0000'0000;
constexpr std::uintptr_t kMisalignedReach = std::uintptr_t{1} << 40;

// Null is moved like any other pointer.
template <class T>
T* real_address(T* visible) {
  return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(visible) + device_offset);
}

template <class T>
T* visible_address(T* real) {
  return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(real) - device_offset);
}

// Zeroed pages for kernels alone, with wide gaps on both sides, never freed. Returns their real
// address, or null if the host has no more memory. `what` names them in a fault's finding, as in
// "the block's shared memory". Any thread may call it.
char* map_guarded(std::size_t size, const char* what);

// What a kernel gets for a pointer among its arguments. Registered memory and __managed__ variables
// cannot be mapped twice, so a pointer to them is moved. The caller holds the API's lock.
void* argument_for_kernel(void* visible);

// Lists a variable that the host names by `host_shadow` and kernels keep at `real`. The two are
// the same for a managed one. It takes the API's lock.
void register_variable(void* host_shadow, void* real, std::size_t size, Space space,
                       const char* name);

}  // namespace cuforge
