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

// A number wins against a NaN, and -0 is less than +0. The lowering sees to that in device code.
template <class Real>
inline Real lesser_real(Real a, Real b) {
#ifdef __CUDA_ARCH__
  return sizeof a == 4 ? __builtin_fminf(a, b) : __builtin_fmin(a, b);
#else
  if (a == b) return __builtin_signbit(a) ? a : b;
  return b < a || a != a ? b : a;
#endif
}

template <class Real>
inline Real greater_real(Real a, Real b) {
#ifdef __CUDA_ARCH__
  return sizeof a == 4 ? __builtin_fmaxf(a, b) : __builtin_fmax(a, b);
#else
  if (a == b) return __builtin_signbit(a) ? b : a;
  return a < b || a != a ? b : a;
#endif
}

}  // namespace cuforge

CUFORGE_END
