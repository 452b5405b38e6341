// Follows lanes for the few registers that are written in parts, one register at a time.
#include "analysis/ValueLiveness.h"

namespace mcr {
namespace {

struct Mention {
  BlockId block;
  Instr* instr;
};

class LaneTracker {
public:
  LaneTracker(Function& fn, const Description& description, const FlowGraph& flow)
      : fn_(fn), description_(description), flow_(flow), states_(fn.blocks.size()) {}

  /// `mentions` are in program order within each block, and each block's are together.
  void refine(VReg value, std::span<const Mention> mentions) {
    value_ = value;
    for (std::size_t first = 0, end = 0; first < mentions.size(); first = end) {
      for (end = first; end < mentions.size() && mentions[end].block == mentions[first].block;)
        ++end;
      state(mentions[first].block).mentions = mentions.subspan(first, end - first);
    }
    propagateReads();
    propagateWrites();
    for (const BlockId block : touched_)
      markUndef(states_[block]);
    for (const BlockId block : touched_)
      states_[block] = {};
    touched_.clear();
  }

private:
  struct State {
    std::span<const Mention> mentions;
    LaneMask liveIn = 0, liveOut = 0;
    bool isTouched = false, arrivesWritten = false;
  };

  State& state(BlockId block) {
    if (!std::exchange(states_[block].isTouched, true))
      touched_.push_back(block);
    return states_[block];
  }
  bool names(const Operand& operand) const { return operand.isVirtual() && operand.virt() == value_; }
  LaneMask lanes(SubRegIdx idx) const { return description_.lanes(fn_.vregs[value_].regClass, idx); }

  LaneMask liveBefore(const Instr& instr, LaneMask live) const {
    LaneMask read = 0;
    for (const Operand& operand : instr.operands()) {
      if (!names(operand))
        continue;
      if (operand.isDef())
        live &= operand.isUndef() ? 0 : ~lanes(operand.sub());
      // Lanes cannot tell a register from a part that has all of them, so such a write keeps the rest alive.
      if (operand.readsReg() && (operand.isUse() || lanes(operand.sub()) == lanes(SubRegIdx::None)))
        read |= lanes(operand.sub());
    }
    return live | read;
  }

  bool writes(const Instr& instr) const {
    for (const Operand& operand : instr.operands())
      if (names(operand) && operand.isDef())
        return true;
    return false;
  }

  void propagateReads() {
    work_ = touched_;
    while (!work_.empty()) {
      const BlockId block = work_.back();
      work_.pop_back();
      LaneMask live = states_[block].liveOut;
      for (auto at = states_[block].mentions.rbegin(); at != states_[block].mentions.rend(); ++at)
        live = liveBefore(*at->instr, live);
      if (std::exchange(states_[block].liveIn, live) == live)
        continue;
      for (const EdgeId edge : flow_.in(block)) {
        State& from = state(flow_[edge].from);
        if ((live & ~from.liveOut) != 0)
          work_.push_back(flow_[edge].from);
        from.liveOut |= live;
      }
    }
  }

  void propagateWrites() {
    for (const BlockId block : touched_)
      for (const Mention& mention : states_[block].mentions)
        if (writes(*mention.instr) && (work_.empty() || work_.back() != block))
          work_.push_back(block);
    while (!work_.empty()) {
      const BlockId block = work_.back();
      work_.pop_back();
      for (const EdgeId edge : flow_.out(block))
        if (State& to = states_[flow_[edge].to]; to.liveIn != 0 && !std::exchange(to.arrivesWritten, true))
          work_.push_back(flow_[edge].to);
    }
  }

  void setUndef(Instr& instr) const {
    for (Operand& operand : instr.operands())
      if (names(operand) && operand.isDef() && operand.sub() != SubRegIdx::None)
        operand.set(RegFlag::Undef);
  }

  void markUndef(const State& block) const {
    LaneMask live = block.liveOut;
    for (auto at = block.mentions.rbegin(); at != block.mentions.rend(); ++at) {
      live = liveBefore(*at->instr, live);
      if (live == 0)
        setUndef(*at->instr);
    }
    if (block.arrivesWritten)
      return;
    for (const Mention& mention : block.mentions)
      if (writes(*mention.instr))
        return setUndef(*mention.instr);
  }

  Function& fn_;
  const Description& description_;
  const FlowGraph& flow_;
  VReg value_ = VReg::None;
  IdVector<BlockId, State> states_;
  std::vector<BlockId> touched_, work_;
};

} // namespace

void refineUndefFlags(Function& fn, const Description& description, const FlowGraph& flow) {
  IdVector<VReg, std::uint8_t> writtenInParts;
  for (const Block& block : fn.blocks) {
    for (const Instr& instr : block.instrs) {
      for (const Operand& operand : instr.operands()) {
        // The rarest condition comes first, so that its branch is foreseen.
        if (operand.sub() != SubRegIdx::None && operand.isDef() && operand.isVirtual() &&
            operand.readsReg()) {
          writtenInParts.resize(fn.vregs.size());
          writtenInParts[operand.virt()] = 1;
        }
      }
    }
  }
  if (writtenInParts.empty())
    return;

  std::vector<std::pair<VReg, Mention>> found;
  for (const BlockId block : flow.order())
    for (Instr& instr : fn.blocks[block].instrs)
      for (const Operand& operand : instr.operands())
        if (operand.isVirtual() && writtenInParts[operand.virt()] != 0 && !instr.isDebug())
          found.emplace_back(operand.virt(), Mention{block, &instr});
  const Buckets<VReg, Mention> mentions(fn.vregs.size(), found);
  LaneTracker tracker(fn, description, flow);
  for (const VReg value : fn.vregs.ids())
    if (writtenInParts[value] != 0)
      tracker.refine(value, mentions[value]);
}

} // namespace mcr
