// A crash in a kernel fails that launch, as on a GPU, and the host goes on.
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <signal.h>
#endif

#include <mutex>

#include "faults.h"
#include "report.h"
#include "worker.h"

namespace cuforge {
namespace {

[[noreturn]] void bad_address() {
  fail_kernel(700, "a null, wild or misaligned pointer, or a stack overflow");
}

[[noreturn]] void bad_instruction() {
  fail_kernel(715, "a trap, or a function that ends without returning its value");
}

[[noreturn]] void bad_division() {
  const Kernel& kernel = *this_worker->grid->kernel;
  report_and_exit({"cpu-unsupported", "error", "a kernel divides an integer by zero",
                   "Guard the division: a GPU goes on with a meaningless value, and a CPU cannot.",
                   kernel.site, kernel.name});
}

#ifdef _WIN32

LONG WINAPI on_exception(EXCEPTION_POINTERS* exception) {
  if (!flags.in_kernel) return EXCEPTION_CONTINUE_SEARCH;
  void (*handler)() = nullptr;
  switch (exception->ExceptionRecord->ExceptionCode) {
    case EXCEPTION_ACCESS_VIOLATION:
    case EXCEPTION_STACK_OVERFLOW:
      handler = bad_address;
      break;
    case EXCEPTION_ILLEGAL_INSTRUCTION:
      handler = bad_instruction;
      break;
    case EXCEPTION_INT_DIVIDE_BY_ZERO:
    case EXCEPTION_INT_OVERFLOW:
      handler = bad_division;
      break;
    default:
      return EXCEPTION_CONTINUE_SEARCH;
  }
  // The thread resumes in the handler, near the top of its stack, whose content no longer matters.
  const Worker& w = *this_worker;
  const char* top = flags.has_fibers ? w.threads[thread_rank()].stack_top : w.first_stack_top;
  const DWORD64 stack = (reinterpret_cast<DWORD64>(top) & ~DWORD64{15}) - 1024;
#ifdef __x86_64__
  exception->ContextRecord->Rsp = stack - 8;
  exception->ContextRecord->Rip = reinterpret_cast<DWORD64>(handler);
#else
  exception->ContextRecord->Sp = stack;
  exception->ContextRecord->Pc = reinterpret_cast<DWORD64>(handler);
#endif
  return EXCEPTION_CONTINUE_EXECUTION;
}

void install_handlers() { AddVectoredExceptionHandler(1, on_exception); }

#else

struct sigaction previous[NSIG];

void on_signal(int number, siginfo_t* details, void* context) {
  if (flags.in_kernel) {
    if (number == SIGFPE) bad_division();
    if (number == SIGILL || number == SIGTRAP) bad_instruction();
    bad_address();
  }
  const struct sigaction& hosts = previous[number];
  if (hosts.sa_flags & SA_SIGINFO) return hosts.sa_sigaction(number, details, context);
  sigaction(number, &hosts, nullptr);
  raise(number);
}

void install_handlers() {
  struct sigaction action = {};
  action.sa_sigaction = on_signal;
  // The handler never returns, so it must leave the signal unblocked.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) {
    sigaction(number, &action, &previous[number]);
  }
}

#endif

}  // namespace

void catch_faults() {
  static std::once_flag installed;
  std::call_once(installed, install_handlers);
}

void catch_kernel_faults([[maybe_unused]] Worker& worker) {
  catch_faults();
#ifndef _WIN32
  stack_t stack = {};
  stack.ss_sp = worker.signal_stack;
  stack.ss_size = sizeof worker.signal_stack;
  sigaltstack(&stack, nullptr);
#endif
}

}  // namespace cuforge
