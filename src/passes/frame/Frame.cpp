#include "passes/frame/Frame.h"

#include "analysis/UnitLiveness.h"
#include "ir/BlockWalk.h"
#include "passes/frame/BlockLowering.h"
#include "target/MergeFence.h"

#include <algorithm>

namespace mcr {
namespace {

using frame::Stages;

/// The prologue must run once, so it cannot open a block that is branched to.
void detachEntryFromLoops(Function& fn) {
  const BlockId old = fn.entry();
  const auto leadsToEntry = [&](BlockId block) {
    return std::ranges::count(fn.blocks[block].successors, old, &Successor::block) != 0;
  };
  if (std::ranges::none_of(fn.layout, leadsToEntry))
    return;
  const BlockId entry = fn.addBlock();
  fn.blocks[entry].where = fn.blocks[old].where;
  fn.blocks[entry].liveIns = fn.blocks[old].liveIns;
  fn.blocks[entry].successors = {{old, Successor::kCertain}};
  fn.layout.insert(fn.layout.begin(), entry);
}

class FramePass {
public:
  FramePass(Function& fn, const Target& target)
      : fn_(fn), target_(target), reserved_(target.reservedRegisters(fn)), flow_(fn),
        survey_(frame::survey(fn, target.description, reserved_, flow_)), hooks_(target.frameLowering(fn)) {}

  void run(const FrameOptions& options) {
    hooks_->plan(survey_.usage);
    fn_.frame.isCalleeSavedInfoValid = true;
    if (const std::optional<StagingRules> rules = hooks_->staging())
      chooseStages(*rules, options);

    frame::BlockLowering lowering(*hooks_, reserved_, survey_, stages_ ? &*stages_ : nullptr);
    for (const BlockId block : prefetching(fn_, flow_.order()))
      lowering.run(block);
    const bool usedTemporaries = !fn_.vregs.empty();
    fn_.vregs.clear();
    if (edges_)
      addTransitions();
    showUnsaved(fn_.blocks[fn_.entry()], FrameState{});
    hooks_->finish();
    // A temporary may have been the undefined half of a register that is later read whole.
    if ((usedTemporaries && target_.tracksLanes()) || survey_.readsCallFrameResult)
      deriveLiveness(fn_, target_);
  }

private:
  void chooseStages(const StagingRules& rules, const FrameOptions& options) {
    if (options.shrinkWrap && hooks_->savesPerPath() && frame::mayShrinkWrap(*hooks_, rules, survey_)) {
      edges_.emplace(fn_, target_, flow_);
      stages_ = frame::shrinkWrap(*hooks_, rules, survey_, flow_, *edges_, reserved_);
    } else {
      stages_ = frame::classicStages(*hooks_, rules);
    }
    fn_.frame.stackSize = stages_->bodyDepth - rules.entryDepth;
  }

  void addTransitions() {
    const IdVector<BlockId, FrameState>& states = stages_->states;
    for (const EdgeId edge : flow_.edges().ids()) {
      const FrameState from = states[flow_[edge].from], to = states[flow_[edge].to];
      if (from == to)
        continue;
      const Block& next = fn_.blocks[flow_[edge].to];
      LiveUnits live(fn_, target_.description, reserved_);
      live.addLiveIns(next);
      const bool grows = to.depth > from.depth || (to.saved & ~from.saved) != 0;
      Emitter emit(fn_, target_.description, edges_->on(edge), Location(next.where, TextId::None),
                   grows ? InstrFlag::FrameSetup : InstrFlag::FrameDestroy);
      hooks_->emitTransition(emit, from, to, live.units);
    }
    keepDeadEndsApart();
    edges_->insert();

    for (const BlockId block : flow_.order()) {
      const bool hasOneWayIn = flow_.in(block).size() == 1;
      showUnsaved(fn_.blocks[block], states[hasOneWayIn ? flow_[flow_.in(block).front()].from : block]);
      for (const Successor& successor : fn_.blocks[block].successors)
        if (const bool isDetour = index(successor.block) >= states.size(); isDetour)
          showUnsaved(fn_.blocks[successor.block], states[block]);
    }
  }

  /// llc merges blocks that end alike without looking at their unwind directives. Where paths go on, equal
  /// code means equal frames; where they end in a call that never returns, it does not.
  void keepDeadEndsApart() {
    std::optional<FrameState> mergeable;
    for (const BlockId block : flow_.order()) {
      if (!flow_.out(block).empty() || survey_.blocks[block].returns)
        continue;
      if (!mergeable)
        mergeable = stages_->states[block];
      if (stages_->states[block] != *mergeable)
        preventTailMerging(fn_.blocks[block]);
    }
  }

  void preventTailMerging(Block& block) {
    const auto terminator = std::ranges::find_if(block.instrs, [&](const Instr& instr) {
      return target_.description.is(instr, OpcodeFlag::Terminator);
    });
    block.instrs.insert(terminator, mergeFence(fn_, Location(block.where, TextId::None)));
  }

  /// A register that is not saved still holds the caller's value, which llc's later passes must leave alone.
  void showUnsaved(Block& block, FrameState state) const {
    for (std::size_t at = 0; at < hooks_->saves.size(); ++at) {
      const PhysReg reg = hooks_->saves[at].reg;
      if ((state.saved != 0 && state.holds(at)) || reserved_.contains(reg))
        continue;
      std::erase_if(block.liveIns,
                    [&](const LiveIn& liveIn) { return target_.description.covers(reg, liveIn.reg); });
      block.liveIns.push_back({reg});
    }
  }

  Function& fn_;
  const Target& target_;
  const RegSet reserved_;
  const FlowGraph flow_;
  const frame::Survey survey_;
  const std::unique_ptr<FrameLowering> hooks_;
  std::optional<Stages> stages_;
  std::optional<EdgeCode> edges_;
};

} // namespace

void lowerFrame(Function& fn, const Target& target, const FrameOptions& options) {
  if (fn.layout.empty())
    return;
  detachEntryFromLoops(fn);
  if (!fn.tracksRegLiveness)
    deriveLiveness(fn, target);
  FramePass(fn, target).run(options);
}

} // namespace mcr
