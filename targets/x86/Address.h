// x86's memory operand, which is five MIR operands.
#pragma once

#include "target/Target.h"

namespace mcr::x86 {

enum AddressPart : std::uint8_t { Base, Scale, Index, Displacement, Segment, AddressSize };
using Address = std::array<Operand, AddressSize>;

inline Address addressAt(Operand base, std::int32_t displacement) {
  return {base, Operand::immediate(1), Operand::noReg(), Operand::immediate(displacement), Operand::noReg()};
}

inline bool isNoReg(const Operand& operand) { return operand.isReg() && operand.reg().isNone(); }

/// The slot that the address at `first` names, if it is just a frame object and an offset.
inline std::optional<SlotRef> slotAt(const Instr& instr, std::size_t first) {
  if (instr.numOperands < first + AddressSize || !instr[first + Base].isFrame() ||
      !isNoReg(instr[first + Index]) || !instr[first + Displacement].isImm() ||
      !isNoReg(instr[first + Segment]))
    return std::nullopt;
  return SlotRef{instr[first + Base].frame(), instr[first + Displacement].imm()};
}

} // namespace mcr::x86
