#include "trace.h"

#include <algorithm>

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
constexpr unsigned kNowhere = 0;

}  // namespace

std::uint32_t visit_count(std::uint32_t visits) { return visits & ~kIsCut; }

Trace::Trace(unsigned thread_count) : places(1), events(thread_count), threads_(thread_count) {}

Trace::ThreadState& Trace::running() {
  const unsigned rank = thread_rank();
  if (rank != rank_) threads_[std::exchange(rank_, rank)].has_waited = true;
  return threads_[rank];
}

void Trace::start_thread(const void* stack_top) {
  running() = {reinterpret_cast<std::uintptr_t>(stack_top), {kNowhere}, false};
}

unsigned Trace::place_of(const ThreadState& thread, const void* code) {
  const unsigned caller = thread.calls.back();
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

void Trace::enter(const void* call) {
  ThreadState& thread = running();
  unsigned place = thread.calls.back();
  // Recursion comes back to the place of its first call.
  while (place != kNowhere && places[place].path.back() != call) place = places[place].caller;
  thread.calls.push_back(place == kNowhere ? place_of(thread, call) : place);
}

void Trace::leave() { running().calls.pop_back(); }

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

void Trace::stretch(unsigned length, const void* code) {
  const std::uint16_t place = place_of(running(), code);
  if (place == kNowhere) return;
  places[place].length = length;
  record({0, place, 0, Action::stretch, Space::global, 1, false});
}

void Trace::access(Action action, const void* pointer, std::size_t size, unsigned alignment,
                   const void* code) {
  const ThreadState& thread = running();
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  const auto stack = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (!size || address - stack < thread.stack_top - stack) return;
  const std::uint16_t index = place_of(thread, code);
  if (index == kNowhere) return;
  Place& place = places[index];
  const Region& region = place.region;
  if (!region.holds(address)) place.region = region_at(address);
  if (!region.is_counted) return;
  place.run = address == place.run_end && place.run_rank == rank_ ? place.run + 1 : 0;
  place.run_end = address + size;
  place.run_rank = rank_;
  place.walks |= place.run >= kLongestTile && region.space == Space::shared;
  // nvcc lays shared memory out itself, and so can tell which neighbours it may join.
  alignment = region.space == Space::shared ? kWidest : std::min(alignment, kWidest);
  record({address - region.skew, index, static_cast<std::uint16_t>(std::min(size, kLargestAccess)),
          action, region.space, static_cast<unsigned char>(alignment), false});
}

}  // namespace cuforge::counters
