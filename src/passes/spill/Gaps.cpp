#include "passes/spill/Gaps.h"

#include "passes/spill/SpillCode.h"

namespace mcr::spill {

template <class Visit>
void Gaps::forEachGap(BlockId block, Visit visit) {
  const auto close = [&](VReg value, RefId after, Position last) {
    const Open& open = open_[value];
    visit(value, Gap{.block = block,
                     .before = open.ref,
                     .after = after,
                     .points = last + 1 > open.from ? pressure_.between(open.from, last) : PointRange{}});
  };
  for (const VReg value : problem_.liveness.liveIn(block))
    open_[value] = {RefId::None, problem_.entryOf(block)};
  for (Step step = problem_.stepsOf[block].first; step < problem_.stepsOf[block].exit; ++step) {
    for (const Ref& ref : problem_.refsOf(step))
      if (const RefId id = problem_.idOf(ref); ref.reads)
        close(ref.value, id, readsAt(step) - 1 + countsAsFolded[id]);
    for (const Ref& ref : problem_.refsOf(step))
      if (const RefId id = problem_.idOf(ref); ref.livesOn())
        open_[ref.value] = {id, ref.writes && countsAsFolded[id] == 0 ? readsAt(step + 1) : writesAt(step)};
  }
  for (const VReg value : problem_.liveness.liveOut(block))
    close(value, RefId::None, problem_.exitOf(block));
}

Gaps::Gaps(const Problem& problem, const Pressure& pressure, std::span<const Candidate> closed, bool fold)
    : countsAsFolded(problem.refs.size()), problem_(problem), pressure_(pressure),
      open_(problem.fn.vregs.size()) {
  constexpr std::uint32_t kUninvolved = 0xffffffff;
  IdVector<VReg, std::uint32_t> holderFor(open_.size(), kUninvolved);
  for (const BlockId block : problem.flow.order()) {
    if (pressure.in(block).empty())
      continue;
    if (fold)
      chooseFolds(block);
    forEachGap(block, [&](VReg value, const Gap& gap) {
      if (holderFor[value] != kUninvolved)
        return;
      const Footprint footprint = pressure.footprint(value);
      // Looking no further keeps this linear; a long gap with no point of its own kind is merely useless.
      constexpr std::uint32_t kFarEnough = 64;
      if (gap.points.end - gap.points.first > kFarEnough || pressure.relief(gap.points, footprint) > 0)
        holderFor[value] = index(holders.add({value, footprint, {}}));
    });
  }

  // A gap opens where the value enters a block, and at each reference that it outlives.
  const auto countGap = [&](VReg value) {
    if (holderFor[value] != kUninvolved)
      ++holders[HolderId{holderFor[value]}].endGap;
  };
  for (const BlockId block : problem.flow.order())
    std::ranges::for_each(problem.liveness.liveIn(block), countGap);
  for (const Ref& ref : problem.refs)
    if (ref.livesOn())
      countGap(ref.value);
  std::uint32_t total = 0;
  for (Holder& holder : holders) {
    holder.firstGap = total;
    total += std::exchange(holder.endGap, total);
  }
  all.reserve(total + (closed.size() * problem.flow.order().size()) + 1);
  all.resize(total);
  for (const BlockId block : problem.flow.order()) {
    forEachGap(block, [&](VReg value, Gap gap) {
      if (holderFor[value] != kUninvolved)
        all[GapId{holders[HolderId{holderFor[value]}].endGap++}] = gap;
    });
  }

  for (std::size_t which = 0; which < closed.size(); ++which) {
    if (!pressure.couldNeedClosed(which))
      continue;
    const HolderId id = holders.add({VReg::None, pressure.footprintOfClosed(which), closed[which].cells,
                                     static_cast<std::uint32_t>(all.size())});
    for (const BlockId block : problem.flow.order())
      all.add({block, RefId::None, RefId::None, pressure.in(block)});
    holders[id].endGap = all.size();
  }
  all.emplace_back();
  link();
}

// Of the references that could work from memory, takes the one whose value has waited or will wait longest.
void Gaps::chooseFolds(BlockId block) {
  for (const VReg value : problem_.liveness.liveIn(block))
    open_[value].from = 0;
  for (Step step = problem_.stepsOf[block].first; step < problem_.stepsOf[block].exit; ++step) {
    const bool isTight = !pressure_.between(readsAt(step), writesAt(step)).empty();
    const Ref* best = nullptr;
    Step longest = 1;
    for (const Ref& ref : isTight ? problem_.refsOf(step) : std::span<const Ref>{}) {
      const Step wait = ref.reads       ? step + 1 - open_[ref.value].from
                        : ref.livesOn() ? ref.nextRead - step
                                        : 0;
      if (wait > longest && worksFromMemory(problem_, block, ref)) {
        best = &ref;
        longest = wait;
      }
    }
    if (best != nullptr)
      countsAsFolded[problem_.idOf(*best)] = 1;
    for (const Ref& ref : problem_.refsOf(step))
      open_[ref.value].from = step + 1;
  }
}

void Gaps::link() {
  constexpr float kDetour = 1.2F;
  struct Way {
    BlockId to;
    float runs;
  };
  const FlowGraph& flow = problem_.flow;
  std::vector<std::pair<BlockId, Way>> listed;
  listed.reserve(flow.edges().size());
  for (const EdgeId edge : flow.edges().ids())
    listed.emplace_back(flow[edge].from, Way{flow[edge].to, problem_.runsOf(edge, kDetour)});
  const Buckets<BlockId, Way> ways(problem_.fn.blocks.size(), listed);

  IdVector<BlockId, GapId> starting(problem_.fn.blocks.size(), GapId::None);
  links_.reserve(2 * all.size());
  for (const Holder& holder : holders) {
    for (Gap& gap : of(holder)) {
      if (gap.before == RefId::None) {
        starting[gap.block] = idOf(gap);
        gap.hasOneWayIn = !flow.isJoin(gap.block);
      }
    }
    for (Gap& gap : of(holder)) {
      gap.firstLink = links_.size();
      if (gap.after != RefId::None)
        continue;
      for (const Way& way : ways[gap.block])
        if (const GapId to = starting[way.to]; to != GapId::None && index(to) >= holder.firstGap)
          links_.push_back({to, way.runs});
    }
  }
  all.back().firstLink = links_.size();
}

} // namespace mcr::spill
