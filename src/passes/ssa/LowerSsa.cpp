#include "passes/ssa/LowerSsa.h"

#include "analysis/DebugNumbers.h"
#include "passes/ssa/Expand.h"
#include "passes/ssa/Phis.h"
#include "passes/ssa/Rewrite.h"
#include "passes/ssa/Simplify.h"
#include "passes/ssa/Ties.h"

namespace mcr {

bool needsSsaLowering(const Function& fn) {
  if (fn.hasPhis || (fn.isSsa && !fn.vregs.empty()))
    return true;
  for (const Block& block : fn.blocks)
    for (const Instr& instr : block.instrs)
      if (instr.opcode == op::REG_SEQUENCE || instr.opcode == op::INSERT_SUBREG ||
          instr.opcode == op::EXTRACT_SUBREG ||
          (instr.numOperands > 0 && instr[0].isTied() && ssa::hasOpenTie(instr)))
        return true;
  return false;
}

void lowerSsa(Function& fn, const Target& target) {
  if (fn.layout.empty())
    return;
  const RegSet reserved = target.reservedRegisters(fn);
  ssa::simplify(fn, target, reserved);
  const FlowGraph flow(fn);
  EdgeCode edges(fn, target, flow);
  const std::vector<ssa::EdgeMove> moves = ssa::extractPhiInputs(fn, target.description, flow, edges);
  ssa::expandToCopies(fn, target);

  const ssa::Lifetimes lifetimes(fn, target.description, flow, moves);
  ssa::Groups groups(fn, target, reserved, lifetimes);
  const ssa::Context context{fn, target, reserved, flow, edges, moves, lifetimes, groups};
  ssa::coalesce(context);

  ssa::settleBlocks(context);
  fn.isSsa = fn.hasPhis = false;
  ssa::settleEdges(context);
  ssa::rename(context, ssa::recomputeConstants(context));
  removeRepeatedDebugNumbers(fn, flow);
}

} // namespace mcr
