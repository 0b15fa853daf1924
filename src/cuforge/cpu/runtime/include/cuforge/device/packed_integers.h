// Intrinsics on four bytes or two half-words that share a 32-bit word.
#pragma once

#include <vector_types.h>

#include "common.h"

CUFORGE_BEGIN_BOTH

namespace cuforge::packed {

enum Operation {
  add,
  sub,
  add_saturated,
  sub_saturated,
  difference,
  absolute,
  absolute_saturated,
  negate,
  negate_saturated,
  average,
  halved_sum,
  lesser,
  greater,
  eq,
  ne,
  lt,
  le,
  gt,
  ge
};

// The layout of a word, as the suffix of an intrinsic names it.
enum Lanes { u4, s4, u2, s2 };

// A comparison gives 1 in each lane where it holds.
unsigned apply(Operation operation, Lanes lanes, unsigned a, unsigned b);
unsigned sum_of_differences(Lanes lanes, unsigned a, unsigned b);

}  // namespace cuforge::packed

#define CUFORGE_PACKED(name, operation, lanes, scale)                                         \
  inline unsigned name(unsigned a, unsigned b) {                                              \
    return cuforge::packed::apply(cuforge::packed::operation, cuforge::packed::lanes, a, b) * \
           scale;                                                                             \
  }
#define CUFORGE_BINARY(name, operation, sign)     \
  CUFORGE_PACKED(name##2, operation, sign##2, 1u) \
  CUFORGE_PACKED(name##4, operation, sign##4, 1u)
#define CUFORGE_BOTH_SIGNS(name, operation) \
  CUFORGE_BINARY(name##s, operation, s) CUFORGE_BINARY(name##u, operation, u)
#define CUFORGE_UNARY_IN(name, operation, lanes)                                             \
  inline unsigned name(unsigned a) {                                                         \
    return cuforge::packed::apply(cuforge::packed::operation, cuforge::packed::lanes, a, 0); \
  }
#define CUFORGE_UNARY(name, operation) \
  CUFORGE_UNARY_IN(name##2, operation, s2) CUFORGE_UNARY_IN(name##4, operation, s4)
#define CUFORGE_COMPARE(name, operation, sign)                 \
  CUFORGE_BINARY(__vset##name, operation, sign)                \
  CUFORGE_PACKED(__vcmp##name##2, operation, sign##2, 0xffffu) \
  CUFORGE_PACKED(__vcmp##name##4, operation, sign##4, 0xffu)
#define CUFORGE_ORDER(operation) \
  CUFORGE_COMPARE(operation##s, operation, s) CUFORGE_COMPARE(operation##u, operation, u)
#define CUFORGE_SAD(lanes)                                                    \
  inline unsigned __vsad##lanes(unsigned a, unsigned b) {                     \
    return cuforge::packed::sum_of_differences(cuforge::packed::lanes, a, b); \
  }

#define CUFORGE_DOT_PRODUCTS(Word, Bytes, Halves)                             \
  inline Word __dp4a(Bytes a, Bytes b, Word c) {                              \
    return Word(unsigned(c) + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w); \
  }                                                                           \
  inline Word __dp2a_lo(Halves a, Bytes b, Word c) {                          \
    return Word(unsigned(c) + a.x * b.x + a.y * b.y);                         \
  }                                                                           \
  inline Word __dp2a_hi(Halves a, Bytes b, Word c) {                          \
    return Word(unsigned(c) + a.x * b.z + a.y * b.w);                         \
  }                                                                           \
  CUFORGE_ON_WORDS(__dp4a, Word, Bytes, Bytes)                                \
  CUFORGE_ON_WORDS(__dp2a_lo, Word, Halves, Bytes)                            \
  CUFORGE_ON_WORDS(__dp2a_hi, Word, Halves, Bytes)
#define CUFORGE_ON_WORDS(name, Word, First, Second)                          \
  inline Word name(Word a, Word b, Word c) {                                 \
    return name(cuforge::bits_as<First>(a), cuforge::bits_as<Second>(b), c); \
  }

CUFORGE_BINARY(__vadd, add, u)
CUFORGE_BINARY(__vsub, sub, u)
CUFORGE_BINARY(__vaddss, add_saturated, s)
CUFORGE_BINARY(__vaddus, add_saturated, u)
CUFORGE_BINARY(__vsubss, sub_saturated, s)
CUFORGE_BINARY(__vsubus, sub_saturated, u)
CUFORGE_BINARY(__vhaddu, halved_sum, u)
CUFORGE_BOTH_SIGNS(__vabsdiff, difference)
CUFORGE_BOTH_SIGNS(__vavg, average)
CUFORGE_BOTH_SIGNS(__vmin, lesser)
CUFORGE_BOTH_SIGNS(__vmax, greater)
CUFORGE_UNARY(__vabs, absolute)
CUFORGE_UNARY(__vabsss, absolute_saturated)
CUFORGE_UNARY(__vneg, negate)
CUFORGE_UNARY(__vnegss, negate_saturated)
CUFORGE_COMPARE(eq, eq, u)
CUFORGE_COMPARE(ne, ne, u)
CUFORGE_ORDER(lt)
CUFORGE_ORDER(le)
CUFORGE_ORDER(gt)
CUFORGE_ORDER(ge)
CUFORGE_SAD(s2)
CUFORGE_SAD(s4)
CUFORGE_SAD(u2)
CUFORGE_SAD(u4)
CUFORGE_DOT_PRODUCTS(int, char4, short2)
CUFORGE_DOT_PRODUCTS(unsigned, uchar4, ushort2)

#undef CUFORGE_PACKED
#undef CUFORGE_BINARY
#undef CUFORGE_BOTH_SIGNS
#undef CUFORGE_UNARY_IN
#undef CUFORGE_UNARY
#undef CUFORGE_COMPARE
#undef CUFORGE_ORDER
#undef CUFORGE_SAD
#undef CUFORGE_DOT_PRODUCTS
#undef CUFORGE_ON_WORDS

CUFORGE_END
