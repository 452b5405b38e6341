// Stores and loads of whole registers, and the moves that fold into them. Quad accesses are split when the
// frame is lowered, so that until then every register moves in one instruction.
#include "SparcTarget.h"
#include "target/SlotCode.h"

#include <algorithm>

namespace mcr::sparc {
namespace {

constexpr SlotSyntax kSyntax{.store = {.value = 2, .slot = 0, .offset = 1},
                             .load = {.value = 0, .slot = 1, .offset = 2}};

struct Transfer {
  RegClassId regClass;
  Opcode store, load;
  std::uint32_t bytes;
};

constexpr Transfer kTransfers[] = {
    {rc::IntRegs, op::STri, op::LDri, 4},      {rc::IntPair, op::STDri, op::LDDri, 8},
    {rc::FPRegs, op::STFri, op::LDFri, 4},     {rc::DFPRegs, op::STDFri, op::LDDFri, 8},
    {rc::QFPRegs, op::STQFri, op::LDQFri, 16},
};

bool emitTransfer(Emitter& emit, Operand value, RegClassId regClass, SlotRef slot) {
  const Transfer* transfer = std::ranges::find_if(kTransfers, [&](const Transfer& candidate) {
    return emit.description.contains(candidate.regClass, value.phys());
  });
  // A register of this class would hold 64 bits.
  const bool isWide = regClass != RegClassId::None && emit.description.info(regClass).spillSize > 4 &&
                      emit.description.contains(rc::IntRegs, value.phys());
  if (transfer == std::end(kTransfers) || isWide)
    return false;
  kSyntax.emit(emit, value.isDef() ? transfer->load : transfer->store, value, slot, transfer->bytes);
  return true;
}

} // namespace

SlotShape SparcTarget::slotShape(const Function&, RegClassId regClass) const {
  const std::uint32_t size = description.info(regClass).spillSize;
  return {size, std::min(size, kStackAlignment)};
}

bool SparcTarget::storeToSlot(Emitter& emit, PhysReg reg, bool kill, RegClassId regClass,
                              SlotRef slot) const {
  return emitTransfer(emit, Operand::kill(reg, kill), regClass, slot);
}

bool SparcTarget::loadFromSlot(Emitter& emit, PhysReg reg, RegClassId regClass, SlotRef slot) const {
  return emitTransfer(emit, Operand::def(reg), regClass, slot);
}

std::optional<SlotAccess> SparcTarget::slotAccess(const Function&, const Instr& instr) const {
  return kSyntax.match(instr, kTransfers);
}

std::optional<std::int32_t> SparcTarget::partOffset(RegClassId, SubRegIdx idx) const {
  const std::uint16_t bits = description.info(idx).bitOffset;
  if (!isBigEndian_ || bits == SubRegIdxInfo::kUnknown)
    return std::nullopt;
  return bits / 8;
}

std::optional<CopyOperands> SparcTarget::moveOperands(const Instr& instr) const {
  if (instr.opcode == op::FMOVS || instr.opcode == op::FMOVD || instr.opcode == op::FMOVQ)
    return CopyOperands{0, 1};
  // Writing g0 discards the value.
  const Operand zero = Operand::use(reg::G0);
  if (instr.opcode != op::ORrr || instr[0].sameValue(zero))
    return std::nullopt;
  if (instr[1].sameValue(zero))
    return CopyOperands{0, 2};
  return instr[2].sameValue(zero) ? std::optional(CopyOperands{0, 1}) : std::nullopt;
}

} // namespace mcr::sparc
