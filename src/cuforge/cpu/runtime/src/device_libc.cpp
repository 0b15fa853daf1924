// The C library as device code sees it.
#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

#include "addresses.h"
#include "device_heap.h"
#include "faults.h"
#include "formatting.h"
#include "observer.h"
#include "report.h"
#include "worker.h"

namespace cuforge {
namespace {

// A GPU's buffer would overflow and lose text; this one is written out early instead.
constexpr std::size_t kMostPendingBytes = 16 << 20;

// Kernels print into a buffer that the host sees only when it waits for them. It is kept in the
// order of launches and blocks, so that the output does not depend on the workers' timing.
struct Output {
  std::mutex mutex;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> by_block;
  std::size_t bytes = 0;
  Site first_site{};
  const char* first_kernel = nullptr;
};

void warn_of_lost_output();

Output& output() {
  static Output* const instance = [] {
    std::atexit(warn_of_lost_output);
    return new Output;
  }();
  return *instance;
}

void warn_of_lost_output() {
  if (output().bytes == 0) return;
  report({"kernel-output-lost", "warning",
          "what a kernel printed is lost, as on a GPU: the program ended without waiting for it",
          "Call cudaDeviceSynchronize() after the launch.", output().first_site,
          output().first_kernel});
}

void write_pending(Output& pending) {
  if (pending.by_block.empty()) return;
  for (const auto& [block, text] : pending.by_block)
    std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
  pending.by_block.clear();
  pending.bytes = 0;
}

void add_output(const std::string& text, Site site) {
  constexpr std::size_t kBytesOfAnEntry = 96;
  Output& pending = output();
  const std::lock_guard<std::mutex> lock(pending.mutex);
  if (pending.bytes == 0) {
    pending.first_site = site;
    pending.first_kernel = this_worker->grid->kernel->name;
  }
  std::string& entry = pending.by_block[{launch_number(), block_rank()}];
  pending.bytes += text.size() + (entry.empty() ? kBytesOfAnEntry : 0);
  entry += text;
  if (pending.bytes > kMostPendingBytes) write_pending(pending);
}

std::string narrow(const wchar_t* text) {
  std::string result;
  for (; *text; ++text) result += *text < 128 ? static_cast<char>(*text) : '?';
  return result;
}

}  // namespace

void flush_device_output() {
  const std::lock_guard<std::mutex> lock(output().mutex);
  write_pending(output());
}

}  // namespace cuforge

using namespace cuforge;

// Device code has null at the address `device_offset`.
extern "C" {

int cuforge_print(const char* format, const void* arguments, const Site& site) {
  if (!visible_address(format)) return -1;
  cuforge_converge(site);  // a warp's lanes print one line each before any prints the next
  const Formatted made = format_packed(format, static_cast<const char*>(arguments));
  add_output(made.text, site);
  return made.argument_count;
}

void* cuforge_malloc(std::size_t size) {
  void* pointer = allocate_in_heap(size);
  if (pointer && observer) observer->heap_allocated(pointer, size);
  return pointer ? pointer : real_address(pointer);
}

void cuforge_free(void* pointer) {
  if (!visible_address(pointer)) return;
  if (observer) observer->heap_freed(pointer);
  if (free_in_heap(pointer)) return;
  fail_at_caller({700, "frees a pointer that is not from malloc in a kernel, or is freed already",
                  "Free each block once. Only the host can free memory from its cudaMalloc."});
}

void cuforge_assert(const void* condition, const void* file, unsigned line, bool is_wide,
                    const char* function) {
  cuforge_converge({nullptr, static_cast<int>(line), UINT_MAX - 2});
  const auto text = [&](const void* given) {
    return is_wide ? narrow(static_cast<const wchar_t*>(given)) : static_cast<const char*>(given);
  };
  // Every lane of the warp that failed says so.
  const unsigned first = thread_rank() / warpSize * warpSize;
  unsigned lanes = flags.is_split ? this_worker->split.running_lanes(first / warpSize) : 0;
  for (lanes |= 1u << lane_id(); lanes; lanes &= lanes - 1) {
    const uint3 thread = index_of_thread(first + __builtin_ctz(lanes), blockDim);
    std::fprintf(stderr,
                 "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
                 text(file).c_str(), line,
                 visible_address(function) ? function : this_worker->grid->kernel->name, blockIdx.x,
                 blockIdx.y, blockIdx.z, thread.x, thread.y, thread.z, text(condition).c_str());
  }
  cuforge_converge({nullptr, static_cast<int>(line), UINT_MAX - 1});
  fail_kernel(710, "");
}
}
