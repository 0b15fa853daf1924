// What every call of the runtime API shares: one lock, the error rules, and handles.
#pragma once

#include <cuda_runtime_api.h>

#include <chrono>
#include <condition_variable>
#include <set>
#include <string>

#include "grid.h"
#include "observer.h"

namespace cuforge::api {

// Ends the call with this error.
[[noreturn]] void fail(cudaError_t error, const std::string& detail);

inline void require(bool condition, const char* detail, cudaError_t error = cudaErrorInvalidValue) {
  if (!condition) fail(error, detail);
}

template <class T>
T& given(T* pointer) {
  require(pointer, "a required pointer is null");
  return *pointer;
}

inline void require_device(int device) {
  require(device == 0, "the only device is number 0", cudaErrorInvalidDevice);
}

struct Call {
  const char* name;
  bool needs_context = true;  // so that it fails after a kernel's fault
  Site site = {};
  const char* kernel = nullptr;
};

cudaError_t run_call(const Call& call, void (*body)(const void*), const void* closure);

// Runs `body` under the lock. A failure is logged, and becomes the thread's last error.
template <class Body>
cudaError_t call(const Call& what, const Body& body) {
  return run_call(what, [](const void* closure) { (*static_cast<const Body*>(closure))(); }, &body);
}

template <class Body>
cudaError_t call(const char* name, const Body& body) {
  return call(Call{name}, body);
}

template <class Body>
cudaError_t query(const char* name, const Body& body) {
  return call(Call{name, false}, body);
}

// Lets go of the lock while the user's code runs, since that may call the API.
struct Unlocked {
  Unlocked();
  ~Unlocked();
};

// Takes the lock outside a call.
struct Locked {
  Locked();
  ~Locked();
};

// These let go of the lock until they return.
void sleep_on(std::condition_variable& condition);
void sleep_on(std::condition_variable& condition, std::chrono::microseconds limit);

// Whether a host thread might end a kernel's wait while another waits for that kernel: the program
// has pinned memory, or calls the API from several threads.
inline bool another_thread_may_signal = false;

// A GPU runs behind the host, so a kernel's fault shows only once the host waits.
void record_fault(const KernelFault& fault, const Grid& grid);
cudaError_t device_fault();
// Ends a wait: writes what kernels have printed, and fails if one has faulted.
void show_results();
// A reset does not cure a fault: the process has lost the device.
void reset_fault();

// The objects of one type that the program has made and not destroyed.
template <class T>
class Handles {
 public:
  static T* add(T* object) {
    live().insert(object);
    return object;
  }

  static bool has(const T* handle) { return live().count(handle); }

  static T& get(const T* handle, cudaError_t error = cudaErrorInvalidResourceHandle) {
    require(has(handle), "the handle was never created, or has been destroyed", error);
    return *const_cast<T*>(handle);
  }

  static void destroy(const T* handle, cudaError_t error = cudaErrorInvalidResourceHandle) {
    T* object = &get(handle, error);
    live().erase(handle);
    if (observer) observer->handle_destroyed(handle);
    delete object;
  }

  static void destroy_all() {
    while (!live().empty()) destroy(static_cast<const T*>(*live().begin()));
  }

 private:
  // Never destroyed, like all of the API's state: destructors of globals call the API.
  static std::set<const void*>& live() {
    static auto& objects = *new std::set<const void*>;
    return objects;
  }
};

}  // namespace cuforge::api
