// Each marked line is a bug of its own, and none may hide another.
#include <cstdio>
#include <vector>

struct View {
    float* data;
    int count;
};

__device__ float table[64];
__device__ float after_table[64];
__constant__ int weights[4] = {1, 2, 3, 4};
__device__ float side[8], by_side[8];
__device__ float passed[32];
__device__ float* from_the_heap;
float on_the_host[64];
const float constant_on_the_host[4] = {1, 2, 3, 4};

__global__ void far_beyond(float* data, long long index) {
    data[index] = 1;  // expect: out-of-bounds
}
__global__ void wild(float* data, long long index) {
    data[index] = 1;  // expect: out-of-bounds
}
__global__ void both_ends(const float* in, float* out) {
    float left = in[int(threadIdx.x) - 1];  // expect: out-of-bounds
    float right = in[threadIdx.x + 1];  // expect: out-of-bounds
    out[threadIdx.x] = left + right;
}
__global__ void no_guard(float* a, float* b) {
    float first = a[threadIdx.x];  // expect: out-of-bounds
    b[threadIdx.x] = first;
}
__global__ void device_array() {
    table[threadIdx.x] = after_table[0];  // expect: out-of-bounds
}
__global__ void device_array_by_pointer(bool is_first) {
    float *first = table, *second = side;
    if (is_first) first[64] = 1;  // expect: out-of-bounds
    second[8] = by_side[0];  // expect: out-of-bounds
}
__global__ void constant_array(float* out) {
    out[0] = 2 * weights[threadIdx.x];  // expect: out-of-bounds
}
__global__ void local_array(float* out, int count) {
    float window[4];
    for (int i = 0; i <= count; i++) {
        window[i] = i;  // expect: out-of-bounds
    }
    out[0] = window[0];
}
__global__ void shared_rows(float* out) {
    __shared__ float first[8][8], second[8][8];
    second[0][threadIdx.x] = 0;
    first[threadIdx.x + 1][0] = 1;  // expect: out-of-bounds
}
__global__ void no_dynamic_shared() {
    extern __shared__ int room[];
    room[threadIdx.x] = 1;  // expect: out-of-bounds
}
__global__ void in_an_atomic(int* bins) {
    atomicAdd(&bins[threadIdx.x], 1);  // expect: out-of-bounds
}
__global__ void through_null(float* data) {
    data[threadIdx.x] = 1;  // expect: out-of-bounds
}
__global__ void of_the_stack(float* data) {
    data[threadIdx.x] = 1;  // expect: out-of-bounds: given a host pointer
}
__global__ void by_reference(float* data, const int& count) {
    data[0] = count;  // expect: out-of-bounds: given a host pointer
}
__global__ void of_a_global(float* data) {
    data[threadIdx.x] = 1;  // expect: out-of-bounds: given a host pointer
}
__global__ void of_a_constant(const float* data, float* out) {
    out[0] = data[1];  // expect: out-of-bounds: given a host pointer
}
__global__ void in_a_struct(View view) {
    view.data[threadIdx.x] = 1;  // expect: out-of-bounds: given a host pointer
}
__global__ void in_a_copied_struct(const View* view) {
    view->data[threadIdx.x] = 1;  // expect: out-of-bounds: given a host pointer
}
__global__ void of_a_variable(float* data) {
    data[threadIdx.x] = 1;  // expect: out-of-bounds: the host's address of `passed`
}
__global__ void device_heap(int count) {
    from_the_heap = static_cast<float*>(malloc(count * sizeof(float)));
    from_the_heap[count] = 1;  // expect: out-of-bounds
}
__global__ void managed(float* data) {
    data[threadIdx.x] = 1;  // expect: out-of-bounds
}
__global__ void long_copy(float* to, const float* from, int bytes) {
    memcpy(to, from, bytes);  // expect: out-of-bounds
}
__global__ void odd_double(char* bytes) {
    *reinterpret_cast<double*>(bytes + 4) = 1;  // expect: misaligned-address
}
__global__ void odd_vector(float* data) {
    float2* pairs = (float2*)(data + 1);
    pairs[threadIdx.x] = make_float2(1, 2);  // expect: misaligned-address
}

int main() {
    float *a, *b, *both, stack[64];
    View* copied;
    cudaMalloc(&a, sizeof stack);
    cudaMalloc(&b, sizeof stack);
    cudaMalloc(&copied, sizeof(View));
    cudaMallocManaged(&both, sizeof stack);
    cudaMemset(a, 0, sizeof stack);
    cudaMemset(b, 0, sizeof stack);
    std::vector<float> vector(64);
    const View view{vector.data(), 64};
    cudaMemcpy(copied, &view, sizeof view, cudaMemcpyHostToDevice);

    far_beyond<<<1, 1>>>(a, 500000);
    wild<<<1, 1>>>(a, 1LL << 44);
    both_ends<<<1, 64>>>(a, b);
    no_guard<<<1, 128>>>(a, b);
    device_array<<<1, 65>>>();
    for (bool is_first : {true, false}) device_array_by_pointer<<<1, 1>>>(is_first);
    constant_array<<<1, 5>>>(a);
    local_array<<<1, 1>>>(a, 4);
    shared_rows<<<1, 8>>>(a);
    no_dynamic_shared<<<1, 8>>>();
    in_an_atomic<<<1, 65>>>(reinterpret_cast<int*>(a));
    through_null<<<1, 8>>>(nullptr);
    of_the_stack<<<1, 8>>>(stack);
    by_reference<<<1, 1>>>(a, view.count);
    of_a_global<<<1, 8>>>(on_the_host);
    of_a_constant<<<1, 1>>>(constant_on_the_host, a);
    in_a_struct<<<1, 8>>>(view);
    in_a_copied_struct<<<1, 8>>>(copied);
    of_a_variable<<<1, 8>>>(passed);
    device_heap<<<1, 1>>>(8);
    managed<<<1, 65>>>(both);
    long_copy<<<1, 1>>>(a, b, sizeof stack + 1);
    odd_double<<<1, 1>>>(reinterpret_cast<char*>(a));
    odd_vector<<<1, 4>>>(a);

    cudaFree(a);
    cudaFree(b);
    cudaFree(copied);
    cudaFree(both);
    return cudaDeviceSynchronize();
}
