// Streams: how work gets into their queues, and the calls that wait for them.
#include "api_streams.h"

#include <algorithm>

#include "api_allocations.h"
#include "observer.h"
#include "report.h"

using namespace cuforge::api;

namespace {

using Streams = Handles<CUstream_st>;

constexpr int kGreatestPriority = -5;

CUstream_st& own_stream() {
  thread_local cudaStream_t stream = nullptr;
  if (!Streams::has(stream)) stream = Streams::add(new CUstream_st{make_queue(Ordering::blocking)});
  return *stream;
}

Marks unfinished(cudaStream_t handle) {
  const CUstream_st& stream = usable(handle);
  if (stream.capture) spoil(*stream.capture);
  return unfinished(stream.queue);
}

// A profile counts one launch at a time.
bool runs_at_once(const Work& work) {
  return copy_observer && work.type != cudaGraphNodeTypeEventRecord && !running_work_number();
}

void create_stream(cudaStream_t* stream, unsigned flags, int priority) {
  require(flags <= cudaStreamNonBlocking, "the flags are not valid");
  const auto queue = make_queue(flags ? Ordering::non_blocking : Ordering::blocking);
  given(stream) =
      Streams::add(new CUstream_st{queue, flags, std::clamp(priority, kGreatestPriority, 0)});
  if (cuforge::observer) cuforge::observer->handle_made(*stream, "stream");
}

cudaStreamAttrValue& attribute_of(cudaStream_t stream, cudaStreamAttrID attribute) {
  require(attribute == cudaStreamAttributeAccessPolicyWindow ||
              attribute == cudaStreamAttributeSynchronizationPolicy,
          "streams have no such attribute");
  return resolve(stream).attributes[attribute];
}

}  // namespace

namespace cuforge::api {

CUstream_st& resolve(cudaStream_t stream) {
  static auto& legacy = *new CUstream_st{make_queue(Ordering::legacy)};
  if (is_legacy(stream) || on_device()) return legacy;
  return stream == cudaStreamPerThread ? own_stream() : Streams::get(stream);
}

void perform(const Work& work) {
  if (work.run && (!device_fault() || work.runs_after_fault)) work.run();
}

void submit(cudaStream_t handle, Work&& work) {
  if (on_device()) {
    if (!work.run) return;
    may_differ(
        "A copy or fill from a kernel runs at once here, before the kernels that were launched "
        "ahead of it.",
        "Do it in a kernel, or run the program on a GPU.", {});
    return perform(work);
  }
  CUstream_st& stream = usable(handle);
  if (stream.capture) {
    stream.tail = {add_node(stream.capture->graph, stream.tail, std::move(work))};
    return;
  }
  // A wait lets another thread destroy the stream, so it is looked up again.
  if (make_room(stream.queue)) return submit(handle, std::move(work));
  if (work.stage) work = work.stage();
  const bool waits = work.host_waits == HostWaits::always, at_once = runs_at_once(work);
  const std::vector<cudaEvent_t> records = std::move(work.records);
  const std::uint64_t number = enqueue(stream.queue, std::move(work));
  if (!records.empty()) note_records(records, end_of(stream.queue), number);
  if (waits || at_once) finish({end_of(stream.queue)});
  if (waits) show_results();
}

void submit_synchronous(Work work) {
  if (work.host_waits != HostWaits::never) work.host_waits = HostWaits::always;
  work.stage = nullptr;
  submit(nullptr, std::move(work));
}

void wait_for_device() {
  finish_all_work();
  show_results();
}

cudaError_t call_to_poll(const char* name, const std::function<Marks()>& body) {
  bool is_ready = true;
  const cudaError_t error = call(name, [&] {
    is_ready = poll(body());
    if (is_ready) show_results();
  });
  return is_ready ? error : cudaErrorNotReady;
}

Work host_work(cudaHostFn_t function, void* data) {
  require(function, "the function is null");
  return {cudaGraphNodeTypeHost, [=] {
            flush_device_output();
            const Unlocked unlocked;
            function(data);
          }};
}

void reset_streams() {
  captures().clear();
  Streams::destroy_all();
  reset_events();
}

}  // namespace cuforge::api

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return call(__func__, [&] { create_stream(stream, 0, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return call(__func__, [&] { create_stream(stream, flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return call(__func__, [&] { create_stream(stream, flags, priority); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call(__func__, [&] {
    if (Capture* capture = Streams::get(stream).capture) {
      auto& streams = capture->streams;
      if (streams[0] == stream) spoil(*capture);
      streams.erase(std::find(streams.begin(), streams.end(), stream));
    }
    Streams::destroy(stream);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call(__func__, [&] {
    finish(unfinished(stream));
    show_results();
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call_to_poll(__func__, [&] { return unfinished(stream); });
}

cudaError_t cudaDeviceSynchronize() {
  if (cuforge::on_device())
    cuforge::unsupported("cudaDeviceSynchronize in a kernel, which CUDA 12 removed", {});
  return call(__func__, [] {
    if (!captures().empty()) spoil(*captures()[0]);
    wait_for_device();
  });
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return call(__func__, [&] { given(flags) = resolve(stream).flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return call(__func__, [&] { given(priority) = resolve(stream).priority; });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return call(__func__, [&] {
    if (least) *least = 0;
    if (greatest) *greatest = kGreatestPriority;
  });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue* value) {
  return call(__func__, [&] {
    if (attribute == cudaStreamAttributePriority) {
      resolve(stream).priority = std::clamp(given(value).priority, kGreatestPriority, 0);
    } else {
      attribute_of(stream, attribute) = given(value);
    }
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue* value) {
  return call(__func__, [&] {
    if (attribute == cudaStreamAttributePriority) {
      given(value).priority = resolve(stream).priority;
    } else {
      given(value) = attribute_of(stream, attribute);
    }
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return call(__func__, [&] {
    require(callback && flags == 0, "the callback is null, or the flags are not 0");
    if (Capture* capture = usable(stream).capture) spoil(*capture);
    Work work{cudaGraphNodeTypeHost, [=] {
                const cudaError_t status = device_fault();
                cuforge::flush_device_output();
                const Unlocked unlocked;
                callback(stream, status, data);
              }};
    work.runs_after_fault = true;
    submit(stream, std::move(work));
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return call(__func__, [&] { submit(stream, host_work(function, data)); });
}
