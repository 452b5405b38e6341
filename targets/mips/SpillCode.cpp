// Stores and loads of whole registers, and the moves that fold into them. The register alone picks the
// instruction: its class adds nothing.
#include "MipsTarget.h"
#include "target/SlotCode.h"

#include <algorithm>

namespace mcr::mips {
namespace {

constexpr SlotSyntax kSyntax{.store = {.value = 0, .slot = 1, .offset = 2},
                             .load = {.value = 0, .slot = 1, .offset = 2}};

struct Transfer {
  RegClassId regClass;
  Opcode store, load;
  std::uint32_t bytes;
};

constexpr Transfer kWord{rc::GPR32, op::SW, op::LW, 4};
constexpr Transfer kSingle{rc::FGR32, op::SWC1, op::LWC1, 4};
constexpr Transfer kPair{rc::AFGR64, op::SDC1, op::LDC1, 8};
constexpr Transfer kDouble{rc::FGR64, op::SDC164, op::LDC164, 8};
// One element size for all vectors keeps a slot's bytes in one order on a big-endian machine.
constexpr Transfer kVector{rc::MSA128D, op::ST_D, op::LD_D, 16};
constexpr Transfer kTransfers[] = {kWord,
                                   kSingle,
                                   kPair,
                                   kDouble,
                                   kVector,
                                   {rc::ACC64, op::STORE_ACC64, op::LOAD_ACC64, 8},
                                   {rc::ACC64DSP, op::STORE_ACC64DSP, op::LOAD_ACC64DSP, 8},
                                   {rc::DSPCC, op::STORE_CCOND_DSP, op::LOAD_CCOND_DSP, 4}};

const Transfer* transferOfMove(Opcode move) {
  switch (index(move)) {
  case index(op::ADDu):
  case index(op::OR): return &kWord;
  case index(op::FMOV_S): return &kSingle;
  case index(op::FMOV_D32): return &kPair;
  case index(op::FMOV_D64): return &kDouble;
  case index(op::MOVE_V): return &kVector;
  default: return nullptr;
  }
}

bool isAccumulatorHalf(const Description& description, PhysReg reg) {
  return description.contains(rc::HI32DSP, reg) || description.contains(rc::LO32DSP, reg);
}

void access(Emitter& emit, const Transfer& transfer, Operand value, SlotRef slot) {
  kSyntax.emit(emit, value.isDef() ? transfer.load : transfer.store, value, slot, transfer.bytes);
}

bool accessWhole(Emitter& emit, const MipsTarget& target, Operand value, SlotRef slot) {
  const auto* transfer = std::ranges::find_if(
      kTransfers, [&](const Transfer& row) { return emit.description.contains(row.regClass, value.phys()); });
  if (transfer == std::end(kTransfers) || (transfer->store == op::SDC1 && !target.has(feature::mips2)))
    return false;
  access(emit, *transfer, value, slot);
  return true;
}

} // namespace

// No access needs more alignment than the stack has, so no spill ever makes a frame realign.
SlotShape MipsTarget::slotShape(const Function&, RegClassId regClass) const {
  const std::uint32_t size = std::max<std::uint32_t>(description.info(regClass).spillSize, kWordBytes);
  return {size, std::min(size, kStackAlignment)};
}

bool MipsTarget::storeToSlot(Emitter& emit, PhysReg reg, bool kill, RegClassId, SlotRef slot) const {
  if (!isAccumulatorHalf(description, reg))
    return accessWhole(emit, *this, Operand::kill(reg, kill), slot);
  const Reg word = emit.scratch(rc::GPR32);
  emit.copy(word, reg, kill);
  access(emit, kWord, Operand::kill(word), slot);
  return true;
}

bool MipsTarget::loadFromSlot(Emitter& emit, PhysReg reg, RegClassId, SlotRef slot) const {
  if (!isAccumulatorHalf(description, reg))
    return accessWhole(emit, *this, Operand::def(reg), slot);
  const Reg word = emit.scratch(rc::GPR32);
  access(emit, kWord, Operand::def(word), slot);
  emit.copy(reg, word, true);
  return true;
}

std::optional<SlotAccess> MipsTarget::slotAccess(const Function&, const Instr& instr) const {
  return kSyntax.match(instr, kTransfers);
}

// A big-endian slot starts with its highest part, so there parts are only reached through the whole.
std::optional<std::int32_t> MipsTarget::partOffset(RegClassId regClass, SubRegIdx idx) const {
  if (isBigEndian || description.contains(regClass, reg::AC0))
    return std::nullopt;
  if (idx == sub::sub_hi)
    return kWordBytes;
  return idx == sub::sub_lo || idx == sub::sub_64 ? std::optional(0) : std::nullopt;
}

std::optional<CopyOperands> MipsTarget::moveOperands(const Instr& instr) const {
  const Transfer* transfer = transferOfMove(instr.opcode);
  if (transfer == nullptr)
    return std::nullopt;
  constexpr Operand kZero = Operand::use(reg::ZERO);
  if (transfer != &kWord || instr[2].sameValue(kZero))
    return CopyOperands{0, 1};
  return instr[1].sameValue(kZero) ? std::optional(CopyOperands{0, 2}) : std::nullopt;
}

std::optional<FoldForm> MipsTarget::foldForm(const Function&, const Instr& instr, OperandMask operands,
                                             SlotShape shape) const {
  const std::optional<CopyOperands> move = moveOperands(instr);
  if (!move)
    return std::nullopt;
  const Transfer& transfer = *transferOfMove(instr.opcode);
  const bool stores = operands == 1U << move->to;
  const bool fits = (stores ? shape.size == transfer.bytes : shape.size >= transfer.bytes) &&
                    shape.alignment >= std::min(transfer.bytes, kStackAlignment);
  if ((!stores && operands != 1U << move->from) || !fits || (&transfer == &kPair && !has(feature::mips2)))
    return std::nullopt;
  return FoldForm{stores ? transfer.store : transfer.load, transfer.bytes, !stores, stores};
}

Instr MipsTarget::foldSlot(Function& fn, const Instr& instr, OperandMask, FoldForm form, SlotRef slot) const {
  const CopyOperands move = moveOperands(instr).value();
  std::vector<Operand> operands{instr[form.stores ? move.from : move.to], Operand::to(slot.object),
                                Operand::immediate(slot.offset)};
  std::ranges::copy_if(instr.operands(), std::back_inserter(operands), [](const Operand& operand) {
    return operand.isImplicit() && !operand.sameValue(Operand::use(reg::FCR31));
  });
  return makeFolded(fn, instr, form, slot, operands);
}

} // namespace mcr::mips
