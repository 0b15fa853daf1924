// Finds CUDA's memory that is given to `delete`. It is an object of its own in the library, so that
// a program's own operators win. The C++ library's `new` takes its memory from malloc.
#include <cstdlib>
#include <new>

#include "block_state.h"

void operator delete(void* memory) noexcept {
  cuforge::checks::host_frees(memory, "delete", __builtin_return_address(0));
  std::free(memory);
}

// The library's own would call the above, but would not make the linker take this object.
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }
void operator delete[](void* memory, std::size_t) noexcept { operator delete(memory); }
