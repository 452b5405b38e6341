// What the global allocator takes things to cost, each time that they run.
#pragma once

#include "passes/spill/Gaps.h"

namespace mcr::spill {

class Costs {
public:
  static constexpr float kAccess = 1;
  static constexpr float kInstruction = 0.5F;
  static constexpr float kStore = kAccess + kInstruction;

  Costs(const Problem& problem, bool fold);

  /// Getting the holder's value back into a register.
  float restore(const Holder& holder) const {
    const Recipe* recipe = holder.isCalleeSaved() ? nullptr : problem_.recipeOf(holder.value);
    if (recipe == nullptr || recipe->loads || !recipe->quiet)
      return kInstruction + kAccess;
    return kInstruction + (recipe->base != VReg::None ? kBaseAbsent * kAccess : 0);
  }
  float store(const Holder& holder) const {
    const Recipe* recipe = holder.isCalleeSaved() ? nullptr : problem_.recipeOf(holder.value);
    if (recipe == nullptr || !recipe->quiet)
      return kStore;
    return recipe->base != VReg::None ? kBaseAbsent * kStore : 0;
  }
  /// What it costs, frequency included, to reach the end of the gap without a register.
  float arriveEvicted(const Holder& holder, const Gap& gap) const;

private:
  /// How often the base of a recipe is taken to be out of its register.
  static constexpr float kBaseAbsent = 0.3F;
  const Problem& problem_;
  bool fold_;
  IdVector<BlockId, std::uint8_t> returns_;
};

} // namespace mcr::spill
