// What streams, events and stream capture know of each other.
#pragma once

#include "api_queues.h"

namespace cuforge::api {

struct Capture {
  cudaGraph_t graph;
  cudaStreamCaptureMode mode;
  const void* thread;
  std::vector<cudaStream_t> streams;  // the one that began it comes first
  bool spoiled = false;
};

}  // namespace cuforge::api

struct CUstream_st {
  std::shared_ptr<cuforge::api::Queue> queue;
  unsigned flags = 0;
  int priority = 0;
  cudaStreamAttrValue attributes[cudaLaunchAttributePriority] = {};
  cuforge::api::Capture* capture = nullptr;
  cuforge::api::Nodes tail = {};  // what the next captured node comes after
};

namespace cuforge::api {

// api_streams.cpp
inline bool is_legacy(cudaStream_t stream) { return !stream || stream == cudaStreamLegacy; }
CUstream_st& resolve(cudaStream_t stream);
// Returns cudaErrorNotReady, which is no error to remember, where the body's marks are not reached.
cudaError_t call_to_poll(const char* name, const std::function<Marks()>& body);

// api_events.cpp
// Has the events stand for the work at `mark`, which has this number.
void note_records(const std::vector<cudaEvent_t>& events, const Mark& mark, std::uint64_t number);
void reset_events();

// api_capture.cpp
std::vector<Capture*>& captures();
// The stream, checked for new work.
CUstream_st& usable(cudaStream_t stream);
[[noreturn]] void spoil(Capture& capture, cudaError_t error, const char* detail);
// For a call that is not allowed in the capture.
[[noreturn]] void spoil(Capture& capture);

}  // namespace cuforge::api
