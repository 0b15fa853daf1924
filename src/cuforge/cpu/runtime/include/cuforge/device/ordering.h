// The lesser and the greater of two numbers, as a GPU chooses them.
#pragma once

#include "common.h"

CUFORGE_BEGIN_BOTH

namespace cuforge {

template <class T>
inline T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
inline T greater(T a, T b) {
  return a < b ? b : a;
}

// A number wins against a NaN, and -0 is less than +0.
template <class Real>
inline Real lesser_real(Real a, Real b) {
#ifdef __CUDA_ARCH__
  return __builtin_elementwise_minimumnum(a, b);
#else
  if (a == b) return __builtin_signbit(a) ? a : b;
  return b < a || a != a ? b : a;
#endif
}

template <class Real>
inline Real greater_real(Real a, Real b) {
#ifdef __CUDA_ARCH__
  return __builtin_elementwise_maximumnum(a, b);
#else
  if (a == b) return __builtin_signbit(a) ? b : a;
  return a < b || a != a ? b : a;
#endif
}

}  // namespace cuforge

CUFORGE_END
