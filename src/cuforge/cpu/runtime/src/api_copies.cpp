// Every form of copying and filling. Each comes down to a box of rows and slices.
#include <algorithm>
#include <cstring>

#include "addresses.h"
#include "api_allocations.h"
#include "api_arrays.h"
#include "api_work.h"
#include "areas.h"
#include "faults.h"
#include "observer.h"
#include "variables.h"

namespace cuforge::api {
namespace {

constexpr size_t kMostStagedBytes = 64 << 20;

// Where a box starts in memory, as the table of allocations lists it.
struct Place {
  char* start;
  size_t pitch = 0;
  size_t slice_pitch = 0;

  Place(const void* address, size_t row = 0, size_t slice = 0)
      : start(listed_address(address)), pitch(row), slice_pitch(slice) {}
  char* row(size_t y, size_t z) const { return start + y * pitch + z * slice_pitch; }
};

bool is_empty(cudaExtent box) { return !box.width || !box.height || !box.depth; }

void check(const Place& place, cudaExtent box, bool must_be_device, const char* role) {
  const auto refuse = [&](const std::string& reason) {
    fail(cudaErrorInvalidValue, std::string("the ") + role + " " + reason);
  };
  if (!place.start) refuse("is null");
  const char* const start = on_device() ? visible_address(place.start) : place.start;
  const Allocation* found = find_allocation(start);
  if (found) {
    const size_t room = found->bytes_from(start);
    const size_t span =
        (box.depth - 1) * place.slice_pitch + (box.height - 1) * place.pitch + box.width;
    if (span > room || box.width > room || box.height > room || box.depth > room) {
      refuse("has " + std::to_string(room) + " bytes, and the call needs " + std::to_string(span));
    }
  } else if (on_device()) {
    return;
  } else if (const auto variable = variable_on_host(place.start); variable && must_be_device) {
    refuse(std::string("is the host's address of ") + variable->name +
           "; use cudaMemcpyToSymbol, cudaMemcpyFromSymbol or cudaGetSymbolAddress");
  } else if (is_in_device_heap(real_address(place.start))) {
    refuse("is from malloc in a kernel, which only kernels can use");
  } else if (is_among_areas(as_number(real_address(place.start)))) {
    refuse("has been freed, or lies outside its allocation");
  } else if (must_be_device) {
    refuse("is not device memory: check the direction, and that it is allocated and not freed");
  }
}

void require_pitch(size_t pitch, size_t width) {
  require(width <= pitch, "a row is wider than its pitch", cudaErrorInvalidPitchValue);
}

void require_direction(bool valid) {
  require(valid, "the direction does not fit this copy", cudaErrorInvalidMemcpyDirection);
}

bool writes_device(cudaMemcpyKind kind) {
  return kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
}

bool reads_device(cudaMemcpyKind kind) {
  return kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
}

// A kernel's own call gives real addresses.
void make_accessible(Place& place) {
  if (!on_device()) place.start = accessible_address(place.start);
}

// Both places are accessible ones.
Work transfer(Place to, Place from, cudaExtent box) {
  return {cudaGraphNodeTypeMemcpy, [=] {
            if (copy_observer)
              copy_observer(to.start, from.start, box.width * box.height * box.depth);
            const Unlocked unlocked;
            for (size_t z = 0; z < box.depth; ++z) {
              for (size_t y = 0; y < box.height; ++y) {
                std::memmove(to.row(y, z), from.row(y, z), box.width);
                if (observer) observer->copied(to.row(y, z), from.row(y, z), box.width);
              }
            }
          }};
}

// Takes the source's rows at once, so that the program may change them.
Work staged_transfer(Place to, Place from, cudaExtent box) {
  const size_t size = box.width * box.height * box.depth;
  const std::shared_ptr<char[]> buffer(new char[size]);
  Place staged = from;
  staged.start = buffer.get();
  staged.pitch = box.width;
  staged.slice_pitch = box.width * box.height;
  for (size_t z = 0; z < box.depth; ++z) {
    for (size_t y = 0; y < box.height; ++y)
      std::memcpy(staged.row(y, z), from.row(y, z), box.width);
  }
  Work work{cudaGraphNodeTypeMemcpy, [buffer, run = transfer(to, staged, box).run] { run(); }};
  work.bytes_held = size;
  return work;
}

// Pageable memory has none.
std::optional<Memory> kind_of(const Place& place) {
  const Allocation* found = find_allocation(place.start);
  return found ? std::optional(found->kind) : std::nullopt;
}

bool is_on_host(std::optional<Memory> kind) {
  return !kind || kind == Memory::pinned || kind == Memory::registered;
}

bool is_only_on_device(std::optional<Memory> kind) {
  return kind == Memory::device || kind == Memory::symbol;
}

// What the host waits for follows from the kinds of memory, whatever direction the call names.
Work move_rows(Place to, Place from, cudaExtent box) {
  const std::optional<Memory> target = kind_of(to), source = kind_of(from);
  make_accessible(to);
  make_accessible(from);
  Work work = transfer(to, from, box);
  const bool is_too_large = !source && box.width * box.height * box.depth > kMostStagedBytes;
  if (!target || (is_on_host(target) && is_on_host(source)) || is_too_large) {
    work.host_waits = HostWaits::always;
  } else if (!is_only_on_device(target) || !is_only_on_device(source)) {
    work.host_waits = HostWaits::in_synchronous_call;
    if (!source) work.stage = [=] { return staged_transfer(to, from, box); };
  }
  return work;
}

Work copy_box(Place to, Place from, cudaExtent box, cudaMemcpyKind kind) {
  require_direction(static_cast<unsigned>(kind) <= cudaMemcpyDefault);
  if (is_empty(box)) return {cudaGraphNodeTypeMemcpy, {}};
  check(to, box, writes_device(kind), "destination");
  check(from, box, reads_device(kind), "source");
  return move_rows(to, from, box);
}

Work copy_rows(Place to, Place from, size_t width, size_t height, cudaMemcpyKind kind) {
  require_pitch(std::min(to.pitch, from.pitch), width);
  return copy_box(to, from, {width, height, 1}, kind);
}

Work copy_peer(void* to, int to_device, const void* from, int from_device, size_t size) {
  require_device(to_device);
  require_device(from_device);
  return copy_work(to, from, size, cudaMemcpyDeviceToDevice);
}

Work fill_box(Place to, unsigned value, size_t element_size, cudaExtent box) {
  if (is_empty(box)) return {cudaGraphNodeTypeMemset, {}};
  require(box.height == 1 || box.width <= to.pitch, "a row is wider than its pitch");
  check(to, box, true, "destination");
  const HostWaits waits =
      is_only_on_device(kind_of(to)) ? HostWaits::never : HostWaits::in_synchronous_call;
  make_accessible(to);
  const auto fill = [=] {
    const Unlocked unlocked;
    for (size_t z = 0; z < box.depth; ++z) {
      for (size_t y = 0; y < box.height; ++y) {
        char* row = to.row(y, z);
        if (observer) observer->copied(row, nullptr, box.width);
        if (element_size == 1) {
          std::memset(row, value, box.width);
        } else {
          for (size_t x = 0; x < box.width; x += element_size)
            std::memcpy(row + x, &value, element_size);
        }
      }
    }
  };
  return {cudaGraphNodeTypeMemset, fill, waits};
}

// `corner.x` and `box.width` are in bytes.
Place in_array(cudaArray_const_t handle, cudaPos corner, cudaExtent box) {
  const cudaArray& array = Handles<cudaArray>::get(handle);
  require(corner.x + box.width <= array.pitch() && corner.y + box.height <= array.rows() &&
              corner.z + box.depth <= array.slices(),
          "the copy does not fit in the array");
  Place place(array.data, array.pitch(), array.pitch() * array.rows());
  place.start = place.row(corner.y, corner.z) + corner.x;
  return place;
}

Place in_pitched(const cudaPitchedPtr& memory, cudaPos corner, cudaExtent box) {
  if (box.height > 1 || box.depth > 1) require_pitch(memory.pitch, corner.x + box.width);
  require(box.depth <= 1 || corner.y + box.height <= memory.ysize,
          "the copy is taller than a slice");
  Place place(memory.ptr, memory.pitch, memory.pitch * memory.ysize);
  place.start = place.row(corner.y, corner.z) + corner.x;
  return place;
}

// The directions that can have the device on one side.
cudaMemcpyKind inward(cudaMemcpyKind kind) {
  require_direction(writes_device(kind) || kind == cudaMemcpyDefault);
  return kind;
}

cudaMemcpyKind outward(cudaMemcpyKind kind) {
  require_direction(reads_device(kind) || kind == cudaMemcpyDefault);
  return kind;
}

const Allocation& find_symbol(const void* symbol) {
  const auto variable = variable_on_host(symbol);
  require(variable && variable->name && variable->shadow == symbol,
          "the symbol is not a __device__ or __constant__ variable: pass the variable itself, not "
          "its address or its name in quotes",
          cudaErrorInvalidSymbol);
  return *find_allocation(listed_address(visible_address(variable->real)));
}

Place in_symbol(const void* symbol, size_t offset, size_t size) {
  const Allocation& found = find_symbol(symbol);
  if (offset > found.size || size > found.size - offset) {
    fail(cudaErrorInvalidValue, "the variable has " + std::to_string(found.size) +
                                    " bytes, and the call needs " + std::to_string(offset + size));
  }
  return found.base + offset;
}

Work copy_to_symbol(const void* symbol, const void* from, size_t size, size_t offset,
                    cudaMemcpyKind kind) {
  if (!size) return {cudaGraphNodeTypeMemcpy, {}};
  const Place to = in_symbol(symbol, offset, size);
  check(from, {size, 1, 1}, reads_device(inward(kind)), "source");
  return move_rows(to, from, {size, 1, 1});
}

Work copy_from_symbol(void* to, const void* symbol, size_t size, size_t offset,
                      cudaMemcpyKind kind) {
  if (!size) return {cudaGraphNodeTypeMemcpy, {}};
  const Place from = in_symbol(symbol, offset, size);
  check(to, {size, 1, 1}, writes_device(outward(kind)), "destination");
  return move_rows(to, from, {size, 1, 1});
}

}  // namespace

Work copy_work(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return copy_box(to, from, {size, 1, 1}, kind);
}

Work copy_work(const cudaMemcpy3DParms& copy) {
  require(!copy.srcArray != !copy.srcPtr.ptr && !copy.dstArray != !copy.dstPtr.ptr,
          "each side needs either an array or a pointer");
  // Where an array takes part, widths count its elements.
  const cudaArray_t array = copy.srcArray ? copy.srcArray : copy.dstArray;
  const size_t unit = array ? Handles<cudaArray>::get(array).element_size() : 1;
  const cudaExtent box = {copy.extent.width * unit, copy.extent.height, copy.extent.depth};
  const auto side = [&](cudaArray_t handle, const cudaPitchedPtr& memory, cudaPos corner) {
    return handle ? in_array(handle, {corner.x * unit, corner.y, corner.z}, box)
                  : in_pitched(memory, corner, box);
  };
  return copy_box(side(copy.dstArray, copy.dstPtr, copy.dstPos),
                  side(copy.srcArray, copy.srcPtr, copy.srcPos), box, copy.kind);
}

Work fill_work(const cudaMemsetParams& fill) {
  require(fill.elementSize == 1 || fill.elementSize == 2 || fill.elementSize == 4,
          "the element size must be 1, 2 or 4");
  return fill_box({fill.dst, fill.pitch}, fill.value, fill.elementSize,
                  {fill.width * fill.elementSize, fill.height, 1});
}

}  // namespace cuforge::api

using namespace cuforge::api;

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return call(__func__, [&] { submit_synchronous(copy_work(to, from, size, kind)); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return call(__func__, [&] { submit(stream, copy_work(to, from, size, kind)); });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t size) {
  return call(__func__,
              [&] { submit_synchronous(copy_peer(to, to_device, from, from_device, size)); });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t size, cudaStream_t stream) {
  return call(__func__, [&] { submit(stream, copy_peer(to, to_device, from, from_device, size)); });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return call(__func__, [&] {
    submit_synchronous(copy_rows({to, to_pitch}, {from, from_pitch}, width, height, kind));
  });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return call(__func__, [&] {
    submit(stream, copy_rows({to, to_pitch}, {from, from_pitch}, width, height, kind));
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  return call(__func__, [&] { submit_synchronous(copy_work(given(copy))); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return call(__func__, [&] { submit(stream, copy_work(given(copy))); });
}

cudaError_t cudaMemset(void* to, int value, size_t size) {
  return call(__func__, [&] { submit_synchronous(fill_box(to, value, 1, {size, 1, 1})); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t stream) {
  return call(__func__, [&] { submit(stream, fill_box(to, value, 1, {size, 1, 1})); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return call(__func__,
              [&] { submit_synchronous(fill_box({to, pitch}, value, 1, {width, height, 1})); });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return call(__func__,
              [&] { submit(stream, fill_box({to, pitch}, value, 1, {width, height, 1})); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return call(__func__, [&] {
    submit_synchronous(fill_box({to.ptr, to.pitch, to.pitch * to.ysize}, value, 1, extent));
  });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return call(__func__, [&] {
    submit(stream, fill_box({to.ptr, to.pitch, to.pitch * to.ysize}, value, 1, extent));
  });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
  return call(__func__,
              [&] { submit_synchronous(copy_to_symbol(symbol, from, size, offset, kind)); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return call(__func__, [&] { submit(stream, copy_to_symbol(symbol, from, size, offset, kind)); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
  return call(__func__,
              [&] { submit_synchronous(copy_from_symbol(to, symbol, size, offset, kind)); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return call(__func__, [&] { submit(stream, copy_from_symbol(to, symbol, size, offset, kind)); });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t size,
                              cudaMemcpyKind kind) {
  return call(__func__, [&] {
    submit_synchronous(
        copy_work(in_array(to, {x, y, 0}, {0, 1, 1}).start, from, size, inward(kind)));
  });
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                   size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  return call(__func__, [&] {
    submit(stream, copy_work(in_array(to, {x, y, 0}, {0, 1, 1}).start, from, size, inward(kind)));
  });
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                cudaMemcpyKind kind) {
  return call(__func__, [&] {
    submit_synchronous(
        copy_work(to, in_array(from, {x, y, 0}, {0, 1, 1}).start, size, outward(kind)));
  });
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  return call(__func__, [&] {
    submit(stream, copy_work(to, in_array(from, {x, y, 0}, {0, 1, 1}).start, size, outward(kind)));
  });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return call(__func__, [&] {
    submit_synchronous(copy_rows(in_array(to, {x, y, 0}, {width, height, 1}), {from, pitch}, width,
                                 height, inward(kind)));
  });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return call(__func__, [&] {
    submit(stream, copy_rows(in_array(to, {x, y, 0}, {width, height, 1}), {from, pitch}, width,
                             height, inward(kind)));
  });
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return call(__func__, [&] {
    submit_synchronous(copy_rows({to, pitch}, in_array(from, {x, y, 0}, {width, height, 1}), width,
                                 height, outward(kind)));
  });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return call(__func__, [&] {
    submit(stream, copy_rows({to, pitch}, in_array(from, {x, y, 0}, {width, height, 1}), width,
                             height, outward(kind)));
  });
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, cudaMemcpyKind kind) {
  return call(__func__, [&] {
    const cudaExtent box = {width, height, 1};
    submit_synchronous(copy_box(in_array(to, {to_x, to_y, 0}, box),
                                in_array(from, {from_x, from_y, 0}, box), box,
                                inward(outward(kind))));
  });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return call(__func__, [&] {
    cuforge::catch_faults();
    given(pointer) = cuforge::argument_for_kernel(find_symbol(symbol).base);
  });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return call(__func__, [&] { given(size) = find_symbol(symbol).size; });
}
