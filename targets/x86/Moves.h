// The instructions that move a whole register to or from memory.
#pragma once

#include "x86/X86Target.h"

namespace mcr::x86 {

struct Move {
  Opcode load, store;
  std::uint8_t bytes;
  std::uint8_t alignment = 1;
};

/// The plain move of which `opcode` is the load or the store.
const Move* findMove(Opcode opcode);

/// The move for `bytes` of a register, from memory with that alignment.
const Move* chooseMove(const X86Target& target, PhysReg reg, std::uint32_t bytes, std::uint32_t alignment);

} // namespace mcr::x86
