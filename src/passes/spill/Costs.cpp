#include "passes/spill/Costs.h"

#include "passes/spill/SpillCode.h"

namespace mcr::spill {

Costs::Costs(const Problem& problem, bool fold)
    : problem_(problem), fold_(fold), returns_(problem.fn.blocks.size()) {
  for (const BlockId block : problem.flow.order())
    if (const StepRange steps = problem.stepsOf[block]; steps.first < steps.exit)
      returns_[block] =
          problem.description.is(problem.instrAt(block, steps.exit - 1), OpcodeFlag::Return) ? 1 : 0;
}

float Costs::arriveEvicted(const Holder& holder, const Gap& gap) const {
  const float frequency = problem_.flow.frequency(gap.block);
  if (holder.isCalleeSaved())
    return returns_[gap.block] != 0 ? frequency * restore(holder) : 0;
  if (gap.after == RefId::None)
    return 0;
  const Ref& ref = problem_.refs[gap.after];
  const bool folds = fold_ && !ref.writes && worksFromMemory(problem_, gap.block, ref);
  return frequency * (restore(holder) - (folds ? 0.8F * kInstruction : 0));
}

} // namespace mcr::spill
