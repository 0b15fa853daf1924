#include "spans.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "records.h"

namespace cuforge::checks {

std::atomic<unsigned> span_revision{1};
Span device_variables;

namespace {

struct Spans {
  std::mutex mutex;
  std::map<std::uintptr_t, Span> by_start;
};

Spans& spans() {
  static Spans* const instance = new Spans;
  return *instance;
}

}  // namespace

void add_span(const Span& span) {
  const Busy busy;
  const std::lock_guard<std::mutex> lock(spans().mutex);
  auto& all = spans().by_start;
  // What it overlaps was freed unseen.
  all.erase(all.lower_bound(span.start), all.lower_bound(span.start + span.size));
  all[span.start] = span;
  if (!span.name || span.side == Side::both) return;
  Span& hull = device_variables;
  const std::uintptr_t end = std::max(hull.start + hull.size, span.start + span.size);
  hull.start = hull.size ? std::min(hull.start, span.start) : span.start;
  hull.size = end - hull.start;
}

void remove_span(const void* start) {
  const Busy busy;
  const std::lock_guard<std::mutex> lock(spans().mutex);
  if (spans().by_start.erase(as_number(start))) ++span_revision;
}

std::optional<Span> span_near(std::uintptr_t address) {
  const Busy busy;
  const std::lock_guard<std::mutex> lock(spans().mutex);
  const auto after = spans().by_start.upper_bound(address);
  if (after == spans().by_start.begin()) return std::nullopt;
  const Span& before = std::prev(after)->second;
  if (before.holds(address)) return before;
  const std::uintptr_t beyond = address - before.start - before.size;
  if (beyond >= before.gap) return std::nullopt;
  const bool is_nearer = after != spans().by_start.end() && after->first - address < beyond;
  return is_nearer ? after->second : before;
}

Span stretch_between_spans(std::uintptr_t address) {
  const Busy busy;
  const std::lock_guard<std::mutex> lock(spans().mutex);
  const auto& all = spans().by_start;
  const auto after = all.upper_bound(address);
  const std::uintptr_t end = after == all.end() ? UINTPTR_MAX : after->first;
  if (after == all.begin()) return {0, end};
  const Span& before = std::prev(after)->second;
  return {before.start + before.size, end - before.start - before.size};
}

}  // namespace cuforge::checks
