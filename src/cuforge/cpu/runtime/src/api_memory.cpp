// Allocating and freeing linear memory of every kind.

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "addresses.h"
#include "api_allocations.h"
#include "api_streams.h"

using namespace cuforge::api;

// A pool keeps nothing back: it only counts.
struct CUmemPoolHandle_st {
  std::uint64_t attributes[cudaMemPoolAttrUsedMemHigh + 1] = {0, 1, 1, 1};

  void count(std::int64_t change) {
    const std::uint64_t used = attributes[cudaMemPoolAttrUsedMemCurrent] += change;
    attributes[cudaMemPoolAttrReservedMemCurrent] = used;
    for (const int high : {cudaMemPoolAttrReservedMemHigh, cudaMemPoolAttrUsedMemHigh})
      attributes[high] = std::max(attributes[high], used);
  }
};

namespace {

using Pools = Handles<CUmemPoolHandle_st>;

constexpr size_t kPitchAlignment = 512;

cudaMemPool_t chosen_pool = nullptr;

cudaMemPool_t default_pool() {
  static const cudaMemPool_t pool = Pools::add(new CUmemPoolHandle_st);
  return pool;
}

cudaMemPool_t current_pool() { return Pools::has(chosen_pool) ? chosen_pool : default_pool(); }

size_t attribute_size(cudaMemPoolAttr attribute) {
  require(attribute >= 1 && attribute <= cudaMemPoolAttrUsedMemHigh, "no such attribute");
  return attribute < cudaMemPoolAttrReleaseThreshold ? sizeof(int) : sizeof(std::uint64_t);
}

void hand_out(void** pointer, size_t size, Memory kind, unsigned flags = 0) {
  if (cuforge::observer) cuforge::observer->host_stores(pointer);
  given(pointer) = nullptr;
  forbid_in_capture();
  if (kind == Memory::pinned) another_thread_may_signal = true;
  if (size) *pointer = allocate(size, kind, flags).base;
}

void hand_out_rows(void** pointer, size_t* pitch, cudaExtent extent) {
  given(pitch) = (extent.width + kPitchAlignment - 1) / kPitchAlignment * kPitchAlignment;
  size_t size;
  if (__builtin_mul_overflow(*pitch, extent.height, &size) ||
      __builtin_mul_overflow(size, extent.depth, &size))
    size = SIZE_MAX;
  hand_out(pointer, size, Memory::device);
}

void hand_out_from(cudaMemPool_t pool, void** pointer, size_t size, cudaStream_t stream) {
  given(pointer) = nullptr;
  Pools::get(pool, cudaErrorInvalidValue);
  submit(stream, {cudaGraphNodeTypeMemAlloc, {}});
  if (!size) return;
  Allocation& made = allocate(size, Memory::device);
  made.in_graph = is_capturing(stream);
  made.pool = pool;
  pool->count(size);
  *pointer = made.base;
}

Allocation& starting_at(const void* pointer) {
  Allocation* found = find_allocation(pointer);
  require(found, "the pointer was not allocated by CUDA, or has been freed");
  require(found->base == pointer, "the pointer is not the start of its allocation");
  return *found;
}

Allocation& freeable(void* pointer) {
  Allocation& found = starting_at(pointer);
  require(!found.is_being_freed, "the pointer has been given to cudaFreeAsync already");
  require(!found.is_host(), "this is pinned host memory, which cudaFreeHost frees");
  require(!found.is_symbol(), "this is a variable, not an allocation");
  return found;
}

void leave_pool(const Allocation& allocation) {
  if (Pools::has(allocation.pool))
    allocation.pool->count(-static_cast<std::int64_t>(allocation.size));
}

void free_on_device(const Allocation& allocation) {
  if (allocation.in_graph) return;
  leave_pool(allocation);
  release(allocation);
}

Allocation& pinned(const void* pointer) {
  Allocation* found = find_allocation(pointer);
  require(found && (found->is_host() || found->is_managed()),
          "the pointer is not to pinned host memory");
  return *found;
}

// Host and device use the same pages here, so hints about managed memory are only checked.
void require_managed(const void* pointer, size_t size) {
  pointer = listed_address(pointer);
  const Allocation* found = find_allocation(pointer);
  require(found && found->is_managed(), "the pointer is not to managed memory");
  require(size <= found->bytes_from(pointer), "the range goes past the end of its allocation");
}

void require_location(cudaMemLocation location) {
  require(location.type != cudaMemLocationTypeInvalid, "the location has no type");
  if (location.type == cudaMemLocationTypeDevice) require_device(location.id);
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return call(__func__, [&] { hand_out(pointer, size, Memory::device); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return call(__func__, [&] { hand_out_rows(pointer, pitch, {width, height, 1}); });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  return call(__func__, [&] {
    given(pointer) = {nullptr, 0, extent.width, extent.height};
    hand_out_rows(&pointer->ptr, &pointer->pitch, extent);
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return call(__func__, [&] {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost, "the flags are not valid");
    hand_out(pointer, size, Memory::managed);
  });
}

cudaError_t cudaFree(void* pointer) {
  return call(__func__, [&] {
    if (!pointer) return;
    forbid_in_capture();
    wait_for_device();
    free_on_device(freeable(pointer));
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return call(__func__, [&] { hand_out(pointer, size, Memory::pinned); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return call(__func__, [&] {
    require(flags < 8, "the flags are not valid");
    hand_out(pointer, size, Memory::pinned, flags);
  });
}

cudaError_t cudaFreeHost(void* pointer) {
  return call(__func__, [&] {
    if (!pointer) return;
    wait_for_device();
    const Allocation& found = starting_at(pointer);
    require(found.kind == Memory::pinned, "the memory is not from cudaMallocHost or cudaHostAlloc");
    release(found);
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
  return call(__func__, [&] {
    require(pointer && size && flags < 16, "the range is empty, or the flags are not valid");
    const Allocation* found = find_allocation(pointer);
    require(!found || found->kind == Memory::registered, "CUDA allocated this memory");
    require(!overlaps_allocation(pointer, size), "part of the range is registered already",
            cudaErrorHostMemoryAlreadyRegistered);
    another_thread_may_signal = true;
    adopt({static_cast<char*>(pointer), size, Memory::registered, flags});
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return call(__func__, [&] {
    finish_all_work();
    const Allocation* found = find_allocation(pointer);
    require(found, "the memory is not registered", cudaErrorHostMemoryNotRegistered);
    require(found->kind == Memory::registered, "CUDA allocated this memory");
    release(starting_at(pointer));
  });
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned flags) {
  return call(__func__, [&] {
    require(flags == 0, "the flags must be 0");
    pinned(host);
    given(device) = cuforge::argument_for_kernel(host);
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* host) {
  return call(__func__, [&] { given(flags) = pinned(host).flags | cudaHostAllocMapped; });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return call(__func__, [&] {
    if (available) *available = total_memory() - used_memory();
    if (total) *total = total_memory();
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return call(__func__, [&] {
    void* const address = listed_address(pointer);
    const Allocation* found = find_allocation(address);
    if (!found) {
      given(attributes) = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, address};
    } else if (found->is_managed()) {
      given(attributes) = {cudaMemoryTypeManaged, 0, address, address};
    } else if (found->is_host()) {
      given(attributes) = {cudaMemoryTypeHost, 0, address, address};
    } else {
      given(attributes) = {cudaMemoryTypeDevice, 0, address, nullptr};
    }
  });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream) {
  return call(__func__, [&] {
    require(flags == 0, "the flags must be 0");
    require_managed(pointer, size);
    require_location(location);
    submit(stream, {cudaGraphNodeTypeEmpty, {}});
  });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  return call(__func__, [&] {
    require_managed(pointer, size);
    if (advice > cudaMemAdviseUnsetReadMostly && advice != cudaMemAdviseUnsetPreferredLocation)
      require_location(location);
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t size, unsigned) {
  return call(__func__, [&] {
    require_managed(pointer, size);
    submit(stream, {cudaGraphNodeTypeEmpty, {}});
  });
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
  return call(__func__, [&] { hand_out_from(current_pool(), pointer, size, stream); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return call(__func__, [&] { hand_out_from(pool, pointer, size, stream); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return call(__func__, [&] {
    if (!pointer) return;
    Allocation& found = freeable(pointer);
    require(found.in_graph || !is_capturing(stream),
            "a graph can free only what a graph allocated");
    if (found.in_graph) return submit(stream, {cudaGraphNodeTypeMemFree, {}});
    Work work{cudaGraphNodeTypeMemFree, [pointer] { release(*find_allocation(pointer)); }};
    work.bytes_held = found.size;
    usable(stream);
    found.is_being_freed = true;
    leave_pool(found);
    submit(stream, std::move(work));
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return call(__func__, [&] {
    require_device(device);
    given(pool) = default_pool();
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return call(__func__, [&] {
    require_device(device);
    given(pool) = current_pool();
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return call(__func__, [&] {
    require_device(device);
    chosen_pool = &Pools::get(pool, cudaErrorInvalidValue);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return call(__func__, [&] {
    require_location(given(properties).location);
    require(properties->handleTypes == cudaMemHandleTypeNone,
            "the CPU device cannot export a pool to another process", cudaErrorNotSupported);
    given(pool) = Pools::add(new CUmemPoolHandle_st);
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return call(__func__, [&] {
    require(pool != default_pool(), "the default pool cannot be destroyed");
    Pools::destroy(pool, cudaErrorInvalidValue);
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) {
  return call(__func__, [&] { Pools::get(pool, cudaErrorInvalidValue); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call(__func__, [&] {
    require(value && attribute != cudaMemPoolAttrReservedMemCurrent &&
                attribute != cudaMemPoolAttrUsedMemCurrent,
            "the attribute cannot be set to that");
    const size_t size = attribute_size(attribute);
    std::memcpy(&Pools::get(pool, cudaErrorInvalidValue).attributes[attribute], value, size);
    pool->count(0);
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call(__func__, [&] {
    require(value, "a required pointer is null");
    const size_t size = attribute_size(attribute);
    std::memcpy(value, &Pools::get(pool, cudaErrorInvalidValue).attributes[attribute], size);
  });
}
