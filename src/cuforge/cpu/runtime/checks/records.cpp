#include "records.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <set>

#include "code_addresses.h"
#include "worker.h"

namespace cuforge::checks {
namespace {

constexpr int kMostFrames = 48;
constexpr unsigned kLooks = 8;
constexpr std::size_t kMostRecords = 5000;

std::FILE* open_records() {
#ifdef _WIN32
  const wchar_t* name = _wgetenv(L"CUFORGE_CHECK_FILE");
  return name ? _wfopen(name, L"ab") : stderr;
#else
  const char* name = std::getenv("CUFORGE_CHECK_FILE");
  return name ? std::fopen(name, "ab") : stderr;
#endif
}

std::string json_stack(const Stack& stack) {
  std::string text;
  for (const void* code : stack) {
    text += (text.empty() ? "" : ",") + json_text(hooks::portable_address(code).c_str());
  }
  return "[" + text + "]";
}

std::string index_text(uint3 index, dim3 shape) {
  if (shape.y == 1 && shape.z == 1) return std::to_string(index.x);
  return "(" + std::to_string(index.x) + ", " + std::to_string(index.y) +
         (shape.z == 1 ? "" : ", " + std::to_string(index.z)) + ")";
}

}  // namespace

__thread bool is_busy;

Stack stack_from(const void* code) {
  const void* frames[kMostFrames];
  const void** end = frames + hooks::capture_callers(frames, kMostFrames);
  if (!code) return Stack(frames, end);
  const void** first = std::find(frames, end, code);
  return first == end ? Stack{code} : Stack(first, end);
}

void write_record(const Record& record) {
  static std::mutex& mutex = *new std::mutex;
  static auto& written = *new std::set<std::string>;
  static std::FILE* const file = open_records();
  const std::string place =
      std::string("{\"kind\":") + json_text(record.kind) +
      ",\"kernel\":" + json_text(record.kernel ? record.kernel : running_kernel()) +
      ",\"file\":" + json_text(record.site.file) + ",\"line\":" + std::to_string(record.site.line) +
      ",\"stack\":" + json_stack(record.stack) + ",\"other\":" + json_stack(record.other) +
      record.fields;
  const std::lock_guard<std::mutex> lock(mutex);
  if (!file || written.size() >= kMostRecords || !written.insert(place).second) return;
  std::fputs((place + ",\"text\":" + json_text(record.text.c_str()) + "}\n").c_str(), file);
  std::fflush(file);
}

bool is_worth_a_look(const void* code, const void* other) {
  struct Seen {
    std::uint64_t key;
    unsigned times;
  };
  static __thread Seen table[256];
  std::uint64_t key = 0;
  for (const void* part : {code, other, static_cast<const void*>(running_kernel())}) {
    key = (key ^ key >> 32 ^ reinterpret_cast<std::uintptr_t>(part)) * 0x9e3779b97f4a7c15;
  }
  Seen& seen = table[key >> 56];
  if (seen.key != key) seen = {key, 0};
  return seen.times < kLooks && ++seen.times;
}

std::string bytes_text(std::size_t count) {
  return std::to_string(count) + (count == 1 ? " byte" : " bytes");
}

std::string thread_text(unsigned rank) {
  return "thread " + index_text(index_of_thread(rank, blockDim), blockDim);
}

std::string block_text() { return "block " + index_text(blockIdx, gridDim); }

}  // namespace cuforge::checks
