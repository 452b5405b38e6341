// Code runs each time that control crosses a region's border, in either direction, so the best region is a
// minimum cut over edge frequencies, between the caller and the blocks that need it. A path that never
// returns has no edge back to the caller, and so pays for no restore.
#include "passes/frame/Regions.h"

#include <algorithm>

namespace mcr::frame {
namespace {

/// The size of the code, as a share of running it once a call. It keeps a border off both arms of a branch.
constexpr float kRegionSiteCost = 0.002F;
/// Where there is frame code already, more of it may share a stack pointer update.
constexpr float kNewSiteFactor = 1.02F;

} // namespace

RegionFinder::RegionFinder(const Function& fn, const FlowGraph& flow, const EdgeCode& edges,
                           const Survey& survey)
    : fn_(fn), flow_(flow), edges_(edges), survey_(survey), hasCode_(flow.edges().size()) {
  mergeRigidEdges();
}

bool RegionFinder::isRigid(EdgeId edge) const {
  const BlockId to = flow_[edge].to;
  return edges_.site(edge) == EdgeSite::Nowhere || survey_.blocks[to].startsInCallSequence ||
         fn_.blocks[to].isLandingPad || fn_.blocks[to].isAddressTaken;
}

void RegionFinder::mergeRigidEdges() {
  for (const BlockId block : fn_.blocks.ids())
    groups_.push_back(block);
  const auto root = [&](BlockId block) {
    while (groups_[block] != block)
      block = groups_[block] = groups_[groups_[block]];
    return block;
  };
  for (const EdgeId edge : flow_.edges().ids())
    if (isRigid(edge)) {
      const BlockId from = root(flow_[edge].from);
      groups_[root(flow_[edge].to)] = from;
    }
  for (const BlockId block : fn_.blocks.ids())
    groups_[block] = root(block);
}

float RegionFinder::crossingCost(EdgeId edge) const {
  if (hasCode_[edge] != 0)
    return flow_[edge].frequency + kRegionSiteCost;
  const float jump = edges_.site(edge) == EdgeSite::NewBlock ? kDetourCost / 2 : 0;
  return (flow_[edge].frequency * (kNewSiteFactor + jump)) + kRegionSiteCost;
}

Region RegionFinder::enclose(const Region& needed) {
  for (const auto& [question, answer] : solved_)
    if (question == needed)
      return answer;
  constexpr MinCut::Node kUnset = MinCut::kSource;
  nodes_.assign(fn_.blocks.size(), kUnset);
  bool isEmpty = true;
  for (const BlockId block : flow_.order()) {
    if (needed[block] != 0) {
      nodes_[groups_[block]] = MinCut::kSink;
      isEmpty = false;
    }
  }
  // Every path leaves a region that it starts in, and nowhere more cheaply than at its end.
  if (isEmpty || nodes_[groups_[fn_.entry()]] == MinCut::kSink)
    return Region(fn_.blocks.size(), isEmpty ? 0 : 1);

  cut_.reset();
  for (const BlockId block : flow_.order())
    if (nodes_[groups_[block]] == kUnset)
      nodes_[groups_[block]] = cut_.addNode();
  const auto node = [&](BlockId block) { return nodes_[groups_[block]]; };
  const auto join = [&](MinCut::Node a, MinCut::Node b, float cost) { cut_.addEdge(a, b, cost, cost); };
  for (const BlockId block : flow_.order())
    if (survey_.blocks[block].returns)
      join(MinCut::kSource, node(block), flow_.frequency(block) + kRegionSiteCost);
  join(MinCut::kSource, node(fn_.entry()), 1 + kRegionSiteCost);
  for (const EdgeId edge : flow_.edges().ids())
    join(node(flow_[edge].from), node(flow_[edge].to), crossingCost(edge));
  cut_.solve();

  Region region(fn_.blocks.size());
  for (const BlockId block : flow_.order())
    region[block] = cut_.onSourceSide(node(block)) ? 0 : 1;
  for (const EdgeId edge : flow_.edges().ids())
    hasCode_[edge] |= region[flow_[edge].from] ^ region[flow_[edge].to];
  solved_.emplace_back(needed, region);
  return region;
}

} // namespace mcr::frame
