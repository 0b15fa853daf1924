// Stream capture: a stream's work goes into a graph instead of its queue.
#include <algorithm>

#include "api_streams.h"

using namespace cuforge::api;

namespace {

const void* this_thread() {
  thread_local char anchor;
  return &anchor;
}

bool is_joined(const Capture& capture) {
  const Nodes& tail = capture.streams[0]->tail;
  const Nodes ends = leaves(capture.graph);
  return std::all_of(ends.begin(), ends.end(), [&](cudaGraphNode_t node) {
    return std::count(tail.begin(), tail.end(), node);
  });
}

}  // namespace

namespace cuforge::api {

std::vector<Capture*>& captures() {
  static auto& active = *new std::vector<Capture*>;
  return active;
}

void spoil(Capture& capture, cudaError_t error, const char* detail) {
  capture.spoiled = true;
  fail(error, detail);
}

void spoil(Capture& capture) {
  spoil(capture, cudaErrorStreamCaptureUnsupported,
        "the call is not allowed while a stream is being captured");
}

CUstream_st& usable(cudaStream_t handle) {
  CUstream_st& stream = resolve(handle);
  for (Capture* capture : captures()) {
    if (is_legacy(handle) && !(capture->streams[0]->flags & cudaStreamNonBlocking)) {
      spoil(*capture, cudaErrorStreamCaptureImplicit,
            "the default stream cannot be used while a blocking stream is being captured");
    }
  }
  require(!stream.capture || !stream.capture->spoiled, "an earlier error spoiled the capture",
          cudaErrorStreamCaptureInvalidated);
  return stream;
}

bool is_capturing(cudaStream_t stream) { return resolve(stream).capture; }

void forbid_in_capture() {
  for (Capture* capture : captures()) {
    const bool own = capture->thread == this_thread();
    if (capture->mode == cudaStreamCaptureModeGlobal ||
        (capture->mode == cudaStreamCaptureModeThreadLocal && own))
      spoil(*capture);
  }
}

}  // namespace cuforge::api

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  return call(__func__, [&] {
    require(!is_legacy(handle), "the default stream cannot be captured",
            cudaErrorStreamCaptureUnsupported);
    CUstream_st& stream = resolve(handle);
    require(!stream.capture, "the stream is being captured already", cudaErrorIllegalState);
    // Never freed, so that an event's stale pointer cannot match a later capture.
    stream.capture = new Capture{create_graph(), mode, this_thread(), {&stream}};
    captures().push_back(stream.capture);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  return call(__func__, [&] {
    CUstream_st& origin = resolve(handle);
    Capture* capture = origin.capture;
    given(graph) = nullptr;
    require(capture, "the stream is not being captured", cudaErrorIllegalState);
    require(capture->streams[0] == &origin, "the capture began on another stream",
            cudaErrorStreamCaptureUnmatched);
    const bool joined = is_joined(*capture);
    for (const cudaStream_t stream : std::exchange(capture->streams, {})) {
      stream->capture = nullptr;
      stream->tail.clear();
    }
    captures().erase(std::find(captures().begin(), captures().end(), capture));
    if (capture->spoiled || !joined) destroy_graph(capture->graph);
    require(!capture->spoiled, "an earlier error spoiled the capture",
            cudaErrorStreamCaptureInvalidated);
    require(joined, "a stream that joined the capture was not waited for",
            cudaErrorStreamCaptureUnjoined);
    *graph = capture->graph;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return call(__func__, [&] {
    const Capture* capture = resolve(stream).capture;
    given(status) = !capture           ? cudaStreamCaptureStatusNone
                    : capture->spoiled ? cudaStreamCaptureStatusInvalidated
                                       : cudaStreamCaptureStatusActive;
  });
}
