// A temporary lives from its first mention to its last, within one block. Walking the block backward, its
// last mention comes first, and there it takes a register that is not live and that nothing touches over its
// span. Failing that, it borrows one that is live but untouched: the value is put away before the span and
// brought back after it. Spans are a few instructions long, so the work is linear.
#include "passes/scavenge/Scavenge.h"

#include "analysis/EdgeCode.h"
#include "analysis/UnitLiveness.h"
#include "ir/Error.h"

#include <algorithm>

namespace mcr {
namespace {

constexpr std::uint32_t kNever = 0xffffffff;

bool mentionsVirtual(const Instr& instr) {
  return std::ranges::any_of(instr.operands(), &Operand::isVirtual);
}

/// Before there is a frame, slots can still be added.
class SlotShelter final : public Shelter {
public:
  explicit SlotShelter(const Target& target) : target_(target) {}

  void save(Emitter& emit, const Loan& loan) override {
    if (!target_.storeToSlot(emit, loan.reg, true, loan.regClass, {slotFor(emit.fn, loan)}))
      refuse(emit.location.source,
             "no register is free for a temporary, and none of its class can be stored");
  }
  void restore(Emitter& emit, const Loan& loan) override {
    if (!target_.loadFromSlot(emit, loan.reg, loan.regClass, {slotFor(emit.fn, loan)}))
      bug(emit.location.source, "a register that was stored cannot be loaded");
  }

private:
  FrameId slotFor(Function& fn, const Loan& loan) {
    for (const auto& [owner, slot] : slots_)
      if (owner == std::pair(loan.regClass, loan.slot))
        return slot;
    const SlotShape shape = target_.slotShape(fn, loan.regClass);
    slots_.push_back({{loan.regClass, loan.slot}, fn.frame.addSpillSlot(shape.size, shape.alignment)});
    return slots_.back().second;
  }

  const Target& target_;
  std::vector<std::pair<std::pair<RegClassId, std::size_t>, FrameId>> slots_;
};

} // namespace

class Scavenger::Walk {
public:
  Walk(Scavenger& owner, Block& block)
      : owner_(owner), fn_(owner.fn_), description_(owner.target_.description), block_(block),
        live_(fn_, description_, owner.reserved_) {}

  void run(Shelter& shelter) {
    noteFirstMentions();
    live_.addLiveOuts(block_);
    for (std::size_t at = block_.instrs.size(); at-- > 0;) {
      Instr& instr = block_.instrs[at];
      for (const Operand& operand : instr.operands())
        if (operand.isVirtual())
          assign(operand.virt(), at);
      live_.stepBackward(instr);
      forLoansAt(at, [&](const Shelter::Loan& loan) { live_.units.insertAll(description_.units(loan.reg)); });
    }
    if (!loans_.empty())
      insertLoans(shelter);
  }

private:
  struct OpenLoan {
    Shelter::Loan loan;
    std::size_t end; ///< The position after the span.
  };

  template <class Visit>
  void forLoansAt(std::size_t at, Visit visit) const {
    for (auto open = loans_.rbegin(); open != loans_.rend() && open->end <= at + longestLoan_; ++open)
      if (open->loan.position <= at)
        visit(open->loan);
  }

  void noteFirstMentions() {
    owner_.firstMention_.resize(fn_.vregs.size(), kNever);
    for (std::uint32_t at = 0; at < block_.instrs.size(); ++at) {
      for (const Operand& operand : block_.instrs[at].operands()) {
        if (!operand.isVirtual())
          continue;
        std::uint32_t& first = owner_.firstMention_[operand.virt()];
        if (first == kNever && operand.isUse() && operand.readsReg())
          bug(block_.instrs[at].where(), "a temporary is read before its block writes it");
        first = std::min(first, at);
      }
    }
  }

  /// What is in the way of a temporary over its span.
  struct Obstacles {
    UnitSet touched; ///< By any instruction of the span.
    UnitSet busy;    ///< Holds something else while the temporary lives.
  };

  /// A temporary may share a register with what its first instruction reads last, and with what its last
  /// instruction writes.
  Obstacles obstacles(VReg temporary, std::size_t first, std::size_t last) const {
    const auto writes = [&](std::size_t at, RegFlags flags) {
      return std::ranges::any_of(block_.instrs[at].operands(), [&](const Operand& operand) {
        return operand.isVirtual() && operand.virt() == temporary && operand.has(flags);
      });
    };
    LiveUnits touched(fn_, description_, owner_.reserved_);
    LiveUnits live = live_;
    UnitSet busy = writes(last, RegFlag::Def) ? live.units : UnitSet{};
    for (std::size_t at = last + 1; at-- > first;) {
      const Instr& instr = block_.instrs[at];
      touched.accumulate(instr);
      const bool outlives = at < last || writes(at, RegFlag::Def);
      for (const Operand& operand : instr.operands()) {
        if (operand.isMask() && outlives)
          busy |= fn_.masks[operand.mask()].clobberedUnits;
        else if (operand.isPhysical() && operand.isDef() && (outlives || operand.has(RegFlag::EarlyClobber)))
          busy.insertAll(description_.units(operand.phys()));
      }
      live.stepBackward(instr);
      if (at > first || writes(at, RegFlag::EarlyClobber))
        busy |= live.units;
    }
    return {touched.units, busy};
  }

  PhysReg firstOutside(RegClassId regClass, const UnitSet& taken) const {
    for (const PhysReg reg : owner_.target_.allocationOrder(regClass))
      if (!owner_.reserved_.contains(reg) && !taken.containsAny(description_.units(reg)))
        return reg;
    return PhysReg::None;
  }

  void assign(VReg temporary, std::size_t last) {
    const std::size_t first = std::exchange(owner_.firstMention_[temporary], kNever);
    const RegClassId regClass = fn_.vregs[temporary].regClass;
    Obstacles taken = obstacles(temporary, first, last);
    std::uint64_t slotsInUse = 0;
    forLoansAt(last, [&](const Shelter::Loan& loan) {
      slotsInUse |= std::uint64_t{1} << (loan.slot % 64);
      taken.touched.insertAll(description_.units(loan.reg));
      taken.busy.insertAll(description_.units(loan.reg));
    });
    PhysReg reg = firstOutside(regClass, taken.busy | owner_.calleeSaved_);
    if (reg == PhysReg::None)
      reg = firstOutside(regClass, taken.busy | owner_.unsaved_);
    if (reg == PhysReg::None) {
      reg = firstOutside(regClass, taken.touched);
      if (reg == PhysReg::None || description_.is(block_.instrs[last], OpcodeFlag::Terminator))
        refuse(block_.instrs[last].where(), "no register of the class '" +
                                                std::string(description_.nameOf(regClass)) +
                                                "' can be freed for a temporary");
      loans_.push_back(
          {{reg, regClass, static_cast<std::size_t>(std::countr_one(slotsInUse)), first}, last + 1});
      // The caller's value is saved, which no list of live registers mentions yet.
      if (owner_.unsaved_.containsAny(description_.units(reg)) &&
          std::ranges::count(block_.liveIns, reg, &LiveIn::reg) == 0)
        block_.liveIns.push_back({reg, kAllLanes});
      longestLoan_ = std::max(longestLoan_, last + 1 - first);
    }
    substitute(temporary, reg, first, last);
  }

  void substitute(VReg temporary, PhysReg reg, std::size_t first, std::size_t last) {
    UnitSet wanted;
    for (std::size_t at = last + 1; at-- > first;) {
      for (const bool defs : {true, false}) {
        for (Operand& operand : block_.instrs[at].operands()) {
          if (!operand.isVirtual() || operand.virt() != temporary || operand.isDef() != defs)
            continue;
          operand.setReg(description_.subReg(reg, operand.sub()));
          const UnitList units = description_.units(operand.phys());
          operand.set(RegFlag::Last, !wanted.containsAny(units) && (defs || !operand.isTied()));
          if (defs) {
            operand.set(RegFlag::Undef, false);
            wanted.eraseAll(units);
          } else if (operand.readsReg()) {
            wanted.insertAll(units);
          }
        }
      }
    }
  }

  void insertLoans(Shelter& shelter) {
    struct Event {
      Shelter::Loan loan;
      bool saves;
    };
    std::vector<Event> events;
    for (const OpenLoan& open : loans_) {
      events.push_back({open.loan, true});
      events.push_back({open.loan, false});
      events.back().loan.position = open.end;
    }
    std::ranges::sort(events, {}, [](const Event& event) {
      return std::tuple(event.loan.position, event.saves, event.loan.slot);
    });
    std::vector<Instr> out;
    std::size_t copied = 0;
    for (const Event& event : events) {
      for (; copied < event.loan.position; ++copied)
        out.push_back(block_.instrs[copied]);
      Emitter emit(fn_, description_, out, block_.instrs[event.saves ? copied : copied - 1].location);
      if (event.saves)
        shelter.save(emit, event.loan);
      else
        shelter.restore(emit, event.loan);
    }
    out.insert(out.end(), block_.instrs.begin() + static_cast<std::ptrdiff_t>(copied), block_.instrs.end());
    block_.instrs = std::move(out);
    if (const auto left = std::ranges::find_if(block_.instrs, mentionsVirtual); left != block_.instrs.end())
      refuse(left->where(), "no register is free for a temporary, and saving one would need another");
  }

  Scavenger& owner_;
  Function& fn_;
  const Description& description_;
  Block& block_;
  LiveUnits live_;
  std::vector<OpenLoan> loans_; ///< By falling `end`.
  std::size_t longestLoan_ = 0;
};

Scavenger::Scavenger(Function& fn, const Target& target)
    : fn_(fn), target_(target), reserved_(target.reservedRegisters(fn)) {
  for (const PhysReg reg : target.calleeSaved(fn))
    calleeSaved_.insertAll(target.description.units(reg));
  if (!fn.frame.isCalleeSavedInfoValid)
    return;
  unsaved_ = calleeSaved_;
  for (const FrameObject& object : fn.frame.objects)
    if (object.calleeSaved != PhysReg::None)
      unsaved_.eraseAll(target.description.units(object.calleeSaved));
}

void Scavenger::run(Block& block, Shelter& shelter) {
  if (std::ranges::any_of(block.instrs, mentionsVirtual))
    Walk(*this, block).run(shelter);
}

void scavengeRegisters(Function& fn, const Target& target) {
  if (fn.vregs.empty())
    return;
  Scavenger scavenger(fn, target);
  SlotShelter shelter(target);
  for (const BlockId block : fn.layout)
    scavenger.run(fn.blocks[block], shelter);
  fn.vregs.clear();
}

} // namespace mcr
