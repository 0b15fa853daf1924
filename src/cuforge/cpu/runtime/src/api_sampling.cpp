// What a GPU's texture unit does: addressing, conversion and filtering.
#include <cuforge/texture_fetch.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "addresses.h"
#include "api_arrays.h"
#include "faults.h"

namespace cuforge {
namespace {

using api::Image;

constexpr int kOutside = -1;
constexpr int kFractionBits = 8, kWhole = 1 << kFractionBits;  // of a filter's weights

template <class T>
T load(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

unsigned bits_of(float value) { return load<unsigned>(&value); }

const Image& image_of(unsigned long long handle) {
  if (!handle) {
    fail_at_caller({cudaErrorIllegalAddress, "uses a texture or surface object that is null",
                    "Check that the call which creates the object succeeds."});
  }
  return *reinterpret_cast<const Image*>(handle);
}

float from_half(std::uint16_t half) {
  const int exponent = half >> 10 & 31, fraction = half & 1023;
  const float size = exponent == 31
                         ? (fraction ? NAN : INFINITY)
                         : std::ldexp(static_cast<float>(exponent ? fraction + 1024 : fraction),
                                      std::max(exponent, 1) - 25);
  return half >> 15 ? -size : size;
}

unsigned read_channel(const Image& image, const char* address) {
  const cudaChannelFormatDesc& format = image.layout.format;
  if (format.x == 32) return load<unsigned>(address);
  int value = format.x == 8 ? load<std::uint8_t>(address) : load<std::uint16_t>(address);
  if (format.f == cudaChannelFormatKindFloat) return bits_of(from_half(value));
  const int largest = (1 << (format.x - (format.f == cudaChannelFormatKindSigned))) - 1;
  if (value > largest) value -= 1 << format.x;
  if (image.sampling.readMode == cudaReadModeElementType) return value;
  return bits_of(std::max(-1.0f, static_cast<float>(value) / largest));
}

// Without SSE4.1, std::floor is a call.
inline long long round_down(double value) {
  const long long whole = static_cast<long long>(value);
  return whole - (whole > value);
}

inline Texel read(const Image& image, int x, int y, int z) {
  Texel texel = {};
  if (x == kOutside || y == kOutside || z == kOutside) {
    std::memcpy(texel.channels, image.sampling.borderColor, sizeof texel);
    return texel;
  }
  const cudaChannelFormatDesc& format = image.layout.format;
  const char* element = image.at(x, y, z);
  if (format.x == 32 && !format.y) return {{load<unsigned>(element)}};
  const int count = format.z ? 4 : format.y ? 2 : 1;
  for (int index = 0; index < count; ++index)
    texel.channels[index] = read_channel(image, element + index * format.x / 8);
  return texel;
}

int address_beyond(const Image& image, int axis, long long index, long long size) {
  const cudaTextureAddressMode mode = image.sampling.addressMode[axis];
  if (mode == cudaAddressModeBorder) return kOutside;
  // Wrapping and mirroring need normalized coordinates; without them a GPU clamps.
  if (mode == cudaAddressModeClamp || !image.sampling.normalizedCoords)
    return index < 0 ? 0 : size - 1;
  const long long period = mode == cudaAddressModeWrap ? size : 2 * size;
  const long long phase = (index % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

inline int address(const Image& image, int axis, long long index, long long size) {
  return index >= 0 && index < size ? index : address_beyond(image, axis, index, size);
}

// The two elements around a coordinate, and the weight of the second.
struct Span {
  int index[2];
  int weight;
};

[[gnu::always_inline]] inline Span locate(const Image& image, int axis, float coordinate,
                                          bool between) {
  const size_t sizes[] = {image.layout.extent.width, image.layout.rows(), image.layout.slices()};
  const long long size = sizes[axis];
  double place = std::isnan(coordinate) ? 0 : std::clamp<double>(coordinate, -1e10, 1e10);
  if (image.sampling.normalizedCoords) place = std::clamp(place * size, -1e15, 1e15);
  if (!between) return {{address(image, axis, round_down(place), size), 0}, 0};
  const long long steps = round_down((place - 0.5) * kWhole + 0.5), first = steps >> kFractionBits;
  return {{address(image, axis, first, size), address(image, axis, first + 1, size)},
          static_cast<int>(steps & (kWhole - 1))};
}

int share(int weight, int fraction) { return (weight * fraction + kWhole / 2) / kWhole; }

// The weights of the corners are rounded to eight bits too, in this order and direction.
Texel blend(const Image& image, const Span& x, const Span& y, const Span& z) {
  double sums[4] = {};
  for (int k = 0; k < 2; ++k) {
    const int slice = k ? z.weight : kWhole - z.weight;
    if (!slice) continue;
    const int right = share(slice, x.weight), left = slice - right;
    const int first = share(left, kWhole - y.weight), last = share(right, y.weight);
    const int weights[4] = {first, right - last, left - first, last};
    for (int corner = 0; corner < 4; ++corner) {
      if (!weights[corner]) continue;
      const Texel texel = read(image, x.index[corner % 2], y.index[corner / 2], z.index[k]);
      for (int c = 0; c < 4; ++c)
        sums[c] += static_cast<double>(weights[corner]) * load<float>(&texel.channels[c]);
    }
  }
  // Normalized integers are filtered in 16-bit fixed point.
  const cudaChannelFormatKind kind = image.layout.format.f;
  const double steps = kind == cudaChannelFormatKindSigned ? 32767 : 65535;
  Texel result;
  for (int c = 0; c < 4; ++c) {
    const double value = sums[c] / kWhole;
    result.channels[c] = bits_of(
        kind == cudaChannelFormatKindFloat ? value : std::floor(value * steps + 0.501) / steps);
  }
  return result;
}

int clamp_layer(unsigned layer, size_t count) { return std::min<size_t>(layer, count - 1); }

}  // namespace

void fetch_element(Texel& texel, cudaTextureObject_t texture, int index) {
  const Image& image = image_of(texture);
  texel =
      static_cast<size_t>(index) < image.layout.extent.width ? read(image, index, 0, 0) : Texel{};
}

void sample(Texel& texel, cudaTextureObject_t texture, int dimensions, float x, float y, float z,
            int layer) {
  const Image& image = image_of(texture);
  if (image.resource.resType == cudaResourceTypeLinear) {
    may_differ("A texture over linear memory is read by coordinates, which a GPU leaves undefined.",
               "Read it with tex1Dfetch.", {});
  }
  const bool filters = image.sampling.filterMode == cudaFilterModeLinear;
  const Span column = locate(image, 0, x, filters);
  // A GPU reads a 1D texture without layers as one row at y = 0, so a border above it blends in.
  const bool has_rows = dimensions > 1 || !(image.layout.flags & cudaArrayLayered);
  const Span row = has_rows ? locate(image, 1, y, filters) : Span{};
  const Span slice = dimensions > 2 ? locate(image, 2, z, filters)
                                    : Span{{clamp_layer(layer, image.layout.slices()), 0}, 0};
  texel = filters ? blend(image, column, row, slice)
                  : read(image, column.index[0], row.index[0], slice.index[0]);
}

void sample_cube(Texel& texel, cudaTextureObject_t texture, float x, float y, float z, int layer) {
  const float major = std::max({std::fabs(x), std::fabs(y), std::fabs(z)});
  const int face = major == std::fabs(z)   ? 4 + (z < 0)
                   : major == std::fabs(y) ? 2 + (y < 0)
                                           : x < 0;
  const float across[] = {-z, z, x, x, x, -x}, down[] = {-y, -y, z, -z, -y, -y};
  Image faces = image_of(texture);
  faces.sampling.normalizedCoords = 1;
  sample(texel, reinterpret_cast<cudaTextureObject_t>(&faces), 2, (across[face] / major + 1) / 2,
         (down[face] / major + 1) / 2, 0, 6 * clamp_layer(layer, faces.layout.slices() / 6) + face);
}

void gather(Texel& texel, cudaTextureObject_t texture, float x, float y, int channel) {
  const Image& image = image_of(texture);
  const Span column = locate(image, 0, x, true), row = locate(image, 1, y, true);
  const auto at = [&](int i, int j) {
    return read(image, column.index[i], row.index[j], 0).channels[channel & 3];
  };
  texel = {{at(0, 1), at(1, 1), at(1, 0), at(0, 0)}};
}

void* surface_address(cudaSurfaceObject_t surface, int x, int y, int z, size_t size,
                      cudaSurfaceBoundaryMode mode) {
  const Image& image = image_of(surface);
  if (x % static_cast<int>(size)) {
    fail_at_caller({cudaErrorMisalignedAddress, "uses a surface at a misaligned x",
                    "A surface's x counts bytes: multiply the column by the value's size."});
  }
  const int column = std::clamp<int>(x, 0, image.pitch > size ? image.pitch - size : 0);
  const int row = std::clamp<int>(y, 0, image.layout.rows() - 1);
  const int slice = std::clamp<int>(z, 0, image.layout.slices() - 1);
  if (column != x || row != y || slice != z) {
    if (mode == cudaBoundaryModeTrap) {
      fail_at_caller({cudaErrorIllegalAddress, "goes outside a surface",
                      "Check each coordinate against the array's size; x counts bytes."});
    }
    if (mode == cudaBoundaryModeZero) return real_address<void>(nullptr);
  }
  return image.at(0, row, slice) + column;
}

}  // namespace cuforge
