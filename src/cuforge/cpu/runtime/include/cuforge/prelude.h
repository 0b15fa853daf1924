// Comes before the first line of every .cu file, on both sides, as nvcc's own implicit includes do.
#pragma once

#define CUFORGE_CPU_DEVICE 1

#if defined(CUFORGE_CHECKING) && !defined(__CUDA_ARCH__)
#include "watched_libc.h"
#endif

// Before __CUDACC__ is defined, since C and C++ libraries would take this compiler for nvcc.
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <initializer_list>
#include <new>
#include <type_traits>

// Device code calls the C library's own mathematics, and the C++ library's wrappers of it. In
// libstdc++ those are constexpr, and so on both sides already.
#ifdef __GLIBCXX__
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#pragma clang force_cuda_host_device begin
#include <math.h>
#pragma clang force_cuda_host_device end
#undef _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <math.h>
#else
#include <limits>
#pragma clang force_cuda_host_device begin
#include <math.h>

#include <cmath>
#pragma clang force_cuda_host_device end
#endif

#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDA_ARCH_LIST__ 900

#include <cuda_runtime.h>

#include "device_library.h"
#include "launch.h"
