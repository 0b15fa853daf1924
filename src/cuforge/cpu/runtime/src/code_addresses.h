// Code addresses in the form that launch/addresses.py turns into source lines.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <dlfcn.h>
#include <unwind.h>
#endif
#ifdef __linux__
#include <link.h>
#endif

namespace cuforge::hooks {

// The return addresses of this stack, innermost first. It takes microseconds. Instrumented code is
// not optimised, so an access in atomicAdd or std::swap has the user's line only in a caller.
inline int capture_callers(const void** found, int most) {
#ifdef _WIN32
  return RtlCaptureStackBackTrace(0, most, const_cast<void**>(found), nullptr);
#else
  struct Walk {
    const void** found;
    int most, count;
  } walk{found, most, 0};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* state) {
        Walk& w = *static_cast<Walk*>(state);
        w.found[w.count++] = reinterpret_cast<const void*>(_Unwind_GetIP(frame));
        return w.count < w.most ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  return walk.count;
#endif
}

// "1a2b" for the program, and "1a2b@/path/lib.so" for a library: the distance from where that was
// loaded.
inline std::string portable_address(const void* code) {
  std::uintptr_t base = 0;
  std::string library;
#if defined(_WIN32)
  HMODULE module = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      static_cast<const wchar_t*>(code), &module);
  base = reinterpret_cast<std::uintptr_t>(module);
  wchar_t path[MAX_PATH + 1] = {};
  char text[3 * MAX_PATH + 1];
  if (module && module != GetModuleHandleW(nullptr) && GetModuleFileNameW(module, path, MAX_PATH) &&
      WideCharToMultiByte(CP_UTF8, 0, path, -1, text, sizeof text, nullptr, nullptr))
    library = text;
#elif defined(__GLIBC__)
  Dl_info info;
  link_map* module = nullptr;
  if (dladdr1(code, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) && module) {
    base = module->l_addr;
    library = module->l_name;
  }
#else
  Dl_info info;
  if (dladdr(code, &info)) base = reinterpret_cast<std::uintptr_t>(info.dli_fbase);
#endif
  char digits[24];
  std::snprintf(digits, sizeof digits, "%llx",
                static_cast<unsigned long long>(reinterpret_cast<std::uintptr_t>(code) - base));
  return library.empty() ? digits : digits + ("@" + library);
}

}  // namespace cuforge::hooks
