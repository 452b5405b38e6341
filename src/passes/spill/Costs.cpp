#include "passes/spill/Costs.h"

#include "passes/spill/SpillCode.h"

namespace mcr::spill {

float Costs::arriveEvicted(const Holder& holder, const Gap& gap) const {
  const float frequency = problem_.flow.frequency(gap.block);
  if (holder.isCalleeSaved())
    return returns(gap.block) ? frequency * restore(holder) : 0;
  if (gap.after == RefId::None)
    return 0;
  const Ref& ref = problem_.refs[gap.after];
  const bool folds = fold_ && !ref.writes && worksFromMemory(problem_, gap.block, ref);
  return frequency * (restore(holder) - (folds ? 0.8F * kInstruction : 0));
}

bool Costs::returns(BlockId block) const {
  const StepRange steps = problem_.stepsOf[block];
  return steps.first < steps.exit &&
         problem_.description.is(problem_.instrAt(block, steps.exit - 1), OpcodeFlag::Return);
}

} // namespace mcr::spill
