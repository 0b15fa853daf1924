// A 16-bit floating-point type, its pair, and their conversions. Included once for each format:
//
//   CUFORGE_ONE, CUFORGE_TWO    the types
//   CUFORGE_FORMAT              from narrow_formats.h
//   CUFORGE_NAME(before, after) a name with the format's own in its middle
//   CUFORGE_RAW(after)          the plain structs

CUFORGE_BEGIN_BOTH

struct __attribute__((aligned(2))) CUFORGE_RAW(_raw) {
  unsigned short x;
};

struct __attribute__((aligned(4))) CUFORGE_RAW(2_raw) {
  unsigned short x, y;
};

#define CUFORGE_FROM(T)                  \
  CUFORGE_ONE(T x)                       \
      : __x(static_cast<unsigned short>( \
            cuforge::encode(x + 0ll, CUFORGE_FORMAT::layout, cuforge::Rounding::rn))) {}

// Narrow integers saturate to their own range.
#define CUFORGE_CONVERTS(T)                                                           \
  operator T() const {                                                                \
    return cuforge::to_integer<T>(CUFORGE_FORMAT::widen(__x), cuforge::Rounding::rz); \
  }

struct CUFORGE_ONE {
  unsigned short __x;

  CUFORGE_ONE() = default;
  constexpr CUFORGE_ONE(const CUFORGE_RAW(_raw) & raw) : __x(raw.x) {}
  CUFORGE_ONE(float x) : __x(CUFORGE_FORMAT::narrow(x)) {}
  template <class Other, class = decltype(Other::__x), class = decltype(float(Other()))>
  explicit CUFORGE_ONE(const Other& x) : CUFORGE_ONE(float(x)) {}
  CUFORGE_ONE(double x)
      : __x(static_cast<unsigned short>(
            cuforge::encode(x, CUFORGE_FORMAT::layout, cuforge::Rounding::rn))) {}
  CUFORGE_FROM(short)
  CUFORGE_FROM(unsigned short)
  CUFORGE_FROM(int)
  CUFORGE_FROM(unsigned)
  CUFORGE_FROM(long)
  CUFORGE_FROM(unsigned long)
  CUFORGE_FROM(long long)
  CUFORGE_FROM(unsigned long long)

  operator CUFORGE_RAW(_raw)() const { return {__x}; }
  operator float() const { return CUFORGE_FORMAT::widen(__x); }
  constexpr operator bool() const { return (__x & 0x7fff) != 0; }
  CUFORGE_CONVERTS(char)
  CUFORGE_CONVERTS(signed char)
  CUFORGE_CONVERTS(unsigned char)
  CUFORGE_CONVERTS(short)
  CUFORGE_CONVERTS(unsigned short)
  CUFORGE_CONVERTS(int)
  CUFORGE_CONVERTS(unsigned)
  CUFORGE_CONVERTS(long)
  CUFORGE_CONVERTS(unsigned long)
  CUFORGE_CONVERTS(long long)
  CUFORGE_CONVERTS(unsigned long long)
};

#undef CUFORGE_FROM
#undef CUFORGE_CONVERTS

struct __attribute__((aligned(4))) CUFORGE_TWO {
  CUFORGE_ONE x, y;

  CUFORGE_TWO() = default;
  constexpr CUFORGE_TWO(const CUFORGE_ONE& low, const CUFORGE_ONE& high) : x(low), y(high) {}
  constexpr CUFORGE_TWO(const CUFORGE_RAW(2_raw) & raw)
      : x(CUFORGE_RAW(_raw){raw.x}), y(CUFORGE_RAW(_raw){raw.y}) {}
  operator CUFORGE_RAW(2_raw)() const { return {x.__x, y.__x}; }
};

inline CUFORGE_ONE CUFORGE_NAME(__ushort_as_, )(unsigned short x) { return CUFORGE_RAW(_raw){x}; }
inline CUFORGE_ONE CUFORGE_NAME(__short_as_, )(short x) { return cuforge::bits_as<CUFORGE_ONE>(x); }
inline unsigned short CUFORGE_NAME(__, _as_ushort)(CUFORGE_ONE x) { return x.__x; }
inline short CUFORGE_NAME(__, _as_short)(CUFORGE_ONE x) { return static_cast<short>(x.__x); }
inline CUFORGE_ONE CUFORGE_NAME(__float2, )(float x) { return x; }
inline CUFORGE_ONE CUFORGE_NAME(__double2, )(double x) { return x; }
inline float CUFORGE_NAME(__, 2float)(CUFORGE_ONE x) { return x; }
inline signed char CUFORGE_NAME(__, 2char_rz)(CUFORGE_ONE x) { return x; }
inline unsigned char CUFORGE_NAME(__, 2uchar_rz)(CUFORGE_ONE x) { return x; }

#define CUFORGE_NARROWING(mode, name, T)                                       \
  inline CUFORGE_ONE CUFORGE_NAME(__##name##2, _##mode)(T x) {                 \
    if (cuforge::Rounding::mode == cuforge::Rounding::rn) return x;            \
    return CUFORGE_RAW(_raw){static_cast<unsigned short>(                      \
        cuforge::encode(x, CUFORGE_FORMAT::layout, cuforge::Rounding::mode))}; \
  }
#define CUFORGE_BOTH_WAYS(mode, name, T)                              \
  CUFORGE_NARROWING(mode, name, T)                                    \
  inline T CUFORGE_NAME(__, 2##name##_##mode)(CUFORGE_ONE x) {        \
    return cuforge::to_integer<T>(float(x), cuforge::Rounding::mode); \
  }

CUFORGE_EACH_ROUNDING(CUFORGE_NARROWING, float, float)
CUFORGE_EACH_ROUNDING(CUFORGE_BOTH_WAYS, short, short)
CUFORGE_EACH_ROUNDING(CUFORGE_BOTH_WAYS, ushort, unsigned short)
CUFORGE_EACH_ROUNDING(CUFORGE_BOTH_WAYS, int, int)
CUFORGE_EACH_ROUNDING(CUFORGE_BOTH_WAYS, uint, unsigned)
CUFORGE_EACH_ROUNDING(CUFORGE_BOTH_WAYS, ll, long long)
CUFORGE_EACH_ROUNDING(CUFORGE_BOTH_WAYS, ull, unsigned long long)

#undef CUFORGE_NARROWING
#undef CUFORGE_BOTH_WAYS

inline CUFORGE_TWO CUFORGE_NAME(make_, 2)(CUFORGE_ONE x, CUFORGE_ONE y) { return {x, y}; }
inline CUFORGE_TWO CUFORGE_NAME(__halves2, 2)(CUFORGE_ONE x, CUFORGE_ONE y) { return {x, y}; }
inline CUFORGE_TWO CUFORGE_NAME(__float2, 2_rn)(float x) { return {x, x}; }
inline CUFORGE_TWO CUFORGE_NAME(__floats2, 2_rn)(float x, float y) { return {x, y}; }
inline CUFORGE_TWO CUFORGE_NAME(__float22, 2_rn)(float2 a) { return {a.x, a.y}; }
inline float2 CUFORGE_NAME(__, 22float2)(CUFORGE_TWO a) { return {a.x, a.y}; }
inline CUFORGE_ONE CUFORGE_NAME(__low2, )(CUFORGE_TWO a) { return a.x; }
inline CUFORGE_ONE CUFORGE_NAME(__high2, )(CUFORGE_TWO a) { return a.y; }
inline CUFORGE_TWO CUFORGE_NAME(__low2, 2)(CUFORGE_TWO a) { return {a.x, a.x}; }
inline CUFORGE_TWO CUFORGE_NAME(__high2, 2)(CUFORGE_TWO a) { return {a.y, a.y}; }
inline CUFORGE_TWO CUFORGE_NAME(__lows2, 2)(CUFORGE_TWO a, CUFORGE_TWO b) { return {a.x, b.x}; }
inline CUFORGE_TWO CUFORGE_NAME(__highs2, 2)(CUFORGE_TWO a, CUFORGE_TWO b) { return {a.y, b.y}; }
inline CUFORGE_TWO __lowhigh2highlow(CUFORGE_TWO a) { return {a.y, a.x}; }
inline float __low2float(CUFORGE_TWO a) { return a.x; }
inline float __high2float(CUFORGE_TWO a) { return a.y; }

CUFORGE_END
