// The vector types, with the sizes and alignments that a GPU gives them. Valid C as well.
#pragma once

#include "cuforge/dimensions.h"
#include "cuforge/markers.h"

#define CUFORGE_VECTOR(name, type, alignment, ...)          \
  typedef struct __attribute__((aligned(alignment))) name { \
    type __VA_ARGS__;                                       \
  } name;

#define CUFORGE_VECTORS_1_2_4(name, type)               \
  CUFORGE_VECTOR(name##1, type, sizeof(type), x)        \
  CUFORGE_VECTOR(name##2, type, 2 * sizeof(type), x, y) \
  CUFORGE_VECTOR(name##4, type, sizeof(type) < 4 ? 4 * sizeof(type) : 16, x, y, z, w)

#define CUFORGE_VECTORS(name, type) \
  CUFORGE_VECTORS_1_2_4(name, type) \
  CUFORGE_VECTOR(name##3, type, sizeof(type), x, y, z)

#define CUFORGE_WIDE_VECTORS(name, type)            \
  CUFORGE_VECTORS(name, type)                       \
  CUFORGE_VECTOR(name##4_16a, type, 16, x, y, z, w) \
  CUFORGE_VECTOR(name##4_32a, type, 32, x, y, z, w)

CUFORGE_VECTORS(char, signed char)
CUFORGE_VECTORS(uchar, unsigned char)
CUFORGE_VECTORS(short, short)
CUFORGE_VECTORS(ushort, unsigned short)
CUFORGE_VECTORS(int, int)
CUFORGE_VECTORS_1_2_4(uint, unsigned int)
CUFORGE_VECTORS(float, float)
CUFORGE_WIDE_VECTORS(long, long)
CUFORGE_WIDE_VECTORS(ulong, unsigned long)
CUFORGE_WIDE_VECTORS(longlong, long long)
CUFORGE_WIDE_VECTORS(ulonglong, unsigned long long)
CUFORGE_WIDE_VECTORS(double, double)

#undef CUFORGE_VECTOR
#undef CUFORGE_VECTORS_1_2_4
#undef CUFORGE_VECTORS
#undef CUFORGE_WIDE_VECTORS
