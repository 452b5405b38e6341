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

Plan planGlobal(const Problem& problem, unsigned effort, bool fold) {
  if (effort <= 1)
    return colour(problem, decideResidency(problem, kQuick, fold), fold, 0);
  Residency best = decideResidency(problem, kUsual, fold);
  for (const Tactic& tactic : effort > 2 && best.cost > 0 ? kOthers : std::span<const Tactic>{})
    if (Residency other = decideResidency(problem, tactic, fold); other.cost < best.cost)
      best = std::move(other);
  return colour(problem, best, fold, effort > 2 ? 12 : 1);
}

} // namespace mcr::spill
