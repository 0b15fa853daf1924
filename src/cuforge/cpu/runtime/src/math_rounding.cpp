// Rounding in a chosen direction.
#include <cuforge/device/rounded_arithmetic.h>

#include <cfenv>
#include <cmath>

#if defined(_WIN32) && defined(__x86_64__)
#include <cpuid.h>
#endif

namespace cuforge {
namespace {

using Word = unsigned long long;

Word infinity(const FloatFormat& format) {
  return ((Word{1} << format.exponent_bits) - 1) << format.fraction_bits;
}

Word sign_bit(const FloatFormat& format) {
  return Word{1} << (format.exponent_bits + format.fraction_bits);
}

// The bits of significand * 2^exponent.
Word encode_finite(bool negative, Word significand, int exponent, const FloatFormat& format,
                   Rounding mode) {
  const Word sign = negative ? sign_bit(format) : 0;
  if (significand == 0) return sign;
  const int spare = __builtin_clzll(significand);
  significand <<= spare;
  int biased = exponent + 63 - spare + (1 << (format.exponent_bits - 1)) - 1;
  int dropped = 63 - format.fraction_bits;
  if (biased < 1) {
    dropped += 1 - biased;
    biased = 1;
  }
  const Word kept = dropped < 64 ? significand >> dropped : 0;
  const Word rest = dropped <= 64 ? significand << (64 - dropped) : 1;
  const Word tie = Word{1} << 63;
  const bool outwards = mode == (negative ? Rounding::rd : Rounding::ru);
  const bool nearest = mode == Rounding::rn;
  const bool up = nearest ? rest > tie || (rest == tie && (kept & 1)) : outwards && rest != 0;
  // The leading one of `kept`, and any carry, add to the exponent.
  const Word bits = (static_cast<Word>(biased - 1) << format.fraction_bits) + kept + up;
  if (bits < infinity(format)) return sign | bits;
  return sign | (nearest || outwards ? infinity(format) : infinity(format) - 1);
}

#if defined(_WIN32) && defined(__x86_64__)

__attribute__((target("fma"))) float by_instruction(float a, float b, float c) {
  return __builtin_fmaf(a, b, c);
}

__attribute__((target("fma"))) double by_instruction(double a, double b, double c) {
  return __builtin_fma(a, b, c);
}

bool has_instruction() {
  unsigned unused, features = 0;
  __get_cpuid(1, &unused, &unused, &features, &unused);
  return (features & bit_FMA) && (features & bit_OSXSAVE);
}

// mingw's own function rounds more than once.
template <class Real>
Real fused(Real a, Real b, Real c) {
  static const bool is_exact = has_instruction();
  return is_exact ? by_instruction(a, b, c) : std::fma(a, b, c);
}

#else

template <class Real>
Real fused(Real a, Real b, Real c) {
  return std::fma(a, b, c);
}

#endif

template <class Real>
Real directed(Arithmetic operation, Rounding mode, Real first, Real second, Real third) {
  static constexpr int directions[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  // Being volatile, they keep the operation between the two changes of direction.
  volatile Real a = first, b = second, c = third, result = 0;
  const int before = std::fegetround();
  std::fesetround(directions[static_cast<int>(mode)]);
  switch (operation) {
    case Arithmetic::add:
      result = a + b;
      break;
    case Arithmetic::sub:
      result = a - b;
      break;
    case Arithmetic::mul:
      result = a * b;
      break;
    case Arithmetic::div:
      result = a / b;
      break;
    case Arithmetic::sqrt:
      result = std::sqrt(a);
      break;
    case Arithmetic::fma:
      result = fused<Real>(a, b, c);
      break;
  }
  std::fesetround(before);
  return result;
}

}  // namespace

Word encode(double value, const FloatFormat& format, Rounding mode) {
  if (std::isnan(value)) return sign_bit(format) - 1;
  const bool negative = std::signbit(value);
  if (std::isinf(value)) return (negative ? sign_bit(format) : 0) | infinity(format);
  const Word bits = bits_as<Word>(value), one = Word{1} << 52;
  const int biased = static_cast<int>(bits >> 52 & 0x7ff);
  return encode_finite(negative, bits % one + (biased ? one : 0), (biased ? biased : 1) - 1075,
                       format, mode);
}

Word encode(long long value, const FloatFormat& format, Rounding mode) {
  const Word bits = static_cast<Word>(value);
  return encode_finite(value < 0, value < 0 ? 0 - bits : bits, 0, format, mode);
}

Word encode(Word value, const FloatFormat& format, Rounding mode) {
  return encode_finite(false, value, 0, format, mode);
}

float compute_directed(Arithmetic operation, Rounding mode, float a, float b, float c) {
  return directed(operation, mode, a, b, c);
}

double compute_directed(Arithmetic operation, Rounding mode, double a, double b, double c) {
  return directed(operation, mode, a, b, c);
}

}  // namespace cuforge
