// A unit is live, given up (it holds a value that the flags say is over), or undefined. Reading one that is
// undefined is harmless, as where half of a pair was never written; reading one that is given up is the
// fault.
#include "check/FlagCheck.h"

#include "ir/BlockWalk.h"
#include "ir/Error.h"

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

enum FlagEffect : std::uint8_t { Ignores, Reads, Kills, Defines, DefinesDead, NumFlagEffects };

constexpr std::array<FlagEffect, 256> kFlagEffects = [] {
  std::array<FlagEffect, 256> effects{};
  for (unsigned flags = 0; flags < effects.size(); ++flags) {
    const bool isLast = (flags & RegFlag::Last) != 0;
    if ((flags & RegFlag::Def) != 0)
      effects[flags] = isLast ? DefinesDead : Defines;
    else if ((flags & (RegFlag::Undef | RegFlag::Internal | RegFlag::Debug)) == 0)
      effects[flags] = isLast ? Kills : Reads;
  }
  return effects;
}();

/// Looks at 64 units at a time, numbered as they are first met, so that a set is one word. Few functions have
/// more.
class FlagCheck {
public:
  FlagCheck(const Comparison& comparison, const Function& fn)
      : FlagCheck(fn, comparison.before, comparison.description, comparison.reserved, true) {}
  FlagCheck(const Function& fn, const Function& input, const Description& description, const RegSet& reserved,
            bool checksLiveIns)
      : description_(description), reserved_(reserved), checksLiveIns_(checksLiveIns), fn_(fn), input_(input),
        numbers_(description_.unitRoots.size(), kUnnumbered) {}

  std::optional<Fault> run(std::span<const BlockId> postorder) {
    for (; !fault_ && (firstNumber_ == 0 || firstNumber_ < units_.size()); firstNumber_ += 64) {
      sets_.assign(fn_.blocks.size(), {});
      registers_.assign(description_.registers.size(), kUnknown);
      straddling_ = {};
      masks_.assign(fn_.masks.size(), {});
      calls_.clear();
      findRestored();
      arguments_ = 0;
      for (const LiveIn& liveIn : input_.blocks[input_.entry()].liveIns)
        arguments_ |= unitsOf(liveIn);
      for (const BlockId block : prefetching(fn_, postorder))
        summarise(block);
      // Only now are all units numbered.
      for (const auto& [block, mask] : calls_)
        sets_[block].changed |= unitsOf(mask);
      while (propagate(postorder)) {
      }
      for (const BlockId block : postorder)
        if (const Units lost = sets_[block].arriving & sets_[block].exposed)
          report(block, nullptr, nameOf(lost),
                 ", which a kill flag, a dead flag or a missing live-in before it has given up");
    }
    return fault_;
  }

private:
  using Units = std::uint64_t;
  static constexpr std::uint16_t kUnnumbered = 0xffff;
  static constexpr Units kUnknown = ~Units{0};

  struct Sets {
    Units liveIn = 0, liveOut = 0;
    Units givenUp = 0, changed = 0; ///< By the block itself.
    Units exposed = 0;              ///< Read or declared live before it changes them.
    Units arriving = 0;             ///< Given up on some way to the block.
    bool calls = false, isDone = false;
  };
  struct Mask {
    Units units = 0;
    std::size_t examined = 0;
  };

  Units unitsOf(RegUnit unit) {
    if (numbers_[unit] == kUnnumbered) {
      numbers_[unit] = units_.size();
      units_.push_back(unit);
    }
    const std::size_t bit = numbers_[unit] - firstNumber_;
    return bit < 64 ? Units{1} << bit : 0;
  }

  Units unitsOf(PhysReg reg) { return registers_[reg] != kUnknown ? registers_[reg] : learn(reg); }

  [[gnu::noinline]] Units learn(PhysReg reg) {
    Units units = 0;
    if (!reserved_.contains(reg))
      for (const RegUnit unit : description_.units(reg)) {
        units |= unitsOf(unit);
        if (unitsOf(unit) == 0)
          straddling_.insert(reg);
      }
    return registers_[reg] = units;
  }

  /// Those numbered so far that a call clobbers.
  Units unitsOf(MaskId id) {
    Mask& mask = masks_[id];
    for (; mask.examined < 64 && firstNumber_ + mask.examined < units_.size(); ++mask.examined)
      if (fn_.masks[id].clobberedUnits.contains(units_[firstNumber_ + mask.examined]))
        mask.units |= Units{1} << mask.examined;
    return mask.units;
  }

  Units unitsOf(const LiveIn& liveIn) {
    const Units whole = liveIn.lanes == kAllLanes ? unitsOf(liveIn.reg) : 0;
    return whole != 0 ? whole : unitsOfParts(liveIn);
  }

  [[gnu::noinline]] Units unitsOfParts(const LiveIn& liveIn) {
    Units units = 0;
    if (reserved_.contains(liveIn.reg)) {
      // Only one half of a pair may be reserved.
      for (const SubRegister& part : description_.subRegs(liveIn.reg))
        units |= unitsOf(part.reg);
      return units;
    }
    if (liveIn.lanes == kAllLanes)
      return unitsOf(liveIn.reg);
    for (std::size_t at = 0; at < description_.units(liveIn.reg).size(); ++at)
      if ((description_.unitLanes(liveIn.reg)[at] & liveIn.lanes) != 0)
        units |= unitsOf(description_.units(liveIn.reg)[at]);
    return units;
  }

  PhysReg nameOf(Units units) const {
    return description_.unitRoots[index(units_[firstNumber_ + std::countr_zero(units)])];
  }

  void report(BlockId block, const Instr* instr, PhysReg reg, const char* what) {
    if (!fault_)
      fault_ = {block, instr, reg, what};
  }

  void findRestored() {
    restored_ = 0;
    if (fn_.frame.isCalleeSavedInfoValid)
      for (const FrameObject& object : fn_.frame.objects)
        if (object.calleeSaved != PhysReg::None && object.calleeSavedRestored)
          restored_ |= unitsOf(object.calleeSaved);
  }

  void summarise(BlockId id) {
    const Block& block = fn_.blocks[id];
    Sets sets;
    for (const LiveIn& liveIn : block.liveIns)
      sets.liveIn |= unitsOf(liveIn);
    sets.liveOut = sets.exposed = sets.liveIn;
    const std::span<const Instr> instrs = block.instrs;
    for (const Instr *first = instrs.data(), *last = first + instrs.size(), *end = first; first != last;
         first = end) {
      for (++end; end != last && end->has(InstrFlag::Bundled);)
        ++end;
      const bool isAlone = end == first + 1;
      if (!isAlone || !first->isDebug())
        step(id, {first + (!isAlone && first->opcode == op::BUNDLE ? 1 : 0), end}, sets);
    }
    if ((restored_ & sets.givenUp) != 0 && block.successors.empty() &&
        description_.is(instrs.back(), OpcodeFlag::Return))
      report(id, &instrs.back(), nameOf(restored_ & sets.givenUp),
             " for the caller, after a kill or dead flag");
    sets_[id] = sets;
  }

  void step(BlockId block, std::span<const Instr> bundle, Sets& sets) {
    std::array<Units, NumFlagEffects> units{};
    Units clobbered = 0;
    for (const Instr& instr : bundle) {
      for (const Operand& operand : instr.operands()) {
        units[kFlagEffects[operand.flags]] |= unitsOf(operand.physIfAny());
        if (operand.isMask()) [[unlikely]]
          clobbered |= noteCall(block, instr, operand.mask(), sets);
      }
    }
    if (((units[Reads] | units[Kills]) & ~sets.liveOut) != 0)
      findReadsNotLive(block, bundle, sets);
    const Units killed = units[Kills], dead = units[DefinesDead], defined = units[Defines];
    // Where a live and a dead result overlap, the live one counts.
    sets.givenUp = (((sets.givenUp | (killed & sets.liveOut)) & ~clobbered) | dead) & ~defined;
    sets.liveOut = (sets.liveOut & ~(killed | clobbered | dead)) | defined;
    sets.changed |= dead | defined;
    // To the body, which never saw the caller's value, a saved register is as undefined as it was in the
    // input.
    if (bundle[0].has(InstrFlag::FrameSetup) && description_.is(bundle[0], OpcodeFlag::MayStore)) {
      const Units saved = killed & restored_ & ~arguments_;
      sets.givenUp &= ~saved;
      sets.changed |= saved;
    }
  }

  [[gnu::noinline]] Units noteCall(BlockId block, const Instr& instr, MaskId mask, Sets& sets) {
    sets.calls |= description_.is(instr, OpcodeFlag::Call);
    if (calls_.empty() || calls_.back() != std::pair(block, mask))
      calls_.emplace_back(block, mask);
    return unitsOf(mask);
  }

  [[gnu::noinline]] void findReadsNotLive(BlockId block, std::span<const Instr> bundle, Sets& sets) {
    for (const Instr& instr : bundle)
      for (const Operand& operand : instr.operands())
        if (operand.isPhysical() && !operand.isDef() && operand.readsReg() &&
            (unitsOf(operand.phys()) & ~sets.liveOut) != 0)
          readNotLive(block, instr, operand.phys(), sets);
  }

  void readNotLive(BlockId block, const Instr& instr, PhysReg reg, Sets& sets) {
    const Units units = unitsOf(reg);
    if ((units & sets.givenUp) != 0)
      report(block, &instr, reg, " after a kill or dead flag");
    if (checksLiveIns_ && (units & sets.liveOut) == 0 && !straddling_.contains(reg))
      report(block, &instr, reg, ", which is neither live into the block nor defined");
    Units changed = sets.changed;
    for (auto call = calls_.rbegin();
         call != calls_.rend() && call->first == block && (units & ~changed) != 0; ++call)
      changed |= unitsOf(call->second);
    sets.exposed |= units & ~changed;
  }

  /// Returns whether another round is needed.
  bool propagate(std::span<const BlockId> postorder) {
    bool again = false;
    for (auto at = postorder.rbegin(); at != postorder.rend(); ++at) {
      Sets& from = sets_[*at];
      if (std::exchange(from.isDone, true))
        continue;
      const Units givenUp = from.givenUp | (from.arriving & ~from.changed);
      for (const Successor& successor : fn_.blocks[*at].successors) {
        Sets& to = sets_[successor.block];
        Units arriving = givenUp | (checksLiveIns_ ? from.liveOut & ~to.liveIn : 0);
        // The unwinder defines some of a landing pad's live-ins.
        if (fn_.blocks[successor.block].isLandingPad)
          arriving &= ~(from.calls ? to.liveIn & from.changed : to.liveIn);
        if ((arriving & ~to.arriving) != 0) {
          to.arriving |= arriving;
          again |= std::exchange(to.isDone, false);
        }
      }
    }
    return again;
  }

  const Description& description_;
  const RegSet& reserved_;
  bool checksLiveIns_;
  const Function &fn_, &input_;
  IdVector<RegUnit, std::uint16_t> numbers_;
  std::vector<RegUnit> units_;
  std::size_t firstNumber_ = 0;
  IdVector<PhysReg, Units> registers_; ///< None for those that are reserved.
  RegSet straddling_;                  ///< Have units outside the 64.
  IdVector<MaskId, Mask> masks_;
  IdVector<BlockId, Sets> sets_;
  std::vector<std::pair<BlockId, MaskId>> calls_;
  Units restored_ = 0, arguments_ = 0;
  std::optional<Fault> fault_;
};

} // namespace

void refuseFalseLiveIns(const Function& input, const Description& description, const RegSet& reserved) {
  for (const BlockId from : input.layout) {
    UnitSet given;
    for (const LiveIn& liveIn : input.blocks[from].liveIns)
      given.insertAll(description.units(liveIn.reg));
    for (const Instr& instr : input.blocks[from].instrs) {
      for (const Operand& operand : instr.operands())
        if (operand.isMask())
          given -= input.masks[operand.mask()].clobberedUnits;
      for (const Operand& operand : instr.operands())
        if (operand.isPhysical() && operand.isDef())
          given.insertAll(description.units(operand.phys()));
    }
    for (const Successor& successor : input.blocks[from].successors)
      for (const Block& to = input.blocks[successor.block]; const LiveIn& liveIn : to.liveIns)
        if (!to.isLandingPad && !reserved.contains(liveIn.reg) &&
            !given.containsAny(description.units(liveIn.reg)))
          refuse(to.where, "$" + std::string(description.nameOf(liveIn.reg)) +
                               " is listed as live-in, but bb." + std::to_string(input.blocks[from].number) +
                               " does not supply it");
  }
}

void refuseFalseFlags(const Function& input, const Description& description, const RegSet& reserved,
                      bool checksLiveIns) {
  const std::vector<BlockId> backward(input.layout.rbegin(), input.layout.rend());
  if (const std::optional<Fault> fault =
          FlagCheck(input, input, description, reserved, checksLiveIns).run(backward))
    refuse(fault->instr != nullptr ? fault->instr->where() : input.blocks[fault->block].where,
           "$" + std::string(description.nameOf(fault->reg)) + " is needed here, " +
               (checksLiveIns ? "but is missing from 'liveins'" : "after it was marked 'killed' or 'dead'"));
}

void checkLivenessFlags(const Comparison& comparison, const BlockMatch& blocks) {
  const Function& before = comparison.before;
  if (!comparison.after.tracksRegLiveness)
    return;
  const std::optional<Fault> fault = FlagCheck(comparison, comparison.after).run(blocks.postorder());
  if (!fault)
    return;
  if (before.vregs.empty() && before.tracksRegLiveness && FlagCheck(comparison, before).run(before.layout))
    return;
  const std::string what = "needs " + comparison.nameOf(fault->reg) + fault->what;
  if (fault->instr != nullptr)
    comparison.fail(*fault->instr, what);
  comparison.fail(fault->block, what);
}

} // namespace mcr::check
