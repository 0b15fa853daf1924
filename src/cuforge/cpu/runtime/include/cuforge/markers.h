// CUDA's qualifiers, and the brackets that put our own functions on a side.
#pragma once

#ifdef __CUDA__

// The two idle attributes show in the IR, where they tell a marked function from a constexpr one.
#ifdef __CUDA_ARCH__
#define __device__ __attribute__((device, no_profile_instrument_function))
#define __host__ __attribute__((host, disable_tail_calls))
#define __global__ __attribute__((global))
#else
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
// The host's stub gets no lines, or a breakpoint on the kernel's first line would stop there too.
#define __global__ __attribute__((global, nodebug))
#endif
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#ifdef __CUDA_ARCH__
#define __managed__ __attribute__((device, section("managed")))
#else
#define __managed__ __attribute__((device))
#endif
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

// Without lines of their own, these functions are put down to the line that calls them.
#define CUFORGE_BEGIN_DEVICE                                                    \
  _Pragma("clang attribute push(__attribute__((device)), apply_to = function)") \
      _Pragma("clang attribute(__attribute__((nodebug)), apply_to = hasType(functionType))")
#define CUFORGE_BEGIN_BOTH \
  CUFORGE_BEGIN_DEVICE _Pragma("clang attribute(__attribute__((host)), apply_to = function)")
#define CUFORGE_END _Pragma("clang attribute pop")

#else

#ifndef __global__
#define __global__
#endif
#ifndef __device__
#define __device__
#endif
#ifndef __host__
#define __host__
#endif
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)

#define CUFORGE_BEGIN_DEVICE
#define CUFORGE_BEGIN_BOTH
#define CUFORGE_END

#endif

#ifndef __forceinline__
#define __forceinline__ inline
#endif
#define __inline_hint__
#define __grid_constant__
#define __maxnreg__(registers)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define CUDARTAPI
#define CUDART_CB
