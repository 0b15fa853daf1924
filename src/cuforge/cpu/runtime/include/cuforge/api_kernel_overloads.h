// The runtime API's calls that take a kernel with its type.
#pragma once

#include <cuda_runtime_api.h>

namespace cuforge {

inline const void* kernel_address(const void* function) { return function; }

template <class... Parameters>
const void* kernel_address(void (*function)(Parameters...)) {
  return reinterpret_cast<const void*>(function);
}

template <class... Parameters>
struct TypedLaunch {
  static cudaError_t start(const cudaLaunchConfig_t* config, const void* function,
                           Parameters... arguments) {
    void* addresses[] = {const_cast<void*>(static_cast<const void*>(&arguments))..., nullptr};
    return cudaLaunchKernelExC(config, function, addresses);
  }
};

}  // namespace cuforge

template <class T>
cudaError_t cudaLaunchKernel(T* function, dim3 grid, dim3 block, void** arguments,
                             size_t shared = 0, cudaStream_t stream = nullptr) {
  return cudaLaunchKernel(cuforge::kernel_address(function), grid, block, arguments, shared,
                          stream);
}

template <class T>
cudaError_t cudaLaunchCooperativeKernel(T* function, dim3 grid, dim3 block, void** arguments,
                                        size_t shared = 0, cudaStream_t stream = nullptr) {
  return cudaLaunchCooperativeKernel(cuforge::kernel_address(function), grid, block, arguments,
                                     shared, stream);
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*function)(Parameters...),
                               Arguments&&... arguments) {
  return cuforge::TypedLaunch<Parameters...>::start(config, cuforge::kernel_address(function),
                                                    static_cast<Arguments&&>(arguments)...);
}

template <class T>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* function) {
  return cudaFuncGetAttributes(attributes, cuforge::kernel_address(function));
}

template <class T>
cudaError_t cudaFuncSetAttribute(T* function, cudaFuncAttribute attribute, int value) {
  return cudaFuncSetAttribute(cuforge::kernel_address(function), attribute, value);
}

template <class T>
cudaError_t cudaFuncSetCacheConfig(T* function, cudaFuncCache config) {
  return cudaFuncSetCacheConfig(cuforge::kernel_address(function), config);
}

template <class T>
cudaError_t cudaFuncSetSharedMemConfig(T* function, cudaSharedMemConfig config) {
  return cudaFuncSetSharedMemConfig(cuforge::kernel_address(function), config);
}

template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T function, int threads,
                                                          size_t shared) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, cuforge::kernel_address(function),
                                                       threads, shared);
}

template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, T function,
                                                                   int threads, size_t shared,
                                                                   unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared);
}

// The largest block among those that keep the most threads resident.
template <class SharedForBlock, class T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* grid, int* block, T function,
                                                           SharedForBlock shared_for,
                                                           int limit = 0) {
  int multiprocessors = 0, most_resident = 0;
  cudaError_t error = cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  *grid = *block = 0;
  for (int threads = limit > 0 && limit < 1024 ? limit : 1024; threads > 0 && !error;
       threads = (threads - 1) / 32 * 32) {
    int blocks = 0;
    error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, threads,
                                                          shared_for(threads));
    if (blocks * threads <= most_resident) continue;
    most_resident = blocks * threads;
    *grid = blocks * multiprocessors;
    *block = threads;
  }
  return error;
}

template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* grid, int* block, T function, size_t shared = 0,
                                               int limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
      grid, block, function, [shared](int) { return shared; }, limit);
}
