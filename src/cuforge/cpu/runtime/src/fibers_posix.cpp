// Fibers on mapped stacks: switched inline on x86-64 Linux, and with ucontext elsewhere.
#ifdef __APPLE__
#define _XOPEN_SOURCE 700
#define _DARWIN_C_SOURCE
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
#endif

#include "fibers.h"

#ifndef CUFORGE_WIN32_FIBERS
#include <sys/mman.h>
#include <ucontext.h>

#include "addresses.h"

namespace cuforge {
namespace {

constexpr std::size_t kGuardBytes = 64 * 1024;
constexpr std::size_t kStacksInAnArea = 64;

char* map_stack() {
  constexpr std::size_t kStep = kGuardBytes + kStackBytes, kAreaSize = kStacksInAnArea * kStep;
  static __thread char* area;
  static __thread std::size_t count;
  if (count % kStacksInAnArea == 0) {
    area = map_guarded(kAreaSize, "a thread's local variables");
    if (!area) return nullptr;
#ifdef MADV_NOHUGEPAGE
    madvise(area, kAreaSize, MADV_NOHUGEPAGE);
#endif
  }
  char* const base = area + count++ % kStacksInAnArea * kStep;
  // Each guard splits a mapping, and Linux allows a process 65,530 of those.
  static unsigned guards = 0;
  if (__atomic_fetch_add(&guards, 1, __ATOMIC_RELAXED) < 16384) {
    mprotect(base, kGuardBytes, PROT_NONE);
  }
  return base + kGuardBytes;
}

}  // namespace

struct FiberPool::Fiber {
  Context context{};
  char* stack = nullptr;
#ifndef CUFORGE_X86_FIBERS
  ucontext_t state{};
#endif
};

FiberPool::FiberPool(void (*entry)()) : entry_(entry), home_(new Fiber) {}

Context* FiberPool::create() {
  if (started_ == fibers_.size()) {
    char* stack = map_stack();
    if (!stack) return nullptr;
    fibers_.push_back(new Fiber);
    fibers_.back()->stack = stack;
  }
  Fiber& fiber = *fibers_[started_];
  // Stacks that all end at the same offset would compete for the same few cache sets.
  const std::size_t size = kStackBytes - started_++ * 320 % (32 * 1024) / 64 * 64;
#ifdef CUFORGE_X86_FIBERS
  void** top = reinterpret_cast<void**>(fiber.stack + size) - 1;
  *top = nullptr;  // the return address, at which a debugger's backtrace ends
  fiber.context = Context{top, nullptr, reinterpret_cast<void*>(entry_)};
#else
  getcontext(&fiber.state);
  fiber.state.uc_stack.ss_sp = fiber.stack;
  fiber.state.uc_stack.ss_size = size;
  fiber.state.uc_link = nullptr;
  makecontext(&fiber.state, entry_, 0);
  fiber.context.handle = &fiber.state;
#endif
  return &fiber.context;
}

Context* FiberPool::enter() {
#ifndef CUFORGE_X86_FIBERS
  home_->context.handle = &home_->state;
#endif
  return &home_->context;
}

void FiberPool::leave() {}

void FiberPool::reset() {
  started_ = 0;
  parked_.clear();
}

#ifndef CUFORGE_X86_FIBERS
void switch_fiber(Context* from, Context* to) {
  swapcontext(static_cast<ucontext_t*>(from->handle), static_cast<ucontext_t*>(to->handle));
}
#endif

}  // namespace cuforge
#endif
