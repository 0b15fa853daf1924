// What cpu/dialect.py writes into a source that nvcc accepts and clang does not.
#pragma once

namespace cuforge {

// Stands for the result of a call that this side cannot make.
template <class Result>
[[noreturn]] __device__ __attribute__((nodebug)) Result stop_kernel() {
  cuforge_fail(719, "a __host__ __device__ function called a __host__ function in the kernel");
}

template <class Result>
[[noreturn]] Result stop_program() {
  fputs("a __host__ __device__ function called a __device__ function on the host\n", stderr);
  exit(1);
}

// Gives arithmetic on void* the unit of a byte: `p + Bytes() + n`, and `p += Bytes() = n`.
struct Bytes {
  long long count = 0;
  __host__ __device__ Bytes(long long count = 0) : count(count) {}
};

template <class Void>
struct BytePointer {
  Void* address;
  __host__ __device__ Void* operator+(long long count) const { return (char*)address + count; }
  __host__ __device__ Void* operator-(long long count) const { return (char*)address - count; }
};

CUFORGE_BEGIN_BOTH

template <class Void>
BytePointer<Void> operator+(Void* address, Bytes) {
  return {address};
}

template <class Void>
Void*& operator+=(Void*& address, Bytes bytes) {
  return address = (char*)address + bytes.count;
}

template <class Void>
Void*& operator-=(Void*& address, Bytes bytes) {
  return address = (char*)address - bytes.count;
}

CUFORGE_END

}  // namespace cuforge

#ifdef __CUDA_ARCH__
#define CUFORGE_HOST_CALL(...) cuforge::stop_kernel<decltype(__VA_ARGS__)>()
#define CUFORGE_DEVICE_CALL(...) __VA_ARGS__
#else
#define CUFORGE_HOST_CALL(...) __VA_ARGS__
#define CUFORGE_DEVICE_CALL(...) cuforge::stop_program<decltype(__VA_ARGS__)>()
#endif

// The host's address of a device function is of no use on either side.
#define CUFORGE_DEVICE_FUNCTION(...) (*reinterpret_cast<decltype(&__VA_ARGS__)>(16))

#define CUFORGE_SHARED_OBJECT(name)                                                       \
  cuforge_type_of_##name& name = *[] {                                                    \
    alignas(cuforge_type_of_##name) __shared__ char name[sizeof(cuforge_type_of_##name)]; \
    return reinterpret_cast<cuforge_type_of_##name*>(name);                               \
  }();
