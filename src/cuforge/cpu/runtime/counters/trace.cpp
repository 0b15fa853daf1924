#include "trace.h"

#include <algorithm>
#include <cstring>

#include "threads.h"

namespace cuforge::counters {
namespace {

// A loop is followed for a while and then only counted, so that what comes after it is still seen.
constexpr unsigned kVisitsKept = 256;
constexpr unsigned kVisitsKeptWhenFull = 4;
constexpr std::size_t kEventsInBlock = 1 << 20;
constexpr std::uint32_t kIsCut = 1u << 31;
constexpr std::size_t kMostPlaces = 1 << 14;
constexpr std::size_t kLargestAccess = 1024;
constexpr unsigned kLongestTile = 16;
constexpr std::uintptr_t kHookFrames = 4096;  // more than these functions take of a stack
constexpr unsigned kNowhere = 0;
constexpr std::size_t kMostWatched = 16;
#ifdef __clang__
constexpr bool kHidesStores = false;
#else
constexpr bool kHidesStores = true;
#endif

}  // namespace

std::uint32_t visit_count(std::uint32_t visits) { return visits & ~kIsCut; }

Trace::Trace(unsigned thread_count) : places(1), events(thread_count), threads_(thread_count) {}

Trace::ThreadState* Trace::running() {
  // threadIdx names the next thread a little before the switch, so the stack decides.
  const unsigned named = thread_rank();
  const auto stack = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (named != rank_) {
    const std::vector<Call>& calls = threads_[rank_].calls;
    if (calls.empty() || reinterpret_cast<std::uintptr_t>(calls.back().frame) - stack > kHookFrames)
      switch_to(named);
  }
  return threads_[rank_].stack_top ? &threads_[rank_] : nullptr;
}

void Trace::switch_to(unsigned rank) {
  threads_[std::exchange(rank_, rank)].has_waited = true;
  loaded_.clear();
}

void Trace::start_thread(const void* stack_top) {
  switch_to(thread_rank());
  threads_[rank_] = {reinterpret_cast<std::uintptr_t>(stack_top), {}, false};
}

void Trace::end_thread() {
  if (ThreadState* thread = running()) thread->stack_top = 0;
}

void Trace::note_cast(std::size_t alignment) {
  ThreadState* thread = running();
  if (!thread || thread->calls.empty()) return;
  unsigned& known = thread->calls.back().cast_alignment;
  known = std::clamp<std::size_t>(alignment, known, kWidest);
}

unsigned Trace::place_of(const ThreadState& thread, const void* code) {
  const unsigned caller = thread.calls.back().place;
  unsigned place = places[last_place_].usual_next;
  if (place == kNowhere || places[place].caller != caller || places[place].path.back() != code) {
    if (const auto found = known_.find({caller, code}); found != known_.end()) {
      place = found->second;
    } else if (places.size() == kMostPlaces) {
      overflowed = true;
      return kNowhere;
    } else {
      place = known_[{caller, code}] = places.size();
      places.push_back({places[caller].path, caller});
      places.back().path.push_back(code);
    }
    places[last_place_].usual_next = place;
  }
  return last_place_ = place;
}

void Trace::enter(const void* call, const void* code, const void* frame) {
  ThreadState* thread = running();
  if (!thread) return;
  unsigned place = kNowhere;  // of the kernel's body
  if (!thread->calls.empty()) {
    place = thread->calls.back().place;
    if (thread->calls.back().frame != frame) {  // else it was inlined
      // Recursion comes back to the place of its first call.
      while (place != kNowhere && places[place].path.back() != call) place = places[place].caller;
      if (place == kNowhere) place = place_of(*thread, call);
    }
  }
  thread->calls.push_back(
      {place, frame, thread->calls.empty() ? 1 : thread->calls.back().cast_alignment});
  branch(code, frame);
}

void Trace::leave() {
  ThreadState* thread = running();
  look_for_stores();
  if (thread && !thread->calls.empty()) thread->calls.pop_back();
}

// g++ announces an address only once in a stretch of code. A store to it shows in the memory.
void Trace::watch(Action action, unsigned place, const void* address, std::size_t size) {
  const auto start = static_cast<const char*>(address);
  if (action != Action::load) {
    const auto overlaps = [&](const Loaded& load) {
      const auto loaded = static_cast<const char*>(load.address);
      return loaded < start + size && start < loaded + load.size;
    };
    loaded_.erase(std::remove_if(loaded_.begin(), loaded_.end(), overlaps), loaded_.end());
  } else if (size <= sizeof(Loaded::value) && loaded_.size() < kMostWatched) {
    loaded_.push_back({place, address, size, 0});
    std::memcpy(&loaded_.back().value, address, size);
  }
}

void Trace::look_for_stores() {
  for (const Loaded& load : loaded_) {
    places[load.place].also_stores |= std::memcmp(&load.value, load.address, load.size) != 0;
  }
  loaded_.clear();
}

void Trace::record(Event event) {
  std::vector<std::uint32_t>& visits = places[event.place].visits;
  visits.resize(threads_.size());
  std::uint32_t& count = visits[rank_];
  if (visit_count(count) != visit_count(~0u)) ++count;
  if (count & kIsCut) return;
  const bool is_full = events[rank_].size() * threads_.size() > kEventsInBlock;
  if (count > (is_full ? kVisitsKeptWhenFull : kVisitsKept)) {
    count |= kIsCut;
    event.action = Action::cut;
  }
  event.follows_wait = std::exchange(threads_[rank_].has_waited, false);
  events[rank_].push_back(event);
}

void Trace::branch(const void* code, const void* frame) {
  const ThreadState* thread = running();
  look_for_stores();
  // g++ has a function's first and last stretch outside its `enter` and `leave`.
  if (!thread || thread->calls.empty() || thread->calls.back().frame != frame) return;
  const std::uint16_t place = place_of(*thread, code);
  if (place == kNowhere) return;
  places[place].is_branch = true;
  record({0, place, 0, Action::branch, Space::global, 1, false});
}

void Trace::access(Action action, const void* pointer, std::size_t size, const void* code) {
  const ThreadState* thread = running();
  if (!thread || thread->calls.empty() || !size) return;
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  const auto stack = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (address - stack < thread->stack_top - stack) return;
  const std::uint16_t index = place_of(*thread, code);
  if (index == kNowhere) return;
  Place& place = places[index];
  const Region& region = place.region;
  if (!region.holds(address)) {
    place.region = region_at(address);
    if (region.is_static) static_shared[region.start] = region.size;
  }
  if (!region.is_counted) return;
  if (kHidesStores) watch(action, index, pointer, size);
  place.run = address == place.run_end && place.run_rank == rank_ ? place.run + 1 : 0;
  place.run_end = address + size;
  place.run_rank = rank_;
  place.walks |= place.run >= kLongestTile && region.space == Space::shared;
  const unsigned alignment =
      std::max(region.alignment_of(size), thread->calls.back().cast_alignment);
  record({address - region.skew, index, static_cast<std::uint16_t>(std::min(size, kLargestAccess)),
          action, region.space, static_cast<unsigned char>(alignment), false});
}

}  // namespace cuforge::counters
