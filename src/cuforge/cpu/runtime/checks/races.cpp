// Remembers who last touched each word of shared memory, and finds accesses that nothing orders.
#include <algorithm>
#include <cstring>

#include "block_state.h"

namespace cuforge::checks {

// Two reads are enough: of any two threads, one is not the thread that writes next.
struct Cell {
  Touch write, reads[2];
  Touch covered;  // a write that an atomic replaced, without ordering it for the other threads
};

struct SharedHistory {
  const BlockState* owner;
  unsigned shift = 2;  // a cell stands for a word, until an access takes part of one
  std::vector<Cell> cells{};
};

namespace {

bool is_ordered(const BlockState& block, const Touch& earlier, const Touch& later) {
  return block.ordering.comes_before(earlier.thread, earlier.time, later.thread) ||
         (earlier.is_atomic && later.is_atomic);
}

bool share_a_warp(const Touch& one, const Touch& other) {
  return one.thread / warpSize == other.thread / warpSize;
}

__attribute__((noinline)) void report_race(const Region& region, const Access& access,
                                           const Touch& earlier, bool earlier_writes,
                                           const Touch& later) {
  const bool in_warp = share_a_warp(earlier, later);
  if (!is_worth_a_look(later.code, static_cast<const char*>(earlier.code) + in_warp)) return;
  const auto verb = [](bool writes) { return writes ? " writes" : " reads"; };
  const auto flag = [](const char* name, bool value) {
    return std::string(",\"") + name + (value ? "\":true" : "\":false");
  };
  Record record{"race"};
  record.text = thread_text(earlier.thread) + " of " + block_text() + verb(earlier_writes) +
                " byte " + std::to_string(region.offset_of(access.address)) + " of " +
                region_text(region) + " and " + thread_text(later.thread) + verb(access.writes) +
                " it";
  record.stack = stack_from(later.code);
  record.other = {earlier.code};
  record.fields = flag("writes", access.writes) + flag("other_writes", earlier_writes) +
                  flag("in_warp", in_warp);
  write_record(record);
}

__attribute__((noinline)) void make_room(SharedHistory& history, std::size_t size, bool in_bytes) {
  if (in_bytes && history.shift) {
    std::vector<Cell> bytes(4 * history.cells.size());
    for (std::size_t at = 0; at < bytes.size(); ++at) bytes[at] = history.cells[at / 4];
    history.cells.swap(bytes);
    history.shift = 0;
  }
  history.cells.resize(std::max(history.cells.size(), (size >> history.shift) + 1));
}

void remember_read(const BlockState& block, Cell& cell, const Touch& touch) {
  auto& [first, second] = cell.reads;
  if (block.ordering.comes_before(first.thread, first.time, touch.thread)) {
    first = touch;
  } else if (share_a_warp(first, second) ||
             block.ordering.comes_before(second.thread, second.time, touch.thread)) {
    second = touch;
  }
}

// A plain write is the one to keep, since it races with atomics too.
void cover_write(const BlockState& block, Cell& cell) {
  if (!cell.write.is_atomic || cell.covered.time < block.ordering.barrier)
    cell.covered = cell.write;
}

void meet_write(BlockState& block, const Region& region, const Access& access, const Touch& earlier,
                const Touch& touch) {
  RivalWrite& rival = block.rival;
  if (access.reads || earlier.is_atomic || access.size > sizeof rival.before) {
    return report_race(region, access, earlier, true, touch);
  }
  rival = {&region, access, earlier, touch, {}};
  std::memcpy(rival.before, access.address, access.size);
}

}  // namespace

void settle_rival_write(BlockState& block) {
  const RivalWrite& rival = block.rival;
  const Region* region = std::exchange(block.rival.region, nullptr);
  if (region && std::memcmp(rival.before, rival.access.address, rival.access.size) != 0) {
    report_race(*region, rival.access, rival.earlier, true, rival.later);
  }
}

void watch_shared(BlockState& block, const Region& region, const Access& access) {
  SharedHistory& history = *region.history;
  if (history.owner != &block) return;
  if (access.writes && block.rival.region) settle_rival_write(block);
  const std::size_t offset = region.offset_of(access.address);
  const bool in_bytes = (offset | access.size) % 4;
  if ((in_bytes && history.shift) || history.cells.size() <= region.size >> history.shift) {
    make_room(history, region.size, in_bytes);
  }
  const Touch touch{access.code, block.ordering.now, access.is_atomic, thread_rank()};
  bool was_written = false;
  Cell* cell = history.cells.data() + (offset >> history.shift);
  for (const Cell* end = cell + (access.size >> history.shift); cell != end; ++cell) {
    was_written |= cell->write.time >= block.ordering.block_start;
    if (!is_ordered(block, cell->covered, touch)) {
      report_race(region, access, cell->covered, true, touch);
    }
    const bool follows_write = is_ordered(block, cell->write, touch);
    if (!access.writes) {
      if (!follows_write) report_race(region, access, cell->write, true, touch);
      remember_read(block, *cell, touch);
      continue;
    }
    if (!follows_write) meet_write(block, region, access, cell->write, touch);
    for (const Touch& read : cell->reads) {
      if (!is_ordered(block, read, touch)) report_race(region, access, read, false, touch);
    }
    if (access.is_atomic) cover_write(block, *cell);
    cell->write = touch;
  }
  if (access.reads && !was_written) unwritten_read(const_cast<Region&>(region), access);
}

Region* make_shared_region(const BlockState& block, std::size_t size, const char* name) {
  Region* region = make_region(size, Space::shared);
  if (!region) unsupported("more shared memory than this machine has room to check", {});
  region->name = name;
  region->history = new SharedHistory{&block};
  return region;
}

}  // namespace cuforge::checks
