// A statepoint is a call whose further operands tell a runtime where to find values during that call. Most
// registers are overwritten by then, and few runtimes look for pointers in the others. So each such value
// goes through a stack object of its own, which is also what instruction selection does by default. A pointer
// that the collector may move is a tied result: it is loaded again after the call, and in the landing pad.
#include "x86/Statepoints.h"

#include "ir/Error.h"
#include "x86/Address.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace mcr::x86 {
namespace {

// The tags that open a record in a stack map.
constexpr std::int32_t kIndirect = 1;
constexpr std::int32_t kConstant = 2;
/// What stack maps say of an undefined value.
constexpr std::int64_t kUndefinedMarker = 0xfefefefe;

std::size_t countResults(const Instr& statepoint) {
  return std::ranges::find_if_not(statepoint.operands(), &Operand::isDef) - statepoint.operands().begin();
}

/// The results are followed by an id, a patch size, the number of arguments, the callee and the arguments.
std::size_t firstRecord(const Instr& statepoint) {
  const std::size_t count = countResults(statepoint) + 2;
  if (count >= statepoint.numOperands || !statepoint[count].isImm() || statepoint[count].imm() < 0 ||
      count + 2 + statepoint[count].imm() > statepoint.numOperands)
    refuse(statepoint.where(), "the statepoint has fewer operands than it says");
  return count + 2 + statepoint[count].imm();
}

bool isStatepoint(const Instr& instr) { return instr.opcode == op::STATEPOINT; }

class Lowering {
public:
  Lowering(Function& fn, const Target& target) : fn_(fn), target_(target), description_(target.description) {}

  void run() {
    for (const BlockId block : fn_.layout)
      noteLandingPad(fn_.blocks[block]);
    for (const BlockId block : fn_.layout)
      lower(block);
  }

private:
  /// Only a block's last call can throw to its landing pad.
  const Instr* invokeOf(const Block& block) const {
    const auto call = std::find_if(block.instrs.rbegin(), block.instrs.rend(), [&](const Instr& instr) {
      return description_.is(instr, OpcodeFlag::Call);
    });
    return call != block.instrs.rend() ? &*call : nullptr;
  }

  void noteLandingPad(const Block& block) {
    const Instr* invoke = invokeOf(block);
    if (invoke == nullptr || !isStatepoint(*invoke))
      return;
    for (const Successor& successor : block.successors)
      for (const Operand& result : invoke->operands().first(countResults(*invoke)))
        if (fn_.blocks[successor.block].isLandingPad && result.isVirtual() && !result.isDead())
          reloadedIn_[successor.block].insert(result.virt());
  }

  void lower(BlockId id) {
    Block& block = fn_.blocks[id];
    const Instr* invoke = invokeOf(block);
    std::vector<Instr> out;
    bool awaitsLabel = block.isLandingPad;
    if (awaitsLabel && std::ranges::count(block.instrs, op::EH_LABEL, &Instr::opcode) == 0) {
      Emitter emit(fn_, description_, out, Location(block.where, TextId::None));
      loadAll(emit, reloadedIn_[id]);
    }
    for (const Instr& instr : block.instrs) {
      Emitter emit(fn_, description_, out, instr.location);
      std::set<VReg> stored;
      // A pad that several calls share reloads the results of all.
      if (&instr == invoke)
        for (const Successor& successor : block.successors)
          stored.insert(reloadedIn_[successor.block].begin(), reloadedIn_[successor.block].end());
      if (isStatepoint(instr)) {
        lowerStatepoint(emit, instr, stored);
        continue;
      }
      storeAll(emit, stored);
      out.push_back(instr);
      if (instr.opcode == op::EH_LABEL && std::exchange(awaitsLabel, false))
        loadAll(emit, reloadedIn_[id]);
    }
    block.instrs = std::move(out);
  }

  void lowerStatepoint(Emitter& emit, const Instr& statepoint, std::set<VReg>& stored) {
    const std::size_t results = countResults(statepoint), first = firstRecord(statepoint);
    std::vector<Operand> operands(statepoint.operands().begin() + results,
                                  statepoint.operands().begin() + first);
    std::set<VReg> moved;
    for (const Operand& result : statepoint.operands().first(results)) {
      if (!result.isVirtual() || !result.isTied() || !statepoint[result.tiedTo].sameValue(result) ||
          statepoint[result.tiedTo].isImplicit())
        refuse(statepoint.where(), "a statepoint's result must be a virtual register that is tied to itself");
      if (result.tiedTo < first)
        refuse(statepoint.where(), "a statepoint's result must be tied to a record, not to an argument");
      if (!result.isDead())
        moved.insert(result.virt());
    }
    for (const Operand& operand : statepoint.operands().subspan(first)) {
      if (!operand.isVirtual() || operand.isImplicit()) {
        operands.push_back(operand);
      } else if (operand.isUndef()) {
        operands.insert(operands.end(), {Operand::immediate(kConstant), fn_.immediate(kUndefinedMarker)});
        stored.erase(operand.virt());
      } else {
        appendLocation(operands, operand);
        stored.insert(operand.virt());
      }
    }
    storeAll(emit, stored);
    Instr lowered = fn_.makeInstr(op::STATEPOINT, operands, statepoint.location);
    lowered.flags = statepoint.flags;
    lowered.notes = statepoint.notes;
    emit.out.push_back(lowered);
    loadAll(emit, moved);
  }

  void appendLocation(std::vector<Operand>& operands, const Operand& value) {
    const FrameId slot = slotOf(value.virt());
    const SubRegIdxInfo& part = description_.info(value.sub());
    const bool isWhole = value.sub() == SubRegIdx::None;
    const auto bytes = static_cast<std::int64_t>(isWhole ? fn_.frame.objects[slot].size : part.bitSize / 8);
    operands.insert(operands.end(),
                    {Operand::immediate(kIndirect), Operand::immediate(bytes), Operand::to(slot),
                     Operand::immediate(isWhole ? 0 : part.bitOffset / 8)});
  }

  /// No spill slot, as the runtime reads and writes it behind the allocator's back.
  FrameId slotOf(VReg reg) {
    const auto [entry, isNew] = slots_.try_emplace(reg);
    if (isNew) {
      const SlotShape shape = target_.slotShape(fn_, fn_.vregs[reg].regClass);
      entry->second = fn_.frame.addSpillSlot(shape.size, shape.alignment);
      fn_.frame.objects[entry->second].kind = FrameObjectKind::Default;
    }
    return entry->second;
  }

  void storeAll(Emitter& emit, const std::set<VReg>& regs) {
    for (const VReg reg : regs)
      move(emit, reg, true);
  }
  void loadAll(Emitter& emit, const std::set<VReg>& regs) {
    for (const VReg reg : regs)
      move(emit, reg, false);
  }

  /// The opcode for a class's last register can encode all the others.
  void move(Emitter& emit, VReg reg, bool stores) {
    const RegClassId regClass = fn_.vregs[reg].regClass;
    const std::span<const PhysReg> order = description_.order(regClass);
    const SlotRef slot{slotOf(reg)};
    if (order.empty() || !(stores ? target_.storeToSlot(emit, order.back(), false, regClass, slot)
                                  : target_.loadFromSlot(emit, order.back(), regClass, slot)))
      refuse(emit.location.source, "a statepoint cannot record a value of the class '" +
                                       std::string(description_.nameOf(regClass)) + "'");
    emit.out.back()[stores ? AddressSize : 0].setReg(reg);
  }

  Function& fn_;
  const Target& target_;
  const Description& description_;
  std::map<VReg, FrameId> slots_;
  std::map<BlockId, std::set<VReg>> reloadedIn_;
};

} // namespace

void lowerStatepoints(Function& fn, const Target& target) {
  const auto hasOne = [&](BlockId block) {
    return std::ranges::any_of(fn.blocks[block].instrs, isStatepoint);
  };
  if (std::ranges::any_of(fn.layout, hasOne))
    Lowering(fn, target).run();
}

void requireRecordsSurvive(const Function& fn, const Description& description, const Instr& statepoint) {
  const std::span<const Operand> records = statepoint.operands().subspan(firstRecord(statepoint));
  UnitSet clobbered;
  for (const Operand& operand : records)
    if (operand.isMask())
      clobbered |= fn.masks[operand.mask()].clobberedUnits;
  for (const Operand& operand : records)
    if (operand.isPhysical() && !operand.isImplicit() && operand.readsReg() &&
        clobbered.containsAny(description.units(operand.phys())))
      refuse(statepoint.where(), "the statepoint records '$" +
                                     std::string(description.nameOf(operand.phys())) +
                                     "', which its call overwrites; run 'statepoints' before 'spill'");
}

} // namespace mcr::x86
