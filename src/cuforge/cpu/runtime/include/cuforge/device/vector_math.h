// The commonest functions of floats, without tables or calls, so that loops over threads stay
// vectorised. The lowering calls these for the C library's. Each is within two units in the last
// place, as a GPU's is.
#pragma once

#include "common.h"

CUFORGE_BEGIN_DEVICE

namespace cuforge::math {

// e^r times 2^n, for |r| up to ln(2) / 2. The scale comes in two halves, to reach subnormals.
inline float scaled_exp(float r, float n) {
  float sum = 1 / 5040.0f;
  sum = __builtin_fmaf(sum, r, 1 / 720.0f);
  sum = __builtin_fmaf(sum, r, 1 / 120.0f);
  sum = __builtin_fmaf(sum, r, 1 / 24.0f);
  sum = __builtin_fmaf(sum, r, 1 / 6.0f);
  sum = __builtin_fmaf(sum, r, 0.5f);
  sum = __builtin_fmaf(sum, r, 1.0f);
  sum = __builtin_fmaf(sum, r, 1.0f);
  const int whole = bits_as<int>(n + 0x1.8p23f) - 0x4b400000, half = whole >> 1;
  return sum * bits_as<float>(unsigned(half + 127) << 23) *
         bits_as<float>(unsigned(whole - half + 127) << 23);
}

// A NaN passes.
inline float between(float x, float low, float high) {
  x = x < low ? low : x;
  return x > high ? high : x;
}

// sin(x + quarters * pi / 2), for an x that is small enough to be reduced in doubles.
inline float turned_sine(float x, int quarters) {
  const double turns = __builtin_rint(x * 0.63661977236758138);
  const double r =
      __builtin_fma(turns, -6.123233995736766e-17, __builtin_fma(turns, -1.5707963267948966, x));
  const int quadrant = int(bits_as<long long>(turns + 0x1.8p52)) + quarters;
  const bool is_cosine = quadrant & 1;
  const float z = float(r * r), first = is_cosine ? 1 : float(r);
  float sum = is_cosine ? -1 / 3628800.0f : -1 / 39916800.0f;
  sum = __builtin_fmaf(sum, z, is_cosine ? 1 / 40320.0f : 1 / 362880.0f);
  sum = __builtin_fmaf(sum, z, is_cosine ? -1 / 720.0f : -1 / 5040.0f);
  sum = __builtin_fmaf(sum, z, is_cosine ? 1 / 24.0f : 1 / 120.0f);
  sum = __builtin_fmaf(sum, z, is_cosine ? -1 / 2.0f : -1 / 6.0f);
  const float value = __builtin_fmaf(sum * z, first, first);
  return quadrant & 2 ? -value : value;
}

// Of a positive, finite float, to about 1e-13.
inline double fine_log2(double x) {
  const long long bits = bits_as<long long>(x), exponent = (bits - 0x3fe6a09e667f3bcd) >> 52;
  const double m = bits_as<double>(bits - exponent * (1ll << 52)), s = (m - 1) / (m + 1), z = s * s;
  const double tail = 1 / 9.0 + z * (1 / 11.0 + z * (1 / 13.0 + z * (1 / 15.0)));
  const double series = 1 + z * (1 / 3.0 + z * (1 / 5.0 + z * (1 / 7.0 + z * tail)));
  return int(exponent) + s * series * 2.8853900817779268;
}

// For |x| up to 1000, to about 1e-11.
inline double fine_exp2(double x) {
  const double whole = __builtin_rint(x), r = (x - whole) * 0.69314718055994531;
  const double tail = 1 / 720.0 + r * (1 / 5040.0 + r * (1 / 40320.0 + r * (1 / 362880.0)));
  const double sum =
      1 + r * (1 + r * (1 / 2.0 + r * (1 / 6.0 + r * (1 / 24.0 + r * (1 / 120.0 + r * tail)))));
  return sum * bits_as<double>((bits_as<unsigned long long>(whole + 0x1.8p52) + 1023) << 52);
}

}  // namespace cuforge::math

extern "C" {

__attribute__((used)) inline float cuforge_expf(float x) {
  x = cuforge::math::between(x, -110, 90);
  const float n = __builtin_rintf(x * 1.44269504f);
  const float r = __builtin_fmaf(n, 1.90465430e-9f, __builtin_fmaf(n, -0.693147182f, x));
  return cuforge::math::scaled_exp(r, n);
}

__attribute__((used)) inline float cuforge_exp2f(float x) {
  x = cuforge::math::between(x, -160, 130);
  const float n = __builtin_rintf(x);
  return cuforge::math::scaled_exp((x - n) * 0.693147182f, n);
}

// With x = m * 2^n and m near 1, log(m) is 2 * atanh((m - 1) / (m + 1)).
__attribute__((used)) inline float cuforge_logf(float x) {
  const bool is_tiny = x < 0x1p-126f;
  const unsigned bits = cuforge::bits_as<unsigned>(is_tiny ? x * 0x1p23f : x);
  const int exponent = int(bits - 0x3f3504f3) >> 23;
  const float f = cuforge::bits_as<float>(bits - (unsigned(exponent) << 23)) - 1;
  const float n = float(exponent - (is_tiny ? 23 : 0)), s = f / (f + 2), z = s * s;
  const float series = z * (2 / 3.0f + z * (2 / 5.0f + z * (2 / 7.0f + z * (2 / 9.0f))));
  const float small = __builtin_fmaf(n, -1.90465430e-9f, __builtin_fmaf(s, series - f, f));
  const float result = __builtin_fmaf(n, 0.693147182f, small);
  const float special = x == 0 ? -__builtin_inff() : x < 0 ? __builtin_nanf("") : x;
  return x > 0 && x < __builtin_inff() ? result : special + special;
}

__attribute__((used)) inline float cuforge_tanhf(float x) {
  const float size = __builtin_fabsf(x), z = x * x;
  float sum = 6404582.0f / 10854718875.0f;  // the Taylor series, for the smaller half of the values
  sum = __builtin_fmaf(sum, z, -929569.0f / 638512875.0f);
  sum = __builtin_fmaf(sum, z, 21844.0f / 6081075.0f);
  sum = __builtin_fmaf(sum, z, -1382.0f / 155925.0f);
  sum = __builtin_fmaf(sum, z, 62.0f / 2835.0f);
  sum = __builtin_fmaf(sum, z, -17.0f / 315.0f);
  sum = __builtin_fmaf(sum, z, 2.0f / 15.0f);
  sum = __builtin_fmaf(sum, z, -1.0f / 3.0f);
  const float near = __builtin_fmaf(sum * z, size, size);
  const float far = 1 - 2 / (cuforge_expf(2 * size) + 1);
  return x != x ? far : __builtin_copysignf(size < 0.6f ? near : far, x);
}

// These three leave their rare cases to the C library.
__attribute__((used)) inline float cuforge_sinf(float x) {
  if (__builtin_fabsf(x) < 0x1p20f) return x == 0 ? x : cuforge::math::turned_sine(x, 0);
  return x - x == 0 ? float(__builtin_sin(x)) : x - x;
}

__attribute__((used)) inline float cuforge_cosf(float x) {
  if (__builtin_fabsf(x) < 0x1p20f) return cuforge::math::turned_sine(x, 1);
  return x - x == 0 ? float(__builtin_cos(x)) : x - x;
}

__attribute__((used)) inline float cuforge_powf(float x, float y) {
  if (__builtin_constant_p(y) && y == 2) return x * x;
  const double power = y * cuforge::math::fine_log2(x);
  if (x > 0 && x < __builtin_inff() && __builtin_fabs(power) < 1000) {
    return float(cuforge::math::fine_exp2(power));
  }
  const float result = float(__builtin_pow(x, y));
  return result == result ? result : cuforge::bits_as<float>(0x7fffffff);
}
}

CUFORGE_END
