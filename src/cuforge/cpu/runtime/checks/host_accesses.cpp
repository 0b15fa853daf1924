// Host code that touches memory which is the device's, and so would crash beside a GPU or see a
// copy; and host code that crashes here too.
#ifdef __linux__
#include <signal.h>
#include <unistd.h>
#endif

#include <cstdio>
#include <cstdlib>

#include "block_state.h"

namespace cuforge::checks {
namespace {

void host_in_region(Region& region, const Access& access) {
  const bool is_inside = region.holds(access.address, access.size);
  if (region.space == Space::shared || (is_inside && region.space != Space::device)) return;
  if (is_inside && access.writes) carry_marks(access.address, nullptr, access.size);
  if (region.host_was_seen.exchange(true)) return;
  const Busy busy;
  const char *kind = "host-access", *where = " of device memory, in ";
  if (region.space != Space::device) {
    kind = region.is_freed ? "freed" : "overrun";
    where = region.is_freed ? " of freed memory, once " : " outside ";
  }
  write_record({kind, access_text(access) + where + region_text(region), stack_from(access.code),
                region.allocated});
}

void host_near_variables(const Access& access) {
  static __thread Span recent[16];  // host variables lie between the device's
  const std::uintptr_t address = as_number(access.address);
  Span& harmless = recent[(address >> 12) % std::size(recent)];
  if (harmless.holds(address)) return;
  const std::optional<Span> span = span_near(address);
  const bool is_inside = span && span->holds(address);
  if (!is_inside || span->side == Side::both || !span->name) {
    harmless = is_inside ? *span : stretch_between_spans(address);
    return;
  }
  if (!is_worth_a_look(access.code)) return;
  const Busy busy;
  Record record{span->side == Side::host ? "host-variable" : "host-access"};
  record.text = access_text(access) + " of the device's " +
                (*span->name ? std::string("variable `") + span->name + "`" : "constants");
  record.stack = stack_from(access.code);
  record.fields = ",\"variable\":" + json_text(span->name);
  write_record(record);
}

}  // namespace

void watch_host(const void* address, std::size_t size, bool writes, const void* code) {
  // In a kernel, it is the runtime that runs a function of the C++ library.
  if (flags.in_kernel || is_busy || !size) return;
  if (Region* region = region_around(address)) {
    host_in_region(*region, {address, size, code, !writes, writes, false});
  } else if (device_variables.holds(as_number(address))) {
    host_near_variables({address, size, code, !writes, writes, false});
  }
}

void host_frees(const void* memory, const char* how, const void* code) {
  const Region* region = region_around(memory);
  if (!region || !region->holds(memory, 0)) return;
  const Busy busy;
  const bool is_pinned = region->space == Space::pinned;
  write_record({is_pinned ? "freed-as-plain-pinned" : "freed-as-plain",
                std::string("`") + how + "` is given " + (is_pinned ? "pinned" : "CUDA's") +
                    " memory, " + region_text(*region),
                stack_from(code), region->allocated});
  std::fflush(nullptr);
  std::abort();
}

void watch_host_crashes() {
#ifdef __linux__
  struct sigaction action = {};
  action.sa_flags = SA_SIGINFO | SA_NODEFER;
  action.sa_sigaction = [](int number, siginfo_t*, void*) {
    signal(number, SIG_DFL);
    alarm(5);  // the crash may have left the heap locked
    const Busy busy;
    write_record({"host-crash", "", stack_from()});
    raise(number);
  };
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE}) sigaction(number, &action, nullptr);
#endif
}

}  // namespace cuforge::checks
