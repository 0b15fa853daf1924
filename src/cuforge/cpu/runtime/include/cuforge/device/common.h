// What the headers of the device library share.
#pragma once

#include "../threads.h"

// Makes a function a template, so that it gives way to one of the same signature from the C
// library or the user, and still wins against a general template such as std::min.
#define CUFORGE_YIELDING \
  template <int = 0>     \
  inline

CUFORGE_BEGIN_BOTH

namespace cuforge {

template <class To, class From>
inline To bits_as(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

}  // namespace cuforge

CUFORGE_END
