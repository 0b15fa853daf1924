// The memory of malloc in a kernel. Addresses are real, and any thread may call these.
#pragma once

#include <cstddef>

namespace cuforge {

// Null once device_heap_limit is reached.
void* allocate_in_heap(std::size_t size);
// False if the address is not that of a live block.
bool free_in_heap(void* block);

}  // namespace cuforge
