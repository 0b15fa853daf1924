#include "pages.h"

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

#include <cstring>
#include <string>

namespace cuforge {

#ifdef _WIN32

bool map_pages(void* place, std::size_t size) {
  return VirtualAlloc(place, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

bool map_pages_twice(void* place, void* other_place, std::size_t size) {
  const HANDLE pages =
      CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE,
                         static_cast<DWORD>(size >> 32), static_cast<DWORD>(size), nullptr);
  if (!pages) return false;
  const bool first = MapViewOfFileEx(pages, FILE_MAP_WRITE, 0, 0, size, place);
  const bool both = first && MapViewOfFileEx(pages, FILE_MAP_WRITE, 0, 0, size, other_place);
  if (first && !both) UnmapViewOfFile(place);
  CloseHandle(pages);
  return both;
}

void unmap_pages(void* place, std::size_t) { VirtualFree(place, 0, MEM_RELEASE); }

void unmap_pages_twice(void* place, void* other_place, std::size_t) {
  UnmapViewOfFile(place);
  UnmapViewOfFile(other_place);
}

void protect_page_before(char* end) {
  DWORD before;
  VirtualProtect(end - reinterpret_cast<std::size_t>(end) % kPage - kPage, kPage, PAGE_READONLY,
                 &before);
}

bool debugger_reads_hidden_pages() { return false; }

void hide_pages(void* place, std::size_t size) {
  DWORD before;
  VirtualProtect(place, size, PAGE_NOACCESS, &before);
}

bool is_readable(const void* address) {
  MEMORY_BASIC_INFORMATION page;
  return VirtualQuery(address, &page, sizeof page) && page.State == MEM_COMMIT &&
         !(page.Protect & (PAGE_NOACCESS | PAGE_GUARD));
}

bool is_in_image(const void* address) {
  MEMORY_BASIC_INFORMATION page;
  return VirtualQuery(address, &page, sizeof page) && page.Type == MEM_IMAGE;
}

std::size_t host_memory() {
  MEMORYSTATUSEX status = {};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
}

#else

namespace {

// Without MAP_FIXED, which would replace what is there.
bool map_at(void* place, std::size_t size, int sharing, int file) {
  void* const pages = mmap(place, size, PROT_READ | PROT_WRITE, sharing, file, 0);
  if (pages != place && pages != MAP_FAILED) munmap(pages, size);
#ifdef MADV_HUGEPAGE
  if (pages == place && size >= 4 * kHugePage) madvise(pages, size, MADV_HUGEPAGE);
#endif
  return pages == place;
}

int open_memory_file() {
#ifdef __linux__
  return memfd_create("cuforge", MFD_CLOEXEC);  // /dev/shm is small in a container
#else
  const std::string name = "/cuforge-" + std::to_string(getpid());
  const int file = shm_open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, 0600);
  shm_unlink(name.c_str());
  return file;
#endif
}

}  // namespace

bool map_pages(void* place, std::size_t size) {
  return map_at(place, size, MAP_PRIVATE | MAP_ANON, -1);
}

bool map_pages_twice(void* place, void* other_place, std::size_t size) {
  const int file = open_memory_file();
  if (file < 0) return false;
  int sharing = MAP_SHARED;
#ifdef MAP_POPULATE
  // A file gets no huge pages, and a fault for each page would dominate the first kernel's time.
  if (size >= 4 * kHugePage && size <= host_memory() / 16 && !debugger_reads_hidden_pages()) {
    sharing |= MAP_POPULATE;
  }
#endif
  const bool first = ftruncate(file, round_up(size, sysconf(_SC_PAGESIZE))) == 0 &&
                     map_at(place, size, sharing, file);
  const bool both = first && map_at(other_place, size, sharing, file);
  if (first && !both) munmap(place, size);
  close(file);
  return both;
}

void unmap_pages(void* place, std::size_t size) { munmap(place, size); }

void unmap_pages_twice(void* place, void* other_place, std::size_t size) {
  munmap(place, size);
  munmap(other_place, size);
}

void protect_page_before(char* end) {
  const std::size_t page = sysconf(_SC_PAGESIZE);
  if (page <= 4 * kPage)  // a larger one might reach beyond the caller's padding
    mprotect(end - reinterpret_cast<std::size_t>(end) % page - page, page, PROT_READ);
}

bool debugger_reads_hidden_pages() {
  static const bool is_traced = [] {
    char status[1024] = {};
    const int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    const bool was_read = read(file, status, sizeof status - 1) > 0;
    close(file);
    return was_read && std::strstr(status, "\nTracerPid:") &&
           !std::strstr(status, "\nTracerPid:\t0\n");
  }();
  return is_traced;
}

void hide_pages(void* place, std::size_t size) { mprotect(place, size, PROT_NONE); }

// The system refuses to copy from such an address, where the program's own read would fault.
bool is_readable(const void* address) {
  int ends[2];
  if (pipe(ends)) return false;
  const bool was_copied = ::write(ends[1], address, 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return was_copied;
}

bool is_in_image(const void* address) {
  Dl_info found;
  return dladdr(address, &found);
}

std::size_t host_memory() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

#endif

}  // namespace cuforge
