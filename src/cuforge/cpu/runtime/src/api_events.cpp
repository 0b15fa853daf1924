// Events: places in a stream that the host and other streams can wait for, and time.
#include <algorithm>

#include "api_streams.h"
#include "observer.h"
#include "report.h"

using namespace cuforge::api;

struct CUevent_st {
  unsigned flags;
  // These three are of its latest record.
  Mark mark = {};
  std::uint64_t work_number = 0;
  Clock::time_point time = {};
  Capture* capture = nullptr;
  Nodes tail = {};
};

namespace {

using Events = Handles<CUevent_st>;

// Null once the capture that the event was recorded in has ended.
Capture* capture_of(const CUevent_st& event) {
  return std::count(captures().begin(), captures().end(), event.capture) ? event.capture : nullptr;
}

Marks unfinished(cudaEvent_t event) {
  if (Capture* capture = capture_of(Events::get(event))) {
    spoil(*capture, cudaErrorCapturedEvent, "the event was recorded in a capture");
  }
  return event->mark.is_reached() ? Marks{} : Marks{event->mark};
}

void create_event(cudaEvent_t* event, unsigned flags) {
  require(flags < 8 && (!(flags & cudaEventInterprocess) || flags & cudaEventDisableTiming),
          "the flags are not valid");
  given(event) = Events::add(new CUevent_st{flags});
  if (cuforge::observer) cuforge::observer->handle_made(*event, "event");
}

void record(cudaEvent_t handle, cudaStream_t stream_handle) {
  CUevent_st& event = Events::get(handle);
  const CUstream_st& stream = usable(stream_handle);
  event.capture = stream.capture;
  event.tail = stream.tail;
  if (!stream.capture && !cuforge::on_device()) submit(stream_handle, record_work(handle));
}

}  // namespace

namespace cuforge::api {

Work record_work(cudaEvent_t event) {
  if (!(Events::get(event).flags & cudaEventDisableTiming)) start_timing_work();
  Work work{cudaGraphNodeTypeEventRecord, [=] {
              if (Events::has(event) && event->work_number == running_work_number())
                event->time = time_in_queue();
            }};
  work.records = {event};
  return work;
}

void note_records(const std::vector<cudaEvent_t>& events, const Mark& mark, std::uint64_t number) {
  for (const cudaEvent_t event : events) {
    if (!Events::has(event)) continue;
    event->mark = mark;
    event->work_number = number;
  }
}

void reset_events() { Events::destroy_all(); }

}  // namespace cuforge::api

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned) {
  return call(__func__, [&] {
    CUstream_st& stream = usable(handle);
    Capture* capture = capture_of(Events::get(event));
    if (!capture) {
      if (!stream.capture && !cuforge::on_device() && !event->mark.is_reached()) {
        enqueue(stream.queue, {cudaGraphNodeTypeWaitEvent, {}}, event->mark);
        make_room(stream.queue);
      }
      return;
    }
    if (is_legacy(handle))
      spoil(*capture, cudaErrorStreamCaptureImplicit, "the default stream cannot join a capture");
    if (!stream.capture)
      capture->streams.push_back(&stream);
    else if (stream.capture != capture)
      spoil(*capture, cudaErrorStreamCaptureMerge, "the stream belongs to another capture");
    stream.capture = capture;
    stream.tail.insert(stream.tail.end(), event->tail.begin(), event->tail.end());
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return call(__func__, [&] { create_event(event, 0); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return call(__func__, [&] { create_event(event, flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call(__func__, [&] { Events::destroy(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call(__func__, [&] { record(event, stream); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return call(__func__,
              [&] { flags ? submit(stream, record_work(event)) : record(event, stream); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call_to_poll(__func__, [&] { return unfinished(event); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call(__func__, [&] {
    finish(unfinished(event));
    show_results();
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call_to_poll(__func__, [&] {
    for (const CUevent_st* event : {&Events::get(start), &Events::get(end)}) {
      require(event->work_number, "an event has not been recorded", cudaErrorInvalidResourceHandle);
      require(!(event->flags & cudaEventDisableTiming),
              "an event was created with cudaEventDisableTiming", cudaErrorInvalidResourceHandle);
    }
    if (!start->mark.is_reached() || !end->mark.is_reached()) {
      if (cuforge::observer) cuforge::observer->timed_too_early();
      return Marks{start->mark, end->mark};
    }
    given(milliseconds) = std::chrono::duration<float, std::milli>(end->time - start->time).count();
    cuforge::report(
        {"cpu-timing", "note",
         "The program timed its work on the CPU device. Those times say nothing about a GPU.",
         "Measure on a GPU, with `cuforge run --device gpu`."});
    return Marks{};
  });
}
