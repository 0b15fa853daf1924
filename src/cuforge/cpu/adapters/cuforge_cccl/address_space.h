// Lets libcu++ ask whether an address is in shared memory. The CPU device cannot tell the other
// spaces apart, so that question stops the program, as inline PTX does.
#pragma once

#ifdef __CUDA__

CUFORGE_BEGIN_DEVICE
inline bool cuforge_is_in_other_space(const void*) {
  asm volatile("isspacep;");
  return false;
}
CUFORGE_END

#define __isGlobal cuforge_is_in_other_space
#define __isConstant cuforge_is_in_other_space
#define __isLocal cuforge_is_in_other_space
#define __isClusterShared __isShared
#include_next <cuda/__memory/address_space.h>
#undef __isGlobal
#undef __isConstant
#undef __isLocal
#undef __isClusterShared

#endif
