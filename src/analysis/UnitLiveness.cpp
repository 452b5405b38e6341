#include "analysis/UnitLiveness.h"

#include "analysis/EdgeCode.h"
#include "analysis/Postorder.h"
#include "analysis/UnitAlphabet.h"
#include "ir/BlockWalk.h"

#include <llvm/ADT/DenseMap.h>

#include <algorithm>
#include <cstring>

namespace mcr {
namespace {

void insertLiveIns(UnitSet& units, const Block& block, const Description& description,
                   const RegSet& reserved) {
  for (const LiveIn& liveIn : block.liveIns) {
    if (reserved.contains(liveIn.reg))
      continue;
    const UnitList all = description.units(liveIn.reg);
    if (liveIn.lanes == kAllLanes) {
      units.insertAll(all);
      continue;
    }
    for (std::size_t at = 0; at < all.size(); ++at)
      if ((description.unitLanes(liveIn.reg)[at] & liveIn.lanes) != 0)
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
template <class Alphabet>
class FlagWriter {
public:
  using Units = typename Alphabet::Set;

  explicit FlagWriter(const Alphabet& alphabet) : alphabet_(alphabet) {}

  void run(Block& block, Units live) {
    const std::span<Instr> instrs = block.instrs;
    for (std::size_t end = instrs.size(); end > 0;) {
      std::size_t first = end - 1;
      while (first > 0 && instrs[first].has(InstrFlag::Bundled))
        --first;
      if (first + 1 < end) {
        stepBundle(instrs.subspan(first, end - first), live);
      } else if (!instrs[first].isDebug()) {
        live -= markDead(instrs[first], live);
        live = markKills(instrs[first], live);
      }
      end = first;
    }
  }

private:
  /// Returns what the instruction writes or clobbers.
  Units markDead(Instr& instr, const Units live) const {
    Units written;
    for (Operand& operand : instr.operands()) {
      if (operand.isDef()) {
        const Units units = alphabet_.of(operand.physIfAny());
        if (!units.empty())
          operand.set(RegFlag::Last, !live.intersects(units));
        written |= units;
      } else if (operand.isMask()) {
        written |= alphabet_.clobberedBy(operand.mask());
      }
    }
    return written;
  }

  /// A register is killed once in an instruction, and not where a tie carries it on into the result.
  Units markKills(Instr& instr, const Units after) const {
    const std::span<Operand> operands = instr.operands();
    Units live = after;
    for (Operand& operand : operands) {
      if (operand.isDef() || !operand.isPhysical())
        continue;
      const Units units = alphabet_.of(operand.phys());
      if (units.empty())
        continue;
      operand.set(RegFlag::Last, false);
      if (!operand.readsReg())
        continue;
      const auto takesPrecedence = [&](const Operand& other) {
        return other.isUse() && other.payload == operand.payload && (other.isTied() || other.isKill());
      };
      const bool isReadAgain =
          (live - after).intersects(units) && std::any_of(operands.data(), &operand, takesPrecedence);
      operand.flags |= !operand.isTied() & !after.intersects(units) & !isReadAgain ? RegFlag::Last : 0;
      live |= units;
    }
    return live;
  }

  /// A bundle reads all that it reads before it writes anything, apart from its internal reads.
  void stepBundle(std::span<Instr> bundle, Units& live) const {
    Units wanted = live, written;
    for (const Instr& instr : bundle)
      for (const Operand& operand : instr.operands())
        if (operand.isPhysical() && operand.has(RegFlag::Internal))
          wanted |= alphabet_.of(operand.phys());
    for (Instr& instr : bundle)
      written |= markDead(instr, instr.opcode == op::BUNDLE ? live : wanted);
    live -= written;
    Units header = live;
    for (auto at = bundle.rbegin(); at != bundle.rend(); ++at) {
      Units& seen = at->opcode == op::BUNDLE ? header : live;
      seen = markKills(*at, seen);
    }
    live |= header;
  }

  const Alphabet& alphabet_;
};

RegSet registersNamed(const Function& fn) {
  // Flags, not bits: a store does not wait for the one before it.
  std::array<bool, RegSet::kCapacity> isNamed{};
  for (const BlockId block : prefetching(fn, fn.layout))
    for (const Instr& instr : fn.blocks[block].instrs)
      for (const Operand& operand : instr.operands())
        isNamed[index(operand.physIfAny())] = true;
  RegSet named;
  for (std::size_t first = 0; first < isNamed.size(); first += 8)
    if (constexpr std::array<bool, 8> kNone{}; std::memcmp(&isNamed[first], kNone.data(), kNone.size()) != 0)
      for (std::size_t at = first; at < first + kNone.size(); ++at)
        named.words[at / 64] |= std::uint64_t{isNamed[at]} << (at % 64);
  return named;
}

/// A unit is live where something may read it and something may have written it. The second condition keeps
/// the unwritten part of a register that is read whole from being live all the way up to the entry.
template <class Alphabet>
class FunctionLiveness {
public:
  using Units = typename Alphabet::Set;

  FunctionLiveness(Function& fn, const Target& target, const RegSet& reserved, const Alphabet& alphabet)
      : fn_(fn), target_(target), description_(target.description), reserved_(reserved), alphabet_(alphabet),
        sets_(fn.blocks.size()) {}

  void run() {
    orderBlocks();
    forgetPreservedLiveIns();
    const Units restored = alphabet_.pack(restoredUnits(fn_, description_, reserved_));
    for (const BlockId block : prefetching(fn_, order_)) {
      summarise(block);
      if (!restored.empty() && returns(fn_.blocks[block], description_))
        sets_[block].out = restored;
    }
    propagateReads();
    propagateWrites();
    sortNamed();
    FlagWriter flags(alphabet_);
    for (const BlockId block : prefetching(fn_, order_)) {
      const Sets& sets = sets_[block];
      if (sets.readsClobbered || !(sets.read - sets.available).empty())
        markUnwrittenReads(fn_.blocks[block], sets.available);
      flags.run(fn_.blocks[block], sets.out);
      writeLiveIns(block, sets.in & sets.available);
    }
  }

private:
  struct Sets {
    Units read;    ///< Before the block writes them.
    Units changed; ///< Written or clobbered.
    Units written; ///< And not clobbered afterwards.
    Units in, out;
    Units available; ///< May hold something on entry.
    std::uint32_t position = 0;
    bool readsClobbered = false, isReachable = false, isReenteredFromBelow = false;
  };

  void orderBlocks() {
    order_ = postorder(fn_);
    std::ranges::reverse(order_);
    for (const BlockId block : order_)
      sets_[block].isReachable = true;
    for (const BlockId block : fn_.layout)
      if (!sets_[block].isReachable)
        order_.push_back(block);
    for (std::uint32_t at = 0; at < order_.size(); ++at)
      sets_[order_[at]].position = at;
    for (const BlockId block : order_)
      for (const Successor& successor : fn_.blocks[block].successors)
        sets_[successor.block].isReenteredFromBelow |=
            sets_[successor.block].position <= sets_[block].position;
  }

  template <class Read>
  void walk(Block& block, Units& changed, Units& written, Read read) {
    Units defined, clobbered;
    const auto endBundle = [&] {
      changed |= clobbered | defined;
      written = (written - clobbered) | defined;
      defined = clobbered = {};
    };
    for (Instr& instr : block.instrs) {
      if (!instr.has(InstrFlag::Bundled))
        endBundle();
      for (Operand& operand : instr.operands()) {
        if (operand.isMask())
          clobbered |= alphabet_.clobberedBy(operand.mask());
        else if (operand.isPhysical() && operand.isDef())
          defined |= alphabet_.of(operand.phys());
        else if (operand.isPhysical() && operand.readsReg())
          read(operand, alphabet_.of(operand.phys()));
      }
    }
    endBundle();
  }

  /// Leaves a landing pad those that the unwinder sets. The others are live only if something reads them.
  void forgetPreservedLiveIns() {
    llvm::DenseMap<std::uint32_t, UnitSet> lostOnTheWayTo;
    for (const BlockId block : order_)
      for (const Successor& successor : fn_.blocks[block].successors)
        if (fn_.blocks[successor.block].isLandingPad)
          lostOnTheWayTo[index(successor.block)] |= lostToUnwinding(fn_, fn_.blocks[block], description_);
    for (const auto& pad : lostOnTheWayTo)
      if (const UnitSet& lost = pad.second; !lost.empty())
        std::erase_if(fn_.blocks[BlockId{pad.first}].liveIns, [&](const LiveIn& liveIn) {
          return !reserved_.contains(liveIn.reg) && !lost.containsAny(description_.units(liveIn.reg));
        });
  }

  void summarise(BlockId block) {
    Units read, changed, written, lost;
    walk(fn_.blocks[block], changed, written, [&](const Operand& operand, const Units& units) {
      lost |= (units & changed) - written;
      if (const Units exposed = units - changed; !exposed.empty()) {
        read |= exposed;
        named_.insert(operand.phys());
      }
    });
    Sets& sets = sets_[block];
    sets.read = read;
    sets.changed = changed;
    sets.written = written;
    sets.readsClobbered = !lost.empty();
  }

  void markUnwrittenReads(Block& block, Units written) {
    Units changed;
    walk(block, changed, written, [&](Operand& operand, const Units& units) {
      if (!written.intersects(units) && !reserved_.contains(operand.phys()))
        operand.set(RegFlag::Undef);
    });
  }

  void propagateReads() {
    for (bool changed = true; changed;) {
      changed = false;
      for (auto at = order_.rbegin(); at != order_.rend(); ++at) {
        Sets& sets = sets_[*at];
        for (const Successor& successor : fn_.blocks[*at].successors) {
          const Units& wanted = sets_[successor.block].in;
          sets.out |= fn_.blocks[successor.block].isLandingPad
                          ? wanted - alphabet_.pack(lostToUnwinding(fn_, fn_.blocks[*at], description_))
                          : wanted;
        }
        const Units in = sets.read | (sets.out - sets.changed);
        changed |= sets.isReenteredFromBelow && !(in - sets.in).empty();
        sets.in = in;
      }
    }
  }

  /// Also for a register that no operand names.
  Units unitsOfAny(PhysReg reg) const {
    UnitSet units;
    units.insertAll(description_.units(reg));
    return alphabet_.pack(units);
  }

  Units declaredLiveInto(BlockId block) const {
    UnitSet declared;
    insertLiveIns(declared, fn_.blocks[block], description_, reserved_);
    return alphabet_.pack(declared);
  }

  void propagateWrites() {
    for (const BlockId block : order_) {
      Sets& sets = sets_[block];
      const bool isEntry = block == fn_.entry();
      if (!sets.isReachable || (isEntry && !fn_.tracksRegLiveness))
        sets.available = sets.in;
      else if (isEntry || fn_.blocks[block].isLandingPad)
        sets.available = declaredLiveInto(block);
    }
    UnitSet onEntry;
    for (const FunctionLiveIn& liveIn : fn_.liveIns)
      onEntry.insertAll(description_.units(liveIn.reg));
    if (fn_.frame.isCalleeSavedInfoValid) {
      for (const PhysReg reg : target_.calleeSaved(fn_)) {
        onEntry.insertAll(description_.units(reg));
        if (!reserved_.contains(reg) &&
            alphabet_.unpack(unitsOfAny(reg)).containsAll(description_.units(reg)))
          named_.insert(reg);
      }
    }
    sets_[fn_.entry()].available |= alphabet_.pack(onEntry);

    for (bool changed = true; changed;) {
      changed = false;
      for (const BlockId block : order_) {
        const Sets& sets = sets_[block];
        const Units out = sets.written | (sets.available - sets.changed);
        for (const Successor& successor : fn_.blocks[block].successors) {
          Sets& to = sets_[successor.block];
          changed |= to.position <= sets.position && !((out & to.in) - to.available).empty();
          to.available |= out & to.in;
        }
      }
    }
  }

  void sortNamed() {
    named_.forEach([&](PhysReg reg) { widestFirst_.emplace_back(reg, unitsOfAny(reg)); });
    std::ranges::sort(widestFirst_, {}, [&](const auto& named) {
      return std::pair(-static_cast<int>(description_.subRegs(named.first).size()), named.first);
    });
  }

  /// Spells a set of units with the widest registers that the function reads.
  void writeLiveIns(BlockId block, Units units) {
    std::vector<LiveIn>& liveIns = fn_.blocks[block].liveIns;
    if ((block == fn_.entry() && !sets_[block].isReenteredFromBelow) || fn_.blocks[block].isLandingPad)
      units -= declaredLiveInto(block);
    else
      std::erase_if(liveIns, [&](const LiveIn& liveIn) { return !reserved_.contains(liveIn.reg); });
    if (units.empty())
      return;
    RegSet taken;
    for (const auto& [reg, its] : widestFirst_) {
      if ((its - units).empty()) {
        taken.insert(reg);
        if ((units -= its).empty())
          break;
      }
    }
    if (!units.empty())
      takeUnnamed(alphabet_.unpack(units), taken);
    liveIns.reserve(liveIns.size() + taken.count());
    taken.forEach([&](PhysReg reg) { liveIns.push_back({reg}); });
  }

  void takeUnnamed(UnitSet units, RegSet& taken) const {
    UnitSet(units).forEach([&](RegUnit unit) {
      if (!units.contains(unit))
        return;
      const PhysReg reg = widestWithin(description_.unitRoots[index(unit)], units);
      taken.insert(reg);
      units.eraseAll(description_.units(reg));
    });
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
  const RegSet& reserved_;
  const Alphabet& alphabet_;
  std::vector<BlockId> order_; ///< Reverse postorder, then the unreachable blocks.
  IdVector<BlockId, Sets> sets_;
  RegSet named_;
  std::vector<std::pair<PhysReg, Units>> widestFirst_;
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
  addReads(instr);
}

void LiveUnits::addReads(const Instr& instr) {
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
  if (!fn.layout.empty()) {
    const Description& description = target.description;
    const RegSet reserved = target.reservedRegisters(fn);
    const RegSet named = registersNamed(fn) - reserved;
    UnitSet units = restoredUnits(fn, description, reserved);
    named.forEach([&](PhysReg reg) { units.insertAll(description.units(reg)); });
    if (std::cmp_less_equal(units.count(), FewUnits::Set::kCapacity))
      FunctionLiveness(fn, target, reserved, FewUnits(fn, description, named, units)).run();
    else
      FunctionLiveness(fn, target, reserved, AllUnits(fn, description, reserved)).run();
  }
  fn.tracksRegLiveness = true;
}

void deriveKills(Function& fn, Block& block, const Target& target, const RegSet& reserved) {
  LiveUnits live(fn, target.description, reserved);
  live.addLiveOuts(block);
  FlagWriter(AllUnits(fn, target.description, reserved)).run(block, live.units);
}

} // namespace mcr
