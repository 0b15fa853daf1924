// What a kernel's thread can ask of the runtime. Every CUDA function that waits is built on these.
//
// Device code has a GPU's way of passing structs, so these take only numbers and pointers. Where
// the lowering splits a kernel, it replaces the calls that wait; lowering/calls.py lists them.
#pragma once

#include "dimensions.h"
#include "markers.h"

namespace cuforge {

// Where the user's code made a call. `step` grows along every path through the device code.
struct Site {
  const char* file;
  int line;
  unsigned step = 0;
};

}  // namespace cuforge

#ifdef __CUDA__

// The lowering binds these to the runtime's. They are defined only for the sake of debuggers.
#ifdef __CUDA_ARCH__
#define CUFORGE_BUILT_IN(T, name) extern const __attribute__((device, weak)) T name = {};
#else
#define CUFORGE_BUILT_IN(T, name) extern const __attribute__((device)) T name;
#endif
CUFORGE_BUILT_IN(uint3, threadIdx)
CUFORGE_BUILT_IN(uint3, blockIdx)
CUFORGE_BUILT_IN(dim3, blockDim)
CUFORGE_BUILT_IN(dim3, gridDim)
#undef CUFORGE_BUILT_IN

// The lowering puts the line of the user's call in the place of each use.
extern "C" const __attribute__((device)) cuforge::Site cuforge_here;

#endif

constexpr int warpSize = 32;

CUFORGE_BEGIN_DEVICE

extern "C" {

// Waits for every thread of the block that has not returned.
void cuforge_barrier(const cuforge::Site& site);
// The same. Returns how many of them said yes, plus 65536 times how many said no.
unsigned cuforge_vote(unsigned yes, const cuforge::Site& site);
// Waits for every thread of a cooperative launch.
void cuforge_sync_grid(const cuforge::Site& site);
bool cuforge_is_cooperative();

// Each of these waits for the lanes in `mask` that have not returned. A lane that is absent gives
// 0.
void cuforge_sync_warp(unsigned mask, const cuforge::Site& site);
// Returns the `value` of lane `source`.
unsigned cuforge_shuffle(unsigned mask, unsigned value, unsigned source, const cuforge::Site& site);
// Returns the lanes that said yes.
unsigned cuforge_ballot(unsigned mask, unsigned yes, const cuforge::Site& site);
// Stores the `value` of all 32 lanes, and returns the lanes that came.
unsigned cuforge_gather(unsigned mask, unsigned long long value, unsigned long long* values,
                        const cuforge::Site& site);

// Waits for the `count` threads from rank `first` on, which span several warps.
void cuforge_sync_tile(unsigned first, unsigned count, const cuforge::Site& site);
// Each thread of such a tile gets the `size` bytes that the thread at rank `source` has in `own`.
void cuforge_shuffle_in_tile(unsigned first, unsigned count, const void* own, void* result,
                             unsigned size, unsigned source, const cuforge::Site& site);

// Lock-step: waits until no other lane of the warp can run, and returns the lanes that stand at the
// same site. Earlier steps go on first.
unsigned cuforge_converge(const cuforge::Site& site);
// Lets every other thread run, because this one waits for something that they are to do.
void cuforge_spin(const cuforge::Site& site);

// Ends the launch with a sticky cudaError_t.
[[noreturn]] void cuforge_fail(int error, const char* reason);
// Ends the program with the error that the CPU device lacks this feature.
[[noreturn]] void cuforge_unsupported(const char* feature, const cuforge::Site& site);
bool cuforge_is_shared(const volatile void* address);
long long cuforge_clock();
}

#ifdef __CUDA__

namespace cuforge {

inline unsigned thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

inline unsigned lane_id() { return thread_rank() % warpSize; }

}  // namespace cuforge

#endif

CUFORGE_END
