#include "formatting.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "addresses.h"

namespace cuforge {
namespace {

struct Packed {
  const char* bytes;
  std::size_t offset = 0;
  int count = 0;

  template <class T>
  T next() {
    T value{};
    offset = (offset + sizeof value - 1) / sizeof value * sizeof value;
    if (visible_address(bytes)) std::memcpy(&value, bytes + offset, sizeof value);
    offset += sizeof value;
    ++count;
    return value;
  }
};

template <class T>
std::string printed(const std::string& conversion, T value) {
  std::string text(std::max(0, std::snprintf(nullptr, 0, conversion.c_str(), value)), '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

bool is_one_of(char letter, const char* letters) { return letter && std::strchr(letters, letter); }

// `start` has the flags, the width and the precision.
std::string converted(const std::string& start, const std::string& size, char kind,
                      Packed& packed) {
  if (is_one_of(kind, "diouxX")) {
    const bool is_narrow = size.empty() || size[0] == 'h' || (size == "l" && sizeof(long) == 4);
    if (is_narrow) return printed(start + (size == "l" ? "" : size) + kind, packed.next<int>());
    return printed(start + "ll" + kind, packed.next<long long>());
  }
  if (is_one_of(kind, "aAeEfFgG")) return printed(start + kind, packed.next<double>());
  if (kind == 'c') return printed(start + kind, packed.next<int>());
  if (kind == 'p') return printed(start + kind, packed.next<void*>());
  if (kind != 's') return kind == '%' ? "%" : start + size + kind;
  const char* const text = packed.next<const char*>();
  return printed(start + kind, text ? real_address(text) : "(null)");
}

}  // namespace

Formatted format_packed(const char* format, const char* arguments) {
  Packed packed{arguments};
  std::string text;
  while (*format) {
    if (*format != '%') {
      text += *format++;
      continue;
    }
    std::string start(1, *format++), size;
    for (; is_one_of(*format, "#+- 0123456789.*"); ++format) {
      start += *format == '*' ? std::to_string(packed.next<int>()) : std::string(1, *format);
    }
    while (is_one_of(*format, "hlLjzt")) size += *format++;
    if (*format) text += converted(start, size, *format++, packed);
  }
  return {text, packed.count};
}

}  // namespace cuforge
