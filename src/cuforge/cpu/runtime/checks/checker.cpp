// Hears what the runtime does, from before the program's first constructor to after its last
// destructor.
#include <cstdlib>
#include <map>

#include "addresses.h"
#include "api_allocations.h"
#include "barriers.h"
#include "block_state.h"
#include "observer.h"
#include "variables.h"

namespace cuforge::checks {

__thread BlockState* block_state;

namespace {

__thread std::size_t last_failure;

class Checker final : public Observer {
 public:
  char* allocate(const api::Allocation& wanted) override {
    const Space host_space = wanted.is_managed() ? Space::managed : Space::pinned;
    Region* region =
        make_region(wanted.size, wanted.kind == api::Memory::device ? Space::device : host_space);
    if (!region) return nullptr;
    region->allocated = stack_from();
    regions_[region->base] = region;
    return region->base;
  }

  void adopted(const api::Allocation& memory) override {
    if (regions_.count(memory.base)) return;
    if (memory.kind != api::Memory::symbol) {
      return add_span({as_number(memory.base), memory.size, memory.name});
    }
    if (const auto variable = variable_on_device(memory.base)) {
      add_span({as_number(variable->shadow), memory.size, memory.name, Side::host});
    }
  }

  void module_loaded(const Module& module) override {
    for (const DeviceVariable* const* each = module.variables; *each; ++each) {
      const DeviceVariable& variable = **each;
      if (variable.space >= cuforge::Space::managed) continue;
      const bool is_padded = variable.space == cuforge::Space::device;
      add_span({as_number(variable.address), variable.size, variable.name, Side::device,
                is_padded ? kVariablePadding : kVariableGap});
    }
  }

  void release(const api::Allocation& memory) override {
    const auto entry = regions_.extract(memory.base);
    entry ? free_region(*entry.mapped()) : remove_span(memory.base);
  }

  void host_stores(const void* address) override {
    watch_host(address, sizeof address, true, nullptr);
  }

  void handle_made(const void* handle, const char* kind) override {
    handles_[handle] = {"undestroyed", kind, stack_from()};
  }

  void handle_destroyed(const void* handle) override { handles_.erase(handle); }

  void device_resets() override {
    if (api::device_fault()) return;                             // after which nothing can be freed
    std::map<Stack, std::pair<std::size_t, std::size_t>> leaks;  // their number, and their bytes
    for (const auto& [base, region] : regions_) {
      if (api::find_allocation(base)->in_graph) continue;
      ++leaks[region->allocated].first;
      leaks[region->allocated].second += region->size;
    }
    for (const auto& [stack, total] : leaks) {
      Record record{"leak", "", stack};
      record.fields =
          ",\"count\":" + std::to_string(total.first) + ",\"size\":" + std::to_string(total.second);
      write_record(record);
    }
    for (const auto& [handle, record] : std::exchange(handles_, {})) write_record(record);
  }

  void call_failed(const api::Call& call, int error, const std::string& detail) override {
    Record record{"failed-call", detail, stack_from(), {}, call.site, call.kernel};
    record.fields = ",\"call\":" + json_text(call.name) +
                    ",\"error\":" + json_text(cudaGetErrorName(static_cast<cudaError_t>(error)));
    last_failure = failures_.try_emplace({record.stack, error}, failures_.size()).first->second;
    record.fields += ",\"number\":" + std::to_string(last_failure);
    write_record(record);
  }

  void timed_too_early() override { write_record({"not-ready", "", stack_from()}); }

  void error_fetched() override {
    const Busy busy;
    Record record{"fetched"};
    record.fields = ",\"number\":" + std::to_string(last_failure);
    write_record(record);
  }

  void launching(const Grid&) override {
    if (!std::exchange(has_launched_, true)) write_record({"launched"});
  }

  void copied(void* to, const void* from, std::size_t size) override {
    carry_marks(to, from, size);
  }

  void heap_allocated(const void* memory, std::size_t size) override {
    add_span({as_number(memory), size, nullptr, Side::device, kHeapGap});
  }

  void heap_freed(const void* memory) override { remove_span(memory); }

  void block_starts() override {
    if (!block_state) block_state = new BlockState();
    BlockState& block = *block_state;
    block.rival.region = nullptr;
    block.ordering.block_start = block.ordering.barrier = ++block.ordering.now;
    block.ended = 0;
  }

  void barrier_opens(const Worker& worker) override {
    settle_rival_write(*block_state);
    judge_barrier(worker);
    block_state->ordering.barrier = ++block_state->ordering.now;
  }

  void lanes_met(unsigned warp, unsigned lanes) override {
    block_state->ordering.meet_lanes(warp, lanes);
  }

  void warps_met(unsigned first_warp, unsigned count) override {
    block_state->ordering.meet_warps(first_warp, count);
  }

  void* shared_memory(const DeviceVariable& variable, std::size_t size) override {
    const bool is_dynamic = variable.space == cuforge::Space::dynamic_shared;
    Region*& region = block_state->shared[is_dynamic ? nullptr : &variable];
    if (!region) {
      region = is_dynamic ? make_shared_region(*block_state, kMaxSharedPerBlock, nullptr)
                          : make_shared_region(*block_state, size, variable.name);
    }
    region->size = size;
    return region->base;
  }

 private:
  std::map<const void*, Region*> regions_;
  std::map<const void*, Record> handles_;
  std::map<std::pair<Stack, int>, std::size_t> failures_;  // numbered
  bool has_launched_ = false;
};

__attribute__((constructor(101))) void start_checking() {
  observer = new Checker;
  write_record({"started"});
  watch_host_crashes();
  std::atexit([] { api::query("exit", [] { observer->device_resets(); }); });
}

}  // namespace
}  // namespace cuforge::checks

const std::uintptr_t cuforge::device_offset = 0;
