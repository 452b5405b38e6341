// A unit is live, given up (it holds a value that the flags say is over), or undefined. Reading one that is
// undefined is harmless, as where half of a pair was never written; reading one that is given up is the
// fault.
#include "check/FlagCheck.h"

#include <algorithm>
#include <utility>

namespace mcr::check {
namespace {

struct Fault {
  BlockId block;
  const Instr* instr; ///< Null if the block's live-ins are at fault.
  PhysReg reg;
  const char* what;
};

class FlagCheck {
public:
  FlagCheck(const Comparison& comparison, const Function& fn)
      : description_(comparison.description), reserved_(comparison.reserved), fn_(fn),
        sets_(fn.blocks.size()) {
    for (const FrameObject& object : fn.frame.objects)
      if (fn.frame.isCalleeSavedInfoValid && object.calleeSaved != PhysReg::None &&
          object.calleeSavedRestored && !reserved_.contains(object.calleeSaved))
        restored_.push_back(object.calleeSaved);
  }

  std::optional<Fault> run(std::span<const BlockId> postorder) {
    for (const BlockId block : postorder)
      if (summarise(block); fault_)
        return fault_;
    while (propagate(postorder)) {
    }
    for (const BlockId block : postorder) {
      const Sets& sets = sets_[block];
      (sets.arriving & sets.exposed).forEach([&](RegUnit unit) {
        fault_ = {block, nullptr, description_.unitRoots[index(unit)],
                  ", which a kill flag, a dead flag or a missing live-in before it has given up"};
      });
    }
    return fault_;
  }

private:
  struct Sets {
    UnitSet liveIn, liveOut;
    UnitSet givenUp, changed; ///< By the block itself.
    UnitSet exposed;          ///< Read or declared live before it changes them.
    UnitSet arriving;         ///< Given up on some way to the block.
    bool isDone = false;
  };

  bool follows(const Operand& operand) const {
    return operand.isPhysical() && !reserved_.contains(operand.phys());
  }

  void summarise(BlockId id) {
    const Block& block = fn_.blocks[id];
    Sets& sets = sets_[id];
    for (const LiveIn& liveIn : block.liveIns) {
      const std::span<const RegUnit> units = description_.units(liveIn.reg);
      for (std::size_t at = 0; at < units.size() && !reserved_.contains(liveIn.reg); ++at)
        if (liveIn.lanes == kAllLanes || (description_.unitLanes(liveIn.reg)[at] & liveIn.lanes) != 0)
          sets.liveIn.insert(units[at]);
    }
    sets.liveOut = sets.exposed = sets.liveIn;
    const std::span<const Instr> instrs = block.instrs;
    for (std::size_t first = 0, end = 1; first < instrs.size(); first = end++) {
      while (end < instrs.size() && instrs[end].has(InstrFlag::Bundled))
        ++end;
      const std::size_t skipped = end > first + 1 && instrs[first].opcode == op::BUNDLE ? 1 : 0;
      if (end > first + 1 || !instrs[first].isDebug())
        step(id, instrs.subspan(first + skipped, end - first - skipped));
    }
    if (!restored_.empty() && block.successors.empty() && !instrs.empty() &&
        description_.is(instrs.back(), OpcodeFlag::Return))
      for (const PhysReg reg : restored_)
        if (sets.givenUp.containsAny(description_.units(reg)))
          fault_ = {id, &instrs.back(), reg, " for the caller, after a kill or dead flag"};
  }

  void step(BlockId block, std::span<const Instr> bundle) {
    Sets& sets = sets_[block];
    kills_.clear();
    defs_.clear();
    const CallMask* mask = nullptr;
    for (const Instr& instr : bundle)
      for (const Operand& operand : instr.operands()) {
        if (operand.isMask()) {
          mask = &fn_.masks[operand.mask()];
        } else if (follows(operand) && operand.isDef()) {
          defs_.push_back(&operand);
        } else if (follows(operand) && operand.readsReg()) {
          read(block, instr, operand.phys());
          if (operand.isKill())
            kills_.push_back(operand.phys());
        }
      }
    for (const PhysReg reg : kills_)
      for (const RegUnit unit : description_.units(reg))
        if (sets.liveOut.contains(unit))
          giveUp(sets, unit);
    if (mask != nullptr) {
      sets.changed |= mask->clobberedUnits;
      sets.liveOut -= mask->clobberedUnits;
      sets.givenUp -= mask->clobberedUnits;
    }
    // Where a live and a dead result overlap, the live one counts.
    for (const Operand* def : defs_)
      for (const RegUnit unit : description_.units(def->phys())) {
        sets.changed.insert(unit);
        if (def->isDead())
          giveUp(sets, unit);
      }
    for (const Operand* def : defs_)
      if (!def->isDead()) {
        sets.liveOut.insertAll(description_.units(def->phys()));
        sets.givenUp.eraseAll(description_.units(def->phys()));
      }
  }

  static void giveUp(Sets& sets, RegUnit unit) {
    sets.liveOut.erase(unit);
    sets.givenUp.insert(unit);
  }

  void read(BlockId block, const Instr& instr, PhysReg reg) {
    Sets& sets = sets_[block];
    const std::span<const RegUnit> units = description_.units(reg);
    if (sets.liveOut.containsAll(units) || fault_)
      return;
    if (sets.givenUp.containsAny(units))
      fault_ = {block, &instr, reg, " after a kill or dead flag"};
    else if (!sets.liveOut.containsAny(units))
      fault_ = {block, &instr, reg, ", which is neither live into the block nor defined"};
    for (const RegUnit unit : units)
      if (!sets.changed.contains(unit))
        sets.exposed.insert(unit);
  }

  /// Returns whether another round is needed.
  bool propagate(std::span<const BlockId> postorder) {
    bool again = false;
    for (auto at = postorder.rbegin(); at != postorder.rend(); ++at) {
      Sets& from = sets_[*at];
      if (std::exchange(from.isDone, true))
        continue;
      const UnitSet givenUp = from.givenUp | (from.arriving - from.changed);
      for (const Successor& successor : fn_.blocks[*at].successors) {
        Sets& to = sets_[successor.block];
        UnitSet arriving = givenUp | (from.liveOut - to.liveIn);
        // The unwinder defines some of a landing pad's live-ins.
        if (fn_.blocks[successor.block].isLandingPad)
          arriving -= to.liveIn & from.changed;
        arriving |= to.arriving;
        if (arriving != to.arriving) {
          to.arriving = arriving;
          again |= std::exchange(to.isDone, false);
        }
      }
    }
    return again;
  }

  const Description& description_;
  const RegSet& reserved_;
  const Function& fn_;
  IdVector<BlockId, Sets> sets_;
  std::vector<PhysReg> restored_, kills_;
  std::vector<const Operand*> defs_;
  std::optional<Fault> fault_;
};

} // namespace

void checkLivenessFlags(const Comparison& comparison, const BlockMatch& blocks) {
  const Function& before = comparison.before;
  if (!comparison.after.tracksRegLiveness)
    return;
  const std::optional<Fault> fault = FlagCheck(comparison, comparison.after).run(blocks.postorder());
  if (!fault ||
      (before.vregs.empty() && before.tracksRegLiveness && FlagCheck(comparison, before).run(before.layout)))
    return;
  const std::string what = "needs " + comparison.nameOf(fault->reg) + fault->what;
  if (fault->instr != nullptr)
    comparison.fail(*fault->instr, what);
  comparison.fail(fault->block, what);
}

} // namespace mcr::check
