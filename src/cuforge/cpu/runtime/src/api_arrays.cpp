// Creating arrays, texture objects and surface objects.
#include "api_arrays.h"

#include "api_allocations.h"
#include "api_queues.h"

using namespace cuforge::api;

namespace {

void check_format(const cudaChannelFormatDesc& format) {
  const int bits = format.x;
  const bool alike = (!format.y || format.y == bits) && (!format.z || format.z == format.y) &&
                     format.w == format.z;
  const bool sized =
      bits == 32 || bits == 16 || (bits == 8 && format.f != cudaChannelFormatKindFloat);
  require(alike && sized && format.f < cudaChannelFormatKindNone,
          "a format has 1, 2 or 4 channels, all of 8, 16 or 32 bits");
}

cudaArray_t create_array(const cudaChannelFormatDesc& format, cudaExtent extent, unsigned flags) {
  check_format(format);
  const bool layered = flags & cudaArrayLayered;
  require(extent.width && (extent.height || !extent.depth || layered) && (extent.depth || !layered),
          "the extent is not that of any kind of array");
  require(extent.width <= 131072 && extent.height <= 65536 && extent.depth <= 16384,
          "the array is larger than a GPU allows");
  if (flags & cudaArrayCubemap) {
    require(extent.width == extent.height && (layered ? extent.depth % 6 == 0 : extent.depth == 6),
            "a cubemap has six square faces");
  }
  cudaArray array = {format, extent, flags, nullptr};
  array.data = allocate(array.pitch() * array.rows() * array.slices(), Memory::device).base;
  return Handles<cudaArray>::add(new cudaArray(array));
}

char* texture_memory(void* pointer, const cudaChannelFormatDesc& format) {
  check_format(format);
  pointer = listed_address(pointer);
  const Allocation* found = find_allocation(pointer);
  require(found, "the pointer is not to device memory");
  require(!found->area || (static_cast<char*>(pointer) - found->base) % 512 == 0,
          "a texture's memory must be aligned to 512 bytes");
  return accessible_address(pointer);
}

Image image_of(const cudaResourceDesc& resource) {
  Image image = {resource, {}, {}, 0};
  if (resource.resType == cudaResourceTypeArray) {
    image.layout = Handles<cudaArray>::get(resource.res.array.array);
    image.layout.data = accessible_address(image.layout.data);
    image.pitch = image.layout.pitch();
  } else if (resource.resType == cudaResourceTypeLinear) {
    const auto& linear = resource.res.linear;
    image.layout = {linear.desc, {}, 0, texture_memory(linear.devPtr, linear.desc)};
    image.layout.extent.width = linear.sizeInBytes / image.layout.element_size();
  } else {
    require(resource.resType == cudaResourceTypePitch2D, "no such type of resource");
    const auto& rows = resource.res.pitch2D;
    image.layout = {
        rows.desc, {rows.width, rows.height, 0}, 0, texture_memory(rows.devPtr, rows.desc)};
    image.pitch = rows.pitchInBytes;
    require(rows.width && image.pitch >= image.layout.pitch() && image.pitch % 32 == 0,
            "the pitch must hold a row, and be a multiple of 32");
  }
  return image;
}

void check_sampling(const cudaTextureDesc& sampling, const Image& image) {
  const cudaChannelFormatDesc& format = image.layout.format;
  const bool is_float = format.f == cudaChannelFormatKindFloat;
  const bool normalizes = sampling.readMode == cudaReadModeNormalizedFloat;
  require(!normalizes || (!is_float && format.x < 32),
          "only integers of 8 or 16 bits can be read as normalized floats",
          cudaErrorInvalidNormSetting);
  require(sampling.filterMode == cudaFilterModePoint || is_float || normalizes,
          "linear filtering needs a texture that gives floats", cudaErrorInvalidFilterSetting);
  const Unlocked unlocked;
  if (sampling.sRGB) cuforge::unsupported("sRGB textures", {});
  if (sampling.seamlessCubemap) cuforge::unsupported("seamless cubemaps", {});
}

unsigned long long publish(const Image& image) {
  return reinterpret_cast<unsigned long long>(Handles<Image>::add(new Image(image)));
}

Image& published(unsigned long long handle) {
  return Handles<Image>::get(reinterpret_cast<Image*>(handle), cudaErrorInvalidValue);
}

void withdraw(unsigned long long handle) {
  if (!handle) return;
  finish_all_work();  // a queued kernel may use it
  Handles<Image>::destroy(&published(handle));
}

}  // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return call(__func__,
              [&] { given(array) = create_array(given(format), {width, height, 0}, flags); });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags) {
  return call(__func__, [&] { given(array) = create_array(given(format), extent, flags); });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return call(__func__, [&] {
    if (!array) return;
    wait_for_device();
    release(*find_allocation(Handles<cudaArray>::get(array).data));
    Handles<cudaArray>::destroy(array);
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  return call(__func__, [&] {
    const cudaArray& found = Handles<cudaArray>::get(array);
    if (format) *format = found.format;
    if (extent) *extent = found.extent;
    if (flags) *flags = found.flags;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return call(__func__, [&] { given(format) = Handles<cudaArray>::get(array).format; });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc*) {
  return call(__func__, [&] {
    Image image = image_of(given(resource));
    check_sampling(given(sampling), image);
    image.sampling = *sampling;
    given(texture) = publish(image);
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return call(__func__, [&] { withdraw(texture); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t texture) {
  return call(__func__, [&] { given(resource) = published(texture).resource; });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling,
                                            cudaTextureObject_t texture) {
  return call(__func__, [&] { given(sampling) = published(texture).sampling; });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                    const cudaResourceDesc* resource) {
  return call(__func__, [&] {
    require(given(resource).resType == cudaResourceTypeArray, "a surface needs an array");
    given(surface) = publish(image_of(*resource));
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return call(__func__, [&] { withdraw(surface); });
}
