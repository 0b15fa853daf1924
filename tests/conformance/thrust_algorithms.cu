// needs: thrust
// Every family of Thrust's algorithms, with lambdas that only the device can call.
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/complex.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_free.h>
#include <thrust/device_malloc.h>
#include <thrust/device_vector.h>
#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/fill.h>
#include <thrust/find.h>
#include <thrust/for_each.h>
#include <thrust/gather.h>
#include <thrust/generate.h>
#include <thrust/host_vector.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/logical.h>
#include <thrust/merge.h>
#include <thrust/mismatch.h>
#include <thrust/partition.h>
#include <thrust/random.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/replace.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/set_operations.h>
#include <thrust/shuffle.h>
#include <thrust/sort.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system_error.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>
#include <thrust/transform_scan.h>
#include <thrust/unique.h>

#include <cstdio>
#include <list>
#include <vector>

using Ints = thrust::device_vector<int>;

#define ALL(vector) vector.begin(), vector.end()

// The lambdas read these, so they can run nowhere but on the device.
__device__ int two = 2;
__constant__ int ten = 10;

const std::vector<int> kMixed{31, 4, 15, 92, 6, 53, 58, 9, 79, 32};

void show(const char* label, const Ints& values, long long count = -1) {
  const thrust::host_vector<int> copy = values;
  printf("%s:", label);
  for (long long i = 0; i < (count < 0 ? copy.size() : count); ++i) printf(" %d", copy[i]);
  printf("\n");
}

void print(const char* label, long long value) { printf("%s: %lld\n", label, value); }

struct WhichSide {
  __host__ __device__ int operator()() const {
#ifdef __CUDA_ARCH__
    return 1;
#else
    return 0;
#endif
  }
};

void transformations() {
  Ints x = kMixed, y(10);
  const auto even = [] __device__(int a) -> bool { return a % two == 0; };
  thrust::generate(ALL(y), WhichSide());
  show("generate", y);
  thrust::for_each(ALL(y), [] __device__(int& a) { a += ten; });
  show("for_each", y);
  thrust::tabulate(ALL(y), [] __device__(int i) -> int { return i * two; });
  thrust::transform(ALL(x), y.begin(), y.begin(),
                    [] __device__(int a, int b) -> int { return a * ten + b; });
  show("transform", y);
  thrust::transform_if(ALL(x), y.begin(), [] __device__(int a) -> int { return a / two; }, even);
  show("transform_if", y);
  thrust::replace_if(ALL(y), even, -1);
  show("replace_if", y);
  thrust::adjacent_difference(ALL(x), x.begin(),
                              [] __device__(int a, int b) -> int { return two * a - b; });
  show("adjacent_difference", x);
  thrust::swap_ranges(x.begin(), x.begin() + 3, y.begin());
  thrust::reverse(ALL(x));
  thrust::fill_n(x.begin(), 2, 7);
  show("swap_ranges, reverse, fill_n", x);
  const Ints map = std::vector<int>{9, 0, 8, 1, 7, 2, 6, 3, 5, 4};
  thrust::gather(ALL(map), x.begin(), y.begin());
  show("gather", y);
  thrust::scatter_if(ALL(x), map.begin(), map.begin(), y.begin(), even);
  show("scatter_if", y);
}

void reductions() {
  Ints x = kMixed, y(10), z(10);
  const auto even = [] __device__(int a) -> bool { return a % two == 0; };
  const auto add = [] __device__(int a, int b) -> int { return a + b * (two - 1); };
  const auto by_digit = [] __device__(int a, int b) -> bool { return a % ten < b % ten; };
  const auto same_parity = [] __device__(int a, int b) -> bool { return a % two == b % two; };
  const auto twice = [] __device__(int a) -> int { return a * two; };
  print("reduce", thrust::reduce(ALL(x), 1000, add));
  print("reduce of nothing", thrust::reduce(x.begin(), x.begin(), 5, add));
  print("transform_reduce", thrust::transform_reduce(ALL(x), twice, 0, add));
  print("inner_product", thrust::inner_product(ALL(x), x.begin(), 0, add, add));
  print("count_if", thrust::count_if(ALL(x), even));
  print("min_element", thrust::min_element(ALL(x), by_digit) - x.begin());
  print("max_element", thrust::max_element(ALL(x), by_digit) - x.begin());
  print("minmax_element", *thrust::minmax_element(ALL(x)).second);
  print("all_of", thrust::all_of(ALL(x), even));
  print("any_of", thrust::any_of(ALL(x), even));
  print("find_if", thrust::find_if(ALL(x), even) - x.begin());
  print("find", thrust::find(ALL(x), 1234) - x.begin());
  print("equal", thrust::equal(ALL(x), x.begin(), same_parity));
  print("mismatch", thrust::mismatch(x.begin() + 3, x.end(), y.begin(), same_parity).first[0]);
  const auto ends =
      thrust::reduce_by_key(ALL(x), x.begin(), y.begin(), z.begin(), same_parity, add);
  show("reduce_by_key", z, ends.second - z.begin());

  thrust::inclusive_scan(ALL(x), y.begin(), add);
  show("inclusive_scan", y);
  thrust::exclusive_scan(ALL(y), y.begin(), 3, add);
  show("exclusive_scan", y);
  thrust::transform_inclusive_scan(ALL(x), y.begin(), twice, add);
  show("transform_inclusive_scan", y);
  thrust::inclusive_scan_by_key(ALL(x), x.begin(), y.begin(), same_parity, add);
  show("inclusive_scan_by_key", y);
  thrust::exclusive_scan_by_key(ALL(x), x.begin(), y.begin(), 1, same_parity, add);
  show("exclusive_scan_by_key", y);
}

void reordering() {
  Ints x = kMixed, y(20), z(20);
  const auto even = [] __device__(int a) -> bool { return a % two == 0; };
  const auto by_digit = [] __device__(int a, int b) -> bool { return a % ten < b % ten; };
  const auto same_parity = [] __device__(int a, int b) -> bool { return a % two == b % two; };
  show("copy_if", y, thrust::copy_if(ALL(x), y.begin(), even) - y.begin());
  show("unique_copy", y, thrust::unique_copy(ALL(x), y.begin(), same_parity) - y.begin());
  print("unique_count", thrust::unique_count(ALL(x), same_parity));
  show("remove_if", x, thrust::remove_if(ALL(x), even) - x.begin());
  x = kMixed;
  thrust::sequence(ALL(y));
  show("unique_by_key", y,
       thrust::unique_by_key(ALL(x), y.begin(), same_parity).second - y.begin());
  x = kMixed;
  print("stable_partition", thrust::stable_partition(ALL(x), even) - x.begin());
  show("partitioned", x);
  print("is_partitioned", thrust::is_partitioned(ALL(x), even));

  thrust::stable_sort(ALL(x), by_digit);
  show("stable_sort", x);
  print("is_sorted", thrust::is_sorted(ALL(x), by_digit));
  print("lower_bound", thrust::lower_bound(ALL(x), 4, by_digit) - x.begin());
  const Ints other = std::vector<int>{100, 102, 104, 107, 109};
  thrust::upper_bound(ALL(x), ALL(other), y.begin(), by_digit);
  show("upper_bound", y, 5);
  const auto out = y.begin();
  show("merge", y, thrust::merge(ALL(x), ALL(other), out, by_digit) - out);
  show("set_union", y, thrust::set_union(ALL(x), ALL(other), out, by_digit) - out);
  show("set_intersection", y, thrust::set_intersection(ALL(x), ALL(other), out, by_digit) - out);
  show("set_difference", y, thrust::set_difference(ALL(x), ALL(other), out, by_digit) - out);
  show("set_symmetric_difference", y,
       thrust::set_symmetric_difference(ALL(x), ALL(other), out, by_digit) - out);
  thrust::merge_by_key(ALL(x), ALL(other), x.begin(), other.begin(), out, z.begin(), by_digit);
  show("merge_by_key", z, 15);

  thrust::shuffle(ALL(x), thrust::default_random_engine(1));
  thrust::sort(ALL(x), cuda::std::greater<int>());
  show("shuffle and sort", x);
  thrust::device_vector<float> keys = std::vector<float>{0.0f, -2.5f, -0.0f, 7, -1e9f, 0.0f, 1e-9f};
  thrust::sequence(ALL(y));
  thrust::stable_sort_by_key(ALL(keys), y.begin());
  show("float keys", y, 7);
}

// Each needs more temporary memory than a kernel's heap has.
void large_inputs() {
  const int count = 2200000;
  Ints x(count), y(count);
  const auto scramble = [] __device__(int i) -> int { return (i * 2654435761u) >> ten; };
  thrust::tabulate(ALL(x), scramble);
  thrust::sequence(ALL(y), -count / 2);
  thrust::stable_sort_by_key(ALL(x), y.begin(),
                             [] __device__(int a, int b) -> bool { return a % ten < b % ten; });
  print("large merge sort", y[count / 3]);
  thrust::sort(ALL(y));
  print("large radix sort", y[count / 3]);
}

void iterators() {
  Ints x = kMixed, y(10);
  const thrust::counting_iterator<int> zero(0);
  const auto twice = [] __device__(int a) -> int { return a * two; };
  const auto doubled = thrust::make_transform_iterator(zero, twice);
  print("transform_iterator", thrust::max_element(thrust::device, doubled, doubled + 9) - doubled);
  thrust::copy_n(thrust::make_permutation_iterator(x.begin(), doubled), 5,
                 thrust::make_transform_output_iterator(y.begin(), cuda::std::negate<int>()));
  show("permutation_iterator", y);
  const auto pairs = thrust::make_zip_iterator(y.begin(), x.begin());
  thrust::sort(pairs, pairs + 10);
  show("zip_iterator", x);
  const auto ends = thrust::reduce_by_key(ALL(y), thrust::make_constant_iterator(1),
                                          thrust::make_discard_iterator(), x.begin());
  show("discard_iterator", x, ends.second - x.begin());
  thrust::tabulate(ALL(x), [] __device__(int i) -> int {
    thrust::minstd_rand engine;
    engine.discard(i);
    return engine() % 100 + static_cast<int>(thrust::abs(thrust::complex<float>(3, 4)) + 0.5f);
  });
  show("random and complex", x);

  const std::list<double> from_host{1.5, 2.5, 3.5};
  thrust::copy(ALL(from_host), x.begin());
  std::vector<double> to_host(2);
  thrust::copy_n(x.rend() - 2, 2, to_host.begin());
  printf("converting copies: %g %g\n", to_host[0], to_host[1]);
  x[0] += x[1];
  auto third = x[2];
  x[0].swap(third);
  x.insert(x.begin() + 1, 2, 8);
  x.erase(x.begin() + 6, x.end());
  x.push_back(9);
  show("elements", x);
}

__global__ void in_each_thread(int* rows, int* sums) {
  int* const row = rows + 5 * threadIdx.x;
  thrust::sort(thrust::seq, row, row + 5);
  thrust::transform(thrust::device, row, row + 5, row, [](int a) { return a * two; });
  thrust::inclusive_scan(thrust::device, row, row + 5, row);
  thrust::sort(thrust::device, row, row + 5, cuda::std::greater<int>());
  thrust::copy(thrust::device, row, row + 1, row + 4);
  sums[threadIdx.x] = thrust::reduce(thrust::device, row, row + 5) +
                      *thrust::min_element(thrust::device, row, row + 5);
}

struct CountingAllocator {
  using value_type = char;
  int live = 0, taken = 0;

  char* allocate(std::ptrdiff_t bytes) {
    ++live, ++taken;
    return thrust::device_malloc<char>(bytes).get();
  }

  void deallocate(char* memory, size_t) {
    --live;
    thrust::device_free(thrust::device_pointer_cast(memory));
  }
};

void policies() {
  Ints x = kMixed, sums(2);
  in_each_thread<<<1, 2>>>(x.data().get(), sums.data().get());
  show("in a kernel", sums);

  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  volatile int* gate;
  cudaMallocHost(&gate, sizeof(int));
  const auto wait = [gate] __device__(int& a) {
    while (*gate == 0) continue;
    a = *gate;
  };
  *gate = 1;
  thrust::for_each_n(thrust::cuda::par.on(stream), x.begin(), 1, wait);
  print("par has finished", cudaStreamQuery(stream) == cudaSuccess);
  *gate = 0;
  thrust::for_each_n(thrust::cuda::par_nosync.on(stream), x.begin(), 1, wait);
  print("par_nosync has finished", cudaStreamQuery(stream) == cudaSuccess);
  *gate = 5;
  print("then", thrust::reduce(thrust::cuda::par_nosync.on(stream), x.begin(), x.begin() + 1));

  CountingAllocator allocator;
  thrust::sort(thrust::cuda::par(allocator).on(stream), ALL(x));
  printf("allocator: %d %d\n", allocator.taken > 0, allocator.live);
  show("sorted", x);
  printf("%s\n", thrust::system_error(cudaErrorInvalidValue, thrust::cuda_category(), "a").what());
  cudaFreeHost(const_cast<int*>(gate));
  cudaStreamDestroy(stream);
}

int main() {
  transformations();
  reductions();
  reordering();
  large_inputs();
  iterators();
  policies();
}
