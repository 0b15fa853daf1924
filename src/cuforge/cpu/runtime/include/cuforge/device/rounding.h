// Rounding in a chosen direction, to integers and to floating-point formats of any width.
#pragma once

#include "common.h"

CUFORGE_BEGIN_BOTH

namespace cuforge {

// As the suffixes of the intrinsics: to nearest, towards zero, up, down.
enum class Rounding { rn, rz, ru, rd };

struct FloatFormat {
  int exponent_bits;
  int fraction_bits;
};

// The bits of `value` in that format. The NaN is a GPU's: all ones but for the sign.
unsigned long long encode(double value, const FloatFormat& format, Rounding mode);
unsigned long long encode(long long value, const FloatFormat& format, Rounding mode);
unsigned long long encode(unsigned long long value, const FloatFormat& format, Rounding mode);

inline unsigned long long encode(int value, const FloatFormat& format, Rounding mode) {
  return encode(static_cast<long long>(value), format, mode);
}

inline unsigned long long encode(unsigned value, const FloatFormat& format, Rounding mode) {
  return encode(static_cast<unsigned long long>(value), format, mode);
}

inline double round_to_whole(double x, Rounding mode) {
  if (mode == Rounding::rn) return __builtin_rint(x);
  if (mode == Rounding::rz) return __builtin_trunc(x);
  return mode == Rounding::ru ? __builtin_ceil(x) : __builtin_floor(x);
}

// Saturates. A NaN gives zero, or only the top bit where either type has 64 bits.
template <class Integer, class Real>
inline Integer to_integer(Real x, Rounding mode) {
  constexpr bool is_signed = Integer(-1) < Integer(1);
  constexpr unsigned long long top = 1ull << (8 * sizeof(Integer) - 1);
  constexpr Integer lowest = Integer(is_signed ? top : 0), highest = Integer(~lowest);
  if (x != x) return Integer(sizeof(Integer) == 8 || sizeof(Real) == 8 ? top : 0);
  const double whole = mode == Rounding::rz ? x : round_to_whole(x, mode);
  if (whole <= double(lowest)) return lowest;
  return whole >= double(highest) ? highest : Integer(whole);
}

}  // namespace cuforge

CUFORGE_END

#define CUFORGE_EACH_ROUNDING(form, ...) \
  form(rn, __VA_ARGS__) form(rz, __VA_ARGS__) form(ru, __VA_ARGS__) form(rd, __VA_ARGS__)
