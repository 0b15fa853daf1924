// Half precision, in software.
#pragma once

#ifdef __cplusplus

#include "cuforge/device/narrow_formats.h"
#include "cuforge/device/ordering.h"
#include "vector_functions.h"

#define CUFORGE_ONE __half
#define CUFORGE_TWO __half2
#define CUFORGE_FORMAT cuforge::HalfFormat
#define CUFORGE_NAME(before, after) before##half##after
#define CUFORGE_RAW(after) __half##after
#include "cuforge/device/narrow_types.h"
// It builds on the types.
#include "cuforge/device/narrow_arithmetic.h"
#undef CUFORGE_ONE
#undef CUFORGE_TWO
#undef CUFORGE_FORMAT
#undef CUFORGE_NAME
#undef CUFORGE_RAW

typedef __half half;
typedef __half2 half2;
typedef __half __nv_half;
typedef __half2 __nv_half2;
typedef __half nv_half;
typedef __half2 nv_half2;

__host__ __device__ inline __half2 __half2half2(__half x) { return {x, x}; }

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)

#endif
