// Reading textures, and reading and writing surfaces, in device code.
#pragma once

#include <channel_descriptor.h>

CUFORGE_BEGIN_DEVICE

namespace cuforge {

// Four channels, each a float or an integer as the texture's format and read mode say.
struct Texel {
  unsigned channels[4];
};

void fetch_element(Texel& texel, cudaTextureObject_t texture, int index);
void sample(Texel& texel, cudaTextureObject_t texture, int dimensions, float x, float y, float z,
            int layer);
void sample_cube(Texel& texel, cudaTextureObject_t texture, float x, float y, float z, int layer);
void gather(Texel& texel, cudaTextureObject_t texture, float x, float y, int channel);

// `x` is in bytes. Null where the access is outside the surface and is to be dropped.
void* surface_address(cudaSurfaceObject_t surface, int x, int y, int z, size_t size,
                      cudaSurfaceBoundaryMode mode);

// As on a GPU, asking for another type than the texture gives reinterprets the bits.
template <class T>
T texel_as(const Texel& texel) {
  using Scalar = typename Channels<T>::Scalar;
  static_assert(sizeof(Scalar) <= 4 && Channels<T>::count <= 4, "a texture cannot give this type");
  T result;
  for (int index = 0; index < Channels<T>::count; ++index) {
    Scalar value = static_cast<Scalar>(texel.channels[index]);
    if constexpr (std::is_same_v<Scalar, float>)
      __builtin_memcpy(&value, &texel.channels[index], sizeof value);
    __builtin_memcpy(reinterpret_cast<char*>(&result) + index * sizeof value, &value, sizeof value);
  }
  return result;
}

}  // namespace cuforge

// Each fetch has two forms: one returns the value, the other stores it through a pointer.
#define CUFORGE_FETCH(name, fetch, ...)                      \
  template <class T>                                         \
  T name(cudaTextureObject_t t, __VA_ARGS__) {               \
    cuforge::Texel texel;                                    \
    cuforge::fetch;                                          \
    return cuforge::texel_as<T>(texel);                      \
  }                                                          \
  template <class T>                                         \
  void name(T* result, cudaTextureObject_t t, __VA_ARGS__) { \
    cuforge::Texel texel;                                    \
    cuforge::fetch;                                          \
    *result = cuforge::texel_as<T>(texel);                   \
  }

CUFORGE_FETCH(tex1Dfetch, fetch_element(texel, t, index), int index)
CUFORGE_FETCH(tex1D, sample(texel, t, 1, x, 0, 0, 0), float x)
CUFORGE_FETCH(tex2D, sample(texel, t, 2, x, y, 0, 0), float x, float y)
CUFORGE_FETCH(tex3D, sample(texel, t, 3, x, y, z, 0), float x, float y, float z)
CUFORGE_FETCH(tex1DLayered, sample(texel, t, 1, x, 0, 0, layer), float x, int layer)
CUFORGE_FETCH(tex2DLayered, sample(texel, t, 2, x, y, 0, layer), float x, float y, int layer)
CUFORGE_FETCH(texCubemap, sample_cube(texel, t, x, y, z, 0), float x, float y, float z)
CUFORGE_FETCH(texCubemapLayered, sample_cube(texel, t, x, y, z, layer), float x, float y, float z,
              int layer)
CUFORGE_FETCH(tex2Dgather, gather(texel, t, x, y, channel), float x, float y, int channel = 0)
#undef CUFORGE_FETCH

#define CUFORGE_SURFACE(name, row, slice, ...)                                            \
  template <class T>                                                                      \
  T name##read(cudaSurfaceObject_t s, __VA_ARGS__,                                        \
               cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                     \
    T value{};                                                                            \
    const void* address = cuforge::surface_address(s, x, row, slice, sizeof value, mode); \
    if (address) __builtin_memcpy(&value, address, sizeof value);                         \
    return value;                                                                         \
  }                                                                                       \
  template <class T>                                                                      \
  void name##read(T* result, cudaSurfaceObject_t s, __VA_ARGS__,                          \
                  cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                  \
    *result = surf3Dread<T>(s, x, row, slice, mode);                                      \
  }                                                                                       \
  template <class T>                                                                      \
  void name##write(T value, cudaSurfaceObject_t s, __VA_ARGS__,                           \
                   cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                 \
    void* address = cuforge::surface_address(s, x, row, slice, sizeof value, mode);       \
    if (address) __builtin_memcpy(address, &value, sizeof value);                         \
  }

CUFORGE_SURFACE(surf3D, y, z, int x, int y, int z)
CUFORGE_SURFACE(surf2D, y, 0, int x, int y)
CUFORGE_SURFACE(surf1D, 0, 0, int x)
CUFORGE_SURFACE(surf1DLayered, 0, layer, int x, int layer)
CUFORGE_SURFACE(surf2DLayered, y, layer, int x, int y, int layer)
CUFORGE_SURFACE(surfCubemap, y, face, int x, int y, int face)
CUFORGE_SURFACE(surfCubemapLayered, y, face, int x, int y, int face)
#undef CUFORGE_SURFACE

CUFORGE_END
