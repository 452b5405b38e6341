#include "passes/spill/Ranges.h"

#include "passes/spill/SpillCode.h"

namespace mcr::spill {

Ranges::Ranges(const Problem& problem, const Residency& residency, bool fold)
    : ofRef(problem.refs.size(), RangeId::None), ofLiveIn(problem.liveness.liveInCount(), RangeId::None),
      problem_(problem), residency_(residency), fold_(fold), open_(problem.fn.vregs.size(), RangeId::None) {
  all.reserve(ofLiveIn.size() + (problem.refs.size() / 2));
  bonds_.reserve(3 * ofLiveIn.size() + problem.steps.size());
  bondPositions_.reserve(bonds_.capacity());
  for (const BlockId block : problem.flow.order()) {
    std::uint32_t liveIn = problem.liveness.liveInIndex(block);
    for (const VReg value : problem.liveness.liveIn(block)) {
      if (residency.enters[liveIn] != 0)
        ofLiveIn[liveIn] = all.add({value, block, problem.entryOf(block), problem.entryOf(block)});
      ++liveIn;
    }
  }
  for (const BlockId block : problem.flow.order()) {
    std::uint32_t liveIn = problem.liveness.liveInIndex(block);
    for (const VReg value : problem.liveness.liveIn(block))
      open_[value] = ofLiveIn[liveIn++];
    for (Step step = problem.stepsOf[block].first; step < problem.stepsOf[block].exit; ++step)
      addStep(block, step);
    leave(block);
  }
}

const Ref* Ranges::chooseFolded(BlockId block, Step step) const {
  const Ref* folded = nullptr;
  for (const Ref& ref : problem_.refsOf(step)) {
    const RefId id = problem_.idOf(ref);
    if ((ref.livesOn() && residency_.keeps[id] != 0) ||
        (ref.reads ? open_[ref.value] != RangeId::None : !ref.livesOn()))
      continue;
    if (residency_.countsAsFolded[id] != 0)
      return &ref;
    if ((fold_ || ref.writes) &&
        (fold_ ? worksFromMemory(problem_, block, ref) : problem_.isAlwaysRecomputable(ref.value)))
      folded = &ref;
  }
  return folded;
}

void Ranges::addStep(BlockId block, Step step) {
  const std::span<const Ref> refs = problem_.refsOf(step);
  if (refs.empty())
    return;
  const Ref* folded = residency_.countsAsFolded.empty() ? nullptr : chooseFolded(block, step);
  for (const Ref& ref : refs) {
    if (&ref == folded)
      continue;
    RangeId range = ref.reads ? open_[ref.value] : RangeId::None;
    if (range == RangeId::None)
      range = all.add({ref.value, block, ref.first(), ref.last()});
    all[range].last = ref.last();
    ofRef[problem_.idOf(ref)] = range;
  }
  for (const Ref& ref : refs)
    open_[ref.value] = RangeId::None;
  for (const Ref& ref : refs)
    if (const RefId id = problem_.idOf(ref); ref.livesOn() && residency_.keeps[id] != 0)
      open_[ref.value] = ofRef[id];
  if (refs.size() <= 2 && refs[0].operands != 0)
    bindCopy(block, step);
}

void Ranges::bindCopy(BlockId block, Step step) {
  const std::optional<Affinity> copy = affinityOf(problem_.instrAt(block, step), problem_.target);
  if (!copy)
    return;
  const auto side = [&](Reg reg, SubRegIdx part, bool written) {
    for (const Ref& ref : problem_.refsOf(step))
      if (Reg(ref.value) == reg && (written ? ref.writes : ref.reads))
        return Side{ofRef[problem_.idOf(ref)], PhysReg::None, part};
    return Side{RangeId::None, reg.isPhysical() ? reg.phys() : PhysReg::None, part};
  };
  const Side to = side(copy->to, copy->toPart, true), from = side(copy->from, copy->fromPart, false);
  const auto exists = [](const Side& end) {
    return end.range != RangeId::None || end.fixed != PhysReg::None;
  };
  if (!exists(to) || !exists(from))
    return;
  if (from.range != RangeId::None && open_[all[from.range].value] == from.range) {
    if (problem_.shareAt(step) == nullptr)
      return;
    all[from.range].hasShares = true;
  }
  bind(to, from, problem_.flow.frequency(block), Bond::Kind::Copy, writesAt(step));
}

void Ranges::leave(BlockId block) {
  for (const VReg value : problem_.liveness.liveOut(block))
    if (open_[value] != RangeId::None) {
      Range& range = all[open_[value]];
      range.last = problem_.exitOf(block);
      range.fillsBlock = range.first == problem_.entryOf(block);
    }

  for (const EdgeId edge : problem_.flow.out(block)) {
    const BlockId to = problem_.flow[edge].to;
    const float weight = problem_.runsOf(edge, 1.6F);
    std::uint32_t liveIn = problem_.liveness.liveInIndex(to);
    for (const VReg value : problem_.liveness.liveIn(to))
      if (const RangeId entering = ofLiveIn[liveIn++];
          entering != RangeId::None && open_[value] != RangeId::None)
        bind({entering}, {open_[value]}, weight, Bond::Kind::Link, problem_.exitOf(block));
  }
}

/// The value flows from `from`, at `position`, to `to`.
void Ranges::bind(Side to, Side from, float weight, Bond::Kind kind, Position position) {
  const auto add = [&](const Side& own, const Side& other, Position where) {
    std::uint32_t next = 0xffffffff;
    if (own.range != RangeId::None) {
      next = std::exchange(all[own.range].firstBond, bonds_.size());
      Range& range = all[own.range];
      range.hasLinks |= kind == Bond::Kind::Link;
      range.hasCopies |= kind == Bond::Kind::Copy;
      range.heaviestBond = std::max(range.heaviestBond, weight);
    }
    bonds_.push_back({other.range, next, weight, other.fixed, own.part, other.part, kind});
    bondPositions_.push_back(where);
  };
  add(to, from, kind == Bond::Kind::Link ? all[to.range].first : position);
  add(from, to, position);
}

IdVector<RangeId, RangeId> Ranges::findLinkedLeaders() const {
  IdVector<RangeId, RangeId> leaders(all.size());
  for (const RangeId range : all.ids())
    leaders[range] = range;
  const auto leaderOf = [&](RangeId range) {
    for (range = leaders[range]; leaders[range] != range;)
      range = leaders[range] = leaders[leaders[range]];
    return range;
  };
  for (std::size_t at = 0; at < bonds_.size(); at += 2) {
    if (!bonds_[at].isLink())
      continue;
    const RangeId a = leaderOf(bonds_[at].other), b = leaderOf(bonds_[at + 1].other);
    leaders[std::max(a, b)] = std::min(a, b);
  }
  for (RangeId& leader : leaders)
    leader = leaders[leader];
  return leaders;
}

RangeId Ranges::split(RangeId range, Step step) {
  all[range].fillsBlock = false;
  const RangeId rest = all.add(all[range]);
  all[rest].first = readsAt(step);
  all[rest].firstBond = 0xffffffff;
  all[range].last = readsAt(step) - 1;
  all[range].next = rest;
  for (std::uint32_t at = std::exchange(all[range].firstBond, 0xffffffff); at < bonds_.size();) {
    const RangeId owner = bondPositions_[at] >= readsAt(step) ? rest : range;
    bonds_[at ^ 1].other = owner;
    at = std::exchange(bonds_[at].next, std::exchange(all[owner].firstBond, at));
  }
  bind({rest}, {range}, problem_.flow.frequency(all[range].block), Bond::Kind::Link, all[range].last);
  return rest;
}

} // namespace mcr::spill
