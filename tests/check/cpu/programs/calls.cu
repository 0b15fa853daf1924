// Calls through pointers. Only the marked lines are bugs.
#include <new>

struct Shape {
    __host__ __device__ virtual int sides() const { return 0; }
};
struct Square : Shape {
    __host__ __device__ int sides() const override { return 4; }
};
using Operation = int (*)(int);

__host__ __device__ int twice(int x) { return 2 * x; }
__device__ int negated(int x) { return -x; }
__device__ Operation operations[] = {twice, negated};

__global__ void construct(Square* place) { new (place) Square; }
__global__ void of_the_device(const Shape* shape, Operation fetched, int* out) {
    const Operation* table = operations;
    *out = shape->sides() + fetched(1) + table[1](1);
}
__global__ void object_of_the_host(const Shape* shape, int* out) {
    *out = shape->sides();  // expect: out-of-bounds: constructed on the host
}
__global__ void passed_by_value(Square square, int* out) {
    const Shape* shape = &square;
    *out = shape->sides();  // expect: out-of-bounds: constructed on the host
}
__global__ void function_of_the_host(Operation operation, int* out) {
    *out = operation(1);  // expect: out-of-bounds: a pointer that the host made
}
__global__ void no_function(Operation operation, int* out) {
    *out = operation(1);  // expect: out-of-bounds: is null
}
__device__ int depth(int n) {
    return n ? depth(n - 1) + 1 : 0;  // expect: out-of-bounds: overflows its stack
}
__global__ void too_deep(int* out) { *out = depth(500); }

int main() {
    Square square, *copied, *constructed;
    Operation fetched;
    int* out;
    cudaMalloc(&copied, sizeof square);
    cudaMalloc(&constructed, sizeof square);
    cudaMalloc(&out, sizeof *out);
    cudaMemcpy(copied, &square, sizeof square, cudaMemcpyHostToDevice);
    cudaMemcpyFromSymbol(&fetched, operations, sizeof fetched);

    construct<<<1, 1>>>(constructed);
    of_the_device<<<1, 1>>>(constructed, fetched, out);
    object_of_the_host<<<1, 1>>>(copied, out);
    passed_by_value<<<1, 1>>>(square, out);
    function_of_the_host<<<1, 1>>>(twice, out);
    no_function<<<1, 1>>>(nullptr, out);
    too_deep<<<1, 1>>>(out);
    return cudaDeviceSynchronize();
}
