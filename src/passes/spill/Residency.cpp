// Eviction frees more than it must, and prices stores roughly. So each holder that lost something then takes,
// from the room that is left, exactly what suits it best.
//
// For a value this is one minimum cut over two layers. In one, the source's side is where the value has no
// register, and leaving it is a reload. In the other it is where the slot is up to date, and entering it is a
// store. Uncuttable edges say that a value without a register must be in its slot.
#include "passes/spill/Residency.h"

#include "analysis/MinCut.h"

namespace mcr::spill {
namespace {

/// Makes a value give up a register from which it gains nothing.
constexpr float kRent = 1e-3F;
/// Values that cross the border of a callee-saved register's region there tend to need a copy.
constexpr float kInnerBorderFactor = 1.1F;

constexpr float kAsOften = 0.5F;
constexpr MinCut::Node kOpen = 0xffffffff;

class Settler {
public:
  Settler(const Problem& problem, const Costs& costs, Pressure& pressure, Gaps& gaps)
      : problem_(problem), flow_(problem.flow), costs_(costs), pressure_(pressure), gaps_(gaps) {}

  float settle(const Holder& holder) {
    cut_.reset();
    firstGap_ = holder.firstGap;
    nodes_.resize(std::max<std::size_t>(nodes_.size(), holder.endGap - holder.firstGap));
    for (const Gap& gap : gaps_.of(holder)) {
      const bool fits =
          !gap.isEvicted || (!gap.isEvictedForGood && pressure_.hasRoom(gap.points, holder.footprint));
      nodesOf(gap).evicted = !fits ? MinCut::kSource : gap.isInner() ? MinCut::kSink : kOpen;
    }
    const std::optional<float> storeCost = holder.isCalleeSaved() ? std::nullopt : settledStoreCost(holder);
    for (const Gap& gap : gaps_.of(holder)) {
      MinCut::Node& node = nodesOf(gap).evicted;
      if (node == kOpen)
        node = cut_.addNode();
      // Without a join, it never pays to reload early.
      for (const GapLink& link : storeCost ? gaps_.linksOf(gap) : std::span<const GapLink>{})
        if (gaps_.all[link.to].hasOneWayIn && nodesOf(link.to).evicted == kOpen && node != MinCut::kSink)
          nodesOf(link.to).evicted = node;
    }
    if (holder.isCalleeSaved()) {
      addSaves(holder);
    } else {
      addReloads(holder);
      if (!storeCost)
        addStores(holder);
    }
    const float cost = cut_.solve() + storeCost.value_or(0);
    const std::span<Gap> gaps = gaps_.of(holder);
    for (auto gap = gaps.rbegin(); gap != gaps.rend(); ++gap) {
      MinCut::Node& node = nodesOf(*gap).evicted;
      const bool isEvicted = cut_.onSourceSide(node) || (storeCost && leadsOnlyToMemory(*gap));
      node = isEvicted ? MinCut::kSource : MinCut::kSink;
      if (std::exchange(gap->isEvicted, isEvicted) != isEvicted)
        pressure_.draw(gap->points, holder.footprint, isEvicted ? -1 : 1);
    }
    return cost;
  }

private:
  struct Nodes {
    MinCut::Node evicted, stored;
  };

  Nodes& nodesOf(GapId gap) { return nodes_[index(gap) - firstGap_]; }
  Nodes& nodesOf(const Gap& gap) { return nodesOf(gaps_.idOf(gap)); }

  bool leadsOnlyToMemory(const Gap& gap) {
    return gap.after == RefId::None && std::ranges::all_of(gaps_.linksOf(gap), [&](const GapLink& link) {
             return cut_.onSourceSide(nodesOf(link.to).evicted);
           });
  }

  /// The cost of the stores, if no choice can change it much: the value is written once, and has to be in
  /// memory somewhere that runs as often.
  std::optional<float> settledStoreCost(const Holder& holder) {
    const float store = costs_.store(holder);
    float written = 0, hottestInMemory = 0;
    for (const Gap& gap : gaps_.of(holder)) {
      if (gap.before != RefId::None && problem_.refs[gap.before].writes &&
          std::exchange(written, flow_.frequency(gap.block)) != 0)
        return std::nullopt;
      if (nodesOf(gap).evicted == MinCut::kSource)
        hottestInMemory = std::max(hottestInMemory, flow_.frequency(gap.block));
    }
    return store > 0 && hottestInMemory >= kAsOften * written ? std::optional(store * written) : std::nullopt;
  }

  void addSaves(const Holder& holder) {
    for (const Gap& gap : gaps_.of(holder)) {
      const MinCut::Node node = nodesOf(gap).evicted;
      const float atBounds =
          costs_.arriveEvicted(holder, gap) + (gap.block == problem_.fn.entry() ? Costs::kStore : 0);
      if (atBounds > 0)
        cut_.addEdge(node, MinCut::kSink, atBounds);
      for (const GapLink& link : gaps_.linksOf(gap)) {
        const float cost =
            problem_.savesPerPath ? Costs::kStore * kInnerBorderFactor * link.runs : MinCut::kUncuttable;
        cut_.addEdge(node, nodesOf(link.to).evicted, cost, cost);
      }
    }
  }

  void addReloads(const Holder& holder) {
    const float restore = costs_.restore(holder);
    for (const Gap& gap : gaps_.of(holder)) {
      const MinCut::Node node = nodesOf(gap).evicted;
      if (node == MinCut::kSink)
        continue;
      if (gap.after != RefId::None)
        cut_.addEdge(node, MinCut::kSink, costs_.arriveEvicted(holder, gap));
      else
        cut_.addEdge(MinCut::kSource, node, kRent * flow_.frequency(gap.block));
      for (const GapLink& link : gaps_.linksOf(gap))
        cut_.addEdge(node, nodesOf(link.to).evicted, restore * link.runs);
    }
  }

  void addStores(const Holder& holder) {
    const float store = costs_.store(holder);
    const std::span<const Gap> gaps = gaps_.of(holder);
    if (store == 0)
      return addRecipe(holder);
    // The slot stays as it is from the start of a block, or from a write, until the next write.
    const auto startsStretch = [&](const Gap& gap) {
      return gap.before == RefId::None || problem_.refs[gap.before].writes;
    };
    for (auto first = gaps.begin(), end = first; first != gaps.end(); first = end) {
      bool mustBeStored = false;
      do
        mustBeStored |= nodesOf(*end).evicted == MinCut::kSource;
      while (++end != gaps.end() && !startsStretch(*end));
      const MinCut::Node stored = mustBeStored ? MinCut::kSource : cut_.addNode();
      if (first->before != RefId::None)
        cut_.addEdge(stored, MinCut::kSink, store * flow_.frequency(first->block));
      for (const Gap& gap : std::span(first, end)) {
        nodesOf(gap).stored = stored;
        if (!mustBeStored)
          cut_.addEdge(nodesOf(gap).evicted, stored, MinCut::kUncuttable);
      }
    }
    for (const Gap& gap : gaps) {
      for (const GapLink& link : gaps_.linksOf(gap))
        cut_.addEdge(nodesOf(link.to).stored, nodesOf(gap).stored, store * link.runs);
    }
  }

  /// A value that can be recomputed is not computed at all where it is not kept.
  void addRecipe(const Holder& holder) {
    for (const Gap& gap : gaps_.of(holder))
      if (gap.before != RefId::None && problem_.refs[gap.before].writes)
        cut_.addEdge(MinCut::kSource, nodesOf(gap).evicted,
                     costs_.restore(holder) * flow_.frequency(gap.block));
  }

  const Problem& problem_;
  const FlowGraph& flow_;
  const Costs& costs_;
  Pressure& pressure_;
  Gaps& gaps_;
  /// For the gaps of the holder being settled.
  std::vector<Nodes> nodes_;
  std::uint32_t firstGap_ = 0;
  MinCut cut_;
};

/// The callee-saved registers that need no saving unless a value takes them.
std::vector<Candidate> untouchedCalleeSaved(const Problem& problem) {
  Cells touched;
  for (const Cells& cells : problem.fixed)
    touched |= cells;
  std::vector<Candidate> untouched;
  for (const Candidate& candidate : problem.registers.calleeSaved())
    if (!candidate.cells.intersects(touched))
      untouched.push_back(candidate);
  return untouched;
}

} // namespace

Residency decideResidency(const Problem& problem, const Tactic& tactic, bool fold) {
  const std::vector<Candidate> closed = untouchedCalleeSaved(problem);
  Cells closedCells;
  for (const Candidate& candidate : closed)
    closedCells |= candidate.cells;
  Residency residency;
  residency.keeps.assign(problem.refs.size(), 1);
  residency.enters.assign(problem.liveness.liveInCount(), 1);
  residency.closed.assign(problem.fn.blocks.size(), closedCells);

  Pressure pressure(problem, closed);
  if (pressure.empty())
    return residency;
  const Costs costs(problem, fold);
  Gaps gaps(problem, pressure, closed, fold);
  Settler settler(problem, costs, pressure, gaps);
  for (const HolderId id : evict(problem, costs, tactic, pressure, gaps)) {
    const Holder& holder = gaps.holders[id];
    residency.cost += settler.settle(holder);
    for (const Gap& gap : gaps.of(holder)) {
      if (!gap.isEvicted)
        continue;
      if (holder.isCalleeSaved())
        residency.closed[gap.block] -= holder.cells;
      else if (gap.before != RefId::None)
        residency.keeps[gap.before] = 0;
      else
        residency.enters[problem.liveness.liveInIndex(gap.block, holder.value)] = 0;
    }
  }
  residency.countsAsFolded = std::move(gaps.countsAsFolded);
  return residency;
}

} // namespace mcr::spill
