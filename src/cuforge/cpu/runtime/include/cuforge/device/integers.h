// Integer intrinsics.
#pragma once

#include "common.h"

CUFORGE_BEGIN_DEVICE

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }

inline unsigned __brev(unsigned x) {
  x = (x >> 1 & 0x55555555) | (x & 0x55555555) << 1;
  x = (x >> 2 & 0x33333333) | (x & 0x33333333) << 2;
  x = (x >> 4 & 0x0f0f0f0f) | (x & 0x0f0f0f0f) << 4;
  return __builtin_bswap32(x);
}

inline unsigned long long __brevll(unsigned long long x) {
  return 1ull * __brev(unsigned(x)) << 32 | __brev(unsigned(x >> 32));
}

// The place of the offset-th set bit from `base` on; downwards where `offset` is negative.
inline unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) ? base : ~0u;
  const int step = offset > 0 ? 1 : -1;
  for (; base < 32; base += step) {
    if ((mask >> base & 1) && (offset -= step) == 0) return base;
  }
  return ~0u;
}

inline unsigned __byte_perm(unsigned x, unsigned y, unsigned selectors) {
  const unsigned long long bytes = 1ull * y << 32 | x;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i)
    result |= unsigned(bytes >> (selectors >> 4 * i & 7) * 8 & 255) << 8 * i;
  return result;
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return unsigned((1ull * high << 32 | low) << (shift < 32 ? shift : 32) >> 32);
}

inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return unsigned((1ull * high << 32 | low) >> (shift < 32 ? shift : 32));
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}

inline int __mul24(int x, int y) {
  return int(1ll * (int(unsigned(x) << 8) >> 8) * (int(unsigned(y) << 8) >> 8));
}

inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
inline int __mulhi(int x, int y) { return int(1ll * x * y >> 32); }
inline unsigned __umulhi(unsigned x, unsigned y) { return unsigned(1ull * x * y >> 32); }

inline long long __mul64hi(long long x, long long y) {
  return static_cast<long long>(__extension__ static_cast<__int128>(x) * y >> 64);
}

inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return static_cast<unsigned long long>(__extension__ static_cast<unsigned __int128>(x) * y >> 64);
}

inline unsigned __sad(int x, int y, unsigned z) {
  return z + (x > y ? unsigned(x) - y : unsigned(y) - x);
}

inline unsigned __usad(unsigned x, unsigned y, unsigned z) { return z + (x > y ? x - y : y - x); }
inline int __hadd(int x, int y) { return int((0ll + x + y) >> 1); }
inline int __rhadd(int x, int y) { return int((1ll + x + y) >> 1); }
inline unsigned __uhadd(unsigned x, unsigned y) { return unsigned((0ull + x + y) >> 1); }
inline unsigned __urhadd(unsigned x, unsigned y) { return unsigned((1ull + x + y) >> 1); }

CUFORGE_END
