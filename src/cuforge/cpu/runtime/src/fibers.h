// The stacks on which a kernel's threads run.
#pragma once

#include <cstddef>
#include <vector>

#include "fiber_switch.h"

namespace cuforge {

// A GPU thread may have 512 KB of local memory. Only the pages that are touched cost anything.
constexpr std::size_t kStackBytes = 640 * 1024;

// The fibers of one worker. A fiber never moves to another operating-system thread, since compiled
// code keeps the addresses of thread-local variables.
class FiberPool {
 public:
  explicit FiberPool(void (*entry)());

  // A parked fiber, or a new one that will start at `entry`. Null when memory has run out.
  Context* take() {
    if (parked_.empty()) return create();
    Context* fiber = parked_.back();
    parked_.pop_back();
    return fiber;
  }
  void park(Context* fiber) { parked_.push_back(fiber); }

  // The calling thread's own stack. Every call of enter is followed by one of leave.
  Context* enter();
  void leave();

  // Forgets what every fiber was doing. Call it from the thread's own stack.
  void reset();

 private:
  struct Fiber;
  Context* create();

  void (*entry_)();
  std::vector<Fiber*> fibers_;
#ifndef CUFORGE_WIN32_FIBERS
  std::size_t started_ = 0;  // the stacks after these are mapped and free
#endif
  std::vector<Context*> parked_;
  Fiber* home_;
};

}  // namespace cuforge
