"""Thrust on the CPU device, where the conformance programs cannot show it."""

import pytest

pytestmark = pytest.mark.network

SIZES = """
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
template <class Key, class Compare>
void compare_with_std(Compare compare) {
  std::mt19937_64 random(1);
  for (int count : {0, 1, 2, 33, 1000}) for (int dropped : {0, 45, 61}) {
    std::vector<Key> keys(count);
    for (auto& key : keys) key = Key(static_cast<long long>(random()) >> dropped);
    std::vector<int> expected(count), found(count);
    std::iota(expected.begin(), expected.end(), 0);
    thrust::device_vector<Key> on_device = keys;
    thrust::device_vector<int> order = expected;
    std::stable_sort(expected.begin(), expected.end(),
                     [&](int a, int b) { return compare(keys[a], keys[b]); });
    thrust::stable_sort_by_key(on_device.begin(), on_device.end(), order.begin(), compare);
    thrust::copy(order.begin(), order.end(), found.begin());
    printf("%d", found == expected);
  }
}
int main() {
  for (int count : {1, 255, 256, 257, 32767, 32768, 32769, 33100, 70000}) {
    const thrust::counting_iterator<long long> one(1);
    printf("%d", thrust::reduce(thrust::device, one, one + count) == count * (count + 1LL) / 2);
  }
  compare_with_std<signed char>(cuda::std::less<>());
  compare_with_std<unsigned short>(cuda::std::greater<>());
  compare_with_std<long long>(cuda::std::greater<long long>());
  compare_with_std<float>(cuda::std::greater<float>());
  compare_with_std<double>(cuda::std::less<double>());
}
"""

MISTAKES = """\
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/system_error.h>
#include <cstdio>
#include <vector>
int main(int, char** arguments) {
  thrust::device_vector<int> on_device(4);
  std::vector<int> on_host(4);
  if (arguments[1][0] == 'h') return thrust::raw_pointer_cast(on_device.data())[1];
  try {
    thrust::for_each_n(thrust::device, on_host.data(), 4, [] __device__(int& a) { a = 1; });
  } catch (const thrust::system_error& error) {
    printf("%d", error.code().value());
    fflush(stdout);
    _Exit(3);
  }
}
"""

UNIVERSAL = """
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/system/cuda/memory_resource.h>
#include <thrust/universal_vector.h>
#include <cstdio>
int host_median(thrust::host_vector<int> copy);
int main() {
  thrust::universal_vector<int> values(3);
  values[0] = 30, values[1] = 10, values[2] = 20;
  const int median = host_median(values);
  thrust::sort(values.begin(), values.end());
  using Pinned = thrust::cuda::universal_host_pinned_allocator<int>;
  const thrust::host_vector<int, Pinned> pinned = values;
  printf("%d %d %d", median, values.data().get()[0], thrust::reduce(pinned.begin(), pinned.end()));
}
"""

HOST_FILE = """
#include <cuda/atomic>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/sort.h>
int host_median(thrust::host_vector<int> copy) {
  thrust::sort(copy.begin(), copy.end());
  return cuda::atomic_ref<int>(copy[copy.size() / 2]).load();
}
"""

NEWER = """
#include <cuda/numeric>
#include <cuda/std/string_view>
#include <cstdio>
__global__ void add(int a, unsigned b) {
  const auto below = cuda::sub_overflow(b, b + 1);
  printf("%d ", int(cuda::std::string_view("abc").find('c')));
  printf("%d %d %d %u", cuda::add_overflow(a, a).overflow, cuda::add_overflow(a, -a).overflow,
         below.overflow, below.value);
}
int main() {
  add<<<1, 1>>>(1 << 30, 5);
  return cudaDeviceSynchronize();
}
"""


def test_sums_and_stable_sorts_of_each_size(cli):
    cli.write({"sizes.cu": SIZES})
    assert cli.ok("run", "sizes.cu", "--device=cpu", "--yes").stdout == "1" * (9 + 75)


def test_memory_of_the_wrong_side_faults(cli):
    cli.write({"wrong.cu": MISTAKES})
    host = cli("run", "wrong.cu", "--device=cpu", "--yes", "--", "host")
    assert host.code != 0
    assert "host-reads-device-memory" in host.stderr
    assert "wrong.cu:10" in host.stderr
    device = cli("run", "wrong.cu", "--device=cpu", "--yes", "--", "device")
    assert device.stdout == "700"
    assert "wrong.cu:12" in device.stderr


def test_universal_vectors_beside_a_host_vector_in_a_cpp_file(cli):
    cli.write({"main.cu": UNIVERSAL, "median.cpp": HOST_FILE})
    assert cli.ok("run", ".", "--device=cpu", "--yes").stdout == "20 10 60"


def test_parts_of_libcudacxx_that_are_newer_than_cuda_13_0(cli):
    cli.write({"newer.cu": NEWER})
    assert cli.ok("run", "newer.cu", "--device=cpu", "--yes").stdout == "2 1 0 1 4294967295"
