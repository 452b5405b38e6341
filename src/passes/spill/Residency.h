// The global allocator's first half: where each value is in a register, and where in memory.
#pragma once

#include "passes/spill/Eviction.h"

namespace mcr::spill {

struct Residency {
  /// Whether the value has a register after the reference.
  IdVector<RefId, std::uint8_t> keeps;
  /// Whether it has one on entry to a block, by `ValueLiveness::liveInIndex`.
  std::vector<std::uint8_t> enters;
  /// The references that pressure counts on to work from memory, if their value is there. May be empty.
  IdVector<RefId, std::uint8_t> countsAsFolded;
  IdVector<BlockId, Cells> closed;
  /// What the loads, stores and saves are expected to cost.
  float cost = 0;
};

Residency decideResidency(const Problem& problem, const Tactic& tactic, bool fold);

} // namespace mcr::spill
