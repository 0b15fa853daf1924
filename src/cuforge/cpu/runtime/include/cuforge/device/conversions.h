// Reinterpretation, and conversion with a chosen rounding.
#pragma once

#include "rounding.h"

CUFORGE_BEGIN_DEVICE

inline int __float_as_int(float x) { return cuforge::bits_as<int>(x); }
inline unsigned __float_as_uint(float x) { return cuforge::bits_as<unsigned>(x); }
inline float __int_as_float(int x) { return cuforge::bits_as<float>(x); }
inline float __uint_as_float(unsigned x) { return cuforge::bits_as<float>(x); }
inline long long __double_as_longlong(double x) { return cuforge::bits_as<long long>(x); }
inline double __longlong_as_double(long long x) { return cuforge::bits_as<double>(x); }
inline int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return int(__double_as_longlong(x)); }

inline double __hiloint2double(int high, int low) {
  return cuforge::bits_as<double>(1ull * unsigned(high) << 32 | unsigned(low));
}

inline double __int2double_rn(int x) { return x; }
inline double __uint2double_rn(unsigned x) { return x; }

#define CUFORGE_TO_INTEGER(mode, name, From, To) \
  inline To name##_##mode(From x) { return cuforge::to_integer<To>(x, cuforge::Rounding::mode); }

#define CUFORGE_TO_REAL(mode, name, From, To, Word, ...)                                \
  inline To name##_##mode(From x) {                                                     \
    if (cuforge::Rounding::mode == cuforge::Rounding::rn) return static_cast<To>(x);    \
    return cuforge::bits_as<To>(                                                        \
        static_cast<Word>(cuforge::encode(x, {__VA_ARGS__}, cuforge::Rounding::mode))); \
  }

#define CUFORGE_FROM(Real)                                                   \
  CUFORGE_EACH_ROUNDING(CUFORGE_TO_INTEGER, __##Real##2int, Real, int)       \
  CUFORGE_EACH_ROUNDING(CUFORGE_TO_INTEGER, __##Real##2uint, Real, unsigned) \
  CUFORGE_EACH_ROUNDING(CUFORGE_TO_INTEGER, __##Real##2ll, Real, long long)  \
  CUFORGE_EACH_ROUNDING(CUFORGE_TO_INTEGER, __##Real##2ull, Real, unsigned long long)
#define CUFORGE_TO_FLOAT(name, From) \
  CUFORGE_EACH_ROUNDING(CUFORGE_TO_REAL, name, From, float, unsigned, 8, 23)
#define CUFORGE_TO_DOUBLE(name, From) \
  CUFORGE_EACH_ROUNDING(CUFORGE_TO_REAL, name, From, double, unsigned long long, 11, 52)

CUFORGE_FROM(float)
CUFORGE_FROM(double)
CUFORGE_TO_FLOAT(__int2float, int)
CUFORGE_TO_FLOAT(__uint2float, unsigned)
CUFORGE_TO_FLOAT(__ll2float, long long)
CUFORGE_TO_FLOAT(__ull2float, unsigned long long)
CUFORGE_TO_FLOAT(__double2float, double)
CUFORGE_TO_DOUBLE(__ll2double, long long)
CUFORGE_TO_DOUBLE(__ull2double, unsigned long long)

#undef CUFORGE_TO_INTEGER
#undef CUFORGE_TO_REAL
#undef CUFORGE_FROM
#undef CUFORGE_TO_FLOAT
#undef CUFORGE_TO_DOUBLE

CUFORGE_END
