// Thrust's reduce, as a tree. One by one, a float total would drift, and stop growing at 2^24
// terms.
#pragma once

#ifdef __CUDA__

#include <cuda/std/__algorithm/min.h>
#include <thrust/detail/raw_reference_cast.h>
#include <thrust/type_traits/unwrap_contiguous_iterator.h>

#include <cuda/std/functional>

#include "thrust_launch.h"

THRUST_NAMESPACE_BEGIN
namespace cuda_cub {

template <class Policy, class Input, class T, class Operation>
T reduce_in_tree(execution_policy<Policy>& policy, Input input, Index count, T initial,
                 Operation operation) {
  using Total = ::cuda::std::__accumulator_t<Operation, thrust::detail::it_value_t<Input>, T>;
  // A block sums a tile, of which each thread takes every 256th element.
  constexpr Index kTile = 128 * kBlockSize;
  if (count <= 0) return initial;
  const Index leaves = count / kTile * kBlockSize + ::cuda::std::min(count % kTile, kBlockSize);
  const Scratch<Total, Policy> scratch(policy, leaves);
  Total* const totals = scratch.get();
  cuda_cub::launch(policy, leaves, [=] __device__(Index leaf) mutable {
    const Index tile = blockIdx.x * kTile, start = tile + threadIdx.x;
    const Index end = tile + kTile < count ? tile + kTile : count;
    Total total = thrust::raw_reference_cast(*(input + start));
    for (Index i = start + kBlockSize; i < end; i += kBlockSize) {
      total = operation(total, thrust::raw_reference_cast(*(input + i)));
    }
    ::new (static_cast<void*>(totals + leaf)) Total(total);
  });
  return cuda_cub::fetch<T>(policy, [=] __device__() mutable {
    for (Index step = 1; step < leaves; step *= 2) {
      for (Index i = 0; i + step < leaves; i += 2 * step) {
        totals[i] = operation(totals[i], totals[i + step]);
      }
    }
    return operation(initial, totals[0]);
  });
}

template <class Policy, class Input, class T, class Operation>
__host__ __device__ T reduce(execution_policy<Policy>& policy, Input first, Input last, T initial,
                             Operation operation) {
  THRUST_CDP_DISPATCH(
      (return cuda_cub::reduce_in_tree(policy, thrust::try_unwrap_contiguous_iterator(first),
                                       last - first, initial, operation);),
      (Sequential alone; return reduce(alone, first, last, initial, operation);))
}

}  // namespace cuda_cub
THRUST_NAMESPACE_END

#endif
