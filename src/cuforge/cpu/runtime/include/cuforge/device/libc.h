// The parts of the C and C++ libraries that device code has, apart from mathematics.
#pragma once

#include <stddef.h>
#include <time.h>

#include "common.h"

CUFORGE_BEGIN_DEVICE

extern "C" {

// clang packs the arguments of printf, and calls vprintf.
int printf(const char* format, ...);
int cuforge_print(const char* format, const void* arguments, const cuforge::Site& site);
void* cuforge_malloc(size_t size);
void cuforge_free(void* pointer);
// The last two say whether the texts are of wchar_t, and may be null.
[[noreturn]] void cuforge_assert(const void* condition, const void* file, unsigned line,
                                 bool is_wide, const char* function);

__attribute__((used)) inline int vprintf(const char* format, const char* arguments) {
  return cuforge_print(format, arguments, cuforge_here);
}

inline void* malloc(size_t size) { return cuforge_malloc(size); }
inline void free(void* pointer) { cuforge_free(pointer); }
inline clock_t clock() { return static_cast<clock_t>(cuforge_clock()); }

// What `assert` expands to in glibc and musl, on macOS, and on Windows.
[[noreturn]] inline void __assert_fail(const char* condition, const char* file, unsigned line,
                                       const char* function) {
  cuforge_assert(condition, file, line, false, function);
}

[[noreturn]] inline void __assert_rtn(const char* function, const char* file, int line,
                                      const char* condition) {
  cuforge_assert(condition, file, line, false, function);
}

[[noreturn]] inline void _assert(const char* condition, const char* file, unsigned line) {
  cuforge_assert(condition, file, line, false, nullptr);
}

[[noreturn]] inline void _wassert(const wchar_t* condition, const wchar_t* file, unsigned line) {
  cuforge_assert(condition, file, line, true, nullptr);
}

// Tables of virtual functions name these.
__attribute__((used)) inline void __cxa_pure_virtual() {
  cuforge_fail(719, "the kernel called a pure virtual function");
}

__attribute__((used)) inline void __cxa_deleted_virtual() { __cxa_pure_virtual(); }
}

// Not the built-in functions, which would assume the alignment of their arguments' types.
static inline void* memcpy(void* to, const void* from, size_t size) {
  return __builtin_memcpy(to, from, size);
}

static inline void* memset(void* to, int byte, size_t size) {
  return __builtin_memset(to, byte, size);
}

static inline int abs(int x) { return x < 0 ? int(0u - x) : x; }
static inline long labs(long x) { return x < 0 ? long(0ul - x) : x; }
static inline long long llabs(long long x) { return x < 0 ? (long long)(0ull - x) : x; }
static inline long abs(long x) { return labs(x); }
static inline long long abs(long long x) { return llabs(x); }
#ifdef _LIBCPP_VERSION  // in the other library these are constexpr, and so on both sides
static inline float abs(float x) { return __builtin_fabsf(x); }
static inline double abs(double x) { return __builtin_fabs(x); }
#else
static inline float modf(float x, float* whole) { return modff(x, whole); }
static inline float frexp(float x, int* exponent) { return frexpf(x, exponent); }
static inline float remquo(float x, float y, int* quotient) { return remquof(x, y, quotient); }
#endif

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winline-new-delete"
inline void* operator new(size_t size) { return cuforge_malloc(size); }
inline void* operator new[](size_t size) { return cuforge_malloc(size); }
inline void* operator new(size_t size, const std::nothrow_t&) noexcept { return malloc(size); }
inline void* operator new[](size_t size, const std::nothrow_t&) noexcept { return malloc(size); }
inline void operator delete(void* pointer) noexcept { cuforge_free(pointer); }
inline void operator delete[](void* pointer) noexcept { cuforge_free(pointer); }
inline void operator delete(void* pointer, size_t) noexcept { cuforge_free(pointer); }
inline void operator delete[](void* pointer, size_t) noexcept { cuforge_free(pointer); }
#pragma clang diagnostic pop

#if __cplusplus < 202400L  // from C++26 on, placement new is constexpr
inline void* operator new(size_t, void* place) noexcept { return place; }
inline void* operator new[](size_t, void* place) noexcept { return place; }
#endif
inline void operator delete(void*, void*) noexcept {}
inline void operator delete[](void*, void*) noexcept {}

CUFORGE_END

namespace std {
using ::abs;
using ::clock;
using ::free;
using ::frexp;
using ::labs;
using ::llabs;
using ::malloc;
using ::memcpy;
using ::memset;
using ::modf;
using ::printf;
using ::remquo;
}  // namespace std
