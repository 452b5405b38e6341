#pragma once

#include "ir/Function.h"

namespace mcr {

/// An instruction without code that llc does not merge the tails of two blocks across: empty inline assembly.
inline Instr mergeFence(Function& fn, Location location) {
  const Operand operands[] = {fn.textOperand(OperandKind::ExternalSymbol, "&\"\""), Operand::immediate(0)};
  return fn.makeInstr(op::INLINEASM, operands, location);
}

} // namespace mcr
