#include "target/SlotCode.h"
#include "x86/Address.h"
#include "x86/Moves.h"

#include <algorithm>

namespace mcr::x86 {
namespace {

/// The most that the frame gives without realigning for the sake of a slot.
std::uint64_t frameAlignment(const X86Target& target, const Function& fn) {
  if (fn.frame.maxAlignment <= target.stackAlignment || fn.declaration.has("no-realign-stack"))
    return target.stackAlignment;
  return fn.frame.maxAlignment;
}

bool emitMove(const X86Target& target, Emitter& emit, Operand value, RegClassId regClass, SlotRef slot) {
  const Move* move = chooseMove(target, value.phys(), target.description.info(regClass).spillSize,
                                target.alignmentOf(emit.fn, slot));
  if (move == nullptr)
    return false;
  const bool loads = value.isDef();
  std::array<Operand, AddressSize + 1> operands;
  std::ranges::copy(addressAt(Operand::to(slot.object), slot.offset), operands.begin() + (loads ? 1 : 0));
  operands[loads ? 0 : AddressSize] = value;
  noteSlotAccess(emit.fn, emit(loads ? move->load : move->store, operands), slot, move->bytes, loads);
  return true;
}

} // namespace

std::uint32_t X86Target::alignmentOf(const Function& fn, SlotRef slot) const {
  const FrameObject& object = fn.frame.objects[slot.object];
  const std::uint64_t bits = object.alignment | static_cast<std::uint64_t>(slot.offset) |
                             (object.isFixed ? stackAlignment : frameAlignment(*this, fn)) | 64;
  return static_cast<std::uint32_t>(bits & -bits);
}

SlotShape X86Target::slotShape(const Function& fn, RegClassId regClass) const {
  const RegClassInfo& info = description.info(regClass);
  return {info.spillSize, static_cast<std::uint32_t>(
                              std::min<std::uint64_t>(info.spillAlignment, frameAlignment(*this, fn)))};
}

bool X86Target::storeToSlot(Emitter& emit, PhysReg reg, bool kill, RegClassId regClass, SlotRef slot) const {
  return emitMove(*this, emit, Operand::kill(reg, kill), regClass, slot);
}

bool X86Target::loadFromSlot(Emitter& emit, PhysReg reg, RegClassId regClass, SlotRef slot) const {
  return emitMove(*this, emit, Operand::def(reg), regClass, slot);
}

std::optional<SlotAccess> X86Target::slotAccess(const Function& fn, const Instr& instr) const {
  const Move* move = findMove(instr.opcode);
  if (move == nullptr || instr.numOperands <= AddressSize)
    return std::nullopt;
  const bool isStore = instr.opcode == move->store;
  const std::uint8_t value = isStore ? AddressSize : 0;
  const std::optional<SlotRef> slot = slotAt(instr, isStore ? 0 : 1);
  if (!slot || !instr[value].isReg() || std::ranges::any_of(fn.memoryOf(instr), [](const MemOperand& access) {
        return access.flags.isVolatile();
      }))
    return std::nullopt;
  return SlotAccess{*slot, move->bytes, value, isStore};
}

std::optional<std::int32_t> X86Target::partOffset(RegClassId, SubRegIdx idx) const {
  switch (index(idx)) {
  case index(sub::sub_8bit):
  case index(sub::sub_16bit):
  case index(sub::sub_32bit):
  case index(sub::sub_xmm):
  case index(sub::sub_ymm):
  case index(sub::sub_mask_0): return 0;
  case index(sub::sub_8bit_hi): return 1;
  case index(sub::sub_mask_1): return 2;
  default: return std::nullopt;
  }
}

} // namespace mcr::x86
