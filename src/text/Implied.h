// What llc takes for granted when it reads a function. The parser fills it in, and the printer must not
// contradict it.
#pragma once

#include "ir/Block.h"
#include "target/Description.h"

#include <algorithm>

namespace mcr {

/// A block's successors when the text lists none: the blocks that its instructions name, then `next` unless
/// it ends in a barrier. Each comes once, in order of first mention.
llvm::SmallVector<Successor, 2> impliedSuccessors(const Block& block, BlockId next,
                                                  const Description& description);

bool mentions(std::span<const Operand> operands, PhysReg reg, bool asDef);

/// Selection moves an implicit result of such an opcode into its optional definition, and may then switch
/// that off. llc prints the instruction without the result, but reads it only with it.
inline bool hasOptionalDef(Opcode opcode, const Description& description) {
  const std::span<const OperandInfo> operands = description.operands(opcode);
  return std::ranges::any_of(operands, [](const OperandInfo& info) { return info.isOptionalDef; });
}

} // namespace mcr
