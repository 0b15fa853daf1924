// Shuffles, votes, matches and reductions among the lanes of a warp.
#pragma once

#include "common.h"

CUFORGE_BEGIN_DEVICE

namespace cuforge::warp {

template <class T>
inline unsigned long long packed(const T& value) {
  static_assert(sizeof(T) <= 8);
  unsigned long long word = 0;
  __builtin_memcpy(&word, &value, sizeof value);
  return word;
}

// The `value` of lane `source`, word by word.
template <class T>
inline T read_lane(unsigned mask, T value, unsigned source) {
  unsigned words[(sizeof value + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof value);
#pragma unroll
  for (unsigned& word : words) word = cuforge_shuffle(mask, word, source, cuforge_here);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

// Which lane each kind of shuffle reads. The bits in `segment` stay the same within a group of
// `width` lanes; the hardware takes only five bits of an operand.
inline unsigned segment(int width) { return (warpSize - width) & 31; }
inline unsigned first_lane(int width) { return lane_id() & segment(width); }
inline unsigned last_lane(int width) { return first_lane(width) | (31 & ~segment(width)); }

inline unsigned source(unsigned lane, int width) {
  return first_lane(width) | (lane & 31 & ~segment(width));
}

inline unsigned source_up(unsigned delta, int width) {
  return lane_id() >= first_lane(width) + (delta & 31) ? lane_id() - (delta & 31) : lane_id();
}

inline unsigned source_down(unsigned delta, int width) {
  const unsigned lane = lane_id() + (delta & 31);
  return lane <= last_lane(width) ? lane : lane_id();
}

inline unsigned source_xor(unsigned bits, int width) {
  const unsigned lane = lane_id() ^ (bits & 31);
  return lane <= last_lane(width) ? lane : lane_id();
}

struct Match {
  unsigned equal;
  unsigned present;
};

// Which lanes gave `wanted` as their `value`.
inline Match match(unsigned mask, unsigned long long value, unsigned long long wanted) {
  unsigned long long words[warpSize];
  const unsigned present = cuforge_gather(mask, value, words, cuforge_here);
  unsigned equal = 0;
  for (int lane = 0; lane < warpSize; ++lane) equal |= unsigned{words[lane] == wanted} << lane;
  return {equal & present, present};
}

template <class T, class Combine>
inline T reduce(unsigned mask, T value, Combine combine) {
  unsigned long long words[warpSize];
  unsigned others = cuforge_gather(mask, value, words, cuforge_here) & ~(1u << lane_id());
  for (; others; others &= others - 1) value = combine(value, T(words[__builtin_ctz(others)]));
  return value;
}

}  // namespace cuforge::warp

inline unsigned __activemask() { return cuforge_converge(cuforge_here); }

inline unsigned __ballot_sync(unsigned mask, int predicate) {
  return cuforge_ballot(mask, predicate != 0, cuforge_here);
}

inline int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }

inline int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }

inline int __uni_sync(unsigned mask, int predicate) {
  const bool any = __any_sync(mask, predicate);
  return __all_sync(mask, predicate) || !any;
}

// The forms without a mask, which CUDA 9 replaced, act on the lanes that stand at the call.
inline unsigned __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }

inline int __any(int predicate) { return __ballot(predicate) != 0; }
inline int __all(int predicate) { return __ballot(!predicate) == 0; }

#define CUFORGE_SHUFFLE(kind, T, Operand)                                                      \
  CUFORGE_YIELDING T __shfl##kind##_sync(unsigned mask, T value, Operand operand,              \
                                         int width = warpSize) {                               \
    return cuforge::warp::read_lane(mask, value, cuforge::warp::source##kind(operand, width)); \
  }                                                                                            \
  CUFORGE_YIELDING T __shfl##kind(T value, Operand operand, int width = warpSize) {            \
    return cuforge::warp::read_lane(__activemask(), value,                                     \
                                    cuforge::warp::source##kind(operand, width));              \
  }

// The headers of half and bfloat16 use this too.
#define CUFORGE_SHUFFLES(T)         \
  CUFORGE_SHUFFLE(, T, int)         \
  CUFORGE_SHUFFLE(_up, T, unsigned) \
  CUFORGE_SHUFFLE(_down, T, unsigned) CUFORGE_SHUFFLE(_xor, T, int)

#define CUFORGE_EXCHANGES(T)                                                     \
  CUFORGE_SHUFFLES(T)                                                            \
  CUFORGE_YIELDING unsigned __match_any_sync(unsigned mask, T value) {           \
    const unsigned long long word = cuforge::warp::packed(value);                \
    return cuforge::warp::match(mask, word, word).equal;                         \
  }                                                                              \
  CUFORGE_YIELDING unsigned __match_all_sync(unsigned mask, T value, int* all) { \
    const unsigned long long word = cuforge::warp::packed(value);                \
    const auto lanes = cuforge::warp::match(mask, word, word);                   \
    *all = lanes.equal == lanes.present;                                         \
    return *all ? lanes.present : 0;                                             \
  }

#define CUFORGE_REDUCE(name, T, result)                                              \
  CUFORGE_YIELDING T name(unsigned mask, T value) {                                  \
    return cuforge::warp::reduce(mask, value, [](T a, T b) -> T { return result; }); \
  }

CUFORGE_EXCHANGES(int)
CUFORGE_EXCHANGES(unsigned)
CUFORGE_EXCHANGES(long)
CUFORGE_EXCHANGES(unsigned long)
CUFORGE_EXCHANGES(long long)
CUFORGE_EXCHANGES(unsigned long long)
CUFORGE_EXCHANGES(float)
CUFORGE_EXCHANGES(double)
CUFORGE_REDUCE(__reduce_add_sync, int, unsigned(a) + b)
CUFORGE_REDUCE(__reduce_add_sync, unsigned, a + b)
CUFORGE_REDUCE(__reduce_min_sync, int, a < b ? a : b)
CUFORGE_REDUCE(__reduce_min_sync, unsigned, a < b ? a : b)
CUFORGE_REDUCE(__reduce_max_sync, int, a > b ? a : b)
CUFORGE_REDUCE(__reduce_max_sync, unsigned, a > b ? a : b)
CUFORGE_REDUCE(__reduce_and_sync, unsigned, (a & b))
CUFORGE_REDUCE(__reduce_or_sync, unsigned, a | b)
CUFORGE_REDUCE(__reduce_xor_sync, unsigned, a ^ b)

#undef CUFORGE_EXCHANGES
#undef CUFORGE_REDUCE

CUFORGE_END
