// A comment gives a line's sectors per request, and the fewest that would do.
// A kernel's first line names the advice that it deserves.
#include "helpers.cuh"

#define I (blockIdx.x * blockDim.x + threadIdx.x)

struct Loose { float x, y, z, w; };
struct __align__(16) Tight { float x, y, z, w; };
struct Doubles { double re, im; };
struct Arrays { float *x, *y; };
__constant__ float weights[1024];
__device__ float table[8192];

__global__ void unit(const float* in, float* out) {
    out[I] = in[I] * in[I];  // loads 4/4, stores 4/4
}
__global__ void stride_2(const float* in, float* out) {  // uncoalesced-access
    out[I] = in[2 * I];  // loads 8/4, stores 4/4
}
__global__ void stride_32(const float* in, float* out) {  // uncoalesced-access
    out[32 * I] = in[I];  // loads 4/4, stores 32/4
}
__global__ void offset(const float* in, float* out) {
    out[I] = in[I + 1];  // loads 5/4, stores 4/4
}
__global__ void broadcast(const float* in, float* out) {
    out[I] = in[0];  // loads 1/1, stores 4/4
}
template <class T>
__global__ void copy(const T* in, T* out) {
    out[I] = in[I];
}
__global__ void vector_fields(const float4* in, float* out) {
    out[I] = in[I].x + in[I].y + in[I].z + in[I].w;  // loads 16/16, stores 4/4
}
__global__ void fields_backwards(const float4* in, float* out) {
    out[I] = in[I].w + in[I].z + in[I].y + in[I].x;  // loads 16/16, stores 4/4
}
__global__ void vector_call(const float4* a, const float4* b, float4* out) {
    out[I] = add(a[I], b[I]);  // loads 16/16, stores 16/16
}
__global__ void vector_cast(const float* in, float* out) {
    float4 value = reinterpret_cast<const float4*>(in)[I];  // loads 16/16
    reinterpret_cast<float4*>(out)[I] = value;              // stores 16/16
}
__global__ void vector_cast_fields(const float* in, float* out) {
    const float4* wide = reinterpret_cast<const float4*>(in);
    out[I] = wide[I].x + wide[I].y + wide[I].z + wide[I].w;  // loads 16/16, stores 4/4
}
__global__ void loose_fields(const Loose* in, float* out) {  // uncoalesced-access
    out[I] = in[I].x + in[I].y + in[I].z + in[I].w;  // loads 16/4, stores 4/4
}
__global__ void one_field(Tight* data) {  // uncoalesced-access
    data[I].y += 1;  // loads 16/4, stores 16/4
}
__global__ void four_in_a_row(const float* in, float* out) {  // uncoalesced-access
    float sum = 0;
    for (int k = 0; k < 4; ++k) sum += in[4 * I + k];  // loads 16/4
    out[I] = sum;                                      // stores 4/4
}
__global__ void struct_of_arrays(Arrays arrays) {
    arrays.x[I] += arrays.y[I];  // loads 4/4, stores 4/4
}
__global__ void increment(int* data) {
    data[I]++;  // loads 4/4, stores 4/4
}
__global__ void through_helper(const float* in, float* out) {  // uncoalesced-access
    out[I] = fetch(in, I) + fetch(in + 64, 32 * I);  // stores 4/4
}
__global__ void through_hint(const float* in, float* out) {  // uncoalesced-access
    float near = __ldg(&in[I]);          // loads 4/4
    float far = __ldg(&in[8 * I + 64]);  // loads 32/4
    out[I] = near + far;                 // stores 4/4
}
__global__ void other_memories(float* out) {
    float own[8];
    for (int k = 0; k < 8; ++k) own[k] = weights[threadIdx.x * 4 + k % 4];
    float listed = table[I];                 // loads 4/4
    out[I] = own[threadIdx.x % 8] + listed;  // stores 4/4
}
__global__ void histogram(const int* in, int* bins, float* sum) {
    int value = in[I];  // loads 4/4
    atomicAdd(&bins[(value + 32 * I) % 4096], 1);
    atomicAdd(sum, 1.0f);
}
// Counting each lane's own visits would put different rows into one request.
__global__ void taking_turns(const float* in, float* out) {
    float sum = 0;
    for (int row = 0; row < 16; ++row) {
        if ((row + threadIdx.x / 16) % 2) sum += in[row * 8192 + I];  // loads 2/2
    }
    out[I] = sum;  // stores 4/4
}
__global__ void ragged(const float* in, float* out) {
    float sum = 0;
    for (int row = 0; row < 4; ++row) {
        int length = (row + threadIdx.x / 16) % 2 ? 1 : 2;
        for (int k = 0; k < length; ++k) sum += in[(row * 2 + k) * 8192 + I];  // loads 3/3
    }
    out[I] = sum;  // stores 4/4
}
__global__ void after_long_loop(const float* in, float* out) {
    float sum = 0;
    for (int k = 0; k < 300; ++k) sum += in[k * 32 + threadIdx.x];  // loads 4/4
    out[32 * I] = sum;                                              // stores 32/4
}
__global__ void naive_transpose(const float* in, float* out, int n) {  // uncoalesced-access
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    out[x * n + y] = in[y * n + x];  // loads 4/4, stores 32/4
}
__global__ void naive_matmul(const float* a, const float* b, float* c, int n) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; ++k) {
        float left = a[y * n + k];   // loads 2/1
        sum += left * b[k * n + x];  // loads 2/2
    }
    c[y * n + x] = sum;  // stores 4/4
}
__global__ void cube(float* out) {
    int x = blockIdx.x * 8 + threadIdx.x;
    out[(threadIdx.z * 2 + threadIdx.y) * 1024 + x] = 1;  // stores 4/4
}
__global__ void two_paths(float* data) {  // warp-divergence
    float x = 1;
    if (threadIdx.x % 2) {
        for (int k = 0; k < 50; ++k) x = x * x + 0.1f;
    } else {
        for (int k = 0; k < 50; ++k) x = x * 0.5f + 0.2f;
    }
    data[I] = x;  // stores 4/4
}
__global__ void path_for_each_warp(float* data) {
    float x = 1;
    if (threadIdx.x / 32 % 2) {
        for (int k = 0; k < 50; ++k) x = x * x + 0.1f;
    } else {
        for (int k = 0; k < 50; ++k) x = x * 0.5f + 0.2f;
    }
    data[I] = x;  // stores 4/4
}

int main() {
    char *a, *b;
    cudaMalloc(&a, 2 << 20);
    cudaMalloc(&b, 2 << 20);
    float *in = (float*)a, *out = (float*)b;
    for (auto kernel : {unit, stride_2, stride_32, offset, broadcast, vector_cast, vector_cast_fields,
                        four_in_a_row, through_helper, through_hint, taking_turns, ragged})
        kernel<<<8, 256>>>(in, out);
    after_long_loop<<<128, 32>>>(in, out);
    copy<<<8, 256>>>(a, b);
    copy<<<8, 256>>>((double*)a, (double*)b);
    copy<<<8, 256>>>((float3*)a, (float3*)b);
    copy<<<8, 256>>>((float4*)a, (float4*)b);
    copy<<<8, 256>>>((Loose*)a, (Loose*)b);
    copy<<<8, 256>>>((Tight*)a, (Tight*)b);
    copy<<<8, 256>>>((Doubles*)a, (Doubles*)b);
    vector_fields<<<8, 256>>>((float4*)a, out);
    fields_backwards<<<8, 256>>>((float4*)a, out);
    vector_call<<<8, 256>>>((float4*)a, (float4*)a + 8192, (float4*)b);
    loose_fields<<<8, 256>>>((Loose*)a, out);
    one_field<<<8, 256>>>((Tight*)b);
    struct_of_arrays<<<8, 256>>>({out, in});
    increment<<<8, 256>>>((int*)b);
    other_memories<<<8, 256>>>(out);
    histogram<<<8, 256>>>((int*)a, (int*)b, out + 8192);
    naive_transpose<<<dim3(4, 16), dim3(32, 8)>>>(in, out, 128);
    naive_matmul<<<dim3(4, 4), dim3(16, 16)>>>(in, in + 16384, out, 64);
    cube<<<16, dim3(8, 2, 8)>>>(out);
    two_paths<<<8, 256>>>(out);
    path_for_each_warp<<<8, 256>>>(out);
    return cudaDeviceSynchronize();
}
