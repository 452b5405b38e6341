#include "target/SlotCode.h"

#include <array>

namespace mcr {

void inherit(Instr& made, const Instr& replaced) {
  made.flags = replaced.flags;
  made.notes = replaced.notes;
  made.origin = replaced.origin;
}

void noteSlotAccess(Function& fn, Instr& instr, SlotRef slot, std::uint32_t bytes, bool loads) {
  fn.addMemOperand(instr, fn.frameAccess(slot.object, bytes, slot.offset, loads, !loads));
}

Instr makeFolded(Function& fn, const Instr& instr, FoldForm form, SlotRef slot,
                 std::span<const Operand> operands) {
  Instr folded = fn.makeInstr(form.opcode, operands, instr.location);
  inherit(folded, instr);
  fn.addMemOperand(folded, fn.frameAccess(slot.object, form.bytes, slot.offset, form.loads, form.stores));
  return folded;
}

void SlotSyntax::emit(Emitter& emit, Opcode opcode, Operand value, SlotRef slot, std::uint32_t bytes) const {
  const SlotOperands at = value.isDef() ? load : store;
  std::array<Operand, 3> operands;
  operands[at.value] = value;
  operands[at.slot] = Operand::to(slot.object);
  operands[at.offset] = Operand::immediate(slot.offset);
  noteSlotAccess(emit.fn, emit(opcode, operands), slot, bytes, value.isDef());
}

std::optional<SlotAccess> SlotSyntax::read(const Instr& instr, bool isStore, std::uint32_t bytes) const {
  const SlotOperands at = isStore ? store : load;
  if (!instr[at.value].isReg() || !instr[at.slot].isFrame() || !instr[at.offset].isImm())
    return std::nullopt;
  return SlotAccess{{instr[at.slot].frame(), instr[at.offset].imm()}, bytes, at.value, isStore};
}

} // namespace mcr
