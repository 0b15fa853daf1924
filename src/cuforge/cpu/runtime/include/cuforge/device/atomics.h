// Atomic functions. They are real ones, because blocks run on several operating-system threads.
#pragma once

#include <vector_types.h>

#include "common.h"

CUFORGE_BEGIN_DEVICE

namespace cuforge::atomic {

#define CUFORGE_FETCH(name, builtin)                  \
  template <class T>                                  \
  inline T name(T* address, T value) {                \
    return builtin(address, value, __ATOMIC_SEQ_CST); \
  }
CUFORGE_FETCH(Add, __atomic_fetch_add)
CUFORGE_FETCH(Sub, __atomic_fetch_sub)
CUFORGE_FETCH(Min, __atomic_fetch_min)
CUFORGE_FETCH(Max, __atomic_fetch_max)
CUFORGE_FETCH(And, __atomic_fetch_and)
CUFORGE_FETCH(Or, __atomic_fetch_or)
CUFORGE_FETCH(Xor, __atomic_fetch_xor)
#undef CUFORGE_FETCH

inline unsigned Inc(unsigned* address, unsigned limit) {
  return __scoped_atomic_fetch_uinc(address, limit, __ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM);
}

inline unsigned Dec(unsigned* address, unsigned limit) {
  return __scoped_atomic_fetch_udec(address, limit, __ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM);
}

// In global memory, a GPU takes a subnormal for zero.
inline float Add(float* address, float value) {
  if (__builtin_expect(__builtin_issubnormal(value), false) && !cuforge_is_shared(address)) {
    value = __builtin_copysignf(0, value);
  }
  return __atomic_fetch_add(address, value, __ATOMIC_SEQ_CST);
}

// A vector is atomic element by element, on a GPU too.
inline float2 Add(float2* address, float2 value) {
  return {Add(&address->x, value.x), Add(&address->y, value.y)};
}

inline float4 Add(float4* address, float4 value) {
  return {Add(&address->x, value.x), Add(&address->y, value.y), Add(&address->z, value.z),
          Add(&address->w, value.w)};
}

template <class T>
inline T Exch(T* address, T value) {
  T old;
  __atomic_exchange(address, &value, &old, __ATOMIC_SEQ_CST);
  return old;
}

template <class T>
inline T CAS(T* address, T expected, T value) {
  __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  return expected;
}

// Replaces *address by change(*address), and returns what it held.
template <class T, class Change>
inline T update(T* address, Change change) {
  T old = __atomic_load_n(address, __ATOMIC_SEQ_CST);
  for (T seen; (seen = CAS(address, old, change(old))) != old;) old = seen;
  return old;
}

}  // namespace cuforge::atomic

#define CUFORGE_ATOMIC_IN(scope, name, T)                       \
  CUFORGE_YIELDING T atomic##name##scope(T* address, T value) { \
    return cuforge::atomic::name(address, value);               \
  }
#define CUFORGE_CAS_IN(scope, name, T)                                      \
  CUFORGE_YIELDING T atomic##name##scope(T* address, T expected, T value) { \
    return cuforge::atomic::name(address, expected, value);                 \
  }
#define CUFORGE_SCOPES(form, name, T) form(, name, T) form(_block, name, T) form(_system, name, T)
#define CUFORGE_ATOMIC(name, T) CUFORGE_SCOPES(CUFORGE_ATOMIC_IN, name, T)
#define CUFORGE_INTEGER_ATOMIC(name) \
  CUFORGE_ATOMIC(name, int) CUFORGE_ATOMIC(name, unsigned) CUFORGE_ATOMIC(name, unsigned long long)

// clang-format off
CUFORGE_INTEGER_ATOMIC(Add)
CUFORGE_ATOMIC(Add, float)
CUFORGE_ATOMIC(Add, double)
CUFORGE_ATOMIC(Add, float2)
CUFORGE_ATOMIC(Add, float4)
CUFORGE_ATOMIC(Sub, int)
CUFORGE_ATOMIC(Sub, unsigned)
CUFORGE_INTEGER_ATOMIC(Exch)
CUFORGE_ATOMIC(Exch, float)
CUFORGE_INTEGER_ATOMIC(Min)
CUFORGE_ATOMIC(Min, long long)
CUFORGE_INTEGER_ATOMIC(Max)
CUFORGE_ATOMIC(Max, long long)
CUFORGE_INTEGER_ATOMIC(And)
CUFORGE_ATOMIC(And, long long)
CUFORGE_INTEGER_ATOMIC(Or)
CUFORGE_ATOMIC(Or, long long)
CUFORGE_INTEGER_ATOMIC(Xor)
CUFORGE_ATOMIC(Xor, long long)
CUFORGE_ATOMIC(Inc, unsigned)
CUFORGE_ATOMIC(Dec, unsigned)
CUFORGE_SCOPES(CUFORGE_CAS_IN, CAS, int)
CUFORGE_SCOPES(CUFORGE_CAS_IN, CAS, unsigned)
CUFORGE_SCOPES(CUFORGE_CAS_IN, CAS, unsigned long long)
CUFORGE_CAS_IN(, CAS, unsigned short)
// clang-format on

#undef CUFORGE_ATOMIC_IN
#undef CUFORGE_CAS_IN
#undef CUFORGE_SCOPES
#undef CUFORGE_ATOMIC
#undef CUFORGE_INTEGER_ATOMIC

CUFORGE_END
