#include "text/Implied.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace mcr {
namespace {

bool endsInBarrier(const Block& block, const Description& description) {
  for (const Instr& instr : llvm::reverse(block.instrs)) {
    if (description.is(instr, OpcodeFlag::Barrier))
      return true;
    if (!instr.has(InstrFlag::Bundled) && !instr.isDebug() && instr.opcode != op::PSEUDO_PROBE)
      break;
  }
  return false;
}

} // namespace

llvm::SmallVector<Successor, 2> impliedSuccessors(const Block& block, BlockId next,
                                                  const Description& description) {
  llvm::SmallVector<Successor, 2> successors;
  llvm::SmallDenseSet<std::uint32_t, 8> seen;
  const auto add = [&](BlockId successor) {
    if (seen.insert(index(successor)).second)
      successors.push_back({successor});
  };
  for (const Instr& instr : block.instrs)
    if (instr.opcode != op::PHI && instr.opcode != op::G_PHI)
      for (const Operand& operand : instr.operands())
        if (operand.isBlock())
          add(operand.block());
  if (next != BlockId::None && !endsInBarrier(block, description))
    add(next);
  return successors;
}

bool mentions(std::span<const Operand> operands, PhysReg reg, bool asDef) {
  return llvm::any_of(llvm::reverse(operands), [&](const Operand& operand) {
    return operand.payload == index(reg) && operand.isReg() && operand.isDef() == asDef;
  });
}

} // namespace mcr
