// The system's virtual memory.
#pragma once

#include <cstddef>

namespace cuforge {

constexpr std::size_t kPage = 4096;
constexpr std::size_t kHugePage = 2 << 20;

constexpr std::size_t round_up(std::size_t size, std::size_t unit) {
  return (size + unit - 1) / unit * unit;
}

// These map zeroed pages at multiples of kHugePage. They fail where something is mapped already.
bool map_pages(void* place, std::size_t size);
bool map_pages_twice(void* place, void* other_place, std::size_t size);

void unmap_pages(void* place, std::size_t size);
void unmap_pages_twice(void* place, void* other_place, std::size_t size);

// Makes the last whole page before `end` read-only.
void protect_page_before(char* end);

// Whether a debugger is attached that reads pages which `hide_pages` has closed to the program.
bool debugger_reads_hidden_pages();
void hide_pages(void* place, std::size_t size);

bool is_readable(const void* address);
// Whether the address is in the loaded file of the program or of a library.
bool is_in_image(const void* address);
std::size_t host_memory();

}  // namespace cuforge
