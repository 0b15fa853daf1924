// What each thread of one block did, in its own order.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "regions.h"

namespace cuforge::counters {

// Code addresses from the kernel's body inwards: the calls, and then the instruction.
using Path = std::vector<const void*>;

enum class Action : unsigned char {
  stretch,  // of one line's code, without jumps
  load,
  store,
  cut,  // the thread has been here so often that further visits are only counted
};

struct Event {
  std::uintptr_t address;
  std::uint16_t place;
  std::uint16_t size;
  Action action;
  Space space;
  unsigned char alignment;
  bool follows_wait;
};

// An instruction as reached through one chain of calls, which is what inlining makes of it.
struct Place {
  Path path;
  unsigned caller = 0;
  unsigned usual_next = 0;
  unsigned length = 0;  // of a stretch, in a GPU's instructions
  bool walks = false;   // through more neighbouring elements than a register tile has
  unsigned run = 0;
  unsigned run_rank = 0;
  std::uintptr_t run_end = 0;
  Region region{};
  std::vector<std::uint32_t> visits{};  // by thread; read with visit_count
};

std::uint32_t visit_count(std::uint32_t visits);

class Trace {
 public:
  std::vector<Place> places;
  std::vector<std::vector<Event>> events;  // by thread
  bool overflowed = false;                 // there were too many places

  explicit Trace(unsigned thread_count);

  // These are about the running thread.
  void start_thread(const void* stack_top);
  void enter(const void* call);
  void leave();
  void stretch(unsigned length, const void* code);
  void access(Action action, const void* address, std::size_t size, unsigned alignment,
              const void* code);

 private:
  struct ThreadState {
    std::uintptr_t stack_top = 0;
    std::vector<unsigned> calls;  // their places, after one for the kernel itself
    bool has_waited = false;
  };

  ThreadState& running();
  unsigned place_of(const ThreadState& thread, const void* code);
  void record(Event event);

  std::vector<ThreadState> threads_;
  std::map<std::pair<unsigned, const void*>, unsigned> known_;
  unsigned rank_ = 0;
  unsigned last_place_ = 0;
};

}  // namespace cuforge::counters
