// Most calls of most functions take a short path, on which the classic prologue saves registers for nothing.
// Here each register gets its own region, the cheapest that holds the blocks which use it; so do the aligned
// stack that calls need, and the locals. Each register keeps one slot, which makes the unwind rules at a join
// agree.
//
// That leaves the stack pointer. Slots are ordered by how often their registers are saved, so where regions
// nest, the saves on an edge are pushes that also move it; where they do not, it costs an instruction. A few
// ways of giving each block its depth are priced by the code that they would run, beside one region for the
// whole frame and the classic frame, and the cheapest wins.
#include "passes/frame/ShrinkWrap.h"

#include "passes/frame/Regions.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mcr::frame {
namespace {

// In instructions. A save or restore is one, and a memory access besides.
constexpr float kAccessCost = 2.5F;
constexpr float kStepCost = 1;
constexpr float kLongEncodingCost = 0.02F; ///< A store takes more bytes than a push.
constexpr float kSiteCost = 0.0005F;       ///< Added to each frequency, for the size of the code.

std::uint64_t lowBits(std::size_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// Its registers that the block writes or that hold a value on the way in.
std::uint64_t savesUsedIn(const FrameLowering& hooks, const Survey& survey, BlockId block) {
  UnitSet used = survey.blocks[block].written;
  for (const LiveIn& liveIn : hooks.fn.blocks[block].liveIns)
    used.insertAll(hooks.description.units(liveIn.reg));
  std::uint64_t saves = 0;
  for (std::size_t at = 0; at < hooks.saves.size(); ++at)
    if (used.containsAny(hooks.description.units(hooks.saves[at].reg)))
      saves |= std::uint64_t{1} << at;
  return saves;
}

class Planner {
public:
  Planner(FrameLowering& hooks, const StagingRules& rules, const Survey& survey, const FlowGraph& flow,
          const EdgeCode& edges, const RegSet& reserved)
      : hooks_(hooks), fn_(hooks.fn), rules_(rules), survey_(survey), flow_(flow), edges_(edges),
        reserved_(reserved), finder_(fn_, flow, edges, survey), saved_(fn_.blocks.size()),
        best_(classicStages(hooks, rules)), trial_(best_) {
    for (const SavedRegister& save : hooks.saves)
      slotDepths_.push_back(-fn_.frame.objects[save.slot].offset);
  }

  Stages run() {
    bestCost_ = cost(best_);
    const Region needsLocals = blocksWithLiveLocals();
    Region needsStack = needsLocals;
    for (const BlockId block : flow_.order())
      needsStack[block] |= survey_.blocks[block].needsAlignedStack ? 1 : 0;
    Region needsAnything = needsStack;
    if (rules_.isAllOrNothing) {
      for (const BlockId block : flow_.order())
        needsAnything[block] |= savesUsedIn(hooks_, survey_, block) != 0 ? 1 : 0;
      if (std::ranges::none_of(hooks_.saves, [&](const auto& save) { return reserved_.contains(save.reg); }))
        tryOneRegion(finder_.enclose(needsAnything));
      return std::move(best_);
    }
    placeSaves(needsAnything);
    const Region stack = finder_.enclose(needsStack);
    const Region locals = finder_.enclose(needsLocals);

    tryOneRegion(finder_.enclose(needsAnything));
    const bool hasOutgoingArea = hooks_.reservesCallFrame() && fn_.frame.maxCallFrameSize.value_or(0) != 0;
    for (const bool usesRedZone : {false, true}) {
      if (usesRedZone && (rules_.redZone == 0 || hooks_.saves.empty()))
        break;
      tryDepths(stack, stack, usesRedZone);
      if (!hasOutgoingArea && locals != stack)
        tryDepths(locals, stack, usesRedZone);
    }
    return std::move(best_);
  }

private:
  // What each block needs

  /// Marks all that the marked blocks lead to, or all that lead to them.
  void spread(Region& marked, bool forward) const {
    std::vector<BlockId> work;
    for (const BlockId block : flow_.order())
      if (marked[block] != 0)
        work.push_back(block);
    while (!work.empty()) {
      const BlockId block = work.back();
      work.pop_back();
      for (const EdgeId edge : forward ? flow_.out(block) : flow_.in(block))
        if (const BlockId next = forward ? flow_[edge].to : flow_[edge].from;
            std::exchange(marked[next], 1) == 0)
          work.push_back(next);
    }
  }

  /// Locals must stand between any two uses. Once an address is about, any access may be a use.
  Region blocksWithLiveLocals() const {
    const UnitList stackPointer = hooks_.description.units(rules_.stackPointer);
    Region afterUse(fn_.blocks.size());
    Region exposed = afterUse;
    for (const BlockId block : flow_.order()) {
      const BlockFacts& facts = survey_.blocks[block];
      exposed[block] = facts.exposesLocal || facts.namedReserved.containsAny(stackPointer) ? 1 : 0;
      afterUse[block] = facts.namesLocal || exposed[block] != 0 ? 1 : 0;
    }
    Region beforeUse = afterUse;
    spread(exposed, true);
    for (const BlockId block : flow_.order())
      beforeUse[block] |= survey_.blocks[block].touchesMemory ? exposed[block] : 0;
    spread(afterUse, true);
    spread(beforeUse, false);
    for (const BlockId block : flow_.order())
      afterUse[block] &= beforeUse[block];
    return afterUse;
  }

  void placeSaves(Region& needsAnything) {
    IdVector<BlockId, std::uint64_t> used(fn_.blocks.size());
    for (const BlockId block : flow_.order())
      used[block] = savesUsedIn(hooks_, survey_, block);
    std::vector<Region> regions;
    Region needed(fn_.blocks.size());
    for (std::size_t save = 0; save < hooks_.saves.size(); ++save) {
      // Live-ins say nothing about where a reserved register holds a value.
      const bool isUntracked = reserved_.contains(hooks_.saves[save].reg);
      for (const BlockId block : flow_.order())
        needsAnything[block] |= needed[block] = isUntracked ? 1 : (used[block] >> save) & 1;
      regions.push_back(finder_.enclose(needed));
    }

    const std::vector<std::size_t> order = outermostFirst(regions);
    const std::vector<SavedRegister> before = hooks_.saves;
    for (std::size_t at = 0; at < order.size(); ++at) {
      SavedRegister& save = hooks_.saves[at];
      fn_.frame.objects[save.slot].calleeSaved = save.reg = before[order[at]].reg;
      for (const BlockId block : flow_.order())
        saved_[block] |= std::uint64_t{regions[order[at]][block]} << at;
    }
  }

  std::vector<std::size_t> outermostFirst(const std::vector<Region>& regions) const {
    std::vector<std::tuple<float, std::ptrdiff_t, std::size_t>> keys;
    for (std::size_t save = 0; save < rules_.pushable; ++save) {
      const Region& region = regions[save];
      float entries = region[fn_.entry()];
      for (const Edge& edge : flow_.edges())
        entries += region[edge.to] > region[edge.from] ? edge.frequency : 0;
      // Rounded, so that of two regions which are entered equally often the larger comes first.
      keys.emplace_back(-std::round(entries * 4096), -std::ranges::count(region, 1), save);
    }
    std::ranges::sort(keys);
    std::vector<std::size_t> order(regions.size());
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t at = 0; at < keys.size(); ++at)
      order[at] = std::get<2>(keys[at]);
    return order;
  }

  // Ways to give each block its depth

  void tryOneRegion(const Region& region) {
    const FrameState whole{lowBits(hooks_.saves.size()), rules_.bodyDepth};
    trial_.bodyDepth = rules_.bodyDepth;
    for (const BlockId block : flow_.order())
      trial_.states[block] = region[block] != 0 ? whole : trial_.outside;
    keepIfCheaper();
  }

  void tryDepths(const Region& whole, const Region& aligned, bool usesRedZone) {
    trial_.bodyDepth = usesRedZone ? rules_.leanBodyDepth : rules_.bodyDepth;
    for (const BlockId block : flow_.order()) {
      const std::uint64_t saved = saved_[block];
      std::int64_t depth = saved != 0 ? slotDepths_[std::bit_width(saved) - 1] : rules_.entryDepth;
      if (whole[block] != 0)
        depth = trial_.bodyDepth;
      else if (aligned[block] != 0)
        depth = alignUp(std::max(depth, rules_.linkedDepth), hooks_.stackAlignment);
      else if (usesRedZone && saved != 0 && depth <= rules_.linkedDepth + rules_.redZone)
        depth = rules_.linkedDepth;
      trial_.states[block] = {saved, depth};
    }
    keepIfCheaper();
  }

  void keepIfCheaper() {
    if (const float trialCost = cost(trial_); trialCost < bestCost_ * 0.999F) {
      bestCost_ = trialCost;
      std::swap(best_, trial_);
    }
  }

  // Prices

  float cost(FrameState from, FrameState to) const {
    if (from.depth > to.depth)
      std::swap(from, to);
    const int accesses = std::popcount(from.saved ^ to.saved);
    float total = static_cast<float>(accesses) * (kAccessCost + kLongEncodingCost);
    std::int64_t depth = from.depth;
    if (depth < rules_.linkedDepth && to.depth >= rules_.linkedDepth) {
      total += kAccessCost + (kStepCost / 2);
      depth = rules_.linkedDepth;
    }
    const std::uint64_t pushed = to.saved & ~from.saved;
    for (std::size_t at = 0; at < rules_.pushable && slotDepths_[at] <= to.depth; ++at) {
      if (((pushed >> at) & 1) != 0 && depth == (at == 0 ? rules_.linkedDepth : slotDepths_[at - 1])) {
        depth = slotDepths_[at];
        total -= kLongEncodingCost;
      }
    }
    return total + (depth != to.depth ? kStepCost : 0);
  }

  float cost(const Stages& stages) const {
    float total = cost(stages.outside, stages.states[fn_.entry()]);
    for (const BlockId block : flow_.order())
      if (survey_.blocks[block].returns)
        total += (flow_.frequency(block) + kSiteCost) * cost(stages.states[block], stages.outside);
    for (const EdgeId id : flow_.edges().ids()) {
      const Edge& edge = flow_[id];
      if (stages.states[edge.from] != stages.states[edge.to])
        total += (edge.frequency + kSiteCost) * (cost(stages.states[edge.from], stages.states[edge.to]) +
                                                 (edges_.site(id) == EdgeSite::NewBlock ? kDetourCost : 0));
    }
    return total;
  }

  FrameLowering& hooks_;
  Function& fn_;
  const StagingRules& rules_;
  const Survey& survey_;
  const FlowGraph& flow_;
  const EdgeCode& edges_;
  const RegSet& reserved_;
  RegionFinder finder_;
  std::vector<std::int64_t> slotDepths_;
  IdVector<BlockId, std::uint64_t> saved_;
  Stages best_, trial_;
  float bestCost_ = 0;
};

} // namespace

Stages classicStages(const FrameLowering& hooks, const StagingRules& rules) {
  const FrameState whole{lowBits(hooks.saves.size()), rules.bodyDepth};
  return {
      {0, rules.entryDepth}, rules.bodyDepth, IdVector<BlockId, FrameState>(hooks.fn.blocks.size(), whole)};
}

bool mayShrinkWrap(const FrameLowering& hooks, const StagingRules& rules, const Survey& survey) {
  if (hooks.fn.layout.size() == 1 || (hooks.saves.empty() && rules.bodyDepth == rules.entryDepth))
    return false;
  const BlockFacts& entry = survey.blocks[hooks.fn.entry()];
  const bool hasLocals = std::ranges::any_of(survey.blocks, &BlockFacts::namesLocal);
  return savesUsedIn(hooks, survey, hooks.fn.entry()) != lowBits(hooks.saves.size()) ||
         !(hasLocals ? entry.namesLocal : entry.needsAlignedStack);
}

Stages shrinkWrap(FrameLowering& hooks, const StagingRules& rules, const Survey& survey,
                  const FlowGraph& flow, const EdgeCode& edges, const RegSet& reserved) {
  return Planner(hooks, rules, survey, flow, edges, reserved).run();
}

} // namespace mcr::frame
