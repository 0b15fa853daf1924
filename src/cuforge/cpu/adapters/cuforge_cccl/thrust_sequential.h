// The algorithms that run as Thrust's sequential version, in a kernel of one thread. None of them
// takes temporary memory or recurses there.
#pragma once

#ifdef __CUDA__

#include "thrust_launch.h"

THRUST_NAMESPACE_BEGIN
namespace cuda_cub {

// For an algorithm whose result depends on the data.
#define CUFORGE_WITH_RESULT(name)                                                         \
  template <class Policy, class... Arguments>                                             \
  __host__ __device__ auto name(execution_policy<Policy>& policy, Arguments... arguments) \
      -> decltype(name(std::declval<Sequential&>(), arguments...)) {                      \
    using Result = decltype(name(std::declval<Sequential&>(), arguments...));             \
    return cuda_cub::in_one_thread<Result>(policy, [=] {                                  \
      Sequential alone;                                                                   \
      return name(alone, arguments...);                                                   \
    });                                                                                   \
  }

// For one that writes an output for each input, and so need not wait under par_nosync. The output
// is at `position` among the arguments after the range.
#define CUFORGE_ONE_TO_ONE(name, position)                                                 \
  template <class Policy, class Input, class... Rest>                                      \
  __host__ __device__ auto name(execution_policy<Policy>& policy, Input first, Input last, \
                                Rest... rest) {                                            \
    const auto body = [=] {                                                                \
      Sequential alone;                                                                    \
      name(alone, first, last, rest...);                                                   \
    };                                                                                     \
    cuda_cub::start_in_one_thread(policy, body);                                           \
    return ::cuda::std::get<position>(::cuda::std::tie(rest...)) + (last - first);         \
  }

CUFORGE_ONE_TO_ONE(adjacent_difference, 0)
CUFORGE_ONE_TO_ONE(exclusive_scan, 0)
CUFORGE_ONE_TO_ONE(exclusive_scan_by_key, 1)
CUFORGE_ONE_TO_ONE(inclusive_scan, 0)
CUFORGE_ONE_TO_ONE(inclusive_scan_by_key, 1)

CUFORGE_WITH_RESULT(copy_if)
CUFORGE_WITH_RESULT(find_if)
CUFORGE_WITH_RESULT(max_element)
CUFORGE_WITH_RESULT(merge)
CUFORGE_WITH_RESULT(merge_by_key)
CUFORGE_WITH_RESULT(min_element)
CUFORGE_WITH_RESULT(minmax_element)
CUFORGE_WITH_RESULT(reduce_by_key)
CUFORGE_WITH_RESULT(remove_if)
CUFORGE_WITH_RESULT(set_difference)
CUFORGE_WITH_RESULT(set_intersection)
CUFORGE_WITH_RESULT(set_symmetric_difference)
CUFORGE_WITH_RESULT(set_union)
CUFORGE_WITH_RESULT(stable_partition_copy)
CUFORGE_WITH_RESULT(unique)
CUFORGE_WITH_RESULT(unique_by_key)
CUFORGE_WITH_RESULT(unique_by_key_copy)
CUFORGE_WITH_RESULT(unique_copy)

#undef CUFORGE_ONE_TO_ONE
#undef CUFORGE_WITH_RESULT

}  // namespace cuda_cub
THRUST_NAMESPACE_END

#endif
