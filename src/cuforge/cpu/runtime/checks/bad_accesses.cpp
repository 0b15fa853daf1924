// Judges and reports the accesses of kernels that are not plainly fine.
#include <algorithm>
#include <cstring>

#include "api_allocations.h"
#include "block_state.h"
#include "checked.h"
#include "image.h"
#include "worker.h"

namespace cuforge::checks {
namespace {

constexpr std::size_t kNullPage = 1 << 16;
constexpr std::size_t kUsualStack = 8 << 10;  // above a launch, this much is surely stack
constexpr std::size_t kNear = 4096;  // to a variable or an argument, for it to be the one meant

std::vector<std::uintptr_t> argument_words(const Grid& grid) {
  std::vector<std::uintptr_t> words(grid.body_size / sizeof(void*));
  if (!words.empty()) std::memcpy(words.data(), grid.body, words.size() * sizeof(void*));
  return words;
}

// The last __device__ variable that the host passed by its own address, and to which launch.
std::atomic<std::uintptr_t> passed_variable{0};
std::atomic<const void*> passed_to{nullptr};

std::atomic<std::uintptr_t> launching_stack{0};

bool is_near_argument(std::uintptr_t address) {
  const auto words = argument_words(*this_worker->grid);
  return std::any_of(words.begin(), words.end(), [&](auto word) { return address - word < kNear; });
}

// Not all that Thrust takes from the heap is listed.
bool may_be_of_thrust(std::uintptr_t address, const Placed& placed) {
  if (!api::trusts_host_pointers || address - launching_stack < kUsualStack) return false;
  return placed.segment == Segment::none || api::has_unlisted_symbols;
}

// What the kernel would have written stays unwritten, through no fault of its readers.
void excuse_arguments() {
  for (const std::uintptr_t word : argument_words(*this_worker->grid)) {
    if (Region* region = region_around(reinterpret_cast<void*>(word))) region->is_excused = true;
  }
}

[[noreturn]] void stop_launch() {
  flags.unwatched = true;
  excuse_arguments();
  fail_kernel(0, "");  // no sticky error, so that later launches are checked too
}

// True at a thread's first bad access.
bool strays_first() {
  const Time start = block_state->ordering.block_start;
  return std::exchange(block_state->strayed[thread_rank()], start) != start;
}

std::string distance_text(std::uintptr_t address, std::uintptr_t start, std::size_t size) {
  if (address < start) return ", " + bytes_text(start - address) + " before the start of ";
  if (address < start + size) return " that reach past the end of ";
  if (address == start + size) return " just past the end of ";
  return ", " + bytes_text(address - start - size) + " past the end of ";
}

void allow(const Span& span, unsigned revision) {
  BlockState& block = *block_state;
  if (block.revision != revision) std::fill_n(block.allowed, std::size(block.allowed), Span{});
  block.revision = revision;
  block.allowed[block.next_allowed++ % std::size(block.allowed)] = span;
}

[[noreturn]] void refuse(const char* kind, const Access& access, const std::string& where) {
  if (strays_first()) write_record({kind, access_text(access) + where, stack_from(access.code)});
  stop_launch();
}

[[noreturn]] void refuse_overrun(const Access& access, const Span& span) {
  const std::string name = span.name ? std::string("`") + span.name + "`" : "an allocation";
  refuse("overrun", access,
         distance_text(as_number(access.address), span.start, span.size) + name + " of " +
             bytes_text(span.size));
}

}  // namespace

std::string access_text(const Access& access) {
  const char* verb = !access.writes ? " reads " : access.reads ? " updates " : " writes ";
  const std::string who =
      flags.in_kernel ? thread_text(thread_rank()) + " of " + block_text() : "host code";
  return who + verb + bytes_text(access.size);
}

std::string region_text(const Region& region) {
  const std::string size = bytes_text(region.size);
  if (region.space != Space::shared) return "an allocation of " + size;
  if (region.name) return std::string("the shared `") + region.name + "` of " + size;
  return "the " + size + " of dynamic shared memory";
}

void note_arguments(const Grid& grid) {
  launching_stack = as_number(__builtin_frame_address(0));
  for (const std::uintptr_t word : argument_words(grid)) {
    const api::Allocation* found = api::find_allocation(reinterpret_cast<void*>(word));
    if (!found || !found->is_shadow() || as_number(found->base) != word) continue;
    passed_variable = word;
    passed_to = grid.kernel;
    ++span_revision;
    return;
  }
  passed_to = nullptr;
}

void outside_region(Region& region, const Access& access) {
  const Busy busy;
  if (strays_first() && is_worth_a_look(access.code)) {
    const bool is_dynamic = region.space == Space::shared && !region.name;
    const std::string where = region.is_freed ? " of freed memory, once "
                                              : distance_text(as_number(access.address),
                                                              as_number(region.base), region.size);
    const char* kind = region.is_freed ? "freed"
                       : is_dynamic    ? "dynamic-overrun"
                       : region.name   ? "shared-overrun"
                                       : "overrun";
    write_record({kind, access_text(access) + where + region_text(region), stack_from(access.code),
                  region.allocated});
  }
  if (access.writes) region.is_excused = true;  // the write was meant for another place in it
  const Span harmless{as_number(region.base) - kRedZone, region.size + 2 * kRedZone};
  if (region.is_freed || !harmless.holds(as_number(access.address), access.size)) stop_launch();
}

void outside_all_regions(const Access& access) {
  const Busy busy;
  const unsigned revision = span_revision;
  const std::uintptr_t address = as_number(access.address);
  const Grid& grid = *this_worker->grid;
  if (address < kNullPage) refuse("null", access, " through a null pointer");
  const std::optional<Span> span = span_before(address);
  if (span && span->holds(address)) {
    if (!span->holds(address, access.size)) refuse_overrun(access, *span);
    if (passed_to == grid.kernel && passed_variable == span->start) {
      refuse("host-copy", access,
             std::string(" through the host's address of `") + span->name + "`");
    }
    return allow(*span, revision);
  }
  if (span && address - span->start < span->size + span->red_zone) refuse_overrun(access, *span);
  if (Span{as_number(grid.body), grid.body_size}.holds(address, access.size)) return;
  const Placed placed = find_segment(address);
  const Span itself{address, access.size};
  if (placed.segment == Segment::of_this_thread) return allow(placed.span, revision);
  const bool was_passed = is_near_argument(address);
  if (placed.segment == Segment::constants || placed.segment == Segment::code) {
    // Literals, constant tables and vtables, unless the host passed them.
    if (!was_passed && !access.writes) return allow(placed.span, revision);
    if (span && span->name && address - span->start < span->size + kNear && !access.writes) {
      return allow(itself, revision);
    }
  } else if (may_be_of_thrust(address, placed)) {
    return allow(itself, revision);
  } else if (!kKnowsSegments || (api::has_unlisted_symbols && placed.segment != Segment::none)) {
    if (!was_passed) return allow(itself, revision);
  }
  if (span && address - span->start < span->size + kNear) {
    const auto words = argument_words(grid);
    const auto lies_between = [&](auto word) {
      return word >= span->start + span->size && word <= address;
    };
    if (std::none_of(words.begin(), words.end(), lies_between)) refuse_overrun(access, *span);
  }
  refuse(was_passed || placed.segment != Segment::none ? "host-pointer" : "wild", access,
         " of memory that is not the device's");
}

void unwritten_read(Region& region, const Access& access) {
  if (block_state->strayed[thread_rank()] == block_state->ordering.block_start) return;
  const bool is_shared = region.space == Space::shared;
  if (is_shared ? !is_worth_a_look(access.code, &region) : region.is_excused.exchange(true)) return;
  const Busy busy;
  Record record{is_shared ? "unwritten-shared" : "unwritten"};
  record.text = access_text(access) + " that nothing has written, at byte " +
                std::to_string(region.offset_of(access.address)) + " of " + region_text(region);
  record.stack = stack_from(access.code);
  record.other = region.allocated;
  if (is_shared) record.fields = ",\"variable\":" + json_text(region.name);
  write_record(record);
}

void allow_variable(const volatile void* address, std::size_t size, const char* name) {
  static __thread const volatile void* last;
  if (std::exchange(last, address) != address) add_span({as_number(address), size, name});
}

void index_is_outside(const char* name, long long index, std::size_t count) {
  if (!flags.in_kernel) return;
  const Busy busy;
  if (strays_first()) {
    write_record({"overrun",
                  thread_text(thread_rank()) + " of " + block_text() + " uses index " +
                      std::to_string(index) + " of `" + name + "`, which has " +
                      std::to_string(count) + " elements",
                  stack_from(__builtin_return_address(0))});
  }
  stop_launch();
}

}  // namespace cuforge::checks

// The compiler calls this under -fsanitize=alignment.
extern "C" void __ubsan_handle_type_mismatch_v1(void* data, void* address) {
  using namespace cuforge::checks;
  struct Mismatch {
    const char* file;
    unsigned line, column;
    const void* type;
    unsigned char log_alignment;
  };
  const std::size_t alignment = std::size_t{1} << static_cast<Mismatch*>(data)->log_alignment;
  // Local arrays live in a GPU's registers, where they have no alignment.
  const Region* region = cuforge::flags.in_kernel ? region_around(address) : nullptr;
  if (!region || cuforge::as_number(address) % alignment == 0) return;
  const Busy busy;
  if (strays_first()) {
    const auto offset = static_cast<std::ptrdiff_t>(region->offset_of(address));
    write_record({"misaligned",
                  thread_text(cuforge::thread_rank()) + " of " + block_text() + " uses byte " +
                      std::to_string(offset) + " of " + region_text(*region) +
                      " as a type that needs a multiple of " + std::to_string(alignment),
                  stack_from(__builtin_return_address(0)), region->allocated});
  }
  stop_launch();
}
