// What may look like a bug to a checker, and is none.
#include <cooperative_groups.h>

#include <curand_kernel.h>

#include <cstdio>
#include <string>
#include <vector>
namespace cg = cooperative_groups;

struct Padded {
    char tag;
    double value;
    short last;
};
struct Four {
    float a, b, c, d;
};
struct __attribute__((packed)) Packed {
    char tag;
    int value;
};
struct Large {
    float values[300];
};
struct Shape {
    __device__ virtual int sides() const { return 0; }
    __device__ virtual ~Shape() {}
};
struct Square : Shape {
    __device__ int sides() const override { return 4; }
};

__device__ float table[4][4];
__constant__ int weights[4] = {1, 2, 3, 4};
__managed__ int on_both_sides;
__shared__ int of_the_file[64];

__device__ int next_ticket() {
    static int tickets;
    static const char* names[] = {"a", "b"};
    return atomicAdd(&tickets, 1) + *names[threadIdx.x % 2];
}
__device__ float total(const float* values, int count) {
    return count ? values[0] + total(values + 1, count - 1) : 0;
}
template <int N>
__device__ int reversed(int value) {
    __shared__ struct { int values[N]; } room;
    room.values[threadIdx.x] = value;
    __syncthreads();
    return room.values[N - 1 - threadIdx.x];
}

__global__ void arrays(float* out, Large large) {
    const int primes[] = {2, 3, 5, 7};
    static const char letters[] = "abcd";
    float own[4], *end = &own[4], other[2][2] = {};
    for (float* at = own; at != end; at++) *at = large.values[threadIdx.x] + "text"[at - own];
    for (int i = 0; i < 4; i++) own[i] += primes[i] * weights[i] + letters[i] + other[i / 2][i % 2];
    {
        float* own = out;
        own[threadIdx.x] = table[0][threadIdx.x % 16];
    }
    out[threadIdx.x] += total(own, 4) + next_ticket() + reversed<64>(on_both_sides);
    printf("%s", threadIdx.x ? "" : "done\n");
}
__global__ void fill_members(Padded* items) {
    items[threadIdx.x].tag = 1;
    items[threadIdx.x].value = 2;
    items[threadIdx.x].last = 3;
}
__global__ void copy_structs(const Padded* from, Padded* to) {
    __shared__ Padded staged[8];
    Padded item = from[threadIdx.x];
    staged[threadIdx.x] = item;
    __syncthreads();
    memcpy(&to[threadIdx.x], &staged[7 - threadIdx.x], sizeof item);
}
__device__ void load_vector(float* to, const float* from) { *(float4*)to = *(const float4*)from; }
__global__ void loosely_aligned(float* data) {
    __shared__ float staged[8];
    __shared__ char bytes[16];
    Four* fours = reinterpret_cast<Four*>(data + 1);
    fours[1] = fours[0];
    *(Four*)&staged[1] = fours[0];
    ((Packed*)&bytes[threadIdx.x])->value = ((Packed*)bytes)[1].value = *(int*)data;
    float first[4], between = 0, second[4];
    load_vector(first, data);
    load_vector(second, data);
}
__global__ void ordered(float* out) {
    __shared__ int s[128], flag, lock, sum;
    __shared__ char bytes[128];
    __shared__ float real_sum;
    const int t = threadIdx.x;
    const auto block = cg::this_thread_block();
    flag = 1;
    s[t] = bytes[t] = t;
    if (t == 0) lock = sum = real_sum = 0;
    __syncwarp();
    int value = s[t ^ 31];
    __syncthreads();
    s[t] = value;
    cg::tiled_partition<8>(block).sync();
    value = s[t ^ 7];
    __syncthreads_count(flag);
    s[t] = value;
    cg::tiled_partition<64>(block).sync();
    value = s[t ^ 63];
    atomicAdd(&real_sum, 1.0f);
    while (atomicCAS(&lock, 0, 1)) {
    }
    sum += value;
    __threadfence_block();
    atomicExch(&lock, 0);
    __syncthreads();
    if (t >= 64) return;
    of_the_file[t] = sum + real_sum;
    __syncthreads();
    out[t] = [&] { return of_the_file[63 - t] + bytes[t + 1]; }();
}
__global__ void take_from_the_heap(float** kept) {
    *kept = static_cast<float*>(malloc(8 * sizeof(float)));
    Shape* shape = new Square;
    int* numbers = new int[4]();
    (*kept)[7] = shape->sides() + numbers[3];
    delete shape;
    delete[] numbers;
}
__global__ void give_back(float* memory, float* out) {
    out[0] = memory[7];
    free(memory);
}
__global__ void stored_by_libraries(curandState* state, float* values) {
    curand_init(0, 0, 0, state);
    sincosf(0, &values[0], &values[1]);
    sincospif(0, &values[2], &values[3]);
    values[0] += values[1] + values[2] + curand_normal(state);
}
__global__ void by_reference(float& value) { atomicAdd(&value, 1); }
__global__ void increment(float* data) { data[threadIdx.x]++; }

int main() {
    float *out, *pinned, *mapped, *both, *taken, **kept, *of_the_table;
    Padded *items, *copies;
    std::vector<float> registered(64);
    cudaMalloc(&out, 256);
    cudaMalloc(&kept, sizeof taken);
    cudaMalloc(&items, 8 * sizeof(Padded));
    cudaMalloc(&copies, 8 * sizeof(Padded));
    cudaHostAlloc(&pinned, 256, cudaHostAllocMapped);
    cudaHostGetDevicePointer(&mapped, pinned, 0);
    cudaMallocManaged(&both, 256);
    cudaHostRegister(registered.data(), 256, cudaHostRegisterMapped);
    cudaGetSymbolAddress((void**)&of_the_table, table);
    for (int i = 0; i < 64; i++) pinned[i] = both[i] = i;
    on_both_sides = std::to_string(12).size();

    arrays<<<2, 64>>>(out, Large{});
    fill_members<<<1, 8>>>(items);
    copy_structs<<<1, 8>>>(items, copies);
    copy_structs<<<1, 8>>>(copies, items);
    curandState* state;
    float* values;
    cudaMalloc(&state, sizeof *state);
    cudaMalloc(&values, 16);
    stored_by_libraries<<<1, 1>>>(state, values);
    cudaFree(state);
    cudaFree(values);
    loosely_aligned<<<1, 1>>>(out);
    ordered<<<1, 128>>>(out);
    take_from_the_heap<<<1, 1>>>(kept);
    cudaMemcpy(&taken, kept, sizeof taken, cudaMemcpyDeviceToHost);
    give_back<<<1, 1>>>(taken, out);
    for (float* each : {mapped, both, registered.data(), of_the_table}) increment<<<1, 16>>>(each);
    by_reference<<<1, 16>>>(both[20]);
    const cudaError_t status = cudaDeviceSynchronize();
    const bool is_right = pinned[1] == 2 && both[1] == 2 && registered[1] == 1 && both[20] == 36;

    cudaHostUnregister(registered.data());
    cudaFreeHost(pinned);
    for (void* each : {(void*)out, (void*)kept, (void*)items, (void*)copies, (void*)both}) cudaFree(each);
    return status || !is_right;
}
