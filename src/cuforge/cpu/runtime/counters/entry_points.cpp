// What device code calls: see lowering/counting.py and lowering/watching.py. Outside a traced
// block, each of these returns at once.
#include <memory>
#include <utility>

#include "device_hooks.h"
#include "tally.h"
#include "worker.h"

namespace cuforge::counters {
namespace {

__thread Trace* active_trace;
__thread double block_weight;
__thread unsigned threads_left;

}  // namespace

extern "C" {

void cuforge_watch_thread_start() {
  const Worker& w = *this_worker;
  if (thread_rank() == 0) {
    // A trace is left over where a fault ended its block.
    delete std::exchange(active_trace, nullptr);
    threads_left = volume(blockDim);
    block_weight = block_starts(*w.grid);
    if (block_weight) active_trace = new Trace(threads_left);
  }
  if (!active_trace) return;
  active_trace->start_thread(flags.has_fibers ? w.threads[thread_rank()].stack_top
                                              : w.first_stack_top);
}

void cuforge_watch_thread_end() {
  if (!active_trace || --threads_left) return;
  const std::unique_ptr<Trace> trace(std::exchange(active_trace, nullptr));
  add_block(*trace, block_weight);
}

void cuforge_watch_stretch(unsigned length) {
  if (active_trace) active_trace->stretch(length, __builtin_return_address(0));
}

void cuforge_watch_enter() {
  if (active_trace) active_trace->enter(__builtin_return_address(0));
}

void cuforge_watch_leave() {
  if (active_trace) active_trace->leave();
}

void cuforge_watch_load(const void* address, std::size_t size, unsigned alignment) {
  if (!active_trace) return;
  active_trace->access(Action::load, address, size, alignment, __builtin_return_address(0));
}

void cuforge_watch_store(const void* address, std::size_t size, unsigned alignment) {
  if (!active_trace) return;
  active_trace->access(Action::store, address, size, alignment, __builtin_return_address(0));
}

void cuforge_watch_copy(const void* to, const void* from, std::size_t size, unsigned to_alignment,
                        unsigned from_alignment) {
  if (!active_trace) return;
  // The load gets a place of its own, within the call's instruction.
  const char* const code = static_cast<const char*>(__builtin_return_address(0));
  if (from_alignment) active_trace->access(Action::load, from, size, from_alignment, code - 1);
  if (to_alignment) active_trace->access(Action::store, to, size, to_alignment, code);
}

void cuforge_watch_atomic(const void*, std::size_t, unsigned, hooks::Atomic) {}
void cuforge_watch_fence() {}
}

}  // namespace cuforge::counters
