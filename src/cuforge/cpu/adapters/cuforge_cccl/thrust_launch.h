// The kernels that all of Thrust's algorithms run as, and their temporary memory.
#pragma once

#include <cuda/std/__new/device_new.h>
#include <thrust/detail/temporary_buffer.h>
#include <thrust/system/cuda/detail/execution_policy.h>
#include <thrust/system/cuda/detail/util.h>

THRUST_NAMESPACE_BEGIN
namespace cuda_cub {

using Index = long long;
using Sequential = thrust::detail::seq_t;

constexpr Index kBlockSize = 256;

template <class Body>
__global__ void algorithm_kernel(Body body, Index count) {
  const Index index = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) body(index);
}

// Calls `body` with each index below `count`, in a thread of its own. It does not wait.
template <class Policy, class Body>
void launch(execution_policy<Policy>& policy, Index count, const Body& body) {
  if (count <= 0) return;
  const unsigned block = count < kBlockSize ? count : kBlockSize,
                 grid = (count + block - 1) / block;
  detail::triple_chevron shape(grid, block, 0, stream(policy));
  throw_on_error(shape.doit(algorithm_kernel<Body>, body, count), "parallel_for failed");
}

template <class Body>
__global__ __launch_bounds__(1) void sequential_kernel(Body body) {
  body();
}

template <class Policy, class Body>
void launch_alone(execution_policy<Policy>& policy, const Body& body) {
  detail::triple_chevron shape(1, 1, 0, stream(policy));
  throw_on_error(shape.doit(sequential_kernel<Body>, body), "parallel_for failed");
}

// Waits, unless the policy is par_nosync.
template <class Policy>
void finish(execution_policy<Policy>& policy) {
  throw_on_error(synchronize_optional(policy), "parallel_for: failed to synchronize");
}

// Uninitialised device memory, from the policy's allocator if it has one.
template <class T, class Policy>
class Scratch {
 public:
  Scratch(execution_policy<Policy>& policy, Index count)
      : policy_(policy),
        count_(count),
        memory_(thrust::get_temporary_buffer<T>(policy, count).first) {}

  Scratch(const Scratch&) = delete;

  ~Scratch() {
    try {
      thrust::return_temporary_buffer(policy_, memory_, count_);
    } catch (...) {  // after a kernel's fault, which is already on its way as an exception
    }
  }

  T* get() const { return memory_.get(); }

 private:
  execution_policy<Policy>& policy_;
  Index count_;
  thrust::pointer<T, Policy> memory_;
};

template <class Policy, class Function>
__host__ __device__ void parallel_for(execution_policy<Policy>& policy, Function function,
                                      Index count) {
  THRUST_CDP_DISPATCH((cuda_cub::launch(policy, count, function); cuda_cub::finish(policy);),
                      (for (Index index = 0; index < count; ++index) function(index);))
}

// Calls `function` in a kernel of one thread, and waits for its result.
template <class Result, class Policy, class Function>
Result fetch(execution_policy<Policy>& policy, Function function) {
  const Scratch<Result, Policy> on_device(policy, 1);
  cuda_cub::launch_alone(policy, [function, result = on_device.get()] __device__() mutable {
    ::new (static_cast<void*>(result)) Result(function());
  });
  throw_on_error(cuda_cub::synchronize(policy), "failed to synchronize");
  alignas(Result) char bytes[sizeof(Result)];
  const auto* source = reinterpret_cast<const char*>(on_device.get());
  throw_on_error(trivial_copy_from_device(bytes, source, sizeof bytes, stream(policy)));
  return *reinterpret_cast<Result*>(bytes);
}

template <class Result, class Policy, class Function>
__host__ __device__ Result in_one_thread(execution_policy<Policy>& policy, Function function) {
  THRUST_CDP_DISPATCH((return cuda_cub::fetch<Result>(policy, function);), (return function();))
}

// The same for a function without a result, which need not wait under par_nosync.
template <class Policy, class Function>
__host__ __device__ void start_in_one_thread(execution_policy<Policy>& policy, Function function) {
  THRUST_CDP_DISPATCH((cuda_cub::launch_alone(policy, function); cuda_cub::finish(policy);),
                      (function();))
}

}  // namespace cuda_cub
THRUST_NAMESPACE_END
