// What the steps of leaving SSA form pass between them.
#pragma once

#include "analysis/FlowGraph.h"

namespace mcr::ssa {

/// A virtual register, or one of its sub-registers.
struct Part {
  static Part of(const Operand& operand) { return {operand.virt(), operand.sub()}; }
  Operand operand(RegFlags flags = 0) const {
    Operand result = Operand::use(reg, flags);
    result.setReg(reg, sub);
    return result;
  }
  bool operator==(const Part&) const = default;

  VReg reg = VReg::None;
  SubRegIdx sub = SubRegIdx::None;
};

/// One input of a PHI. The moves of an edge all happen at once.
struct EdgeMove {
  EdgeId edge;
  VReg to;
  Part from;
  Location location;
};

inline bool isPlainCopy(const Instr& instr) {
  return instr.isCopy() && instr.numOperands == 2 && instr[0].isDef() && instr[1].isUse();
}

inline bool isVirtualCopy(const Instr& instr) {
  return isPlainCopy(instr) && instr[0].isVirtual() && instr[1].isVirtual() && !instr[1].isUndef();
}

inline bool isVirtualImplicitDef(const Instr& instr) {
  return instr.opcode == op::IMPLICIT_DEF && instr.numOperands == 1 && instr[0].isVirtual();
}

inline Instr makeCopy(Function& fn, Operand to, Operand from, Location location) {
  to.tiedTo = from.tiedTo = Operand::kNotTied;
  to.flags = (to.flags & RegFlag::Undef) | RegFlag::Def;
  from.flags &= RegFlag::Undef;
  return fn.makeInstr(op::COPY, std::array{to, from}, location);
}

} // namespace mcr::ssa
