// The bits of the 16-bit floating-point formats.
#pragma once

#include "rounding.h"

CUFORGE_BEGIN_BOTH

namespace cuforge {

constexpr unsigned short kNarrowNaN = 0x7fff;

struct HalfFormat {
  static constexpr FloatFormat layout{5, 10};

  static float widen(unsigned short bits) {
    const unsigned sign = (bits & 0x8000u) << 16, size = bits & 0x7fffu;
    if (size > 0x7c00) return bits_as<float>(0x7fffffffu);
    if (size == 0x7c00) return bits_as<float>(sign | 0x7f800000u);
    if (size >= 0x400) return bits_as<float>(sign | ((size << 13) + (112u << 23)));
    return bits_as<float>(sign | bits_as<unsigned>(float(size) * 0x1p-24f));
  }

  static unsigned short narrow(float x) {
    const unsigned bits = bits_as<unsigned>(x), size = bits & 0x7fffffffu;
    // Adding a half leaves a subnormal's bits, rounded, at the end of the sum.
    const unsigned tiny = bits_as<unsigned>(bits_as<float>(size) + 0.5f) - 0x3f000000;
    const unsigned usual = (size - (112u << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    const unsigned rounded = size < 113u << 23 ? tiny : size < 143u << 23 ? usual : 0x7c00;
    return x != x ? kNarrowNaN : static_cast<unsigned short>((bits >> 16 & 0x8000) | rounded);
  }
};

struct BrainFormat {
  static constexpr FloatFormat layout{8, 7};

  static float widen(unsigned short bits) { return bits_as<float>(unsigned{bits} << 16); }

  static unsigned short narrow(float x) {
    const unsigned bits = bits_as<unsigned>(x);
    return x != x ? kNarrowNaN
                  : static_cast<unsigned short>((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
  }
};

// a * b + c. An inexact result is made odd, so that rounding it again is as good as rounding once.
inline double fused_to_odd(float a, float b, float c) {
  const double product = double(a) * b, sum = product + c, taken = sum - product;
  const double error = (product - (sum - taken)) + (c - taken);
  const long long bits = bits_as<long long>(sum);
  if (error == 0 || error != error || (bits & 1)) return sum;
  return bits_as<double>(bits + ((error > 0) == (sum > 0) ? 1 : -1));
}

}  // namespace cuforge

CUFORGE_END
