// Operands that nearly every ARM instruction has, and facts about the core registers.
#pragma once

#include "arm/Tables.h"
#include "ir/Instr.h"

namespace mcr::arm {

inline constexpr std::int32_t kWordBytes = 4;

/// A predicate is two operands: a condition code, and the flags register unless the code is this one.
inline constexpr std::int32_t kAlwaysCode = 14;
inline constexpr Operand kAlways = Operand::immediate(kAlwaysCode);
inline constexpr Operand kNoReg = Operand::noReg();
/// The flags result that most Thumb-1 arithmetic has.
inline constexpr Operand kDeadFlags = Operand::def(reg::CPSR, RegFlag::Last);

/// Whether the instruction has a predicate other than "always".
inline bool hasCondition(const Description& description, const Instr& instr) {
  const std::span<const OperandInfo> infos = description.operands(instr.opcode);
  for (std::size_t at = 0; at < infos.size() && at < instr.numOperands; ++at)
    if (infos[at].isPredicate)
      return !instr[at].sameValue(kAlways);
  return false;
}

/// One of the eight registers that every Thumb-1 instruction can name.
constexpr bool isLow(PhysReg reg) { return reg >= reg::R0 && reg <= reg::R7; }
/// A core register that may hold anything: not the stack pointer or the program counter.
constexpr bool isGeneral(PhysReg reg) { return (reg >= reg::R0 && reg <= reg::R12) || reg == reg::LR; }
static_assert(index(reg::R12) - index(reg::R0) == 12 && index(reg::D31) - index(reg::D0) == 31);

constexpr PhysReg doubleRegister(unsigned number) { return static_cast<PhysReg>(index(reg::D0) + number); }

} // namespace mcr::arm
