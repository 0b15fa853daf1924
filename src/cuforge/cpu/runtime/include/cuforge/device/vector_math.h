// The commonest functions of floats, without branches or tables, so that loops over threads stay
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
  return __builtin_copysignf(size < 0.6f ? near : far, x);
}
}

CUFORGE_END
