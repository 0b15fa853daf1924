// What the runtime tells the library that `check` adds. A plain build has no observer.
#pragma once

#include <string>

#include "launch.h"

namespace cuforge {

struct Worker;

namespace api {
struct Allocation;
struct Call;
}  // namespace api

class Observer {
 public:
  // These come under the API's lock. The observer provides the memory, or null if there is none.
  virtual char* allocate(const api::Allocation& wanted) = 0;
  virtual void adopted(const api::Allocation& memory) = 0;
  virtual void release(const api::Allocation& memory) = 0;
  virtual void host_stores(const void* address) = 0;  // the pointer that an allocation gives
  virtual void handle_made(const void* handle, const char* kind) = 0;
  virtual void handle_destroyed(const void* handle) = 0;
  virtual void device_resets() = 0;
  virtual void module_loaded(const Module& module) = 0;
  virtual void call_failed(const api::Call& call, int error, const std::string& detail) = 0;
  virtual void timed_too_early() = 0;  // by cudaEventElapsedTime, before an event is reached
  virtual void launching(const Grid& grid) = 0;

  // By cudaGetLastError or cudaPeekAtLastError.
  virtual void error_fetched() = 0;
  // `from` is null for a fill.
  virtual void copied(void* to, const void* from, std::size_t size) = 0;

  // These come from a worker.
  virtual void heap_allocated(const void* memory, std::size_t size) = 0;
  virtual void heap_freed(const void* memory) = 0;
  virtual void block_starts() = 0;
  virtual void barrier_opens(const Worker& worker) = 0;
  virtual void lanes_met(unsigned warp, unsigned lanes) = 0;
  virtual void warps_met(unsigned first_warp, unsigned count) = 0;
  // Memory of `size` bytes for a __shared__ variable in this worker's blocks.
  virtual void* shared_memory(const DeviceVariable& variable, std::size_t size) = 0;

 protected:
  ~Observer() = default;
};

extern Observer* observer;

}  // namespace cuforge
