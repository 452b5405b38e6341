// Moves between the condition register and a general register. Bits count from the top of the word, so field
// N is bits 4N to 4N+3.
#pragma once

#include "Subtarget.h"

namespace mcr::powerpc {

/// Puts the fields, given as uses, at their own places in `to`. If `mayReadOne`, a single field may come
/// with garbage in the other bits.
inline Instr& readConditions(Emitter& emit, Operand to, std::span<const Operand> fields, bool mayReadOne) {
  if (fields.size() == 1 && mayReadOne)
    return emit(op::MFOCRF, {to, fields.front()});
  std::vector<Operand> operands{to};
  for (const Operand& field : fields)
    operands.push_back(Operand::implicitUse(field.reg(), field.flags & ~RegFlag::Renamable));
  return emit(op::MFCR, operands);
}

} // namespace mcr::powerpc
