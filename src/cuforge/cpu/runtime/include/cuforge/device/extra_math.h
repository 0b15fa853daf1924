// The functions that CUDA adds to <math.h>. Some C libraries have a few of them, and then win.
#pragma once

#include <math.h>
#include <stdlib.h>

#include "common.h"

CUFORGE_BEGIN_BOTH

namespace cuforge::math {

double sinpi(double x);
double cospi(double x);
double erfinv(double x);
double erfcinv(double x);
double erfcx(double x);
double normcdf(double x);
double normcdfinv(double x);
double cyl_bessel_i0(double x);
double cyl_bessel_i1(double x);
inline double rsqrt(double x) { return 1 / ::sqrt(x); }
inline double rcbrt(double x) { return 1 / ::cbrt(x); }
inline double exp10(double x) { return ::pow(10.0, x); }

template <class Real>
inline double length(int count, const Real* parts) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum = ::hypot(sum, double(parts[i]));
  return sum;
}

}  // namespace cuforge::math

#define CUFORGE_UNARY(name)                                                      \
  CUFORGE_YIELDING double name(double x) { return cuforge::math::name(x); }      \
  CUFORGE_YIELDING float name(float x) { return float(cuforge::math::name(x)); } \
  CUFORGE_YIELDING float name##f(float x) { return float(cuforge::math::name(x)); }

#define CUFORGE_SINE_AND_COSINE(Real, suffix)                                \
  CUFORGE_YIELDING void sincos##suffix(Real x, Real* sine, Real* cosine) {   \
    *sine = ::sin(x);                                                        \
    *cosine = ::cos(x);                                                      \
  }                                                                          \
  CUFORGE_YIELDING void sincospi##suffix(Real x, Real* sine, Real* cosine) { \
    *sine = Real(cuforge::math::sinpi(x));                                   \
    *cosine = Real(cuforge::math::cospi(x));                                 \
  }

#define CUFORGE_LENGTH(Real, name, inverse, parameters, ...)                    \
  CUFORGE_YIELDING Real name parameters {                                       \
    const Real parts[] = {__VA_ARGS__};                                         \
    return Real(inverse cuforge::math::length(sizeof parts / sizeof a, parts)); \
  }

#define CUFORGE_LENGTHS(Real, suffix)                                                      \
  CUFORGE_LENGTH(Real, rhypot##suffix, 1 /, (Real a, Real b), a, b)                        \
  CUFORGE_LENGTH(Real, norm3d##suffix, , (Real a, Real b, Real c), a, b, c)                \
  CUFORGE_LENGTH(Real, rnorm3d##suffix, 1 /, (Real a, Real b, Real c), a, b, c)            \
  CUFORGE_LENGTH(Real, norm4d##suffix, , (Real a, Real b, Real c, Real d), a, b, c, d)     \
  CUFORGE_LENGTH(Real, rnorm4d##suffix, 1 /, (Real a, Real b, Real c, Real d), a, b, c, d) \
  CUFORGE_YIELDING Real norm##suffix(int count, const Real* parts) {                       \
    return Real(cuforge::math::length(count, parts));                                      \
  }                                                                                        \
  CUFORGE_YIELDING Real rnorm##suffix(int count, const Real* parts) {                      \
    return Real(1 / cuforge::math::length(count, parts));                                  \
  }

CUFORGE_UNARY(rsqrt)
CUFORGE_UNARY(rcbrt)
CUFORGE_UNARY(exp10)
CUFORGE_UNARY(sinpi)
CUFORGE_UNARY(cospi)
CUFORGE_UNARY(erfinv)
CUFORGE_UNARY(erfcinv)
CUFORGE_UNARY(erfcx)
CUFORGE_UNARY(normcdf)
CUFORGE_UNARY(normcdfinv)
CUFORGE_UNARY(cyl_bessel_i0)
CUFORGE_UNARY(cyl_bessel_i1)
CUFORGE_SINE_AND_COSINE(double, )
CUFORGE_SINE_AND_COSINE(float, )
CUFORGE_SINE_AND_COSINE(float, f)
CUFORGE_LENGTHS(double, )
CUFORGE_LENGTHS(float, f)

// From 2.41 on glibc declares some of them, and zig has such headers for older versions too.
#if defined(__CUDA__) && (__GLIBC_MINOR__ >= 41 || defined(__DECL_SIMD_sinpi))
#define CUFORGE_OF_C23(name)                                                          \
  extern "C" inline double name(double x) noexcept { return cuforge::math::name(x); } \
  extern "C" inline float name##f(float x) noexcept { return float(cuforge::math::name(x)); }
CUFORGE_OF_C23(rsqrt)
CUFORGE_OF_C23(sinpi)
CUFORGE_OF_C23(cospi)
#undef CUFORGE_OF_C23
#endif

#undef CUFORGE_UNARY
#undef CUFORGE_SINE_AND_COSINE
#undef CUFORGE_LENGTH
#undef CUFORGE_LENGTHS

CUFORGE_YIELDING float fdividef(float x, float y) { return x / y; }
CUFORGE_YIELDING double fdivide(double x, double y) { return x / y; }
inline float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }

// It multiplies by a reciprocal, which is zero for the largest divisors.
inline float __fdividef(float x, float y) { return ::fabsf(y) > 0x1p126f ? x * (0 / y) : x / y; }

// The fast functions. C libraries keep these names for functions of their own that cannot be
// linked, so macros lead elsewhere.
namespace cuforge::math {

// A GPU counts an angle in turns, as a float, so a large one loses its fraction.
inline double reduced_angle(float x) {
  const float turns = x * 0.159154943f;
  return __builtin_fabsf(turns) < 1 ? x : 6.283185307179586 * (turns - __builtin_rintf(turns));
}

inline float fast_sinf(float x) { return ::sinf(float(reduced_angle(x))); }
inline float fast_cosf(float x) { return ::cosf(float(reduced_angle(x))); }
inline float fast_tanf(float x) { return ::tanf(float(reduced_angle(x))); }
inline float fast_tanhf(float x) { return ::tanhf(x); }
inline float fast_expf(float x) { return ::expf(x); }
inline float fast_exp10f(float x) { return ::powf(10, x); }
inline float fast_logf(float x) { return ::logf(x); }
inline float fast_log2f(float x) { return ::log2f(x); }
inline float fast_log10f(float x) { return ::log10f(x); }

inline void fast_sincosf(float x, float* sine, float* cosine) {
  *sine = fast_sinf(x);
  *cosine = fast_cosf(x);
}

// Through the logarithm, as on a GPU: a negative base gives NaN.
inline float fast_powf(float x, float y) { return ::exp2f(y * ::log2f(x)); }

}  // namespace cuforge::math

CUFORGE_END

#define __sinf cuforge::math::fast_sinf
#define __cosf cuforge::math::fast_cosf
#define __tanf cuforge::math::fast_tanf
#define __tanhf cuforge::math::fast_tanhf
#define __expf cuforge::math::fast_expf
#define __exp10f cuforge::math::fast_exp10f
#define __logf cuforge::math::fast_logf
#define __log2f cuforge::math::fast_log2f
#define __log10f cuforge::math::fast_log10f
#define __sincosf cuforge::math::fast_sincosf
#define __powf cuforge::math::fast_powf
