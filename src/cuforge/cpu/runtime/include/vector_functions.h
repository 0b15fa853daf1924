// make_float4 and its kin. Valid C as well.
#pragma once

#include "vector_types.h"

CUFORGE_BEGIN_BOTH

#define CUFORGE_MAKER(name, parameters, ...)  \
  static inline name make_##name parameters { \
    name made = {__VA_ARGS__};                \
    return made;                              \
  }

#define CUFORGE_MAKER_4(name, type) \
  CUFORGE_MAKER(name, (type x, type y, type z, type w), x, y, z, w)

#define CUFORGE_MAKERS(name, type)                          \
  CUFORGE_MAKER(name##1, (type x), x)                       \
  CUFORGE_MAKER(name##2, (type x, type y), x, y)            \
  CUFORGE_MAKER(name##3, (type x, type y, type z), x, y, z) \
  CUFORGE_MAKER_4(name##4, type)

#define CUFORGE_WIDE_MAKERS(name, type) \
  CUFORGE_MAKERS(name, type)            \
  CUFORGE_MAKER_4(name##4_16a, type)    \
  CUFORGE_MAKER_4(name##4_32a, type)

CUFORGE_MAKERS(char, signed char)
CUFORGE_MAKERS(uchar, unsigned char)
CUFORGE_MAKERS(short, short)
CUFORGE_MAKERS(ushort, unsigned short)
CUFORGE_MAKERS(int, int)
CUFORGE_MAKERS(uint, unsigned int)
CUFORGE_MAKERS(float, float)
CUFORGE_WIDE_MAKERS(long, long)
CUFORGE_WIDE_MAKERS(ulong, unsigned long)
CUFORGE_WIDE_MAKERS(longlong, long long)
CUFORGE_WIDE_MAKERS(ulonglong, unsigned long long)
CUFORGE_WIDE_MAKERS(double, double)

#undef CUFORGE_MAKER
#undef CUFORGE_MAKER_4
#undef CUFORGE_MAKERS
#undef CUFORGE_WIDE_MAKERS

CUFORGE_END
