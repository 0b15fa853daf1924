// What clang makes launches of, and how the host side finds its file's device code.
#pragma once

#include <cuda_runtime_api.h>

#include "threads.h"

extern "C" {

// For `kernel<<<grid, block, shared, stream>>>`. The kernel's stub then calls cudaLaunchKernel.
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0,
                                     cudaStream_t stream = nullptr,
                                     const char* file = __builtin_FILE(),
                                     int line = __builtin_LINE());

// For the same in device code.
__device__ void* cudaGetParameterBuffer(size_t alignment, size_t size);
__device__ void cuforge_launch(const void* kernel, const void* arguments, const dim3& grid,
                               const dim3& block, unsigned shared, unsigned long long stream,
                               const cuforge::Site& site);

__device__ __attribute__((nodebug)) inline cudaError_t cudaLaunchDevice(
    void* kernel, void* arguments, dim3 grid, dim3 block, unsigned shared = 0,
    cudaStream_t stream = nullptr) {
  cuforge_launch(kernel, arguments, grid, block, shared,
                 reinterpret_cast<unsigned long long>(stream), cuforge_here);
  return cudaSuccess;
}
}

#if defined(CUFORGE_MODULE) && !defined(__CUDA_ARCH__)

#ifdef __APPLE__
#define CUFORGE_LABEL(name) asm("\1_" name)
#else
#define CUFORGE_LABEL(name) asm("\1" name)
#endif

extern "C" {
extern void* CUFORGE_MODULE __attribute__((visibility("hidden")));  // from the device side
void cuforge_register_module(const void* module);
}

namespace cuforge {

// clang's constructor for the file calls this in place of the toolkit's function, and passes the
// result to __cudaRegisterFunction and __cudaRegisterVar.
static void** find_module(void*) asm("__cudaRegisterFatBinary");

__attribute__((used, nodebug)) static void** find_module(void*) {
  cuforge_register_module(&CUFORGE_MODULE);
  return &CUFORGE_MODULE;
}

#ifdef CUFORGE_REGISTER_LINKED
// Under separate compilation, it calls this instead.
__attribute__((used, nodebug)) static void register_linked(void (*register_all)(void**), void*,
                                                           void*,
                                                           void*) asm(CUFORGE_REGISTER_LINKED);
static void register_linked(void (*register_all)(void**), void*, void*, void*) {
  register_all(find_module(nullptr));
}
#endif

// That constructor runs after the file's own, which may already launch kernels. The variable makes
// sure that there is one, and the first byte of the label keeps clang from renaming it.
__attribute__((device, used)) static char has_device_code;
void register_file() CUFORGE_LABEL("__cuda_module_ctor");

__attribute__((constructor(102), nodebug)) static void register_early() { register_file(); }

}  // namespace cuforge

#endif
