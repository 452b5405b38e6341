#include "analysis/UnitLiveness.h"

#include "analysis/EdgeCode.h"

#include <algorithm>

namespace mcr {
namespace {

void insertLiveIns(UnitSet& units, const Block& block, const Description& description,
                   const RegSet& reserved) {
  for (const LiveIn& liveIn : block.liveIns) {
    if (reserved.contains(liveIn.reg))
      continue;
    const std::span<const RegUnit> all = description.units(liveIn.reg);
    for (std::size_t at = 0; at < all.size(); ++at)
      if ((description.unitLanes(liveIn.reg)[at] & liveIn.lanes) != 0 || liveIn.lanes == kAllLanes)
        units.insert(all[at]);
  }
}

bool returns(const Block& block, const Description& description) {
  return std::any_of(block.instrs.begin() + static_cast<std::ptrdiff_t>(firstTerminator(block, description)),
                     block.instrs.end(),
                     [&](const Instr& instr) { return description.is(instr, OpcodeFlag::Return); });
}

UnitSet restoredUnits(const Function& fn, const Description& description, const RegSet& reserved) {
  UnitSet units;
  if (fn.frame.isCalleeSavedInfoValid)
    for (const FrameObject& object : fn.frame.objects)
      if (object.calleeSaved != PhysReg::None && object.calleeSavedRestored &&
          !reserved.contains(object.calleeSaved))
        units.insertAll(description.units(object.calleeSaved));
  return units;
}

/// The unwinder, not the predecessor, gives a landing pad the registers that the call clobbers.
UnitSet lostToUnwinding(const Function& fn, const Block& block, const Description& description) {
  if (const auto exit = earlyExit(fn, block, description))
    for (const Operand& operand : block.instrs[*exit].operands())
      if (operand.isMask())
        return fn.masks[operand.mask()].clobberedUnits;
  return {};
}

/// Sets kill and dead flags while walking a block backward.
class FlagWriter {
public:
  FlagWriter(const Function& fn, const Description& description, const RegSet& reserved)
      : fn_(fn), description_(description), reserved_(reserved) {}

  void run(Block& block, UnitSet live) {
    const std::span<Instr> instrs = block.instrs;
    for (std::size_t end = instrs.size(); end > 0;) {
      std::size_t first = end - 1;
      while (first > 0 && instrs[first].has(InstrFlag::Bundled))
        --first;
      if (first + 1 < end) {
        stepBundle(instrs.subspan(first, end - first), live);
      } else if (!instrs[first].isDebug()) {
        markDead(instrs[first], live);
        removeWrites(instrs[first], live);
        markKills(instrs[first], live);
      }
      end = first;
    }
  }

private:
  bool tracks(const Operand& operand) const {
    return operand.isPhysical() && !reserved_.contains(operand.phys());
  }

  void markDead(Instr& instr, const UnitSet& live) const {
    for (Operand& operand : instr.operands())
      if (operand.isDef() && tracks(operand))
        operand.set(RegFlag::Last, !live.containsAny(description_.units(operand.phys())));
  }

  void removeWrites(const Instr& instr, UnitSet& live) const {
    for (const Operand& operand : instr.operands()) {
      if (operand.isDef() && tracks(operand))
        live.eraseAll(description_.units(operand.phys()));
      else if (operand.isMask())
        live -= fn_.masks[operand.mask()].clobberedUnits;
    }
  }

  /// A register is killed once in an instruction, and not where a tie carries it on into the result.
  void markKills(Instr& instr, UnitSet& live) const {
    const std::span<Operand> operands = instr.operands();
    const UnitSet after = live;
    for (std::size_t at = 0; at < operands.size(); ++at) {
      Operand& operand = operands[at];
      if (operand.isDef() || !tracks(operand))
        continue;
      operand.set(RegFlag::Last, false);
      if (!operand.readsReg())
        continue;
      const std::span<const RegUnit> units = description_.units(operand.phys());
      const auto takesPrecedence = [&](const Operand& other) {
        return other.isUse() && other.payload == operand.payload && (other.isTied() || other.isKill());
      };
      if (!operand.isTied() && !after.containsAny(units) &&
          (!live.containsAny(units) || std::ranges::none_of(operands.first(at), takesPrecedence)))
        operand.set(RegFlag::Last);
      live.insertAll(units);
    }
  }

  /// A bundle reads all that it reads before it writes anything, apart from its internal reads.
  void stepBundle(std::span<Instr> bundle, UnitSet& live) const {
    UnitSet wanted = live;
    for (const Instr& instr : bundle)
      for (const Operand& operand : instr.operands())
        if (tracks(operand) && operand.has(RegFlag::Internal))
          wanted.insertAll(description_.units(operand.phys()));
    for (Instr& instr : bundle)
      markDead(instr, instr.opcode == op::BUNDLE ? live : wanted);
    for (const Instr& instr : bundle)
      removeWrites(instr, live);
    UnitSet header = live;
    for (auto at = bundle.rbegin(); at != bundle.rend(); ++at)
      markKills(*at, at->opcode == op::BUNDLE ? header : live);
    live |= header;
  }

  const Function& fn_;
  const Description& description_;
  const RegSet& reserved_;
};

/// A unit is live where something may read it and something may have written it. The second condition keeps
/// the unwritten part of a register that is read whole from being live all the way up to the entry.
class FunctionLiveness {
public:
  FunctionLiveness(Function& fn, const Target& target)
      : fn_(fn), target_(target), description_(target.description), reserved_(target.reservedRegisters(fn)),
        flow_(fn), sets_(fn.blocks.size()) {}

  void run() {
    const UnitSet restored = restoredUnits(fn_, description_, reserved_);
    for (const BlockId block : flow_.order()) {
      if (fn_.blocks[block].isLandingPad)
        forgetPreservedLiveIns(block);
      summarise(block);
      if (!restored.empty() && returns(fn_.blocks[block], description_))
        sets_[block].out = restored;
    }
    propagateReads();
    propagateWrites();
    sortNamed();
    FlagWriter flags(fn_, description_, reserved_);
    for (const BlockId block : flow_.order()) {
      const Sets& sets = sets_[block];
      if (sets.readsClobbered || !(sets.read - sets.available).empty())
        markUnwrittenReads(fn_.blocks[block], sets.available);
      flags.run(fn_.blocks[block], sets.out);
      writeLiveIns(block, sets.in & sets.available);
    }
  }

private:
  struct Sets {
    UnitSet read;    ///< Before the block writes them.
    UnitSet changed; ///< Written or clobbered.
    UnitSet written; ///< And not clobbered afterwards.
    UnitSet in, out;
    UnitSet available; ///< May hold something on entry.
    bool readsClobbered = false;
  };

  bool tracks(const Operand& operand) const {
    return operand.isPhysical() && !reserved_.contains(operand.phys());
  }

  template <class Read>
  void walk(Block& block, UnitSet& changed, UnitSet& written, Read read) {
    for (std::size_t first = 0, end = 0; first < block.instrs.size(); first = end) {
      end = endOfBundle(block.instrs, first);
      const std::span<Instr> bundle = std::span(block.instrs).subspan(first, end - first);
      const CallMask* mask = nullptr;
      for (Instr& instr : bundle) {
        for (Operand& operand : instr.operands()) {
          if (operand.isMask())
            mask = &fn_.masks[operand.mask()];
          else if (!operand.isDef() && tracks(operand) && operand.readsReg())
            read(operand);
        }
      }
      if (mask != nullptr) {
        changed |= mask->clobberedUnits;
        written -= mask->clobberedUnits;
      }
      for (const Instr& instr : bundle) {
        for (const Operand& operand : instr.operands()) {
          if (operand.isDef() && tracks(operand)) {
            changed.insertAll(description_.units(operand.phys()));
            written.insertAll(description_.units(operand.phys()));
          }
        }
      }
    }
  }

  /// Leaves those that the unwinder sets. The others are live only if something reads them.
  void forgetPreservedLiveIns(BlockId pad) {
    UnitSet lost;
    for (const EdgeId edge : flow_.in(pad))
      lost |= lostToUnwinding(fn_, fn_.blocks[flow_[edge].from], description_);
    if (!lost.empty())
      std::erase_if(fn_.blocks[pad].liveIns, [&](const LiveIn& liveIn) {
        return !reserved_.contains(liveIn.reg) && !lost.containsAny(description_.units(liveIn.reg));
      });
  }

  void summarise(BlockId block) {
    Sets& sets = sets_[block];
    walk(fn_.blocks[block], sets.changed, sets.written, [&](const Operand& operand) {
      for (const RegUnit unit : description_.units(operand.phys())) {
        if (!sets.changed.contains(unit)) {
          sets.read.insert(unit);
          named_.insert(operand.phys());
        } else if (!sets.written.contains(unit)) {
          sets.readsClobbered = true;
        }
      }
    });
  }

  void markUnwrittenReads(Block& block, UnitSet written) {
    UnitSet changed;
    walk(block, changed, written, [&](Operand& operand) {
      if (!written.containsAny(description_.units(operand.phys())))
        operand.set(RegFlag::Undef);
    });
  }

  void propagateReads() {
    for (bool changed = true; changed;) {
      changed = false;
      for (auto at = flow_.order().rbegin(); at != flow_.order().rend(); ++at) {
        Sets& sets = sets_[*at];
        for (const EdgeId edge : flow_.out(*at)) {
          const BlockId to = flow_[edge].to;
          sets.out |= fn_.blocks[to].isLandingPad
                          ? sets_[to].in - lostToUnwinding(fn_, fn_.blocks[*at], description_)
                          : sets_[to].in;
        }
        const UnitSet in = sets.read | (sets.out - sets.changed);
        changed |= std::exchange(sets.in, in) != in && isReenteredFromBelow(*at);
      }
    }
  }

  bool isReenteredFromBelow(BlockId block) const {
    return std::ranges::any_of(flow_.in(block), [&](EdgeId edge) {
      return flow_.position(flow_[edge].from) >= flow_.position(block);
    });
  }

  void propagateWrites() {
    for (const BlockId block : flow_.order()) {
      Sets& sets = sets_[block];
      const bool isEntry = block == fn_.entry();
      if (!flow_.isReachable(block) || (isEntry && !fn_.tracksRegLiveness))
        sets.available = sets.in;
      else if (isEntry || fn_.blocks[block].isLandingPad)
        insertLiveIns(sets.available, fn_.blocks[block], description_, reserved_);
    }
    UnitSet& onEntry = sets_[fn_.entry()].available;
    for (const FunctionLiveIn& liveIn : fn_.liveIns)
      onEntry.insertAll(description_.units(liveIn.reg));
    if (fn_.frame.isCalleeSavedInfoValid) {
      for (const PhysReg reg : target_.calleeSaved(fn_)) {
        onEntry.insertAll(description_.units(reg));
        if (!reserved_.contains(reg))
          named_.insert(reg);
      }
    }

    for (bool changed = true; changed;) {
      changed = false;
      for (const BlockId block : flow_.order()) {
        const Sets& sets = sets_[block];
        const UnitSet out = sets.written | (sets.available - sets.changed);
        for (const EdgeId edge : flow_.out(block)) {
          Sets& to = sets_[flow_[edge].to];
          changed |= flow_.position(flow_[edge].to) <= flow_.position(block) &&
                     !((out & to.in) - to.available).empty();
          to.available |= out & to.in;
        }
      }
    }
  }

  void sortNamed() {
    named_.forEach([&](PhysReg reg) { widestFirst_.push_back(reg); });
    std::ranges::sort(widestFirst_, {}, [&](PhysReg reg) {
      return std::pair(-static_cast<int>(description_.subRegs(reg).size()), reg);
    });
  }

  /// Spells a set of units with the widest registers that the function reads.
  void writeLiveIns(BlockId block, UnitSet units) {
    std::vector<LiveIn>& liveIns = fn_.blocks[block].liveIns;
    const bool keepDeclared = block == fn_.entry() || fn_.blocks[block].isLandingPad;
    std::erase_if(liveIns,
                  [&](const LiveIn& liveIn) { return !keepDeclared && !reserved_.contains(liveIn.reg); });
    if (keepDeclared) {
      UnitSet declared;
      insertLiveIns(declared, fn_.blocks[block], description_, reserved_);
      units -= declared;
    }
    if (units.empty())
      return;
    const auto kept = static_cast<std::ptrdiff_t>(liveIns.size());
    liveIns.reserve(16);
    const auto take = [&](PhysReg reg) {
      liveIns.push_back({reg});
      units.eraseAll(description_.units(reg));
    };
    for (const PhysReg reg : widestFirst_)
      if (units.containsAll(description_.units(reg)))
        take(reg);
    UnitSet(units).forEach([&](RegUnit unit) {
      if (units.contains(unit))
        take(widestWithin(description_.unitRoots[index(unit)], units));
    });
    std::sort(liveIns.begin() + kept, liveIns.end(),
              [](const LiveIn& a, const LiveIn& b) { return a.reg < b.reg; });
  }

  PhysReg widestWithin(PhysReg root, const UnitSet& units) const {
    PhysReg best = root;
    for (const PhysReg super : description_.superRegs(root)) {
      if (reserved_.contains(super) || description_.info(super).isArtificial)
        continue;
      const bool unusable = description_.info(best).isArtificial || reserved_.contains(best);
      if (unusable || (description_.units(super).size() > description_.units(best).size() &&
                       units.containsAll(description_.units(super))))
        best = super;
    }
    return best;
  }

  Function& fn_;
  const Target& target_;
  const Description& description_;
  const RegSet reserved_;
  const FlowGraph flow_;
  IdVector<BlockId, Sets> sets_;
  RegSet named_;
  std::vector<PhysReg> widestFirst_;
};

} // namespace

void LiveUnits::addLiveIns(const Block& block) { insertLiveIns(units, block, description_, reserved_); }

void LiveUnits::addLiveOuts(const Block& block) {
  for (const Successor& successor : block.successors) {
    const Block& to = fn_.blocks[successor.block];
    if (!to.isLandingPad) {
      addLiveIns(to);
      continue;
    }
    UnitSet wanted;
    insertLiveIns(wanted, to, description_, reserved_);
    units |= wanted - lostToUnwinding(fn_, block, description_);
  }
  if (fn_.frame.isCalleeSavedInfoValid && returns(block, description_))
    units |= restoredUnits(fn_, description_, reserved_);
}

void LiveUnits::stepBackward(const Instr& instr) {
  for (const Operand& operand : instr.operands()) {
    if (operand.isMask())
      units -= fn_.masks[operand.mask()].clobberedUnits;
    else if (operand.isDef() && operand.isPhysical() && !reserved_.contains(operand.phys()))
      units.eraseAll(description_.units(operand.phys()));
  }
  for (const Operand& operand : instr.operands())
    if (operand.isPhysical() && operand.readsReg() && !reserved_.contains(operand.phys()))
      units.insertAll(description_.units(operand.phys()));
}

void LiveUnits::accumulate(const Instr& instr) {
  for (const Operand& operand : instr.operands()) {
    if (operand.isMask())
      units |= fn_.masks[operand.mask()].clobberedUnits;
    else if (operand.isPhysical() && (operand.isDef() || operand.readsReg()) &&
             !reserved_.contains(operand.phys()))
      units.insertAll(description_.units(operand.phys()));
  }
}

void deriveLiveness(Function& fn, const Target& target) {
  if (!fn.layout.empty())
    FunctionLiveness(fn, target).run();
  fn.tracksRegLiveness = true;
}

void deriveKills(Function& fn, Block& block, const Target& target, const RegSet& reserved) {
  LiveUnits live(fn, target.description, reserved);
  live.addLiveOuts(block);
  FlagWriter(fn, target.description, reserved).run(block, live.units);
}

} // namespace mcr
