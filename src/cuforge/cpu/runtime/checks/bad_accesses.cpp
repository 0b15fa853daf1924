// Judges and reports the accesses of kernels that are not plainly fine.
#include <algorithm>
#include <cstring>

#include "areas.h"
#include "block_state.h"
#include "pages.h"
#include "worker.h"

namespace cuforge::checks {
namespace {

constexpr std::size_t kNullPage = 1 << 16;

// What the kernel would have written stays unwritten, through no fault of its readers.
void excuse_arguments() {
  const Grid& grid = *this_worker->grid;
  const auto* const words = static_cast<const void* const*>(grid.arguments);
  for (std::size_t index = 0; index < grid.kernel->argument_bytes / sizeof *words; ++index) {
    if (Region* region = region_around(words[index])) region->is_excused = true;
  }
}

[[noreturn]] void stop_launch() {
  excuse_arguments();
  fail_kernel(0, "");  // no sticky error, so that later launches are checked too
}

// True at a thread's first bad access.
bool strays_first() {
  const Time start = block_state->ordering.block_start;
  return std::exchange(block_state->strayed[thread_rank()], start) != start;
}

std::string running_thread() { return thread_text(thread_rank()) + " of " + block_text(); }

std::string distance_text(std::uintptr_t address, std::uintptr_t start, std::size_t size) {
  if (address < start) return ", " + bytes_text(start - address) + " before the start of ";
  if (address < start + size) return " that reach past the end of ";
  if (address == start + size) return " just past the end of ";
  return ", " + bytes_text(address - start - size) + " past the end of ";
}

std::string span_name(const Span& span) {
  if (!span.name) return "an allocation";
  return *span.name ? std::string("`") + span.name + "`" : "a variable";
}

// Remembers the span that holds all of it, if kernels may use one that does.
bool allow(const void* address, std::size_t size) {
  BlockState& block = *block_state;
  const unsigned revision = span_revision;
  const std::optional<Span> span = span_near(as_number(address));
  if (!span || span->side == Side::host || !span->holds(as_number(address), size)) return false;
  if (block.revision != revision) std::fill_n(block.allowed, std::size(block.allowed), Span{});
  block.revision = revision;
  block.allowed_at(address) = *span;
  return true;
}

[[noreturn]] void refuse(const char* kind, const std::string& text, const void* code,
                         const Stack& allocated = {}) {
  if (strays_first()) write_record({kind, text, stack_from(code), allocated});
  stop_launch();
}

bool is_built_in(const Access& access) {
  const void* const variables[] = {&threadIdx, &blockIdx, &blockDim, &gridDim};
  return std::any_of(std::begin(variables), std::end(variables), [&](const void* start) {
    return Span{as_number(start), sizeof(dim3)}.holds(as_number(access.address), access.size);
  });
}

bool is_on_a_stack(std::uintptr_t address) {
  const Thread* const threads = this_worker->threads;
  return flags.has_fibers && std::any_of(threads, threads + volume(blockDim), [&](auto& thread) {
           return as_number(thread.stack_top) - address < kStackBytes;
         });
}

// The region that was meant, if an unsigned index went below 0.
const Region* region_before_wrap(const Access& access) {
  const auto* meant = static_cast<const char*>(access.address) - (access.size << 32);
  const Region* region = region_around(meant);
  return region && as_number(region->base) - as_number(meant) < kRedZone ? region : nullptr;
}

}  // namespace

std::string access_text(const Access& access) {
  const char* verb = !access.writes ? " reads " : access.reads ? " updates " : " writes ";
  return (flags.in_kernel ? running_thread() : "host code") + verb + bytes_text(access.size);
}

std::string region_text(const Region& region) {
  const std::string size = bytes_text(region.size);
  if (region.space != Space::shared) return "an allocation of " + size;
  if (region.name) return std::string("the shared `") + region.name + "` of " + size;
  return "the " + size + " of dynamic shared memory";
}

void outside_region(Region& region, const Access& access) {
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
  if (is_built_in(access) || allow(access.address, access.size)) return;
  const std::uintptr_t address = as_number(access.address);
  const std::string text = access_text(access);
  if (address < kNullPage) refuse("null", text + " through a null pointer", access.code);
  if (const std::optional<Span> span = span_near(address); span && span->side == Side::host) {
    refuse("host-copy", text + " through the host's address of " + span_name(*span), access.code);
  } else if (span) {
    const std::string where = distance_text(address, span->start, span->size) + span_name(*span);
    refuse("overrun", text + where + " of " + bytes_text(span->size), access.code);
  }
  if (const Region* region = region_before_wrap(access)) {
    refuse("wrapped-index", text + " far beyond " + region_text(*region), access.code,
           region->allocated);
  }
  if (is_on_a_stack(address)) refuse("foreign-local", text, access.code);
  if (is_among_areas(address)) refuse("outside-heap", text, access.code);
  refuse(is_readable(access.address) ? "host-pointer" : "wild",
         text + " of memory that is not the device's", access.code);
}

void outside_variable(const Access& access, const Span& variable, std::size_t count) {
  const auto offset = static_cast<std::ptrdiff_t>(as_number(access.address) - variable.start);
  const auto element = static_cast<std::ptrdiff_t>(count ? variable.size / count : 1);
  if (count && !variable.holds(as_number(access.address))) {
    const std::ptrdiff_t index = offset / element - (offset % element < 0);
    refuse("overrun",
           running_thread() + " uses index " + std::to_string(index) + " of " +
               span_name(variable) + ", which has " + std::to_string(count) + " elements",
           access.code);
  }
  refuse("overrun",
         running_thread() + " uses " + bytes_text(access.size) +
             distance_text(as_number(access.address), variable.start, variable.size) +
             span_name(variable) + " of " + bytes_text(variable.size),
         access.code);
}

void misaligned(const Access& access, unsigned alignment) {
  const Region* const region = region_around(access.address);
  std::uintptr_t start = region ? as_number(region->base) : 0;
  std::string memory = region ? region_text(*region) : "memory";
  if (const std::optional<Span> span =
          region ? std::nullopt : span_near(as_number(access.address))) {
    start = span->start;
    memory = span_name(*span);
  }
  const auto offset = static_cast<std::ptrdiff_t>(as_number(access.address) - start);
  refuse("misaligned",
         running_thread() + " uses byte " + std::to_string(offset) + " of " + memory +
             " as a type that needs a multiple of " + std::to_string(alignment),
         access.code, region ? region->allocated : Stack{});
}

void judge_call(const void* function, const void* code) {
  if (allow(function, 1)) return;
  refuse(is_in_image(function) ? "host-function" : "no-function", running_thread(), code);
}

// A table that is not the host's either is judged when it is read.
void judge_virtual_call(const void* table, const void* code) {
  if (!allow(table, 1) && is_in_image(table)) refuse("host-object", running_thread(), code);
}

void unwritten_read(Region& region, const Access& access) {
  if (block_state->strayed[thread_rank()] == block_state->ordering.block_start) return;
  const bool is_shared = region.space == Space::shared;
  if (is_shared ? !is_worth_a_look(access.code, &region) : region.is_excused.exchange(true)) return;
  Record record{is_shared ? "unwritten-shared" : "unwritten"};
  record.text = access_text(access) + " that nothing has written, at byte " +
                std::to_string(region.offset_of(access.address)) + " of " + region_text(region);
  record.stack = stack_from(access.code);
  record.other = region.allocated;
  if (is_shared) record.fields = ",\"variable\":" + json_text(region.name);
  write_record(record);
}

}  // namespace cuforge::checks
