#include "passes/spill/Global.h"

#include "passes/spill/Colouring.h"

namespace mcr::spill {
namespace {

constexpr Tactic kQuick{.tierWidth = 32};
constexpr Tactic kUsual{};
constexpr Tactic kOthers[] = {
    {.tierWidth = 1.5F, .sharedStoreShare = 0.6F},
    {.tierWidth = 16, .calleeSavedBias = 0.55F},
    {.tierWidth = 3, .calleeSavedBias = 1.2F},
};

} // namespace

Residency bestResidency(const Problem& problem, unsigned effort, bool fold) {
  Residency best = decideResidency(problem, effort <= 1 ? kQuick : kUsual, fold);
  for (const Tactic& tactic : effort > 2 && best.cost > 0 ? kOthers : std::span<const Tactic>{})
    if (Residency other = decideResidency(problem, tactic, fold); other.cost < best.cost)
      best = std::move(other);
  return best;
}

Plan planGlobal(const Problem& problem, const Residency& residency, unsigned effort, bool fold) {
  constexpr unsigned kThoroughRecolouring = 12;
  return colour(problem, residency, fold, effort > 2 ? kThoroughRecolouring : effort == 2 ? 1 : 0);
}

} // namespace mcr::spill
