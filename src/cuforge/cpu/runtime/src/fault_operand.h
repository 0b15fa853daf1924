// Finds the address that an x86-64 instruction was about to use, where the processor names none.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>

namespace cuforge {

struct Operand {
  std::uintptr_t address;  // without the instruction's constant displacement
  bool is_jump = false;
};

// `registers` are the sixteen general ones, in the order of their encoding. Nothing for an
// instruction whose address lies elsewhere, such as a gather.
inline std::optional<Operand> operand_of(const unsigned char* code,
                                         const std::uintptr_t* registers) {
  enum { kSource = 6, kDestination = 7, kNoIndex = 4, kHasIndexByte = 4, kMayHaveNoBase = 5 };
  while (*code && std::strchr("\x26\x2e\x36\x3e\x66\xf0\xf2\xf3", *code)) ++code;
  unsigned extension = 0;  // bit 0 extends the base's number, and bit 1 the index's
  unsigned table = 0;      // of opcodes
  if (*code == 0xc5) {
    table = 1;
    code += 2;
  } else if (*code == 0xc4 || *code == 0x62) {
    extension = ~code[1] >> 5 & 3;
    table = code[1] & 7;
    code += *code == 0xc4 ? 3 : 4;
  } else {
    if (*code >> 4 == 4) extension = *code++ & 3;
    if (*code == 0x0f) table = *++code == 0x38 ? 2 : *code == 0x3a ? 3 : 1;
    if (table > 1) ++code;
  }
  const unsigned opcode = code[0], mode = code[1] >> 6, field = code[1] & 7;
  if (table == 0 && (opcode == 0xa4 || opcode == 0xa5))  // a block copy
    return Operand{registers[registers[kSource] >> 47 ? kSource : kDestination]};
  if (table == 0 && (opcode == 0xaa || opcode == 0xab)) return Operand{registers[kDestination]};
  if (table == 0 && opcode == 0xc3) return {};                                // a return
  if (table == 2 && (opcode >> 2 == 0x24 || opcode >> 2 == 0x28)) return {};  // gathers, scatters
  const unsigned high_base = (extension & 1) << 3, high_index = (extension & 2) << 2;
  if (mode == 3) return Operand{registers[field | high_base], true};
  if (field != kHasIndexByte) {
    if (mode == 0 && field == kMayHaveNoBase) return {};
    return Operand{registers[field | high_base]};
  }
  const unsigned base = code[2] & 7, index = (code[2] >> 3 & 7) | high_index;
  return Operand{(mode == 0 && base == kMayHaveNoBase ? 0 : registers[base | high_base]) +
                 (index == kNoIndex ? 0 : registers[index] << (code[2] >> 6))};
}

}  // namespace cuforge
