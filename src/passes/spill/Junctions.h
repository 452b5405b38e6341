// Edges that can hold no code, such as those of computed gotos, tie their ends together. A junction is a set
// of block exits and entries that are so tied, and that therefore have each value in one and the same
// register.
#pragma once

#include "passes/spill/Plan.h"
#include "passes/spill/RegisterState.h"

namespace mcr::spill {

/// Agrees on registers for each junction whose sources can all move their values before they branch.
class Junctions {
public:
  Junctions(const Problem& problem, const Plan& plan);

  /// These may list values that are live only at the junction's other ends.
  std::optional<std::span<const Placement>> atEntry(BlockId block) const;
  std::span<const Placement> atExit(BlockId block) const;

private:
  struct Junction {
    std::vector<BlockId> sources, targets;
    bool isAgreed = false;
    std::vector<Placement> placements;
  };
  static constexpr std::uint32_t kNone = 0xffffffff;

  void gather(BlockId firstSource);
  bool canPrepare(BlockId source) const;
  void agree(Junction& junction, const Plan& plan) const;
  bool leavesRoomForBranch(BlockId source, std::span<const Placement> placements) const;

  const Problem& problem_;
  std::vector<Junction> junctions_;
  /// Empty if there is no junction.
  IdVector<BlockId, std::uint32_t> ofEntry_, ofExit_;
};

} // namespace mcr::spill
