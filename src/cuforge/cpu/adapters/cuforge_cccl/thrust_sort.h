// Thrust's sorts, in one thread: a radix sort for numbers, and Thrust's merge sort for the rest.
#pragma once

#ifdef __CUDA__

#include <thrust/system/detail/sequential/stable_merge_sort.h>
#include <thrust/type_traits/unwrap_contiguous_iterator.h>

#include <cuda/std/cstdint>
#include <cuda/std/functional>

#include "thrust_launch.h"

THRUST_NAMESPACE_BEGIN
namespace cuda_cub {

// A sequential policy with memory that the host set aside, since a kernel's own heap is small.
struct WithMemory : system::detail::sequential::execution_policy<WithMemory> {
  static constexpr size_t kAlignment = 256;
  char* next;

  friend __host__ __device__ void* malloc(WithMemory& policy, size_t bytes) {
    char* const memory = policy.next;
    policy.next += (bytes + kAlignment - 1) / kAlignment * kAlignment;
    return memory;
  }

  template <class Pointer>
  friend __host__ __device__ void free(WithMemory&, Pointer) {}
};

template <class Compare, class Key, template <class> class Order>
constexpr bool is_order =
    std::is_same_v<Compare, Order<Key>> || std::is_same_v<Compare, Order<void>>;

// Returns bits that order as the number does.
template <bool kDescending, class Key>
__device__ unsigned long long ordered_bits(Key key) {
  constexpr unsigned long long kSign = 1ull << (8 * sizeof key - 1);
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &key, sizeof key);
  if constexpr (std::is_floating_point_v<Key>) {
    bits = bits > kSign ? ~bits : bits | kSign;  // in which -0 equals 0
  } else if constexpr (std::is_signed_v<Key>) {
    bits ^= kSign;
  }
  return kDescending ? ~bits : bits;
}

// `values` is none or one.
template <bool kDescending, class Key, class... Values>
__device__ void radix_sort(WithMemory& memory, Index count, Key* keys, Values*... values) {
  Index starts[sizeof(Key)][256] = {};
  for (Index i = 0; i < count; ++i) {
    const auto bits = ordered_bits<kDescending>(keys[i]);
    for (unsigned byte = 0; byte < sizeof(Key); ++byte) ++starts[byte][bits >> 8 * byte & 255];
  }
  const auto spare = [&](auto* array) {
    return static_cast<decltype(array)>(malloc(memory, count * sizeof *array));
  };
  const auto sort = [&](Key* spare_keys, Values*... spare_values) {
    const Key* const home = keys;
    for (unsigned byte = 0; byte < sizeof(Key); ++byte) {
      const auto digit = [=](Key key) { return ordered_bits<kDescending>(key) >> 8 * byte & 255; };
      if (starts[byte][digit(keys[0])] == count) continue;
      Index start = 0;
      for (Index& each : starts[byte]) start += ::cuda::std::exchange(each, start);
      for (Index i = 0; i < count; ++i) {
        const Key key = keys[i];
        const Index place = starts[byte][digit(key)]++;
        spare_keys[place] = key;
        ((spare_values[place] = values[i]), ...);
      }
      ::cuda::std::swap(keys, spare_keys);
      (::cuda::std::swap(values, spare_values), ...);
    }
    if (keys == home) return;
    for (Index i = 0; i < count; ++i) {
      spare_keys[i] = keys[i];
      ((spare_values[i] = values[i]), ...);
    }
  };
  sort(spare(keys), spare(values)...);
}

template <class Policy, class Compare, class Keys, class... Values>
void launch_sort(execution_policy<Policy>& policy, Index count, Compare compare, Keys keys,
                 Values... values) {
  using thrust::detail::it_value_t;
  using Key = it_value_t<Keys>;
  constexpr bool kDescending = is_order<Compare, Key, ::cuda::std::greater>;
  constexpr bool kByRadix =
      (kDescending || is_order<Compare, Key, ::cuda::std::less>) && std::is_arithmetic_v<Key> &&
      sizeof(Key) <= 8 && std::is_pointer_v<Keys> &&
      ((std::is_pointer_v<Values> && std::is_trivially_copyable_v<it_value_t<Values>>) && ...);
  if (count < 2) return;
  const Index bytes = count * (sizeof(Key) + ... + sizeof(it_value_t<Values>));
  const Scratch<char, Policy> scratch(policy, bytes + WithMemory::kAlignment);
  WithMemory memory;
  memory.next = scratch.get();
  cuda_cub::launch_alone(policy, [memory, count, compare, keys, values...] __device__() mutable {
    namespace sequential = system::detail::sequential;
    if constexpr (kByRadix) {
      cuda_cub::radix_sort<kDescending>(memory, count, keys, values...);
    } else if constexpr (sizeof...(Values) == 0) {
      sequential::stable_merge_sort(memory, keys, keys + count, compare);
    } else {
      sequential::stable_merge_sort_by_key(memory, keys, keys + count, values..., compare);
    }
  });
  cuda_cub::finish(policy);
}

template <class Policy, class Keys, class Compare>
__host__ __device__ void stable_sort(execution_policy<Policy>& policy, Keys first, Keys last,
                                     Compare compare) {
  THRUST_CDP_DISPATCH((cuda_cub::launch_sort(policy, last - first, compare,
                                             thrust::try_unwrap_contiguous_iterator(first));),
                      (Sequential alone; stable_sort(alone, first, last, compare);))
}

template <class Policy, class Keys, class Values, class Compare>
__host__ __device__ void stable_sort_by_key(execution_policy<Policy>& policy, Keys first, Keys last,
                                            Values values, Compare compare) {
  THRUST_CDP_DISPATCH((cuda_cub::launch_sort(policy, last - first, compare,
                                             thrust::try_unwrap_contiguous_iterator(first),
                                             thrust::try_unwrap_contiguous_iterator(values));),
                      (Sequential alone; stable_sort_by_key(alone, first, last, values, compare);))
}

}  // namespace cuda_cub
THRUST_NAMESPACE_END

#endif
