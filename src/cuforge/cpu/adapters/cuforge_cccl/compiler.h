// Lets Thrust and libcu++ see clang, while the program sees nvcc. They use built-ins of each.
#pragma once

#pragma push_macro("__NVCC__")
#undef __NVCC__
#include <cuda.h>  // for the version
#include_next <cuda/std/__cccl/compiler.h>
#pragma pop_macro("__NVCC__")

#define CCCL_DISABLE_NVTX  // it would need more of NVTX than the CPU device has

// That namespace is named for the architectures, so a .cpp file's vectors would be other types.
#ifndef THRUST_DISABLE_ABI_NAMESPACE
#define THRUST_DISABLE_ABI_NAMESPACE
#endif
#ifndef THRUST_IGNORE_ABI_NAMESPACE_ERROR
#define THRUST_IGNORE_ABI_NAMESPACE_ERROR
#endif
