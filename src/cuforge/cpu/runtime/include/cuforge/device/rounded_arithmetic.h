// Arithmetic that rounds once, in a chosen direction, and is never fused with its neighbours.
#pragma once

#include "rounding.h"

CUFORGE_BEGIN_DEVICE

namespace cuforge {

enum class Arithmetic { add, sub, mul, div, sqrt, fma };

float compute_directed(Arithmetic operation, Rounding mode, float a, float b, float c);
double compute_directed(Arithmetic operation, Rounding mode, double a, double b, double c);

template <Arithmetic operation, class Real>
inline Real compute(Real a, Real b, Real c) {
#ifdef __CUDA__
#pragma clang fp contract(off)
#endif
  constexpr bool is_float = sizeof(Real) == sizeof(float);
  if constexpr (operation == Arithmetic::add) return a + b;
  if constexpr (operation == Arithmetic::sub) return a - b;
  if constexpr (operation == Arithmetic::mul) return a * b;
  if constexpr (operation == Arithmetic::div) return a / b;
  if constexpr (operation == Arithmetic::sqrt)
    return is_float ? __builtin_sqrtf(a) : __builtin_sqrt(a);
  return is_float ? __builtin_fmaf(a, b, c) : __builtin_fma(a, b, c);
}

template <Arithmetic operation, class Real>
inline Real compute(Rounding mode, Real a, Real b = 0, Real c = 0) {
  return mode == Rounding::rn ? compute<operation>(a, b, c)
                              : compute_directed(operation, mode, a, b, c);
}

}  // namespace cuforge

#define CUFORGE_ROUNDED(mode, Real, name, operation, parameters, ...)                      \
  inline Real name##_##mode parameters {                                                   \
    return cuforge::compute<cuforge::Arithmetic::operation, Real>(cuforge::Rounding::mode, \
                                                                  __VA_ARGS__);            \
  }

#define CUFORGE_ARITHMETIC(mode, Real, prefix, fused)                   \
  CUFORGE_ROUNDED(mode, Real, prefix##add, add, (Real a, Real b), a, b) \
  CUFORGE_ROUNDED(mode, Real, prefix##sub, sub, (Real a, Real b), a, b) \
  CUFORGE_ROUNDED(mode, Real, prefix##mul, mul, (Real a, Real b), a, b) \
  CUFORGE_ROUNDED(mode, Real, prefix##div, div, (Real a, Real b), a, b) \
  CUFORGE_ROUNDED(mode, Real, prefix##rcp, div, (Real a), 1, a)         \
  CUFORGE_ROUNDED(mode, Real, prefix##sqrt, sqrt, (Real a), a)          \
  CUFORGE_ROUNDED(mode, Real, fused, fma, (Real a, Real b, Real c), a, b, c)

CUFORGE_EACH_ROUNDING(CUFORGE_ARITHMETIC, float, __f, __fmaf)
CUFORGE_EACH_ROUNDING(CUFORGE_ARITHMETIC, double, __d, __fma)

#undef CUFORGE_ROUNDED
#undef CUFORGE_ARITHMETIC

inline float __frsqrt_rn(float x) { return float(1 / __builtin_sqrt(x)); }

CUFORGE_END
