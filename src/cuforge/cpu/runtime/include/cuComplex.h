// Complex numbers as pairs. Valid C as well.
#pragma once

#include <math.h>

#include "vector_types.h"

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

CUFORGE_BEGIN_BOTH

#define CUFORGE_COMPLEX(T, Real, f)                                                  \
  static inline T make_##T(Real real, Real imaginary) {                              \
    T made = {real, imaginary};                                                      \
    return made;                                                                     \
  }                                                                                  \
  static inline Real cuCreal##f(T a) { return a.x; }                                 \
  static inline Real cuCimag##f(T a) { return a.y; }                                 \
  static inline Real cuCabs##f(T a) { return hypot##f(a.x, a.y); }                   \
  static inline T cuConj##f(T a) { return make_##T(a.x, -a.y); }                     \
  static inline T cuCadd##f(T a, T b) { return make_##T(a.x + b.x, a.y + b.y); }     \
  static inline T cuCsub##f(T a, T b) { return make_##T(a.x - b.x, a.y - b.y); }     \
  static inline T cuCmul##f(T a, T b) {                                              \
    return make_##T(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                   \
  }                                                                                  \
  static inline T cuCfma##f(T a, T b, T c) { return cuCadd##f(cuCmul##f(a, b), c); } \
  /* Scaled, so that the divisor's square neither overflows nor vanishes. */         \
  static inline T cuCdiv##f(T a, T b) {                                              \
    const Real size = fabs##f(b.x) + fabs##f(b.y);                                   \
    const T unit = make_##T(b.x / size, -b.y / size);                                \
    const T product = cuCmul##f(make_##T(a.x / size, a.y / size), unit);             \
    const Real square = unit.x * unit.x + unit.y * unit.y;                           \
    return make_##T(product.x / square, product.y / square);                         \
  }

CUFORGE_COMPLEX(cuFloatComplex, float, f)
CUFORGE_COMPLEX(cuDoubleComplex, double, )

#undef CUFORGE_COMPLEX

static inline cuComplex make_cuComplex(float real, float imaginary) {
  return make_cuFloatComplex(real, imaginary);
}

static inline cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) {
  return make_cuDoubleComplex(a.x, a.y);
}

static inline cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return make_cuFloatComplex((float)a.x, (float)a.y);
}

CUFORGE_END
