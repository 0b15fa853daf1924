// Graphs. An executable one is a list of its nodes' work, in an order that keeps every dependency.
#include <algorithm>

#include "api_work.h"

using namespace cuforge::api;

struct CUgraphNode_st {
  cudaGraph_t graph;
  std::size_t index;
  Nodes after;
  Work work;
};

struct CUgraph_st {
  Nodes nodes;
};

struct CUgraphExec_st {
  Nodes origins;  // only compared: the graph may be gone
  std::vector<Work> steps;
};

namespace {

template <class T>
T& live(T* handle) {
  return Handles<T>::get(handle, cudaErrorInvalidValue);
}

cudaGraphNode_t member(cudaGraph_t graph, cudaGraphNode_t node) {
  require(live(node).graph == graph, "the node belongs to another graph");
  return node;
}

// Among the nodes that are ready, the one that was added first goes first.
CUgraphExec_st in_order(const CUgraph_st& graph) {
  std::vector<size_t> waiting_for(graph.nodes.size());
  std::vector<Nodes> followers(graph.nodes.size());
  std::set<size_t> ready;
  for (const cudaGraphNode_t node : graph.nodes) {
    waiting_for[node->index] = node->after.size();
    for (const cudaGraphNode_t earlier : node->after) followers[earlier->index].push_back(node);
    if (node->after.empty()) ready.insert(node->index);
  }
  CUgraphExec_st ordered;
  while (!ready.empty()) {
    const cudaGraphNode_t node = graph.nodes[*ready.begin()];
    ready.erase(ready.begin());
    ordered.origins.push_back(node);
    ordered.steps.push_back(node->work);
    for (const cudaGraphNode_t later : followers[node->index]) {
      if (--waiting_for[later->index] == 0) ready.insert(later->index);
    }
  }
  require(ordered.steps.size() == graph.nodes.size(), "the dependencies form a cycle");
  return ordered;
}

Work as_one(const std::vector<Work>& steps) {
  Work all{cudaGraphNodeTypeGraph, [steps] {
             for (const Work& step : steps) perform(step);
           }};
  all.bytes_held = steps.size() * sizeof(Work);
  for (const Work& step : steps)
    all.records.insert(all.records.end(), step.records.begin(), step.records.end());
  return all;
}

void add(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
         Work work) {
  require(after || !count, "the array of dependencies is null");
  for (size_t index = 0; index < count; ++index) member(graph, after[index]);
  given(node) = add_node(graph, Nodes(after, after + count), std::move(work));
}

void list(const Nodes& found, cudaGraphNode_t* nodes, size_t* count) {
  const size_t room = nodes ? given(count) : 0;
  for (size_t index = 0; index < room; ++index)
    nodes[index] = index < found.size() ? found[index] : nullptr;
  given(count) = nodes ? std::min(room, found.size()) : found.size();
}

void replace_kernel(Work& work, Work launch) {
  require(work.type == cudaGraphNodeTypeKernel, "the node is not a kernel");
  work = std::move(launch);
}

cudaGraphExecUpdateResult compare(const std::vector<Work>& old, const std::vector<Work>& updated) {
  if (old.size() != updated.size()) return cudaGraphExecUpdateErrorTopologyChanged;
  const bool alike = std::equal(old.begin(), old.end(), updated.begin(),
                                [](const Work& a, const Work& b) { return a.type == b.type; });
  return alike ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorNodeTypeChanged;
}

}  // namespace

namespace cuforge::api {

cudaGraph_t create_graph() { return Handles<CUgraph_st>::add(new CUgraph_st); }

void destroy_graph(cudaGraph_t graph) {
  for (const cudaGraphNode_t node : live(graph).nodes) Handles<CUgraphNode_st>::destroy(node);
  Handles<CUgraph_st>::destroy(graph);
}

cudaGraphNode_t add_node(cudaGraph_t graph, Nodes after, Work work) {
  Nodes& nodes = live(graph).nodes;
  nodes.push_back(Handles<CUgraphNode_st>::add(
      new CUgraphNode_st{graph, nodes.size(), std::move(after), std::move(work)}));
  return nodes.back();
}

Nodes leaves(cudaGraph_t graph) {
  Nodes found = graph->nodes;
  for (const cudaGraphNode_t node : graph->nodes) {
    for (const cudaGraphNode_t earlier : node->after) found[earlier->index] = nullptr;
  }
  found.erase(std::remove(found.begin(), found.end(), nullptr), found.end());
  return found;
}

}  // namespace cuforge::api

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return call(__func__, [&] {
    require(flags == 0, "the flags must be 0");
    given(graph) = create_graph();
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return call(__func__, [&] {
    const Nodes& originals = live(graph).nodes;
    given(clone) = create_graph();
    for (const cudaGraphNode_t node : originals) add_node(*clone, node->after, node->work);
    for (const cudaGraphNode_t node : (*clone)->nodes) {
      for (cudaGraphNode_t& earlier : node->after) earlier = (*clone)->nodes[earlier->index];
    }
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return call(__func__, [&] { destroy_graph(graph); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return call(__func__, [&] { list(live(graph).nodes, nodes, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return call(__func__, [&] {
    Nodes roots;
    for (const cudaGraphNode_t node : live(graph).nodes) {
      if (node->after.empty()) roots.push_back(node);
    }
    list(roots, nodes, count);
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return call(__func__, [&] { given(type) = live(node).work.type; });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, size_t count) {
  return call(__func__, [&] { add(node, graph, after, count, {cudaGraphNodeTypeEmpty, {}}); });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* launch) {
  return call(__func__, [&] { add(node, graph, after, count, kernel_work(given(launch))); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* copy) {
  return call(__func__, [&] { add(node, graph, after, count, copy_work(given(copy))); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count, void* to,
                                     const void* from, size_t size, cudaMemcpyKind kind) {
  return call(__func__, [&] { add(node, graph, after, count, copy_work(to, from, size, kind)); });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* fill) {
  return call(__func__, [&] { add(node, graph, after, count, fill_work(given(fill))); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* host) {
  return call(__func__, [&] {
    add(node, graph, after, count, host_work(given(host).fn, given(host).userData));
  });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* after, size_t count,
                                       cudaGraph_t child) {
  return call(__func__,
              [&] { add(node, graph, after, count, as_one(in_order(live(child)).steps)); });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* after, size_t count,
                                        cudaEvent_t event) {
  return call(__func__, [&] { add(node, graph, after, count, record_work(event)); });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData*,
                                     size_t count) {
  return call(__func__, [&] {
    require((from && to) || !count, "an array of nodes is null");
    for (size_t index = 0; index < count; ++index) {
      Nodes& after = member(graph, to[index])->after;
      require(!std::count(after.begin(), after.end(), from[index]),
              "the dependency exists already");
      after.push_back(member(graph, from[index]));
    }
  });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* launch) {
  return call(__func__, [&] { replace_kernel(live(node).work, kernel_work(given(launch))); });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long) {
  return call(__func__, [&] {
    given(executable) = Handles<CUgraphExec_st>::add(new CUgraphExec_st(in_order(live(graph))));
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* launch) {
  return call(__func__, [&] {
    const Nodes& origins = live(executable).origins;
    const size_t step = std::find(origins.begin(), origins.end(), node) - origins.begin();
    require(step < origins.size(), "the node belongs to another graph");
    replace_kernel(executable->steps[step], kernel_work(given(launch)));
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* result) {
  return call(__func__, [&] {
    std::vector<Work> steps = in_order(live(graph)).steps;
    given(result) = {compare(live(executable).steps, steps), nullptr, nullptr};
    require(result->result == cudaGraphExecUpdateSuccess, "the graph has another shape",
            cudaErrorGraphExecUpdateFailure);
    executable->steps = std::move(steps);
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t) {
  return call(__func__, [&] { live(executable); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return call(__func__, [&] { submit(stream, as_one(live(executable).steps)); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return call(__func__,
              [&] { Handles<CUgraphExec_st>::destroy(executable, cudaErrorInvalidValue); });
}
