#include <cuforge/device_libc.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

#include "device_heap.h"
#include "faults.h"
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

namespace device {

int print(int argument_count, const Format* format, ...) {
  if (!format->text) return -1;
  converge(format->site);  // a warp's lanes print one line each before any prints the next
  const Unwatched unwatched;
  std::va_list arguments, again;
  va_start(arguments, format);
  va_copy(again, arguments);
  std::string text(std::max(0, std::vsnprintf(nullptr, 0, format->text, arguments)), '\0');
  std::vsnprintf(text.data(), text.size() + 1, format->text, again);
  va_end(again);
  va_end(arguments);
  if (!flags.in_kernel) return static_cast<int>(std::fwrite(text.data(), 1, text.size(), stdout));
  add_output(text, format->site);
  return argument_count;
}

void* malloc(std::size_t size) {
  if (!flags.in_kernel) return std::malloc(size);
  const Unwatched unwatched;
  void* pointer = allocate_in_heap(size);
  if (pointer && observer) observer->heap_allocated(pointer, size);
  return pointer;
}

void free(void* pointer) {
  if (!flags.in_kernel) return std::free(pointer);
  {
    const Unwatched unwatched;
    if (observer) observer->heap_freed(pointer);
    if (!pointer || free_in_heap(pointer)) return;
  }
  fail_at_caller({700, "frees a pointer that is not from malloc in a kernel, or is freed already",
                  "Free each block once. Only the host can free memory from its cudaMalloc."});
}

std::clock_t clock() {
  if (!flags.in_kernel) return std::clock();
  return static_cast<std::clock_t>(static_cast<std::uint64_t>(seconds_now() * 1e9));
}

void __assert_fail(const char* condition, const char* file, unsigned line, const char* function) {
  if (!flags.in_kernel) {
    std::fprintf(stderr, "%s:%u: Assertion `%s' failed.\n", file, line, condition);
    std::abort();
  }
  const Site site{file, static_cast<int>(line)};
  converge(site, 0);
  std::fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
               file, line, function ? function : this_worker->grid->kernel->name, blockIdx.x,
               blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z, condition);
  converge(site, 1);  // so that the other lanes that failed get to say so
  fail_kernel(710, "");
}

void _wassert(const wchar_t* condition, const wchar_t* file, unsigned line) {
  __assert_fail(narrow(condition).c_str(), narrow(file).c_str(), line, nullptr);
}

}  // namespace device
}  // namespace cuforge
