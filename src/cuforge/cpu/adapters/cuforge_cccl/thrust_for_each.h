// Thrust's for_each and transform, with a thread for each element.
#pragma once

#ifdef __CUDA__

#include <cuda/__functional/address_stability.h>
#include <thrust/detail/raw_reference_cast.h>
#include <thrust/type_traits/unwrap_contiguous_iterator.h>

#include <cuda/std/tuple>

#include "thrust_launch.h"

THRUST_NAMESPACE_BEGIN
namespace cuda_cub {

template <class Policy, class Input, class Size, class Function>
__host__ __device__ Input for_each_n(execution_policy<Policy>& policy, Input first, Size count,
                                     Function function) {
  const auto input = thrust::try_unwrap_contiguous_iterator(first);
  const auto body = [=](Index i) mutable { function(thrust::raw_reference_cast(*(input + i))); };
  cuda_cub::parallel_for(policy, body, count);
  return first + count;
}

template <class Policy, class Input, class Function>
__host__ __device__ Input for_each(execution_policy<Policy>& policy, Input first, Input last,
                                   Function function) {
  return cuda_cub::for_each_n(policy, first, last - first, function);
}

template <class Policy, class Output, class Function, class... Inputs>
__host__ __device__ void transform_all(execution_policy<Policy>& policy, Index count, Output output,
                                       Function function, Inputs... inputs) {
  const auto body = [=](Index i) mutable {
    *(output + i) = function(thrust::raw_reference_cast(*(inputs + i))...);
  };
  cuda_cub::parallel_for(policy, body, count);
}

template <class Policy, class Input, class Output, class Function>
inline __host__ __device__ Output transform(execution_policy<Policy>& policy, Input first,
                                            Input last, Output result, Function function) {
  cuda_cub::transform_all(policy, last - first, thrust::try_unwrap_contiguous_iterator(result),
                          function, thrust::try_unwrap_contiguous_iterator(first));
  return result + (last - first);
}

template <class Policy, class Left, class Right, class Output, class Function>
__host__ __device__ Output transform(execution_policy<Policy>& policy, Left first, Left last,
                                     Right right, Output result, Function function) {
  cuda_cub::transform_all(policy, last - first, thrust::try_unwrap_contiguous_iterator(result),
                          function, thrust::try_unwrap_contiguous_iterator(first),
                          thrust::try_unwrap_contiguous_iterator(right));
  return result + (last - first);
}

namespace __transform {

// Thrust's copy calls this for a cuda::zip_transform_iterator.
template <class Policy, class Size, class... Inputs, class Output, class Function, class Always>
inline __host__ __device__ Output cub_transform_many(execution_policy<Policy>& policy,
                                                     ::cuda::std::tuple<Inputs...> firsts,
                                                     Output result, Size count, Function function,
                                                     Always) {
  ::cuda::std::apply(
      [&](Inputs... inputs) { transform_all(policy, count, result, function, inputs...); }, firsts);
  return result + count;
}

}  // namespace __transform
}  // namespace cuda_cub
THRUST_NAMESPACE_END

#endif
