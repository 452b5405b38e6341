// The cheapest region of the flow that contains some given blocks.
#pragma once

#include "analysis/EdgeCode.h"
#include "analysis/MinCut.h"
#include "passes/frame/Survey.h"

namespace mcr::frame {

/// A flag for each block.
using Region = IdVector<BlockId, std::uint8_t>;

/// What the jump costs that a block put on an edge needs, in instructions. llc lays many such blocks in line
/// or copies their successor into them.
inline constexpr float kDetourCost = 0.6F;

class RegionFinder {
public:
  RegionFinder(const Function& fn, const FlowGraph& flow, const EdgeCode& edges, const Survey& survey);

  /// The superset of `needed` that control enters and leaves least often. Its border lies only on edges that
  /// can take code, and by choice on those that bound the regions found before.
  Region enclose(const Region& needed);

private:
  bool isRigid(EdgeId edge) const;
  void mergeRigidEdges();
  float crossingCost(EdgeId edge) const;

  const Function& fn_;
  const FlowGraph& flow_;
  const EdgeCode& edges_;
  const Survey& survey_;
  /// Blocks that no border can part share a group.
  IdVector<BlockId, BlockId> groups_;
  IdVector<EdgeId, std::uint8_t> hasCode_;
  IdVector<BlockId, MinCut::Node> nodes_;
  MinCut cut_;
  std::vector<std::pair<Region, Region>> solved_;
};

} // namespace mcr::frame
