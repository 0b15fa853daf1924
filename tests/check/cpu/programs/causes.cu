// Each marked line is a bug of its own, and the finding must name its cause.
#include <curand_kernel.h>

#define GUARD(index, count) \
    if (index >= count) return

struct Stack {
    int items[4], count;
};

__device__ float values[8];
__constant__ int weights[4] = {1, 2, 3, 4};
__constant__ const int primes[4] = {2, 3, 5, 7};
__managed__ int totals[4];

__device__ int element(const int* array, int index) {
    return array[index];  // expect: out-of-bounds: just past the end of `weights`
}
__global__ void constant_by_pointer(int* out) { *out = element(weights, 4); }
__global__ void managed_array() {
    totals[threadIdx.x] = 1;  // expect: out-of-bounds: index 4 of `totals`
}
__global__ void below_zero(int* data) {
    data[0] = data[threadIdx.x - 1];  // expect: out-of-bounds: unsigned index that went below 0
}
__global__ void local_member(int count) {
    Stack stack;
    stack.items[count] = 1;  // expect: out-of-bounds: past the end of `stack`
}
__global__ void local_rows(int row) {
    float grid[2][3];
    grid[row][0] = 1;  // expect: out-of-bounds: index -1 of `grid`, which has 2 elements
}
__global__ void freed_in_the_kernel() {
    int* numbers = new int[4];
    delete[] numbers;
    numbers[0] = 1;  // expect: out-of-bounds: freed
}
__global__ void of_another_thread(int* out) {
    __shared__ int* published;
    int own = 1;
    if (threadIdx.x == 0) published = &own;
    __syncthreads();
    out[threadIdx.x] = *published;  // expect: out-of-bounds: another thread's
    __syncthreads();
}
__global__ void too_few_states(curandState* states) {
    curand_init(0, 0, 0, &states[threadIdx.x]);  // expect: out-of-bounds: past the end
}
__global__ void stored_by_math(float* data) {
    modff(1.5f, &data[threadIdx.x]);  // expect: out-of-bounds: writes 4 bytes just past the end
}
__device__ float first_of(float4 vector) { return vector.x; }
__global__ void odd_vector_of_a_variable() {
    values[0] = first_of(*(float4*)(values + 1));  // expect: misaligned-address: byte 4 of `values`
}
__global__ void padded_tile(int row) {
    __shared__ float tile[32][33];
    float own[4] = {};
    reinterpret_cast<float4*>(&tile[row][0])[0] = *(float4*)&own[0];  // expect: misaligned-address
}
__global__ void cast_to_a_reference(float* data, int index) {
    float2 pair = reinterpret_cast<float2&>(data[index]);  // expect: misaligned-address
}
__global__ void cast_to_a_number(int index) {
    __shared__ char bytes[16];
    *(int*)&bytes[index] = 1;  // expect: misaligned-address: byte 2 of the shared `bytes`
}
__global__ void returns_in_a_macro(int* out) {
    GUARD(threadIdx.x, 2);
    if (blockIdx.x == 0) __syncthreads();
}
__global__ void breaks_out(int* out) {
    for (int step = 0; step < 2; step++) {
        if (threadIdx.x < step) break;
        __syncthreads();  // expect: divergent-barrier: has gone past it
    }
}
__device__ unsigned width(const dim3& shape) { return shape.x; }
__global__ void built_in_by_reference(int* out) { *out = width(blockDim) + primes[threadIdx.x]; }

int main() {
    int *data, *of_a_variable;
    curandState* states;
    cudaEvent_t start, stop;
    cudaMalloc(&data, 16);
    cudaMalloc(&states, sizeof *states);
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaGetSymbolAddress((void**)&of_a_variable, values);

    cudaEventRecord(start);
    constant_by_pointer<<<1, 1>>>(data);
    managed_array<<<1, 5>>>();
    below_zero<<<1, 1>>>(data);
    local_member<<<1, 1>>>(6);
    local_rows<<<1, 1>>>(-1);
    freed_in_the_kernel<<<1, 1>>>();
    of_another_thread<<<1, 2>>>(data);
    too_few_states<<<1, 2>>>(states);
    stored_by_math<<<1, 5>>>((float*)data);
    odd_vector_of_a_variable<<<1, 1>>>();
    padded_tile<<<1, 1>>>(1);
    cast_to_a_reference<<<1, 1>>>((float*)data, 1);
    cast_to_a_number<<<1, 1>>>(2);
    returns_in_a_macro<<<1, 4>>>(data);
    breaks_out<<<1, 4>>>(data);
    built_in_by_reference<<<1, 1>>>(data);
    cudaEventRecord(stop);
    float time;
    cudaEventElapsedTime(&time, start, stop);  // expect: cuda-error: not reached yet
    cudaDeviceSynchronize();
    *of_a_variable = primes[totals[0]];  // expect: host-reads-device-memory: crashes here

    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    cudaFree(data);
    cudaFree(states);
}
