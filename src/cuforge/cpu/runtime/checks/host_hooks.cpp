// The functions that host code calls under -fsanitize=thread, in place of the sanitizer's library.
// Each call comes before the access.
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "block_state.h"

#define CUFORGE_WATCH(address, size, writes) \
  cuforge::checks::watch_host(address, size, writes, __builtin_return_address(0))

#define CUFORGE_ACCESS_HOOK(name, size, is_write) \
  void __tsan_##name##size(void* address) { CUFORGE_WATCH(address, size, is_write); }

#define CUFORGE_ACCESS_HOOKS(size)                 \
  CUFORGE_ACCESS_HOOK(read, size, false)           \
  CUFORGE_ACCESS_HOOK(write, size, true)           \
  CUFORGE_ACCESS_HOOK(unaligned_read, size, false) \
  CUFORGE_ACCESS_HOOK(unaligned_write, size, true)

#define CUFORGE_UPDATE_HOOK(bits, T, name, builtin)          \
  T __tsan_atomic##bits##_##name(T* address, T value, int) { \
    CUFORGE_WATCH(address, sizeof(T), true);                 \
    return builtin(address, value, __ATOMIC_SEQ_CST);        \
  }

#define CUFORGE_EXCHANGE_HOOK(bits, T, strength)                                                 \
  int __tsan_atomic##bits##_compare_exchange_##strength(T* address, T* old, T value, int, int) { \
    CUFORGE_WATCH(address, sizeof(T), true);                                                     \
    return __atomic_compare_exchange_n(address, old, value, false, __ATOMIC_SEQ_CST,             \
                                       __ATOMIC_SEQ_CST);                                        \
  }

#define CUFORGE_ATOMIC_HOOKS(bits, T)                                                             \
  T __tsan_atomic##bits##_load(const T* address, int) {                                           \
    CUFORGE_WATCH(address, sizeof(T), false);                                                     \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                            \
  }                                                                                               \
  void __tsan_atomic##bits##_store(T* address, T value, int) {                                    \
    CUFORGE_WATCH(address, sizeof(T), true);                                                      \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                           \
  }                                                                                               \
  T __tsan_atomic##bits##_compare_exchange_val(T* address, T old, T value, int, int) {            \
    CUFORGE_WATCH(address, sizeof(T), true);                                                      \
    __atomic_compare_exchange_n(address, &old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    return old;                                                                                   \
  }                                                                                               \
  CUFORGE_EXCHANGE_HOOK(bits, T, strong)                                                          \
  CUFORGE_EXCHANGE_HOOK(bits, T, weak)                                                            \
  CUFORGE_UPDATE_HOOK(bits, T, exchange, __atomic_exchange_n)                                     \
  CUFORGE_UPDATE_HOOK(bits, T, fetch_add, __atomic_fetch_add)                                     \
  CUFORGE_UPDATE_HOOK(bits, T, fetch_sub, __atomic_fetch_sub)                                     \
  CUFORGE_UPDATE_HOOK(bits, T, fetch_and, __atomic_fetch_and)                                     \
  CUFORGE_UPDATE_HOOK(bits, T, fetch_or, __atomic_fetch_or)                                       \
  CUFORGE_UPDATE_HOOK(bits, T, fetch_xor, __atomic_fetch_xor)                                     \
  CUFORGE_UPDATE_HOOK(bits, T, fetch_nand, __atomic_fetch_nand)

// The compilers choose these names.
// NOLINTBEGIN
extern "C" {

CUFORGE_ACCESS_HOOKS(1)
CUFORGE_ACCESS_HOOKS(2)
CUFORGE_ACCESS_HOOKS(4)
CUFORGE_ACCESS_HOOKS(8)
CUFORGE_ACCESS_HOOKS(16)
CUFORGE_ATOMIC_HOOKS(8, std::uint8_t)
CUFORGE_ATOMIC_HOOKS(16, std::uint16_t)
CUFORGE_ATOMIC_HOOKS(32, std::uint32_t)
CUFORGE_ATOMIC_HOOKS(64, std::uint64_t)

void __tsan_read_range(void* address, std::size_t size) { CUFORGE_WATCH(address, size, false); }

void __tsan_write_range(void* address, std::size_t size) { CUFORGE_WATCH(address, size, true); }

void __tsan_vptr_read(void** address) { CUFORGE_WATCH(address, sizeof *address, false); }

void __tsan_vptr_update(void** address, void*) { CUFORGE_WATCH(address, sizeof *address, true); }

void* __tsan_memcpy(void* to, const void* from, std::size_t size) {
  CUFORGE_WATCH(from, size, false);
  CUFORGE_WATCH(to, size, true);
  return std::memmove(to, from, size);
}

void* __tsan_memmove(void* to, const void* from, std::size_t size) {
  CUFORGE_WATCH(from, size, false);
  CUFORGE_WATCH(to, size, true);
  return std::memmove(to, from, size);
}

void* __tsan_memset(void* to, int value, std::size_t size) {
  CUFORGE_WATCH(to, size, true);
  return std::memset(to, value, size);
}

void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int) {}
void __tsan_func_entry(void*) {}
void __tsan_func_exit() {}
void __tsan_ignore_thread_begin() {}
void __tsan_ignore_thread_end() {}
void __tsan_init() {}
}
// NOLINTEND
