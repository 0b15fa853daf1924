// The global min and max, which take mixed signs and precisions.
#pragma once

#include "common.h"
#include "ordering.h"

CUFORGE_BEGIN_BOTH

#define CUFORGE_MIN_MAX(prefix, kind, Result, First, Second) \
  CUFORGE_YIELDING Result(prefix##min)(First a, Second b) {  \
    return cuforge::lesser##kind<Result>(a, b);              \
  }                                                          \
  CUFORGE_YIELDING Result(prefix##max)(First a, Second b) {  \
    return cuforge::greater##kind<Result>(a, b);             \
  }

#define CUFORGE_MIXED(kind, Narrow, Wide)         \
  CUFORGE_MIN_MAX(, kind, Narrow, Narrow, Narrow) \
  CUFORGE_MIN_MAX(, kind, Wide, Wide, Wide)       \
  CUFORGE_MIN_MAX(, kind, Wide, Wide, Narrow)     \
  CUFORGE_MIN_MAX(, kind, Wide, Narrow, Wide)

CUFORGE_MIXED(, int, unsigned)
CUFORGE_MIXED(, long, unsigned long)
CUFORGE_MIXED(, long long, unsigned long long)
CUFORGE_MIXED(_real, float, double)
CUFORGE_MIN_MAX(u, , unsigned, unsigned, unsigned)
CUFORGE_MIN_MAX(ll, , long long, long long, long long)
CUFORGE_MIN_MAX(ull, , unsigned long long, unsigned long long, unsigned long long)

#undef CUFORGE_MIN_MAX
#undef CUFORGE_MIXED

CUFORGE_END
