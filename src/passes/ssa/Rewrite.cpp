#include "passes/ssa/Rewrite.h"

#include "passes/ssa/Ties.h"

#include <algorithm>

namespace mcr::ssa {
namespace {

class BlockSettler {
public:
  explicit BlockSettler(const Context& context)
      : fn_(context.fn), description_(context.target.description), lifetimes_(context.lifetimes),
        groups_(context.groups), lastWrite_(fn_.vregs.size()) {}

  void settle(BlockId block) {
    std::vector<Instr>& instrs = fn_.blocks[block].instrs;
    const Time start = lifetimes_.blockStart[block];
    Time time = start;
    out_.clear();
    for (std::size_t at = 0; at < instrs.size(); ++at) {
      Instr& instr = instrs[at];
      if (takesTime(instr))
        time += kStep;
      if (instr.opcode == op::PHI) {
        lastWrite_[groups_.locate(Part::of(instr[0])).reg] = start;
      } else if (instr.isDebug()) {
        for (Operand& operand : instr.operands())
          if (operand.isVirtual() && !stillHolds(operand.virt(), start, time + kStep - 1))
            operand.setReg({});
        out_.push_back(instr);
      } else if (isInBundle(instrs, at)) {
        out_.push_back(instr);
      } else {
        settle(instr, time);
      }
    }
    instrs.assign(out_.begin(), out_.end());
  }

private:
  /// Whether the group has the register's value: it is live, or died in this block and nothing came after.
  bool stillHolds(VReg reg, Time blockStart, Time time) const {
    if (groups_.isAlone(reg))
      return true;
    const std::span<const Segment> segments = lifetimes_.segments[reg];
    const auto later = std::ranges::upper_bound(segments, time, {}, &Segment::start);
    if (later == segments.begin())
      return false;
    const Time end = std::prev(later)->end;
    return end > time || (end > blockStart && lastWrite_[groups_.locate({reg}).reg] < end);
  }

  void settle(Instr& instr, Time time) {
    if (isVirtualImplicitDef(instr) && !groups_.isAlone(instr[0].virt()) &&
        groups_.liveLanes(instr[0].virt(), time) != 0)
      return;
    const bool vanishes = isVirtualCopy(instr) && groups_.together(Part::of(instr[0]), Part::of(instr[1]));
    for (Operand& operand : instr.operands())
      if (!vanishes && operand.isDef() && operand.isVirtual())
        settleDefinition(operand, time);

    if (instr.numOperands > 0 && instr[0].isTied() && instr[0].isVirtual()) {
      Operand& source = instr[instr[0].tiedTo];
      if (source.isVirtual() && !groups_.together(Part::of(instr[0]), Part::of(source))) {
        emitWithTieCopies(fn_, description_, instr, out_, [&](const Operand& a, const Operand& b) {
          return groups_.overlap(Part::of(a), Part::of(b));
        });
        return;
      }
    }
    out_.push_back(instr);
  }

  void settleDefinition(Operand& def, Time time) {
    if (groups_.isAlone(def.virt())) {
      def.set(RegFlag::Undef, def.isUndef() || def.qualifier == 0);
      return;
    }
    const Part place = groups_.locate(Part::of(def));
    lastWrite_[place.reg] = time + kWrite;
    def.set(RegFlag::Last, false);
    const LaneMask others =
        description_.info(fn_.vregs[place.reg].regClass).lanes & ~lanesOf(description_, place.sub);
    if (others == 0) {
      def.set(RegFlag::Undef, def.isUndef() || def.qualifier == 0);
      return;
    }
    // A tie's copy may come to stand before the instruction, and must keep the lanes that it reads.
    const LaneMask after = def.isTied() ? kAllLanes : groups_.liveLanes(place.reg, time + kWrite);
    def.set(RegFlag::Undef, (others & after & groups_.liveLanes(place.reg, time)) == 0);
  }

  Function& fn_;
  const Description& description_;
  const Lifetimes& lifetimes_;
  const Groups& groups_;
  IdVector<VReg, Time> lastWrite_;
  std::vector<Instr> out_;
};

/// Spots a copy back to where a value has just come from. Such a pair is left where the two ends of a chain
/// of copies share a register and its middle does not.
class ReturningCopies {
public:
  explicit ReturningCopies(std::size_t registers) : lastWrites_(registers) {}

  void enterBlock() { blockStart_ = ++now_; }
  /// To be asked about each instruction that stays, in order.
  bool isRedundant(const Instr& instr, bool isBundled) {
    const bool isCopy = isVirtualCopy(instr) && !isBundled;
    if (isCopy) {
      const LastWrite& source = lastWrites_[instr[1].virt()];
      if (source.at > blockStart_ && source.at > lastWrites_[instr[0].virt()].at &&
          source.sub == instr[1].sub() && source.from == Part::of(instr[0]))
        return true;
    }
    ++now_;
    for (const Operand& operand : instr.operands())
      if (operand.isDef() && operand.isVirtual())
        lastWrites_[operand.virt()] = {now_, operand.sub(), isCopy ? Part::of(instr[1]) : Part{}};
    return false;
  }

private:
  struct LastWrite {
    std::uint32_t at = 0;
    SubRegIdx sub = SubRegIdx::None;
    Part from;
  };

  IdVector<VReg, LastWrite> lastWrites_;
  std::uint32_t now_ = 0, blockStart_ = 0;
};

void renameOperand(const Groups& groups, Operand& operand) {
  const Part place = groups.locate(Part::of(operand));
  operand.setReg(place.reg, place.sub);
  if (!operand.isDef())
    operand.set(RegFlag::Last, false);
  else if (place.sub == SubRegIdx::None)
    operand.set(RegFlag::Undef, false);
}

} // namespace

void settleBlocks(const Context& context) {
  BlockSettler settler(context);
  for (const BlockId block : context.flow.order())
    settler.settle(block);
}

void rename(const Context& context, const IdVector<VReg, std::uint8_t>& unread) {
  Function& fn = context.fn;
  const Groups& groups = context.groups;
  ReturningCopies returning(fn.vregs.size());
  for (Block& block : fn.blocks) {
    returning.enterBlock();
    std::size_t kept = 0;
    for (std::size_t at = 0; at < block.instrs.size(); ++at) {
      Instr instr = block.instrs[at];
      bool vanishes = false;
      for (Operand& operand : instr.operands()) {
        if (!operand.isVirtual())
          continue;
        const bool isGone = unread[operand.virt()] != 0;
        vanishes |= isGone && operand.isDef();
        if (isGone && instr.isDebug())
          operand.setReg({});
        else
          renameOperand(groups, operand);
      }
      vanishes |= isVirtualCopy(instr) && instr[0].sameValue(instr[1]) && !isInBundle(block.instrs, at);
      vanishes |=
          instr.opcode == op::DBG_PHI && instr.numOperands > 0 && instr[0].sameValue(Operand::noReg());
      if (!vanishes && !returning.isRedundant(instr, isInBundle(block.instrs, at)))
        block.instrs[kept++] = instr;
    }
    block.instrs.erase(block.instrs.begin() + static_cast<std::ptrdiff_t>(kept), block.instrs.end());
  }

  for (FunctionLiveIn& liveIn : fn.liveIns)
    if (liveIn.virt != VReg::None && !groups.isAlone(liveIn.virt))
      liveIn.virt = VReg::None;
  for (VRegInfo& info : fn.vregs) {
    if (info.preferred.isVirtual()) {
      const Part place = groups.locate({info.preferred.virt()});
      info.preferred = place.sub == SubRegIdx::None ? Reg(place.reg) : Reg();
    }
  }
}

} // namespace mcr::ssa
