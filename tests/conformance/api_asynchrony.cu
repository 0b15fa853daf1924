// Which calls wait for which work, and kernels that wait for the host or for another stream.
#include <chrono>
#include <cstdio>
#include <thread>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void wait_for(volatile int* flag, int value) {
  while (*flag != value) {
  }
}

__global__ void set(volatile int* target, int value) {
  *target = value;
  __threadfence_system();
}

__global__ void answer(volatile int* question, volatile int* reply, int rounds) {
  for (int round = 1; round <= rounds; ++round) {
    while (*question != round) {
    }
    *reply = round;
    __threadfence_system();
  }
}

__global__ void last(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

cudaStream_t blocking, apart, other;
cudaEvent_t start, end;
int *device, *pinned;
volatile int* gate;

// Nothing that follows in the stream can run until release().
void hold(cudaStream_t stream) {
  *gate = 0;
  wait_for<<<1, 1, 0, stream>>>(gate, 1);
}

void release() {
  *gate = 1;
  cudaDeviceSynchronize();
}

int fetch(const int* source) {
  int value;
  cudaMemcpy(&value, source, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

void calls_that_return_at_once() {
  int pageable = 5;
  float time = -1;
  pinned[0] = 0;
  cudaEventRecord(start, blocking);
  hold(blocking);
  cudaMemcpyAsync(device, &pageable, 4, cudaMemcpyHostToDevice, blocking);
  pageable = 6;
  cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDeviceToHost, blocking);
  cudaEventRecord(end, blocking);
  SHOW(cudaStreamQuery(blocking));
  SHOW(cudaStreamQuery(0));
  SHOW(cudaStreamQuery(apart));
  SHOW(cudaEventQuery(end));
  SHOW(cudaEventElapsedTime(&time, start, end));
  SHOW(cudaGetLastError());
  SHOW(cudaEventSynchronize(start));
  SHOW(cudaMemset(device + 1, 0, 4));
  SHOW(cudaMemcpy(device + 1, device, 4, cudaMemcpyDeviceToDevice));
  printf("before: %d, time %g\n", pinned[0], time);
  release();
  printf("after: %d %d\n", pinned[0], fetch(device + 1));
}

void waits_that_leave_other_streams_alone() {
  pinned[0] = 0;
  hold(apart);
  set<<<1, 1, 0, apart>>>(pinned, 1);
  cudaEventRecord(end, apart);
  cudaStreamWaitEvent(other, end);
  cudaEventRecord(end, blocking);
  set<<<1, 1, 0, blocking>>>(device, 7);
  const int copied = fetch(device);
  SHOW(cudaEventSynchronize(end));
  SHOW(cudaStreamQuery(other));
  printf("copied %d, held back %d\n", copied, pinned[0]);
  *gate = 1;
  cudaStreamSynchronize(other);
  printf("through the event: %d\n", pinned[0]);
}

void calls_that_wait() {
  int pageable = 0, *spare;
  const auto after = [](const char* call, int value, auto wait) {
    last<<<1, 1, 0, blocking>>>(1000000);
    set<<<1, 1, 0, blocking>>>(pinned, value);
    wait();
    printf("%s: %d\n", call, pinned[0]);
  };
  after("default stream", 1, [] { cudaStreamSynchronize(0); });
  after("to pageable", 2,
        [&] { cudaMemcpyAsync(&pageable, device, 4, cudaMemcpyDeviceToHost, blocking); });
  after("pinned fill", 3, [] { cudaMemset(pinned + 1, 0, 4); });
  cudaMalloc(&spare, 4);
  after("free", 4, [&] { cudaFree(spare); });
  cudaMallocHost(&spare, 4);
  after("free host", 5, [&] { cudaFreeHost(spare); });
  after("polled stream", 6, [] {
    while (cudaStreamQuery(blocking) == cudaErrorNotReady) {
    }
  });
  after("polled event", 7, [] {
    cudaEventRecord(end);
    while (cudaEventQuery(end) == cudaErrorNotReady) {
    }
  });
  after("spun", 8, [] {
    while (*(volatile int*)pinned != 8) {
    }
  });
}

void work_outlives_its_handles() {
  cudaStream_t stream;
  cudaEvent_t event;
  int* scratch;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEventCreate(&event);
  cudaMallocAsync(&scratch, 4, stream);
  hold(stream);
  set<<<1, 1, 0, stream>>>(scratch, 9);
  cudaMemcpyAsync(pinned, scratch, 4, cudaMemcpyDeviceToHost, stream);
  SHOW(cudaFreeAsync(scratch, stream));
  cudaEventRecord(event, stream);
  cudaStreamWaitEvent(other, event);
  SHOW(cudaEventDestroy(event));
  SHOW(cudaStreamDestroy(stream));
  *gate = 1;
  cudaStreamSynchronize(other);
  printf("from a destroyed stream: %d\n", pinned[0]);
}

void kernels_that_wait() {
  volatile int* words = pinned;
  words[0] = words[1] = 0;
  answer<<<1, 1, 0, apart>>>(pinned, pinned + 1, 20);
  for (int round = 1; round <= 20; ++round) {
    words[0] = round;
    while (words[1] != round) {
    }
  }
  SHOW(cudaDeviceSynchronize());

  wait_for<<<1, 1, 0, apart>>>(device, 21);
  set<<<1, 1, 0, apart>>>(device + 1, 22);
  set<<<1, 1, 0, other>>>(device, 21);
  wait_for<<<1, 1, 0, other>>>(device + 1, 22);
  SHOW(cudaStreamSynchronize(other));

  words[0] = 23;
  wait_for<<<1, 1, 0, blocking>>>(device, 23);
  cudaMemcpyAsync(device, pinned, 4, cudaMemcpyHostToDevice, other);
  SHOW(cudaStreamSynchronize(blocking));
}

void events_time_the_stream() {
  float time;
  cudaEventRecord(start);
  cudaStreamQuery(0);  // Windows holds work back until it is asked for
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  cudaEventRecord(end);
  cudaEventSynchronize(end);
  cudaEventElapsedTime(&time, start, end);
  printf("the host's sleep counts: %d\n", time > 10);
}

int main() {
  cudaStreamCreate(&blocking);
  cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  cudaMalloc(&device, 8);
  cudaMallocHost(&pinned, 12);
  gate = pinned + 2;
  // A GPU loads a kernel at its first launch, and that waits for the running ones.
  set<<<1, 1>>>(device, 0);
  wait_for<<<1, 1>>>(device, 0);
  answer<<<1, 1>>>(device, device, 0);
  last<<<1, 1>>>(0);
  cudaMemset(device, 0, 8);
  cudaDeviceSynchronize();

  calls_that_return_at_once();
  waits_that_leave_other_streams_alone();
  calls_that_wait();
  work_outlives_its_handles();
  kernels_that_wait();
  events_time_the_stream();

  for (cudaStream_t stream : {blocking, apart, other}) cudaStreamDestroy(stream);
  for (cudaEvent_t event : {start, end}) cudaEventDestroy(event);
  cudaFree(device);
  cudaFreeHost(pinned);
}
