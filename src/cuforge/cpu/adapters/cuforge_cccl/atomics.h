// Gives libcu++'s atomics in device code the instructions that they use on the host.
#pragma once

#ifdef __CUDA__

#include <cuda/std/__atomic/functions/common.h>
#include <cuda/std/__atomic/order.h>
#include <cuda/std/__atomic/platform.h>
#include <cuda/std/__atomic/scopes.h>

#include <cuda/std/type_traits>

#pragma clang force_cuda_host_device begin
#include <cuda/std/__atomic/functions/host.h>
#pragma clang force_cuda_host_device end

_CCCL_BEGIN_NAMESPACE_CUDA_STD
CUFORGE_BEGIN_DEVICE

#define CUFORGE_AS_ON_HOST(device_name, host_name)                                \
  template <class T, class Value, class Scope>                                    \
  auto __atomic_##device_name##_cuda(T* address, Value value, int order, Scope) { \
    return __atomic_##host_name##_host(address, value, memory_order(order));      \
  }

CUFORGE_AS_ON_HOST(store_n, store)
CUFORGE_AS_ON_HOST(exchange_n, exchange)
CUFORGE_AS_ON_HOST(fetch_add, fetch_add)
CUFORGE_AS_ON_HOST(fetch_sub, fetch_sub)
CUFORGE_AS_ON_HOST(fetch_and, fetch_and)
CUFORGE_AS_ON_HOST(fetch_or, fetch_or)
CUFORGE_AS_ON_HOST(fetch_xor, fetch_xor)
CUFORGE_AS_ON_HOST(fetch_max, fetch_max)
CUFORGE_AS_ON_HOST(fetch_min, fetch_min)

#undef CUFORGE_AS_ON_HOST

template <class T, class Scope>
auto __atomic_load_n_cuda(T* address, int order, Scope) {
  return __atomic_load_host(address, memory_order(order));
}

template <class T, class Value, class Scope>
bool __atomic_compare_exchange_cuda(T* address, Value* expected, Value desired, bool, int success,
                                    int failure, Scope) {
  return __atomic_compare_exchange_strong_host(address, expected, desired, memory_order(success),
                                               memory_order(failure));
}

template <class Scope>
void __atomic_thread_fence_cuda(int order, Scope) {
  __atomic_thread_fence_host(memory_order(order));
}

inline void __atomic_signal_fence_cuda(int order) {
  __atomic_signal_fence_host(memory_order(order));
}

CUFORGE_END
_CCCL_END_NAMESPACE_CUDA_STD

#endif
