#include "tally.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <mutex>
#include <string>

#include "addresses.h"
#include "api_allocations.h"
#include "code_addresses.h"
#include "sampling.h"
#include "warps.h"
#include "worker.h"

#ifndef _WIN32
#include <unistd.h>
#endif

const std::uintptr_t cuforge::device_offset = 0;

namespace cuforge::counters {
namespace {

// Launches of one kernel with about the same number of threads: only they stand for each other.
struct Series {
  LaunchConfig largest;
  std::uint64_t launches = 0;
  double threads = 0;
  double threads_stood_for = 0;
  std::uint64_t traced_launches = 0;
  std::uint64_t blocks = 0;
  std::uint64_t traced_blocks = 0;
  bool overflowed = false;
  CountsByPath counts{};
};

struct Copied {
  std::uint64_t count = 0, bytes = 0, pageable = 0;
};

struct Tally {
  std::mutex mutex;
  std::map<std::pair<const Kernel*, int>, Series> series;
  Copied copies[2][2];  // from the device or not, and to it
  // Launches run one at a time.
  std::atomic<std::uint64_t> launch{0};
  Series* current = nullptr;
  Sample sample;
  std::uint64_t blocks_to_come = 0;
  double first_write = 0, last_write = 0, seconds_writing = 0;
};

Tally& tally() {
  static auto& instance = *new Tally;
  return instance;
}

double thread_count(const LaunchConfig& config) {
  return static_cast<double>(volume(config.grid)) * volume(config.block);
}

template <class... Numbers>
std::string row(const char* name, Numbers... numbers) {
  return (std::string(name) + ... + ("\t" + std::to_string(numbers)));
}

std::string describe(const Kernel& kernel, const Series& series) {
  const dim3 grid = series.largest.grid, block = series.largest.block;
  std::string text =
      row("kernel", series.launches, series.traced_launches, series.blocks, series.traced_blocks,
          grid.x, grid.y, grid.z, block.x, block.y, block.z, series.largest.shared,
          kernel.static_shared, int{series.overflowed}, kernel.site.line);
  text = text + "\t" + kernel.name + "\t" + kernel.symbol + "\t" + kernel.site.file + "\n";
  for (const auto& [path, counts] : series.counts) {
    text += row("site", counts.length);
    for (const double value : counts.values) {
      // A whole number, since a program may have set a locale with decimal commas.
      text += row("", std::llround(value * series.threads / series.threads_stood_for));
    }
    for (const void* code : path) text += "\t" + hooks::portable_address(code);
    text += "\n";
  }
  return text;
}

void replace_file(const std::string& text) {
#ifdef _WIN32
  const wchar_t* folder = _wgetenv(L"CUFORGE_COUNTS");
  if (!folder) return;
  const std::wstring draft = folder + (L"\\" + std::to_wstring(GetCurrentProcessId()));
  std::FILE* file = _wfopen(draft.c_str(), L"wb");
  const auto publish = [&] {
    MoveFileExW(draft.c_str(), (draft + L".tsv").c_str(), MOVEFILE_REPLACE_EXISTING);
  };
#else
  const char* folder = std::getenv("CUFORGE_COUNTS");
  if (!folder) return;
  const std::string draft = folder + ("/" + std::to_string(getpid()));
  std::FILE* file = std::fopen(draft.c_str(), "wb");
  const auto publish = [&] { std::rename(draft.c_str(), (draft + ".tsv").c_str()); };
#endif
  if (!file) return;
  const bool is_whole = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (std::fclose(file) == 0 && is_whole) publish();
}

void write_counts(const Tally& all, bool is_final) {
  std::string text;
  for (const auto& [key, series] : all.series) text += describe(*key.first, series);
  for (const int from : {0, 1}) {
    for (const int to : {0, 1}) {
      const Copied& copied = all.copies[from][to];
      text += row("copies", from, to, copied.count, copied.bytes, copied.pageable) + "\n";
    }
  }
  replace_file(is_final ? text + "end\n" : text);
}

// For a program that crashes or is stopped. It may take a twentieth of the time.
void write_so_far(Tally& all, bool has_news) {
  const double start = seconds_now();
  if (!all.first_write) all.first_write = start;
  if (!has_news && start - all.last_write < 0.5) return;
  if (all.seconds_writing > 0.1 + (start - all.first_write) / 20) return;
  write_counts(all, false);
  all.last_write = seconds_now();
  all.seconds_writing += all.last_write - start;
}

void start_launch(Tally& all, const Grid& grid) {
  const double threads = thread_count(grid.config);
  const auto key = std::make_pair(grid.kernel, std::ilogb(threads));
  Series& series = all.series.try_emplace(key, Series{grid.config}).first->second;
  if (threads > thread_count(series.largest)) series.largest = grid.config;
  all.current = &series;
  all.sample = Sample(series.launches++, volume(grid.config.grid));
  all.blocks_to_come = all.sample.block_count();
  series.threads += threads;
  series.blocks += volume(grid.config.grid);
  series.traced_launches += all.blocks_to_come != 0;
  write_so_far(all, series.launches == 1);
}

void count_copy(const void* to, const void* from, std::size_t bytes) {
  const api::Allocation *source = api::find_allocation(from), *target = api::find_allocation(to);
  const std::lock_guard<std::mutex> lock(tally().mutex);
  Copied& copied = tally().copies[source && !source->is_host()][target && !target->is_host()];
  copied.count += 1;
  copied.bytes += bytes;
  if (!source || !target) copied.pageable += bytes;
}

// Before the program's own globals, whose constructors and destructors may launch and copy.
__attribute__((constructor(101))) void start_counting() {
  api::copy_observer = count_copy;
  std::atexit([] {
    const std::lock_guard<std::mutex> lock(tally().mutex);
    write_counts(tally(), true);
  });
}

}  // namespace

double block_starts(const Grid& grid) {
  Tally& all = tally();
  if (all.launch != launch_number()) {
    const std::lock_guard<std::mutex> lock(all.mutex);
    if (all.launch != launch_number()) start_launch(all, grid);
    all.launch = launch_number();
  }
  return all.sample.weight_of(block_rank());
}

void add_block(const Trace& trace, double weight) {
  const CountsByPath counted = count_warps(trace);
  Tally& all = tally();
  const std::lock_guard<std::mutex> lock(all.mutex);
  Series& series = *all.current;
  for (const auto& [path, counts] : counted) series.counts[path].add(counts, weight);
  series.threads_stood_for += weight * trace.events.size();
  series.traced_blocks += 1;
  series.overflowed |= trace.overflowed;
  write_so_far(all, --all.blocks_to_come == 0 && series.launches == 1);
}

}  // namespace cuforge::counters
