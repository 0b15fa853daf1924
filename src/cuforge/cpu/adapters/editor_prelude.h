// What clangd reads before a .cu file. It is often older than the clang that builds the file.
#pragma once

#if !__has_builtin(__scoped_atomic_fetch_uinc)
#define __scoped_atomic_fetch_uinc(address, ...) (*(address))
#define __scoped_atomic_fetch_udec(address, ...) (*(address))
#endif

#include <cuforge/prelude.h>

// clangd has a <new> of its own, which would define the device's operators a second time.
#define __CLANG_CUDA_WRAPPERS_NEW
