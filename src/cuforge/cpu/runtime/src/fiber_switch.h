// Leaves one fiber for another on the same operating-system thread.
#pragma once

#if defined(_WIN32)
#define CUFORGE_WIN32_FIBERS 1
#elif defined(__x86_64__) && defined(__linux__) && !defined(CUFORGE_PORTABLE_FIBERS)
#define CUFORGE_X86_FIBERS 1
#endif

namespace cuforge {

#ifdef CUFORGE_X86_FIBERS

struct Context {
  void* stack;
  void* frame;
  void* resume;
};

// Inline, and ending in a jump: a return would go to another caller than the processor predicts,
// at every barrier of every thread.
__attribute__((always_inline)) inline void switch_fiber(Context* from, Context* to) {
  __asm__ volatile(
      "leaq 1f(%%rip), %%rax\n\t"
      "movq %%rsp, (%0)\n\t"
      "movq %%rbp, 8(%0)\n\t"
      "movq %%rax, 16(%0)\n\t"
      "movq (%1), %%rsp\n\t"
      "movq 8(%1), %%rbp\n\t"
      "jmpq *16(%1)\n"
      "1:"
      : "+D"(from), "+S"(to)
      :
      : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0",
        "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
        "xmm12", "xmm13", "xmm14", "xmm15",
#ifdef __AVX512F__
        "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25",
        "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k1", "k2", "k3", "k4", "k5", "k6",
        "k7",
#endif
        "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)", "cc", "memory");
}

#else

struct Context {
  void* handle;
};

void switch_fiber(Context* from, Context* to);

#endif

}  // namespace cuforge
