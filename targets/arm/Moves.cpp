// Register moves, and the loads and stores that they fold into. Nothing else folds on a load/store machine.
#include "Addressing.h"
#include "ArmTarget.h"
#include "Operands.h"

#include <algorithm>

namespace mcr::arm {
namespace {

// Every move is `to, from, predicate`; some then have an optional flags result.
constexpr OperandMask kDestination = 1;
constexpr OperandMask kSource = 2;
constexpr std::size_t kPredicateAt = 2;
constexpr std::size_t kFlagsResultAt = 4;

struct MemoryForms {
  Opcode store, load;
  std::uint32_t bytes;
};

std::optional<MemoryForms> memoryForms(Opcode move, InstrSet instrSet) {
  if (move == op::MOVr)
    return MemoryForms{op::STRi12, op::LDRi12, 4};
  if (move == op::tMOVr && instrSet != InstrSet::Thumb2)
    return MemoryForms{op::tSTRspi, op::tLDRspi, 4};
  if (move == op::tMOVr || move == op::t2MOVr)
    return MemoryForms{op::t2STRi12, op::t2LDRi12, 4};
  if (move == op::VMOVS)
    return MemoryForms{op::VSTRS, op::VLDRS, 4};
  if (move == op::VMOVD)
    return MemoryForms{op::VSTRD, op::VLDRD, 8};
  return std::nullopt;
}

/// False for a move that also sets the flags, or that is really a jump.
bool onlyMoves(const Instr& move) {
  const auto isData = [](const Operand& operand) {
    return operand.isVirtual() || (operand.isPhysical() && operand.phys() != reg::PC);
  };
  const bool setsFlags =
      (move.opcode == op::MOVr || move.opcode == op::t2MOVr) && !move[kFlagsResultAt].sameValue(kNoReg);
  return isData(move[0]) && isData(move[1]) && !setsFlags;
}

} // namespace

std::optional<CopyOperands> ArmTarget::moveOperands(const Instr& instr) const {
  if (!memoryForms(instr.opcode, subtarget.instrSet) || !onlyMoves(instr) || isPredicated(instr))
    return std::nullopt;
  return CopyOperands{0, 1};
}

std::optional<FoldForm> ArmTarget::foldForm(const Function&, const Instr& instr, OperandMask operands,
                                            SlotShape shape) const {
  const std::optional<MemoryForms> forms = memoryForms(instr.opcode, subtarget.instrSet);
  const bool stores = operands == kDestination;
  if (!forms || !onlyMoves(instr) || (!stores && operands != kSource))
    return std::nullopt;
  if (shape.alignment < kWordBytes || (stores ? shape.size != forms->bytes : shape.size < forms->bytes))
    return std::nullopt;
  // A tie to the old value of a predicated move's result has no place on a store.
  if (stores && instr[0].isTied())
    return std::nullopt;
  const Operand& remaining = instr[stores ? 1 : 0];
  if (forms->store == op::tSTRspi && remaining.isPhysical() && !isLow(remaining.phys()))
    return std::nullopt;
  return FoldForm{stores ? forms->store : forms->load, forms->bytes, !stores, stores};
}

Instr ArmTarget::foldSlot(Function& fn, const Instr& instr, OperandMask, FoldForm form, SlotRef slot) const {
  std::vector<Operand> operands{instr[form.stores ? 1 : 0], Operand::to(slot.object), Operand::immediate(0),
                                instr[kPredicateAt], instr[kPredicateAt + 1]};
  for (const Operand& operand : instr.operands().subspan(description.operands(instr.opcode).size())) {
    if (operand.isTied())
      operands[0].tiedTo = static_cast<std::uint8_t>(operands.size());
    operands.push_back(operand);
  }
  Instr folded = fn.makeInstr(form.opcode, operands, instr.location);
  folded.flags = instr.flags;
  folded.notes = instr.notes;
  folded.origin = instr.origin;
  setOffset(folded, 1, offsetField(description, folded, 1).value(), slot.offset);
  fn.addMemOperand(folded, fn.frameAccess(slot.object, form.bytes, slot.offset, form.loads, form.stores));
  return folded;
}

} // namespace mcr::arm
