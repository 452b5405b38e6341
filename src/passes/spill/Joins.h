// Makes the registers at the two ends of each edge agree.
#pragma once

#include "passes/spill/Junctions.h"
#include "passes/spill/ParallelMove.h"
#include "passes/spill/Plan.h"
#include "passes/spill/Stores.h"

namespace mcr::spill {

class Joins {
public:
  Joins(const Problem& problem, const Plan& plan, const Boundaries& boundaries, EdgeCode& edges)
      : problem_(problem), plan_(plan), boundaries_(boundaries), edges_(edges), junctions_(problem, plan) {}

  /// Where the block's values are on entry, given the blocks rewritten so far.
  void chooseEntry(BlockId block, std::vector<Placement>& entry) const;
  /// Where the block must have values before its terminators, for the edges that can hold no code.
  void findAgreedExit(BlockId block, std::vector<Placement>& exit) const;
  /// Puts copies and loads on all other edges.
  void connect(ParallelMove& moves, Stores& stores) const;

private:
  bool isLiveIn(BlockId block, VReg value) const;

  void inheritSpares(const Edge& edge, std::vector<Placement>& entry) const;
  void adopt(BlockId block, std::span<const Placement> given, std::vector<Placement>& entry) const;
  void yieldToClosedEdges(BlockId block, std::vector<Placement>& entry) const;

  const Problem& problem_;
  const Plan& plan_;
  const Boundaries& boundaries_;
  EdgeCode& edges_;
  Junctions junctions_;
};

} // namespace mcr::spill
