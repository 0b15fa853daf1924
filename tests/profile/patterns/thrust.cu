// One kernel of its own, beside Thrust's algorithms.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>

__global__ void own(float* out) { out[threadIdx.x] = 1; }

int main() {
    thrust::device_vector<float> values(4096);
    own<<<1, 256>>>(thrust::raw_pointer_cast(values.data()));
    return thrust::reduce(values.begin(), values.end()) != 256;
}
