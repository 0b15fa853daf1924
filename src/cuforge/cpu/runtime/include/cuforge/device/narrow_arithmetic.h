// Arithmetic on the types of narrow_types.h, included after it. A float has more than twice their
// precision, so rounding first to float and then to 16 bits is as good as rounding once.

CUFORGE_BEGIN_BOTH

#define CUFORGE_UNARY(name, pair_name, result)  \
  inline CUFORGE_ONE name(CUFORGE_ONE narrow) { \
    const float a = narrow;                     \
    return result;                              \
  }                                             \
  inline CUFORGE_TWO pair_name(CUFORGE_TWO a) { return {name(a.x), name(a.y)}; }

#define CUFORGE_BINARY(name, suffix, result)                               \
  inline CUFORGE_ONE name##suffix(CUFORGE_ONE first, CUFORGE_ONE second) { \
    const float a = first, b = second;                                     \
    return result;                                                         \
  }                                                                        \
  inline CUFORGE_TWO name##2##suffix(CUFORGE_TWO a, CUFORGE_TWO b) {       \
    return {name##suffix(a.x, b.x), name##suffix(a.y, b.y)};               \
  }

#define CUFORGE_FUSED(suffix, result)                                               \
  inline CUFORGE_ONE __hfma##suffix(CUFORGE_ONE a, CUFORGE_ONE b, CUFORGE_ONE c) {  \
    const double x = cuforge::fused_to_odd(a, b, c);                                \
    return result;                                                                  \
  }                                                                                 \
  inline CUFORGE_TWO __hfma2##suffix(CUFORGE_TWO a, CUFORGE_TWO b, CUFORGE_TWO c) { \
    return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)};          \
  }

#define CUFORGE_BASIC(name, sign)     \
  CUFORGE_BINARY(name, , a sign b)    \
  CUFORGE_BINARY(name, _rn, a sign b) \
  CUFORGE_BINARY(name, _sat, a sign b > 0 ? cuforge::lesser(a sign b, 1.0f) : 0.0f)

#define CUFORGE_MATH(name, result) CUFORGE_UNARY(h##name, h2##name, result)

#define CUFORGE_COMPARISON(name, result)                                      \
  inline bool __h##name(CUFORGE_ONE first, CUFORGE_ONE second) {              \
    const float a = first, b = second;                                        \
    return result;                                                            \
  }                                                                           \
  inline CUFORGE_TWO __h##name##2(CUFORGE_TWO a, CUFORGE_TWO b) {             \
    return {float(__h##name(a.x, b.x)), float(__h##name(a.y, b.y))};          \
  }                                                                           \
  inline unsigned __h##name##2_mask(CUFORGE_TWO a, CUFORGE_TWO b) {           \
    return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u; \
  }                                                                           \
  inline bool __hb##name##2(CUFORGE_TWO a, CUFORGE_TWO b) {                   \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                        \
  }

#define CUFORGE_RELATION(sign, name, result, ordered)                     \
  CUFORGE_COMPARISON(name, result)                                        \
  CUFORGE_COMPARISON(name##u, (result) || a != a || b != b)               \
  inline bool operator sign(const CUFORGE_ONE& a, const CUFORGE_ONE& b) { \
    return __h##ordered(a, b);                                            \
  }                                                                       \
  inline bool operator sign(const CUFORGE_TWO& a, const CUFORGE_TWO& b) { \
    return __hb##ordered##2(a, b);                                        \
  }

#define CUFORGE_OPERATOR(T, sign, function)                                 \
  inline T operator sign(const T& a, const T& b) { return function(a, b); } \
  inline T& operator sign##=(T & a, const T & b) { return a = function(a, b); }

#define CUFORGE_OPERATORS(T, suffix, divide, ...)              \
  CUFORGE_OPERATOR(T, +, __hadd##suffix)                       \
  CUFORGE_OPERATOR(T, -, __hsub##suffix)                       \
  CUFORGE_OPERATOR(T, *, __hmul##suffix)                       \
  CUFORGE_OPERATOR(T, /, divide)                               \
  inline T operator+(const T& a) { return a; }                 \
  inline T operator-(const T& a) { return __hneg##suffix(a); } \
  inline T& operator++(T& a) { return a += T(__VA_ARGS__); }   \
  inline T& operator--(T& a) { return a -= T(__VA_ARGS__); }   \
  inline T operator++(T& a, int) {                             \
    const T old = a;                                           \
    ++a;                                                       \
    return old;                                                \
  }                                                            \
  inline T operator--(T& a, int) {                             \
    const T old = a;                                           \
    --a;                                                       \
    return old;                                                \
  }

CUFORGE_BASIC(__hadd, +)
CUFORGE_BASIC(__hsub, -)
CUFORGE_BASIC(__hmul, *)
CUFORGE_BINARY(__hmin, , cuforge::lesser_real(a, b))
CUFORGE_BINARY(__hmax, , cuforge::greater_real(a, b))
CUFORGE_BINARY(__hmin, _nan, a != a || b != b ? a + b : cuforge::lesser_real(a, b))
CUFORGE_BINARY(__hmax, _nan, a != a || b != b ? a + b : cuforge::greater_real(a, b))
CUFORGE_FUSED(, x)
CUFORGE_FUSED(_sat, x > 0 ? cuforge::lesser(x, 1.0) : 0.0)
CUFORGE_FUSED(_relu, x <= 0 ? 0.0 : x)
CUFORGE_UNARY(__hneg, __hneg2, -a)
CUFORGE_UNARY(__habs, __habs2, __builtin_fabsf(a))
CUFORGE_MATH(ceil, __builtin_ceilf(a))
CUFORGE_MATH(floor, __builtin_floorf(a))
CUFORGE_MATH(rint, __builtin_rintf(a))
CUFORGE_MATH(trunc, __builtin_truncf(a))
CUFORGE_MATH(rcp, 1 / a)
CUFORGE_MATH(sqrt, __builtin_sqrtf(a))
CUFORGE_MATH(rsqrt, 1 / __builtin_sqrt(a))
CUFORGE_MATH(sin, __builtin_sin(a))
CUFORGE_MATH(cos, __builtin_cos(a))
CUFORGE_MATH(tanh, __builtin_tanh(a))
CUFORGE_MATH(tanh_approx, __builtin_tanh(a))
CUFORGE_MATH(exp, __builtin_exp(a))
CUFORGE_MATH(exp2, __builtin_exp2(a))
CUFORGE_MATH(exp10, __builtin_pow(10, a))
CUFORGE_MATH(log, __builtin_log(a))
CUFORGE_MATH(log2, __builtin_log2(a))
CUFORGE_MATH(log10, __builtin_log10(a))
CUFORGE_RELATION(==, eq, a == b, eq)
CUFORGE_RELATION(!=, ne, a<b || a> b, neu)
CUFORGE_RELATION(<, lt, a < b, lt)
CUFORGE_RELATION(<=, le, a <= b, le)
CUFORGE_RELATION(>, gt, a > b, gt)
CUFORGE_RELATION(>=, ge, a >= b, ge)

inline CUFORGE_ONE __hdiv(CUFORGE_ONE a, CUFORGE_ONE b) { return float(a) / float(b); }
inline CUFORGE_TWO __h2div(CUFORGE_TWO a, CUFORGE_TWO b) {
  return {__hdiv(a.x, b.x), __hdiv(a.y, b.y)};
}
inline bool __hisnan(CUFORGE_ONE a) { return a != a; }
inline CUFORGE_TWO __hisnan2(CUFORGE_TWO a) { return __hneu2(a, a); }
inline int __hisinf(CUFORGE_ONE a) { return __builtin_isinf_sign(float(a)); }

// a * b + c on complex numbers.
inline CUFORGE_TWO __hcmadd(CUFORGE_TWO a, CUFORGE_TWO b, CUFORGE_TWO c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

CUFORGE_OPERATORS(CUFORGE_ONE, , __hdiv, 1.0f)
CUFORGE_OPERATORS(CUFORGE_TWO, 2, __h2div, 1.0f, 1.0f)

CUFORGE_END

#ifdef __CUDACC__
CUFORGE_BEGIN_DEVICE

CUFORGE_SHUFFLES(CUFORGE_ONE)
CUFORGE_SHUFFLES(CUFORGE_TWO)

CUFORGE_YIELDING CUFORGE_ONE atomicAdd(CUFORGE_ONE* address, CUFORGE_ONE value) {
  return CUFORGE_RAW(_raw){cuforge::atomic::update(&address->__x, [=](unsigned short old) {
    return __hadd(CUFORGE_RAW(_raw){old}, value).__x;
  })};
}

CUFORGE_YIELDING CUFORGE_TWO atomicAdd(CUFORGE_TWO* address, CUFORGE_TWO value) {
  return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}

CUFORGE_END
#endif

#undef CUFORGE_UNARY
#undef CUFORGE_BINARY
#undef CUFORGE_FUSED
#undef CUFORGE_BASIC
#undef CUFORGE_MATH
#undef CUFORGE_COMPARISON
#undef CUFORGE_RELATION
#undef CUFORGE_OPERATOR
#undef CUFORGE_OPERATORS
