// Stores and loads of whole registers, and the moves that fold into them.
//
// Each is one instruction, `value, offset, slot`, even where the machine has no such form: the frame pass
// gives indexed forms their address register, and expands the pseudos for condition registers and tuples.
#include "PowerPcTarget.h"
#include "target/SlotCode.h"

#include <algorithm>

namespace mcr::powerpc {
namespace {

constexpr SlotSyntax kSyntax{.store = {.value = 0, .slot = 2, .offset = 1},
                             .load = {.value = 0, .slot = 2, .offset = 1}};

struct Transfer {
  Opcode store, load;
  std::uint32_t bytes;
  RegClassId registers;
  std::optional<Feature> needs = std::nullopt;
};

/// The first that takes the register and fills the slot is used. With VSX, all vectors go through the same
/// pair: on little-endian machines it swaps their halves, which `LVX` would not undo.
constexpr Transfer kTransfers[] = {
    {op::STW, op::LWZ, 4, rc::GPRC},
    {op::STD, op::LD, 8, rc::G8RC},
    {op::STFS, op::LFS, 4, rc::F4RC},
    {op::STFD, op::LFD, 8, rc::F8RC},
    {op::STXSSP, op::LXSSP, 4, rc::VFRC, feature::power9_vector},
    {op::STXSSPX, op::LXSSPX, 4, rc::VFRC},
    {op::STXSD, op::LXSD, 8, rc::VFRC, feature::power9_vector},
    {op::STXSDX, op::LXSDX, 8, rc::VFRC},
    {op::STXV, op::LXV, 16, rc::VSRC, feature::power9_vector},
    {op::STXVD2X, op::LXVD2X, 16, rc::VSRC, feature::vsx},
    {op::STVX, op::LVX, 16, rc::VRRC},
    {op::SPILL_CR, op::RESTORE_CR, 4, rc::CRRC},
    {op::SPILL_CRBIT, op::RESTORE_CRBIT, 4, rc::CRBITRC},
    {op::SPILL_QUADWORD, op::RESTORE_QUADWORD, 16, rc::G8pRC},
    {op::STXVP, op::LXVP, 32, rc::VSRpRC},
    {op::SPILL_ACC, op::RESTORE_ACC, 64, rc::ACCRC},
    {op::SPILL_UACC, op::RESTORE_UACC, 64, rc::UACCRC},
};

constexpr OperandMask kDestination = 1;

const Transfer* findTransfer(const Subtarget& subtarget, PhysReg reg, std::uint32_t bytes) {
  const Transfer* found = std::ranges::find_if(kTransfers, [&](const Transfer& transfer) {
    return transfer.bytes == bytes && subtarget.description().contains(transfer.registers, reg) &&
           (!transfer.needs || subtarget.has(*transfer.needs));
  });
  return found != std::end(kTransfers) ? found : nullptr;
}

bool emitTransfer(Emitter& emit, const Subtarget& subtarget, Operand value, RegClassId regClass,
                  SlotRef slot) {
  const Transfer* transfer = findTransfer(subtarget, value.phys(), emit.description.info(regClass).spillSize);
  if (transfer == nullptr)
    return false;
  kSyntax.emit(emit, value.isDef() ? transfer->load : transfer->store, value, slot, transfer->bytes);
  return true;
}

} // namespace

bool PowerPcTarget::storeToSlot(Emitter& emit, PhysReg reg, bool kill, RegClassId regClass,
                                SlotRef slot) const {
  return emitTransfer(emit, subtarget, Operand::kill(reg, kill), regClass, slot);
}

bool PowerPcTarget::loadFromSlot(Emitter& emit, PhysReg reg, RegClassId regClass, SlotRef slot) const {
  return emitTransfer(emit, subtarget, Operand::def(reg), regClass, slot);
}

std::optional<SlotAccess> PowerPcTarget::slotAccess(const Function&, const Instr& instr) const {
  return kSyntax.match(instr, kTransfers);
}

// `MCRF` is left out: no single instruction stores or loads a condition register.
std::optional<CopyOperands> PowerPcTarget::moveOperands(const Instr& instr) const {
  const bool isOr = instr.opcode == op::OR || instr.opcode == op::OR8;
  if (instr.opcode == op::FMR ||
      (isOr && instr[1].sameValue(instr[2]) && instr[1].isUndef() == instr[2].isUndef()))
    return CopyOperands{0, 1};
  return std::nullopt;
}

std::optional<FoldForm> PowerPcTarget::foldForm(const Function&, const Instr& instr, OperandMask operands,
                                                SlotShape shape) const {
  const OperandMask sources = instr.opcode == op::FMR ? 0b10 : 0b110;
  const bool stores = operands == kDestination;
  if (!moveOperands(instr) || (!stores && operands != sources))
    return std::nullopt;
  // `FMR` moves singles and doubles alike, so the slot tells which this is.
  const PhysReg sample = description.order(description.operandClass(instr.opcode, 0)).front();
  const Transfer* transfer = findTransfer(subtarget, sample, shape.size);
  if (transfer == nullptr)
    return std::nullopt;
  return FoldForm{stores ? transfer->store : transfer->load, transfer->bytes, !stores, stores};
}

Instr PowerPcTarget::foldSlot(Function& fn, const Instr& instr, OperandMask, FoldForm form,
                              SlotRef slot) const {
  const std::size_t declared = description.operands(instr.opcode).size();
  std::vector<Operand> operands{instr[form.stores ? 1 : 0], Operand::immediate(slot.offset),
                                Operand::to(slot.object)};
  if (form.stores && instr[declared - 1].isKill())
    operands[0].set(RegFlag::Last);
  std::ranges::copy(instr.operands().subspan(declared), std::back_inserter(operands));
  return makeFolded(fn, instr, form, slot, operands);
}

} // namespace mcr::powerpc
