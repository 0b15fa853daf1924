// The types of a launch's shape.
#pragma once

#include "markers.h"

typedef struct uint3 {
  unsigned int x, y, z;
} uint3;

CUFORGE_BEGIN_BOTH

typedef struct dim3 {
  unsigned int x, y, z;
#ifdef __cplusplus
  constexpr dim3(unsigned int vx = 1, unsigned int vy = 1, unsigned int vz = 1)
      : x(vx), y(vy), z(vz) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;

CUFORGE_END

typedef struct CUstream_st* cudaStream_t;
