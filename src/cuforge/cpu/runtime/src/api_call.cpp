#include "api_call.h"

#include <mutex>
#include <thread>

#include "observer.h"
#include "report.h"

namespace cuforge::api {
namespace {

struct Failure {
  cudaError_t error;
  std::string detail;
};

thread_local cudaError_t last_error = cudaSuccess;
thread_local cudaError_t last_error_in_kernel = cudaSuccess;
cudaError_t fault = cudaSuccess;
bool fault_has_shown = false;

std::mutex& api_lock() {
  static auto& lock = *new std::mutex;
  return lock;
}

cudaError_t& last() { return on_device() ? last_error_in_kernel : last_error; }

}  // namespace

void fail(cudaError_t error, const std::string& detail) { throw Failure{error, detail}; }

cudaError_t run_call(const Call& call, void (*body)(const void*), const void* closure) {
  const Locked locked;
  static const std::thread::id first_caller = std::this_thread::get_id();
  if (!on_device() && std::this_thread::get_id() != first_caller) another_thread_may_signal = true;
  if (fault_has_shown && call.needs_context) return last() = fault;
  try {
    body(closure);
    return cudaSuccess;
  } catch (const Failure& failure) {
    // A fault was logged when it happened.
    if (failure.error != fault && observer) {
      observer->call_failed(call, failure.error, failure.detail);
    } else if (failure.error != fault) {
      log_api_error(failure.error, cudaGetErrorName(failure.error), call.name, failure.detail,
                    call.site, call.kernel);
    }
    return last() = failure.error;
  }
}

Unlocked::Unlocked() { api_lock().unlock(); }
Unlocked::~Unlocked() { api_lock().lock(); }
Locked::Locked() { api_lock().lock(); }
Locked::~Locked() { api_lock().unlock(); }

void sleep_on(std::condition_variable& condition) {
  std::unique_lock<std::mutex> lock(api_lock(), std::adopt_lock);
  condition.wait(lock);
  lock.release();
}

void sleep_on(std::condition_variable& condition, std::chrono::microseconds limit) {
  std::unique_lock<std::mutex> lock(api_lock(), std::adopt_lock);
  condition.wait_for(lock, limit);
  lock.release();
}

void record_fault(const KernelFault& found, const Grid& grid) {
  if (!found.error || fault) return;
  fault = static_cast<cudaError_t>(found.error);
  log_api_error(fault, cudaGetErrorName(fault), "cudaLaunchKernel", found.reason, grid.config.site,
                grid.kernel->name);
}

cudaError_t device_fault() { return fault; }

void show_results() {
  if (on_device()) return;
  flush_device_output();
  if (!fault) return;
  fault_has_shown = true;
  fail(fault, "");
}

void reset_fault() {
  if (!fault) return;
  fault = cudaErrorDevicesUnavailable;
  fault_has_shown = true;
}

}  // namespace cuforge::api

cudaError_t cudaPeekAtLastError() {
  const cudaError_t error = cuforge::api::last();
  if (error && cuforge::observer) cuforge::observer->error_fetched();
  return error;
}

cudaError_t cudaGetLastError() {
  cudaPeekAtLastError();
  return std::exchange(cuforge::api::last(), cudaSuccess);
}

const char* cudaGetErrorName(cudaError_t error) {
  switch (error) {
#define CUFORGE_ERROR(name, number, text) \
  case name:                              \
    return #name;
#include <cuforge/error_list.h>
#undef CUFORGE_ERROR
  }
  return "unrecognized error code";
}

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
#define CUFORGE_ERROR(name, number, text) \
  case name:                              \
    return text;
#include <cuforge/error_list.h>
#undef CUFORGE_ERROR
  }
  return "unrecognized error code";
}
