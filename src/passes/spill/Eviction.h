#pragma once

#include "passes/spill/Costs.h"

namespace mcr::spill {

/// The choices in which the global allocator's attempts differ.
struct Tactic {
  /// Blocks whose frequencies are within this factor are relieved together.
  float tierWidth = 5;
  /// Scales the price of a callee-saved register that several blocks could use. Unlike spill code, it costs
  /// no more where frequencies are guessed wrong.
  float calleeSavedBias = 0.8F;
  /// The share of a store that a gap bears while other gaps of its value might come to share it.
  float sharedStoreShare = 1;
};

/// Evicts gaps until no pool is overdrawn, or nothing more can go. Returns the holders that lost a gap, those
/// that were the worst bargains first.
std::vector<HolderId> evict(const Problem& problem, const Costs& costs, const Tactic& tactic,
                            Pressure& pressure, Gaps& gaps);

} // namespace mcr::spill
