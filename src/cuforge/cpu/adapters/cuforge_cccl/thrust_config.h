// What the remaining headers of Thrust's CUDA system expect from its configuration and from CUB.
#pragma once

#include <cuda_runtime.h>
#include <thrust/detail/config.h>

#include <nv/target>

#define THRUST_RUNTIME_FUNCTION __host__

// An algorithm that device code calls runs in the calling thread. The lambda makes the device
// side compile the kernels that the host side launches.
#ifdef __CUDA_ARCH__
#define THRUST_CDP_DISPATCH(on_host, on_device)             \
  (void)[&] __host__{NV_IF_TARGET(NV_ANY_TARGET, on_host)}; \
  NV_IF_TARGET(NV_ANY_TARGET, on_device)
#else
#define THRUST_CDP_DISPATCH(on_host, on_device) NV_IF_TARGET(NV_ANY_TARGET, on_host)
#endif

THRUST_NAMESPACE_BEGIN
namespace cuda_cub {

// Inside this namespace, it does not suggest to programs that they have CUB.
namespace cub {

inline cudaError_t SyncStream(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

namespace detail::transform {
struct always_true_predicate {};
}  // namespace detail::transform

}  // namespace cub

namespace detail {

struct triple_chevron {
  dim3 grid, block;
  size_t shared;
  cudaStream_t stream;

  triple_chevron(dim3 grid, dim3 block, size_t shared, cudaStream_t stream)
      : grid(grid), block(block), shared(shared), stream(stream) {}

  template <class... Parameters>
  cudaError_t doit(void (*kernel)(Parameters...), std::common_type_t<Parameters>... arguments) {
    void* addresses[] = {const_cast<void*>(static_cast<const void*>(&arguments))...};
    cudaLaunchKernel(reinterpret_cast<const void*>(kernel), grid, block, addresses, shared, stream);
    return cudaPeekAtLastError();  // as on a GPU, Thrust also throws for an earlier call's error
  }
};

}  // namespace detail
}  // namespace cuda_cub
THRUST_NAMESPACE_END
