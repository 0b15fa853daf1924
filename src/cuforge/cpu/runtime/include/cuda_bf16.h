// bfloat16, in software.
#pragma once

#ifdef __cplusplus

#include "cuda_fp16.h"
#include "cuforge/device/narrow_formats.h"
#include "cuforge/device/ordering.h"
#include "vector_functions.h"

#define CUFORGE_ONE __nv_bfloat16
#define CUFORGE_TWO __nv_bfloat162
#define CUFORGE_FORMAT cuforge::BrainFormat
#define CUFORGE_NAME(before, after) before##bfloat16##after
#define CUFORGE_RAW(after) __nv_bfloat16##after
#include "cuforge/device/narrow_types.h"
// It builds on the types.
#include "cuforge/device/narrow_arithmetic.h"
#undef CUFORGE_ONE
#undef CUFORGE_TWO
#undef CUFORGE_FORMAT
#undef CUFORGE_NAME
#undef CUFORGE_RAW

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

__host__ __device__ inline __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 x) { return {x, x}; }

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)

#endif
