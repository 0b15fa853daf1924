// One case of queued work for each argument. A GPU's result for most of them depends on timing.
#include <chrono>
#include <cstdio>
#include <string>
#include <thread>

__global__ void set(volatile int* target, int value) { *target = value; }
__global__ void copy(const int* from, int* to) { *to = *from; }
__global__ void increment(int* counter) { ++*counter; }
__global__ void say(int number) { printf("%d ", number); }

__global__ void wait_for(volatile int* flag) {
  while (!*flag) {  // LINE: wait
  }
}

__global__ void count_until(volatile int* flag, long long* count) {
  long long rounds = 0;
  while (!*flag) ++rounds;
  *count = rounds;
}

cudaStream_t first, second;
int *device, *pinned;

void sleep_for(int milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

void show(cudaError_t error) { printf("%s ", cudaGetErrorName(error)); }

void show(const int* source) {
  int value;
  cudaMemcpy(&value, source, sizeof value, cudaMemcpyDeviceToHost);
  printf("%d ", value);
}

int main(int, char** arguments) {
  const std::string name = arguments[1];
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaMalloc(&device, 16);
  cudaMemset(device, 0, 16);
  if (name.find("deadlock") == std::string::npos) {
    cudaMallocHost(&pinned, 4);
    *pinned = 0;
  }
  cudaDeviceSynchronize();

  if (name == "no-wait") {
    set<<<1, 1, 0, first>>>(device, 7);
    cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDeviceToHost, first);
    cudaStreamSynchronize(second);
    printf("%d ", *pinned);
    cudaStreamSynchronize(first);
    printf("%d ", *pinned);
  } else if (name == "no-event") {
    set<<<1, 1, 0, first>>>(device, 7);
    copy<<<1, 1, 0, second>>>(device, device + 1);
    show(device + 1);
  } else if (name == "source-reused") {
    cudaMemcpyAsync(device, pinned, 4, cudaMemcpyHostToDevice, first);
    *pinned = 3;
    show(device);
  } else if (name == "printed-order") {
    say<<<1, 1, 0, first>>>(1);
    say<<<1, 1, 0, second>>>(2);
    say<<<1, 1, 0, first>>>(3);
    show(cudaDeviceSynchronize());
  } else if (name == "late-fault") {
    set<<<1, 1, 0, first>>>(nullptr, 1);
    show(cudaStreamSynchronize(second));
    show(cudaStreamSynchronize(first));
  } else if (name == "graph-event") {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaGraphNode_t node;
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaGraphCreate(&graph, 0);
    cudaGraphAddEventRecordNode(&node, graph, nullptr, 0, event);
    cudaGraphInstantiate(&executable, graph);
    set<<<1, 1, 0, first>>>(pinned, 4);
    cudaGraphLaunch(executable, first);
    cudaGraphExecDestroy(executable);
    show(cudaEventQuery(event));
    cudaEventSynchronize(event);
    printf("%d ", *pinned);
  } else if (name == "full-queue") {
    for (int launch = 0; launch < 5000; ++launch) increment<<<1, 1>>>(pinned);
    printf("%d ", *pinned > 3000);
    show(pinned);
  } else if (name == "many-streams") {
    for (int launch = 0; launch < 2000; ++launch) {
      cudaStreamCreate(&first);
      increment<<<1, 1, 0, first>>>(pinned);
      cudaStreamDestroy(first);
    }
    printf("%d ", *pinned > 1000);
    show(pinned);
  } else if (name == "queued-frees") {
    size_t available, total;
    int failures = 0;
    cudaMemGetInfo(&available, &total);
    for (int round = 0; round < 20; ++round) {
      failures += cudaMallocAsync(&device, available / 8, first) != cudaSuccess;
      cudaFreeAsync(device, first);
    }
    printf("%d ", failures);
    show(cudaFreeAsync(device, first));
  } else if (name == "wait-in-host-function") {
    cudaLaunchHostFunc(first, [](void*) { show(cudaDeviceSynchronize()); }, nullptr);
    cudaDeviceSynchronize();
  } else if (name == "reset") {
    say<<<1, 1, 0, first>>>(1);
    show(cudaDeviceReset());
  } else if (name == "slow-host") {
    wait_for<<<1, 1>>>(pinned);
    sleep_for(4500);
    *pinned = 1;
    show(cudaDeviceSynchronize());
  } else if (name == "slow-thread") {
    std::thread setter([] {
      sleep_for(4500);
      *pinned = 1;
    });
    wait_for<<<1, 1>>>(pinned);
    show(cudaDeviceSynchronize());
    setter.join();
  } else if (name == "busy-kernel") {
    set<<<1, 1, 0, first>>>(device, 1);
    count_until<<<1, 1, 0, second>>>(device, reinterpret_cast<long long*>(device + 2));
    show(cudaStreamSynchronize(second));
  } else if (name == "exit-while-waiting") {
    wait_for<<<1, 1>>>(pinned);
    show(cudaGetLastError());
  } else if (name == "deadlock-in-one-stream") {
    wait_for<<<1, 1, 0, first>>>(device);
    set<<<1, 1, 0, first>>>(device, 1);
    cudaDeviceSynchronize();
  } else if (name == "deadlock-of-two-streams") {
    wait_for<<<1, 1, 0, first>>>(device);
    set<<<1, 1, 0, first>>>(device + 1, 1);
    wait_for<<<1, 1, 0, second>>>(device + 1);
    set<<<1, 1, 0, second>>>(device, 1);
    cudaDeviceSynchronize();
  }
}
