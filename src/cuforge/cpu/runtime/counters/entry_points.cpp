// What instrumented code calls. Outside a traced block, each of these returns at once.
#include <memory>
#include <utility>

#include "profiling.h"
#include "tally.h"
#include "worker.h"

#define CUFORGE_FOLLOWS_CALLS
#include "compiler_hooks.h"

namespace cuforge::counters {
namespace {

__thread Trace* active_trace;
__thread double block_weight;
__thread unsigned threads_left;

// The linker may give this library the program's instrumented copy of an inline function, so the
// hooks are off while it works.
template <auto Method, class... Arguments>
__attribute__((noinline)) void tell_trace(Arguments... arguments) {
  Trace* const trace = std::exchange(active_trace, nullptr);
  (trace->*Method)(arguments...);
  active_trace = trace;
}

template <auto Method, class... Arguments>
inline void if_traced(Arguments... arguments) {
  if (__builtin_expect(active_trace != nullptr, false)) tell_trace<Method>(arguments...);
}

}  // namespace
}  // namespace cuforge::counters

namespace cuforge {

void profiling::thread_starts(const char* body, const void* stack_top) {
  using namespace counters;
  if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) {
    // A trace is left over where a fault ended its block.
    delete std::exchange(active_trace, nullptr);
    threads_left = blockDim.x * blockDim.y * blockDim.z;
    block_weight = block_starts(*this_worker->grid, body);
    if (block_weight) active_trace = new Trace(threads_left);
  }
  if_traced<&Trace::start_thread>(stack_top);
}

void profiling::thread_ends() {
  using namespace counters;
  if_traced<&Trace::end_thread>();
  if (!active_trace || --threads_left) return;
  const std::unique_ptr<Trace> trace(std::exchange(active_trace, nullptr));
  add_block(*trace, block_weight);
}

void profiling::note_cast(std::size_t alignment) {
  counters::if_traced<&counters::Trace::note_cast>(alignment);
}

void hooks::on_access(const void* address, std::size_t size, bool is_write, const void* code) {
  using namespace counters;
  const Action action = is_write ? Action::store : Action::load;
  if_traced<&Trace::access>(action, address, size, code);
}

void hooks::on_atomic(const void* address, std::size_t size, bool, const void* code) {
  using namespace counters;
  if_traced<&Trace::access>(Action::atomic, address, size, code);
}

void hooks::on_copy(void* to, const void* from, std::size_t size, const void* code) {
  if (from) on_access(from, size, false, code);
  on_access(to, size, true, code);
}

}  // namespace cuforge

// clang is given -fsanitize=thread. g++ would then leave out a struct that is a call's argument or
// result, so it is given -fsanitize=kernel-address and -finstrument-functions.
using cuforge::counters::if_traced;
using cuforge::counters::Trace;

#define CUFORGE_HERE __builtin_return_address(0), __builtin_dwarf_cfa()

#define CUFORGE_ADDRESS_HOOKS(name, is_write)                                        \
  CUFORGE_ADDRESS_HOOK(name##1, 1, is_write)                                         \
  CUFORGE_ADDRESS_HOOK(name##2, 2, is_write)                                         \
  CUFORGE_ADDRESS_HOOK(name##4, 4, is_write)                                         \
  CUFORGE_ADDRESS_HOOK(name##8, 8, is_write)                                         \
  CUFORGE_ADDRESS_HOOK(name##16, 16, is_write)                                       \
  void __asan_##name##N_noabort(void* address, std::size_t size) {                   \
    cuforge::hooks::on_access(address, size, is_write, __builtin_return_address(0)); \
  }

#define CUFORGE_ADDRESS_HOOK(name, size, is_write)                                   \
  void __asan_##name##_noabort(void* address) {                                      \
    cuforge::hooks::on_access(address, size, is_write, __builtin_return_address(0)); \
  }

extern "C" {

void __sanitizer_cov_trace_pc() { if_traced<&Trace::branch>(CUFORGE_HERE); }

#ifdef __clang__
void __tsan_func_entry(void* call) { if_traced<&Trace::enter>(call, CUFORGE_HERE); }
void __tsan_func_exit() { if_traced<&Trace::leave>(); }
#else
void __cyg_profile_func_enter(void*, void* call) { if_traced<&Trace::enter>(call, CUFORGE_HERE); }
void __cyg_profile_func_exit(void*, void*) { if_traced<&Trace::leave>(); }
void __asan_handle_no_return() {}
void __asan_before_dynamic_init(const void*) {}
void __asan_after_dynamic_init() {}
CUFORGE_ADDRESS_HOOKS(load, false)
CUFORGE_ADDRESS_HOOKS(store, true)
#endif
}
