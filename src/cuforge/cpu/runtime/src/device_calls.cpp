// The small services of the runtime that device code calls.
#include "fault_causes.h"
#include "worker.h"

using namespace cuforge;

void cuforge_fail(int error, const char* reason) { fail_kernel(error, reason); }

void cuforge_unsupported(const char* feature, const Site& site) { unsupported(feature, site); }

// The cycle counter runs at 1 GHz.
long long cuforge_clock() { return static_cast<long long>(seconds_now() * 1e9); }

// The lowering adds the calls of these.
extern "C" {

void cuforge_inline_ptx(const Site& site) { unsupported("inline PTX", site); }

void cuforge_divided_by_zero(const Site& site) {
  may_differ("an integer is divided by zero, for which a GPU gives a meaningless value",
             "Guard the division.", site);
}

void cuforge_enter_frame(unsigned bytes) {
  // A GPU lets the stack grow by about an eighth beyond its limit.
  const std::size_t room = device_stack_limit() + device_stack_limit() / 8;
  if ((this_worker->stack_used[thread_rank()] += bytes) > room) fail_at_caller(stack_overflow());
}

void cuforge_leave_frame(unsigned bytes) { this_worker->stack_used[thread_rank()] -= bytes; }
}
