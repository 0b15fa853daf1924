// Work for the device. A stream queues it, unless it is being captured into a graph.
#pragma once

#include <functional>
#include <vector>

#include "api_call.h"

namespace cuforge::api {

// Whether the call that submits the work returns only once it is done.
enum class HostWaits { never, in_synchronous_call, always };

struct Work {
  cudaGraphNodeType type;
  std::function<void()> run;  // under the API's lock; empty where there is nothing to do
  HostWaits host_waits = HostWaits::never;
  std::function<Work()> stage = {};  // gives the same work, with its own copy of a pageable source
  std::size_t bytes_held = 0;        // that are given back once it has run
  std::vector<cudaEvent_t> records = {};
  bool runs_after_fault = false;
};

using Nodes = std::vector<cudaGraphNode_t>;

// api_streams.cpp
void submit(cudaStream_t stream, Work&& work);
// For the copies and fills that name no stream.
void submit_synchronous(Work work);
void perform(const Work& work);
// Finishes the work of all streams, and shows its results.
void wait_for_device();
Work host_work(cudaHostFn_t function, void* data);
void reset_streams();

// api_events.cpp
Work record_work(cudaEvent_t event);

// api_capture.cpp
bool is_capturing(cudaStream_t stream);
// For calls that a capture forbids: they fail, and spoil it.
void forbid_in_capture();

// api_graphs.cpp
cudaGraph_t create_graph();
void destroy_graph(cudaGraph_t graph);
cudaGraphNode_t add_node(cudaGraph_t graph, Nodes after, Work work);
Nodes leaves(cudaGraph_t graph);

// api_copies.cpp
Work copy_work(void* to, const void* from, std::size_t size, cudaMemcpyKind kind);
Work copy_work(const cudaMemcpy3DParms& copy);
Work fill_work(const cudaMemsetParams& fill);

// api_kernels.cpp
Work kernel_work(const cudaKernelNodeParams& launch);

}  // namespace cuforge::api
