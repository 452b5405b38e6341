// What the global allocator takes things to cost, each time that they run.
#pragma once

#include "passes/spill/Gaps.h"

namespace mcr::spill {

class Costs {
public:
  static constexpr float kAccess = 1;
  static constexpr float kInstruction = 0.5F;
  static constexpr float kStore = kAccess + kInstruction;

  Costs(const Problem& problem, bool fold) : problem_(problem), fold_(fold) {}

  /// Code on a critical edge needs a block of its own, and often a jump.
  float onEdge(EdgeId edge) const {
    return problem_.flow[edge].frequency * (problem_.flow.isCritical(edge) ? 1.2F : 1);
  }
  /// Getting the holder's value back into a register.
  float restore(const Holder& holder) const {
    const Recipe* recipe = holder.isCalleeSaved() ? nullptr : problem_.recipeOf(holder.value);
    return kInstruction + (recipe == nullptr || recipe->loads || !recipe->quiet ? kAccess : 0);
  }
  float store(const Holder& holder) const {
    return !holder.isCalleeSaved() && problem_.isAlwaysRecomputable(holder.value) ? 0 : kStore;
  }
  /// What it costs, frequency included, to reach the end of the gap without a register.
  float arriveEvicted(const Holder& holder, const Gap& gap) const;
  bool returns(BlockId block) const;

private:
  const Problem& problem_;
  bool fold_;
};

} // namespace mcr::spill
