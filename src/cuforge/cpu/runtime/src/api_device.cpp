// What the device says about itself, and its settings.
#include <cstdio>

#include "api_allocations.h"
#include "api_arrays.h"
#include "api_queues.h"
#include "observer.h"

using namespace cuforge::api;

namespace {

struct Settings {
  unsigned flags = 0;
  cudaFuncCache cache = cudaFuncCachePreferNone;
  size_t limits[cudaLimitPersistingL2CacheSize + 1] = {0, 1 << 20, 0, 2, 2048, 64, 0};
} settings;

size_t& limit_value(cudaLimit limit) {
  require(static_cast<unsigned>(limit) <= cudaLimitPersistingL2CacheSize, "no such limit",
          cudaErrorUnsupportedLimit);
  if (limit == cudaLimitStackSize) return cuforge::device_stack_limit();
  return limit == cudaLimitMallocHeapSize ? cuforge::device_heap_limit() : settings.limits[limit];
}

template <size_t Count>
void assign(int (&field)[Count], const int (&values)[Count]) {
  for (size_t index = 0; index < Count; ++index) field[index] = values[index];
}

// The limits are those of compute capability 9.0. Clocks, bus and cache are round placeholders,
// since programs divide by them.
cudaDeviceProp describe_device() {
  cudaDeviceProp p = {};
  std::snprintf(p.name, sizeof p.name, "cuforge CPU device");
  p.major = 9;
  p.multiProcessorCount = cuforge::worker_count();
  p.warpSize = warpSize;
  p.totalGlobalMem = total_memory();
  p.totalConstMem = 64 << 10;
  p.memPitch = INT_MAX;
  p.sharedMemPerBlock = 48 << 10;
  p.sharedMemPerBlockOptin = cuforge::kMaxSharedPerBlock;
  p.reservedSharedMemPerBlock = 1 << 10;
  p.sharedMemPerMultiprocessor = p.sharedMemPerBlockOptin + p.reservedSharedMemPerBlock;
  p.regsPerBlock = p.regsPerMultiprocessor = 64 << 10;
  p.maxThreadsPerBlock = cuforge::kMaxThreadsPerBlock;
  assign(p.maxThreadsDim, {1024, 1024, 64});
  assign(p.maxGridSize, {INT_MAX, 65535, 65535});
  p.maxThreadsPerMultiProcessor = 2048;
  p.maxBlocksPerMultiProcessor = 32;

  p.clockRate = p.memoryClockRate = 1000000;
  p.memoryBusWidth = 64;
  p.l2CacheSize = 4 << 20;
  p.persistingL2CacheMaxSize = 2 << 20;
  p.accessPolicyMaxWindowSize = 128 << 20;
  p.singleToDoublePrecisionPerfRatio = 2;

  p.textureAlignment = p.surfaceAlignment = 512;
  p.texturePitchAlignment = 32;
  p.maxTexture1D = 131072;
  p.maxTexture1DLinear = 1 << 28;
  p.maxTextureCubemap = p.maxSurface1D = 32768;
  assign(p.maxTexture2D, {131072, 65536});
  assign(p.maxTexture3D, {16384, 16384, 16384});
  assign(p.maxTexture2DLinear, {131072, 65000, 2097120});
  assign(p.maxTexture2DGather, {32768, 32768});
  assign(p.maxTexture1DLayered, {32768, 2048});
  assign(p.maxTexture2DLayered, {32768, 32768, 2048});
  assign(p.maxTextureCubemapLayered, {32768, 2046});
  assign(p.maxSurface2D, {131072, 65536});
  assign(p.maxSurface3D, {16384, 16384, 16384});

  p.concurrentKernels = p.deviceOverlap = p.streamPrioritiesSupported = 1;
  p.asyncEngineCount = 2;
  p.computePreemptionSupported = p.cooperativeLaunch = 1;
  p.globalL1CacheSupported = p.localL1CacheSupported = 1;
  p.canMapHostMemory = p.hostRegisterSupported = p.canUseHostPointerForRegisteredMem = 1;
  p.unifiedAddressing = p.managedMemory = p.concurrentManagedAccess = p.memoryPoolsSupported = 1;
  return p;
}

int attribute_value(cudaDeviceAttr attribute) {
  const cudaDeviceProp p = describe_device();
  switch (attribute) {
#define CUFORGE_ATTRIBUTE(name, number, value) \
  case name:                                   \
    return static_cast<int>(value);
#include <cuforge/attribute_list.h>
#undef CUFORGE_ATTRIBUTE
  }
  fail(cudaErrorInvalidValue, "the CPU device has no such attribute");
}

void set_flags(unsigned flags) {
  require(flags <= 0xff, "the flags are not valid");
  settings.flags = flags;
}

cudaError_t no_peer(const char* name) {
  return call(name, [] { fail(cudaErrorInvalidDevice, "there is no second device"); });
}

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) {
  return query(__func__, [&] { given(count) = 1; });
}

cudaError_t cudaGetDevice(int* device) {
  return query(__func__, [&] { given(device) = 0; });
}

cudaError_t cudaSetDevice(int device) {
  return query(__func__, [&] { require_device(device); });
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  return query(__func__, [&] {
    require_device(device);
    if (flags) set_flags(device_flags);
  });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) {
  return query(__func__, [&] { given(device) = 0; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return query(__func__, [&] {
    require_device(device);
    given(properties) = describe_device();
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return query(__func__, [&] {
    require_device(device);
    given(value) = attribute_value(attribute);
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
  return query(__func__, [&] {
    require_device(device);
    require(text && length > 0, "there is no room for the text");
    std::snprintf(text, length, "0000:00:00.0");
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return query(__func__, [&] { set_flags(flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return query(__func__, [&] { given(flags) = settings.flags | cudaDeviceMapHost; });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return call(__func__, [&] { limit_value(limit) = value; });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return call(__func__, [&] { given(value) = limit_value(limit); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return call(__func__, [&] { settings.cache = config; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
  return call(__func__, [&] { given(config) = settings.cache; });
}

// Banks have been four bytes wide, whatever is asked for, since compute capability 5.0.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) {
  return call(__func__, [] {});
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return call(__func__, [&] { given(config) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return query(__func__, [&] {
    require_device(device);
    require_device(peer);
    given(can) = 0;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned) {
  return call(__func__, [&] {
    require_device(peer);
    fail(cudaErrorPeerAccessUnsupported, "a device cannot be its own peer");
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int) { return no_peer(__func__); }
cudaError_t cudaDeviceGetP2PAttribute(int*, cudaDeviceP2PAttr, int, int) {
  return no_peer(__func__);
}

cudaError_t cudaDriverGetVersion(int* version) {
  return query(__func__, [&] { given(version) = CUDART_VERSION; });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return query(__func__, [&] { given(version) = CUDART_VERSION; });
}

cudaError_t cudaDeviceReset() {
  return query(__func__, [] {
    finish_all_work();
    cuforge::flush_device_output();
    if (cuforge::observer) cuforge::observer->device_resets();
    reset_streams();
    Handles<cudaArray>::destroy_all();
    release_all();
    reset_fault();
    settings = {};
  });
}

cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

cudaError_t cudaCtxResetPersistingL2Cache() {
  return call(__func__, [] {});
}
cudaError_t cudaProfilerStart() {
  return call(__func__, [] {});
}
cudaError_t cudaProfilerStop() {
  return call(__func__, [] {});
}
