// Alone in its archive member, so that a library that is linked earlier can define it instead.
#include "addresses.h"

const std::uintptr_t cuforge::device_offset = std::uintptr_t{1} << 44;
