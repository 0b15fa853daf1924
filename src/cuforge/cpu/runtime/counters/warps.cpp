// Unoptimised code lies in the order of its source. So the lanes that stand earliest go first, and
// the others wait for them where the paths meet, as on a GPU.
#include "warps.h"

#include <algorithm>
#include <numeric>

namespace cuforge::counters {
namespace {

class WarpReplay {
 public:
  WarpReplay(const Trace& trace, const std::vector<unsigned>& order, unsigned first_thread)
      : trace_(trace),
        order_(order),
        first_(first_thread),
        lanes_(std::min<std::size_t>(kLanes, trace.events.size() - first_thread)),
        counts_(trace.places.size()),
        is_cut_(trace.places.size()),
        combiner_([this](const WarpAccess& request) { count_request(request); }) {
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      const std::vector<Event>& events = trace.events[first_ + lane];
      next_[lane] = events.data();
      end_[lane] = events.data() + events.size();
    }
  }

  void add_to(std::vector<Counts>& totals) {
    while (const Event* event = earliest()) step(*event);
    combiner_.flush();
    for (unsigned place = 0; place < counts_.size(); ++place) {
      if (counts_[place].values[Counts::steps]) add_whole(place, totals[place]);
    }
  }

 private:
  const Event* earliest() const {
    const Event* found = nullptr;
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      if (next_[lane] == end_[lane]) continue;
      if (!found || order_[next_[lane]->place] < order_[found->place]) found = next_[lane];
    }
    return found;
  }

  void step(const Event& event) {
    WarpAccess access{event.place,     event.space, event.action == Action::store, 0, event.size,
                      event.alignment, {}};
    bool follows_wait = false;
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      if (next_[lane] == end_[lane] || next_[lane]->place != event.place) continue;
      const Event& own = *next_[lane];
      if (own.action == Action::cut) {
        is_cut_[event.place] = true;
      } else if (own.action != event.action || own.space != event.space || own.size != event.size) {
        continue;
      }
      access.lanes |= 1u << lane;
      access.addresses[lane] = own.address;
      follows_wait |= own.follows_wait;
      ++next_[lane];
    }
    if (follows_wait) combiner_.flush();
    if (is_cut_[event.place]) return;
    Counts& counts = counts_[event.place];
    counts.values[Counts::steps] += 1;
    counts.values[Counts::lane_steps] += __builtin_popcount(access.lanes);
    if (event.action == Action::stretch) return;
    if (trace_.places[event.place].walks) {
      access.alignment = std::min(access.alignment, access.size & -access.size);
    }
    combiner_.add(access);
  }

  void count_request(const WarpAccess& request) {
    const Cost cost = cost_of(request);
    const unsigned kind = 2 * (request.space == Space::shared) + request.is_store;
    double* traffic = &counts_[request.place].values[Counts::traffic + 3 * kind];
    traffic[0] += 1;
    traffic[1] += cost.transactions;
    traffic[2] += cost.ideal;
  }

  // The visits that were not kept are taken to be like those that were.
  void add_whole(unsigned place, Counts& total) const {
    double all = 0, most = 0;
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      const double visits = visit_count(trace_.places[place].visits[first_ + lane]);
      all += visits;
      most = std::max(most, visits);
    }
    Counts whole;
    whole.add(counts_[place], all / counts_[place].values[Counts::lane_steps]);
    // A warp stays in a loop as long as any of its lanes does.
    whole.values[Counts::steps] = std::max(whole.values[Counts::steps], most);
    whole.length = trace_.places[place].length;
    total.add(whole, 1);
  }

  const Trace& trace_;
  const std::vector<unsigned>& order_;
  const unsigned first_, lanes_;
  const Event* next_[kLanes];
  const Event* end_[kLanes];
  std::vector<Counts> counts_;
  std::vector<bool> is_cut_;
  Combiner combiner_;
};

std::vector<unsigned> order_in_code(const std::vector<Place>& places) {
  std::vector<unsigned> sorted(places.size()), order(places.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::sort(sorted.begin(), sorted.end(),
            [&](unsigned a, unsigned b) { return places[a].path < places[b].path; });
  for (unsigned rank = 0; rank < sorted.size(); ++rank) order[sorted[rank]] = rank;
  return order;
}

}  // namespace

CountsByPath count_warps(const Trace& trace) {
  const std::vector<unsigned> order = order_in_code(trace.places);
  std::vector<Counts> totals(trace.places.size());
  for (unsigned first = 0; first < trace.events.size(); first += kLanes) {
    WarpReplay(trace, order, first).add_to(totals);
  }
  CountsByPath found;
  for (unsigned place = 0; place < totals.size(); ++place) {
    if (totals[place].values[Counts::steps]) found[trace.places[place].path] = totals[place];
  }
  return found;
}

}  // namespace cuforge::counters
