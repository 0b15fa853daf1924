// The functions that include/cuforge/watched_libc.h puts in place of the C library's.
#ifdef __linux__
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "block_state.h"

namespace cuforge::checks {
namespace {

std::size_t watch_text(const char* text, const void* code) {
  watch_host(text, 1, false, code);
  return std::strlen(text);
}

// Follows the format as far as it is plain, to find the arguments of %s.
void watch_printed_texts(const char* format, std::va_list arguments, const void* code) {
  while ((format = std::strchr(format, '%'))) {
    const char* const start = ++format;
    format += std::strspn(format, "-+ #0123456789.hlzjt");
    const char kind = *format++;
    if (kind == 's') {
      watch_host(va_arg(arguments, const char*), 1, false, code);
    } else if (kind && std::strchr("fFeEgGaA", kind)) {
      (void)va_arg(arguments, double);
    } else if (kind == 'p' || (kind && std::strchr("diuxXoc", kind))) {
      if (kind == 'p' || (format - start > 1 && std::strchr("lzjt", format[-2]))) {
        (void)va_arg(arguments, long);
      } else {
        (void)va_arg(arguments, int);
      }
    } else if (kind != '%') {
      return;
    }
  }
}

}  // namespace

extern "C" {

int cuforge_watched_memcmp(const void* one, const void* other, std::size_t size) {
  watch_host(one, size, false, __builtin_return_address(0));
  watch_host(other, size, false, __builtin_return_address(0));
  return std::memcmp(one, other, size);
}

void cuforge_watched_free(void* memory) {
  host_frees(memory, "free", __builtin_return_address(0));
  std::free(memory);
}

std::size_t cuforge_watched_fread(void* to, std::size_t size, std::size_t count, std::FILE* file) {
  const std::size_t got = std::fread(to, size, count, file);
  watch_host(to, size * got, true, __builtin_return_address(0));
  return got;
}

std::size_t cuforge_watched_fwrite(const void* from, std::size_t size, std::size_t count,
                                   std::FILE* file) {
  watch_host(from, size * count, false, __builtin_return_address(0));
  return std::fwrite(from, size, count, file);
}

int cuforge_watched_printf(const char* format, ...) {
  std::va_list arguments, again;
  va_start(arguments, format);
  va_copy(again, arguments);
  watch_printed_texts(format, again, __builtin_return_address(0));
  const int printed = std::vprintf(format, arguments);
  va_end(again);
  va_end(arguments);
  return printed;
}

int cuforge_watched_puts(const char* text) {
  watch_text(text, __builtin_return_address(0));
  return std::puts(text);
}

char* cuforge_watched_strcpy(char* to, const char* from) {
  watch_host(to, watch_text(from, __builtin_return_address(0)) + 1, true,
             __builtin_return_address(0));
  return std::strcpy(to, from);
}

std::size_t cuforge_watched_strlen(const char* text) {
  return watch_text(text, __builtin_return_address(0));
}
}

}  // namespace cuforge::checks
#endif
