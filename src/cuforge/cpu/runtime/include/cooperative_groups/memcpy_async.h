// Copies that a group makes together. Each thread copies its share at once, so to wait is to sync.
#pragma once

#include "../cooperative_groups.h"

#ifdef __CUDACC__

CUFORGE_BEGIN_DEVICE

namespace cooperative_groups {

template <class Group>
void memcpy_async(const Group& group, void* to, const void* from, std::size_t bytes) {
  const std::size_t share = (bytes + group.size() - 1) / group.size();
  const std::size_t start = share * group.thread_rank();
  if (start >= bytes) return;
  __builtin_memcpy(static_cast<char*>(to) + start, static_cast<const char*>(from) + start,
                   share < bytes - start ? share : bytes - start);
}

template <class Group, class Element>
void memcpy_async(const Group& group, Element* to, std::size_t room, const Element* from,
                  std::size_t count) {
  memcpy_async(group, to, from, (room < count ? room : count) * sizeof(Element));
}

template <class Group>
void wait(const Group& group) {
  group.sync();
}

template <unsigned Stages, class Group>
void wait_prior(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups

CUFORGE_END

#endif
