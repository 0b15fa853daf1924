// Arrays, which textures and surfaces read.
#pragma once

#include "api_call.h"

// Its rows are dense. Layers and the faces of a cubemap are slices, like those of a 3D array.
struct cudaArray {
  cudaChannelFormatDesc format;
  cudaExtent extent;  // as it was asked for: 0 in the dimensions that it lacks
  unsigned flags;
  char* data;

  std::size_t element_size() const { return (format.x + format.y + format.z + format.w) / 8; }
  std::size_t pitch() const { return extent.width * element_size(); }
  std::size_t rows() const { return extent.height ? extent.height : 1; }
  std::size_t slices() const { return extent.depth ? extent.depth : 1; }
};

namespace cuforge::api {

// What a texture or surface object is the address of.
struct Image {
  cudaResourceDesc resource;
  cudaTextureDesc sampling;
  cudaArray layout;  // with a real address, where an array's own is visible
  std::size_t pitch;

  char* at(int x, int y, int z) const {
    return layout.data + (z * layout.rows() + y) * pitch + x * layout.element_size();
  }
};

}  // namespace cuforge::api
