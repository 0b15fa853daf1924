// A crash in a kernel fails that launch, as on a GPU, and the host goes on. A crash in host code
// ends the program, after a finding if the device's memory is the cause.
#include "faults.h"

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <setjmp.h>
#include <signal.h>
#endif

#include <cuda_runtime_api.h>

#include <algorithm>
#include <mutex>

#include "code_addresses.h"
#include "fault_causes.h"
#include "fault_operand.h"
#include "pages.h"
#include "report.h"
#include "worker.h"

namespace cuforge {
namespace {

constexpr int kMostCallers = 48;

struct Fault {
  enum class Kind { address, stack, instruction, division } kind = Kind::address;
  BadAccess access;
  std::uintptr_t code = 0;  // the instruction's address, or 0 where the system's form is unknown
  const void* callers[kMostCallers] = {};  // return addresses, innermost first, and then nulls
};

#ifndef _WIN32
// Set while the handler walks a stack, which the program may have overwritten.
__thread sigjmp_buf* walk_ends;
#endif

void capture_stack(const void** callers) {
#ifndef _WIN32
  sigjmp_buf here;
  walk_ends = &here;
  if (!sigsetjmp(here, 0)) hooks::capture_callers(callers, kMostCallers);
  walk_ends = nullptr;
#else
  hooks::capture_callers(callers, kMostCallers);
#endif
}

// Drops the handler's own frames. The faulting instruction gets the form of a return address.
void find_callers(Fault& fault) {
  const void** const first = fault.callers;
  const void** const end = first + kMostCallers;
  const char* const code = reinterpret_cast<const char*>(fault.code);
  if (fault.access.address == fault.code) {
    // A call has arrived nowhere. On x86-64, its return address tops the stack.
    const auto top = reinterpret_cast<const void* const*>(fault.access.stack_pointer);
    if (code && is_readable(top - 1) && top[-1] == code) {  // a return has just taken it off
      fault.access.kind = BadAccess::Kind::return_to;
    } else if (is_readable(top)) {
      *first = *top;
    }
    return;
  }
  if (fault.kind != Fault::Kind::stack) capture_stack(first);
  std::fill(std::copy(std::find(first, end, code), end, first), end, nullptr);
  *first = code + 1;
}

// Where x86-64 has refused an address without naming it.
[[maybe_unused]] void find_address(Fault& fault, const std::uintptr_t* registers) {
  const auto operand = operand_of(reinterpret_cast<const unsigned char*>(fault.code), registers);
  fault.access = {BadAccess::Kind::unknown, {}, true, fault.access.stack_pointer};
  constexpr unsigned char kReturn = 0xc3;
  if (*reinterpret_cast<const unsigned char*>(fault.code) == kReturn)
    fault.access.kind = BadAccess::Kind::return_to;
  if (operand) fault.access.address = operand->address;
  if (operand && operand->is_jump) fault.access.kind = BadAccess::Kind::jump;
}

void report_at(Report finding, const Fault& fault) {
  for (const void* caller : fault.callers)
    if (caller) finding.callers.push_back(hooks::portable_address(caller));
  report(finding);
}

// The device is lost with the first fault, so only that one is reported.
int report_first(const Cause& cause, const Fault& fault) {
  static std::mutex mutex;
  static int error = 0;
  const std::lock_guard<std::mutex> lock(mutex);
  if (error) return error;
  const char* const id = cause.error == 700   ? "illegal-address"
                         : cause.error == 716 ? "misaligned-address"
                                              : "cuda-error";
  const char* const kernel = running_kernel();
  report_at({id,
             "warning",
             std::string("the kernel ") + kernel + " " + cause.text + " (" +
                 cudaGetErrorName(static_cast<cudaError_t>(cause.error)) + ")",
             cause.fix,
             {},
             kernel},
            fault);
  return error = cause.error;
}

Cause cause_of(const Fault& fault) {
  if (fault.kind == Fault::Kind::address) return cause_in_kernel(fault.access);
  if (fault.kind == Fault::Kind::stack) return stack_overflow();
  if (fault.kind == Fault::Kind::instruction) {
    return {715, "reaches a trap, or the end of a function that returns no value",
            "Look for a __trap(), and read the compiler's warnings."};
  }
  const Kernel& kernel = *this_worker->grid->kernel;
  report_and_exit({"cpu-unsupported", "error", "a kernel divides an integer by zero",
                   "Guard the division: a GPU goes on with a meaningless value, and a CPU cannot.",
                   kernel.site, kernel.name});
}

[[noreturn]] void fail_by(const Fault& fault) {
  const int error = report_first(cause_of(fault), fault);
  fail_kernel(error, "");
}

void explain_host_crash(Fault& fault) {
  if (fault.kind != Fault::Kind::address) return;
  const std::optional<Report> finding = report_on_host(fault.access);
  if (!finding) return;
  find_callers(fault);
  report_at(*finding, fault);
}

#ifdef _WIN32

thread_local Fault pending_fault;

[[noreturn]] void fail_by_pending_fault() { fail_by(pending_fault); }

void read_access(Fault& fault, const EXCEPTION_RECORD& record,
                 [[maybe_unused]] const CONTEXT& context) {
  const ULONG_PTR kind = record.ExceptionInformation[0], address = record.ExceptionInformation[1];
  fault.access.address = address;
  fault.access.kind = address == fault.code ? BadAccess::Kind::jump
                      : kind == 1           ? BadAccess::Kind::write
                                            : BadAccess::Kind::read;
#ifdef __x86_64__
  if (address == ~ULONG_PTR{0}) find_address(fault, &context.Rax);
#endif
}

LONG WINAPI on_exception(EXCEPTION_POINTERS* exception) {
  CONTEXT& context = *exception->ContextRecord;
#ifdef __x86_64__
  DWORD64 &stack_pointer = context.Rsp, &code = context.Rip;
  constexpr DWORD64 kReturnAddress = 8;
#else
  DWORD64 &stack_pointer = context.Sp, &code = context.Pc;
  constexpr DWORD64 kReturnAddress = 0;
#endif
  Fault fault;
  fault.code = code;
  fault.access.stack_pointer = stack_pointer;
  switch (exception->ExceptionRecord->ExceptionCode) {
    case EXCEPTION_ACCESS_VIOLATION:
      read_access(fault, *exception->ExceptionRecord, context);
      break;
    case EXCEPTION_STACK_OVERFLOW:
      fault.kind = Fault::Kind::stack;
      break;
    case EXCEPTION_ILLEGAL_INSTRUCTION:
      fault.kind = Fault::Kind::instruction;
      break;
    case EXCEPTION_INT_DIVIDE_BY_ZERO:
    case EXCEPTION_INT_OVERFLOW:
      fault.kind = Fault::Kind::division;
      break;
    default:
      return EXCEPTION_CONTINUE_SEARCH;
  }
  if (!flags.in_kernel) {
    explain_host_crash(fault);
    return EXCEPTION_CONTINUE_SEARCH;
  }
  find_callers(fault);
  pending_fault = fault;
  // The thread resumes in the handler, near the top of its stack, whose content no longer matters.
  const Worker& w = *this_worker;
  const char* top = flags.has_fibers ? w.threads[thread_rank()].stack_top : w.first_stack_top;
  stack_pointer = (reinterpret_cast<DWORD64>(top) & ~DWORD64{15}) - 1024 - kReturnAddress;
  code = reinterpret_cast<DWORD64>(fail_by_pending_fault);
  return EXCEPTION_CONTINUE_EXECUTION;
}

void install_handlers() { AddVectoredExceptionHandler(1, on_exception); }

#else

struct sigaction previous[NSIG];

Fault read_fault(int number, const siginfo_t& details, [[maybe_unused]] const ucontext_t& context) {
  Fault fault;
  if (number == SIGFPE) fault.kind = Fault::Kind::division;
  if (number == SIGILL || number == SIGTRAP) fault.kind = Fault::Kind::instruction;
  BadAccess& access = fault.access;
  if (fault.kind == Fault::Kind::address) access.address = as_number(details.si_addr);
#if defined(__linux__) && defined(__x86_64__)
  const greg_t* const saved = context.uc_mcontext.gregs;
  fault.code = saved[REG_RIP];
  access.stack_pointer = saved[REG_RSP];
  access.kind = saved[REG_ERR] & 2 ? BadAccess::Kind::write : BadAccess::Kind::read;
  if (access.address && details.si_code == SI_KERNEL) {
    std::uintptr_t registers[16], *next = registers;
    for (const int each : {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI})
      *next++ = saved[each];
    std::copy(saved + REG_R8, saved + REG_R15 + 1, next);
    find_address(fault, registers);
  }
#elif defined(__linux__) && defined(__aarch64__)
  fault.code = context.uc_mcontext.pc;
  access.stack_pointer = context.uc_mcontext.sp;
#elif defined(__APPLE__) && defined(__aarch64__)
  fault.code = context.uc_mcontext->__ss.__pc;
  access.stack_pointer = context.uc_mcontext->__ss.__sp;
#elif defined(__APPLE__)
  fault.code = context.uc_mcontext->__ss.__rip;
  access.stack_pointer = context.uc_mcontext->__ss.__rsp;
#else
  access.stack_pointer = as_number(&fault);
#endif
  if (fault.code && access.address == fault.code) access.kind = BadAccess::Kind::jump;
  return fault;
}

void on_signal(int number, siginfo_t* details, void* context) {
  if (walk_ends) siglongjmp(*walk_ends, 1);
  Fault fault = read_fault(number, *details, *static_cast<const ucontext_t*>(context));
  if (flags.in_kernel) {
    find_callers(fault);
    fail_by(fault);
  }
  explain_host_crash(fault);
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

void fail_at_caller(const Cause& cause) {
  const int error = [&] {
    Fault fault;
    capture_stack(fault.callers);
    return report_first(cause, fault);
  }();
  fail_kernel(error, "");
}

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
