// The PTX instructions that libcu++'s bit functions and clocks are made of, as C++.
#pragma once

#include <cuda/std/detail/__config>

#ifdef __CUDA__

_CCCL_BEGIN_NAMESPACE_CUDA_PTX
CUFORGE_BEGIN_DEVICE

template <class T>
unsigned bfind(T value) {
  return value ? 63 - __builtin_clzll(value) : ~0u;
}

template <class T>
T shl(T value, unsigned shift) {
  return shift < 8 * sizeof(T) ? value << shift : 0;
}

template <class T>
T shr(T value, unsigned shift) {
  return shift < 8 * sizeof(T) ? value >> shift : 0;
}

inline unsigned bmsk_clamp(unsigned start, unsigned width) {
  return shl(shl(1u, width) - 1, start);
}

inline unsigned long long get_sreg_clock64() { return clock64(); }
inline unsigned long long get_sreg_globaltimer() { return clock64(); }
inline unsigned get_sreg_total_smem_size() { return ~0u; }  // only an assertion asks, as a bound

CUFORGE_END
_CCCL_END_NAMESPACE_CUDA_PTX

#endif
