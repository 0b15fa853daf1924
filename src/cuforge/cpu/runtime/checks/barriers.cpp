#include "barriers.h"

#include "block_state.h"
#include "device_hooks.h"

namespace cuforge::checks {

extern "C" void cuforge_watch_end(bool has_returned) {
  BlockState& block = *block_state;
  if (block.rival.region) settle_rival_write(block);
  if (!has_returned && block.ended++ == 0) block.first_ended = thread_rank();
}

void judge_barrier(const Worker& w) {
  const Thread *first = nullptr, *last = nullptr;  // by the lines at which they wait
  for (unsigned warp = 0; warp < w.warp_count; ++warp) {
    for (unsigned rest = w.warps[warp].live; rest; rest &= rest - 1) {
      const Thread* thread = &w.threads[warp * warpSize + __builtin_ctz(rest)];
      if (!first || thread->site.line < first->site.line) first = thread;
      if (!last || thread->site.line > last->site.line) last = thread;
    }
  }
  const bool is_split = first->site.line != last->site.line;
  if (!is_split && !block_state->ended) return;
  if (!is_worth_a_look(first->site.file, reinterpret_cast<void*>(std::intptr_t{first->site.line})))
    return;
  Record record{"barrier"};
  record.site = first->site;
  record.text = thread_text(first - w.threads) + " of " + block_text() + " waits here, while ";
  record.text += is_split ? thread_text(last - w.threads) + " waits at the barrier in line " +
                                std::to_string(last->site.line)
                          : thread_text(block_state->first_ended) + " has gone past it";
  write_record(record);
}

}  // namespace cuforge::checks
