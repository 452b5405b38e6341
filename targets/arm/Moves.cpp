// Register moves, and the loads and stores that they fold into. Nothing else folds on a load/store machine.
#include "Addressing.h"
#include "ArmTarget.h"
#include "Operands.h"
#include "target/SlotCode.h"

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

/// Carries over the implicit operands, of which one may be tied to the result.
void appendExtraOperands(std::vector<Operand>& operands, const Description& description, const Instr& from) {
  for (const Operand& operand : from.operands().subspan(description.operands(from.opcode).size())) {
    if (operand.isTied())
      operands[0].tiedTo = static_cast<std::uint8_t>(operands.size());
    operands.push_back(operand);
  }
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
  appendExtraOperands(operands, description, instr);
  Instr folded = makeFolded(fn, instr, form, slot, operands);
  setOffset(folded, 1, offsetField(description, folded, 1).value(), slot.offset);
  return folded;
}

std::optional<Unfolded> ArmTarget::unfoldTo(Function& fn, const Instr& instr, Reg standIn,
                                            Opcode form) const {
  const std::optional<MemoryForms> forms = memoryForms(form, subtarget.instrSet);
  if (!forms || (instr.opcode != forms->store && instr.opcode != forms->load) || !instr[1].isFrame())
    return std::nullopt;
  const std::optional<OffsetField> field = offsetField(description, instr, 1);
  if (!field)
    return std::nullopt;
  const bool stores = instr.opcode == forms->store;
  std::vector<Operand> operands{stores ? Operand::def(standIn) : instr[0],
                                stores ? instr[0] : Operand::use(standIn), instr[kPredicateAt + 1],
                                instr[kPredicateAt + 2]};
  operands.resize(description.operands(form).size(), kNoReg);
  appendExtraOperands(operands, description, instr);
  Instr move = fn.makeInstr(form, operands, instr.location);
  move.flags = instr.flags;
  move.origin = instr.origin;
  return Unfolded{.operation = move,
                  .operands = stores ? kDestination : kSource,
                  .address = instr.operands().subspan(1, 2),
                  .slot = SlotRef{instr[1].frame(), static_cast<std::int32_t>(field->decode(instr[2].imm()))},
                  .regClass = description.operandClass(form, stores ? 0 : 1),
                  .bytes = forms->bytes,
                  .loads = !stores,
                  .stores = stores};
}

} // namespace mcr::arm
