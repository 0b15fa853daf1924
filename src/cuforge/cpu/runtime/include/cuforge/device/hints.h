// Loads and stores with cache hints, the cycle counter, and traps.
#pragma once

#include "common.h"

namespace cuforge {

template <class T>
struct Undeduced {
  using Type = T;
};

}  // namespace cuforge

CUFORGE_BEGIN_DEVICE

#define CUFORGE_LOAD(name)          \
  template <class T>                \
  inline T name(const T* address) { \
    return *address;                \
  }

#define CUFORGE_STORE(name)                                                  \
  template <class T>                                                         \
  inline void name(T* address, typename cuforge::Undeduced<T>::Type value) { \
    *address = value;                                                        \
  }

CUFORGE_LOAD(__ldg)
CUFORGE_LOAD(__ldca)
CUFORGE_LOAD(__ldcg)
CUFORGE_LOAD(__ldcs)
CUFORGE_LOAD(__ldlu)
CUFORGE_STORE(__stwb)
CUFORGE_STORE(__stcg)
CUFORGE_STORE(__stcs)
CUFORGE_STORE(__stwt)

#undef CUFORGE_LOAD
#undef CUFORGE_STORE

// It fetches anew each time, so a loop may use it to wait for another thread.
template <class T>
inline T __ldcv(const T* address) {
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  return *address;
}

inline long long clock64() { return cuforge_clock(); }
inline unsigned __isShared(const void* address) { return cuforge_is_shared(address); }

[[noreturn]] inline void __trap() {
  constexpr int launch_failure = 719;
  cuforge_fail(launch_failure, "the kernel called __trap()");
}

inline void __brkpt() { __trap(); }

CUFORGE_END
