#pragma once

#include "ir/Operand.h"

namespace mcr::x86 {

inline bool isNumber(const Operand& operand) {
  return operand.isImm() || operand.kind == OperandKind::WideImmediate;
}

inline bool names(const Operand& operand, PhysReg reg) { return operand.isReg() && operand.reg() == reg; }

} // namespace mcr::x86
