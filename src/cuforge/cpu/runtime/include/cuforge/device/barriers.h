// Barriers and fences.
#pragma once

#include "common.h"

CUFORGE_BEGIN_DEVICE

// clang knows __syncthreads itself, and the lowering makes it cuforge_barrier.
inline int __syncthreads_count(int yes) { return cuforge_vote(yes != 0, cuforge_here) & 0xffff; }
inline int __syncthreads_and(int yes) { return cuforge_vote(yes != 0, cuforge_here) < 0x10000; }
inline int __syncthreads_or(int yes) { return __syncthreads_count(yes) != 0; }
inline void __syncwarp(unsigned mask = ~0u) { cuforge_sync_warp(mask, cuforge_here); }

// A block runs on one thread of the operating system.
inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_system() { __threadfence(); }
inline void __nanosleep(unsigned) { cuforge_spin(cuforge_here); }

CUFORGE_END
