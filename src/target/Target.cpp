#include "target/Target.h"

#include "ir/Error.h"
#include "target/ConstantMemory.h"

#include <utility>

namespace mcr {

bool Target::isRematerializable(const Function& fn, const Instr& instr) const {
  const OpcodeInfo& info = description.info(instr.opcode);
  constexpr OpcodeFlags kPinned = OpcodeFlag::MayStore | OpcodeFlag::SideEffects | OpcodeFlag::NotDuplicable |
                                  OpcodeFlag::Call | OpcodeFlag::Terminator;
  if (!info.has(OpcodeFlag::Rematerializable) || info.has(kPinned) || instr.numOperands == 0 ||
      !instr[0].isDef() || (info.has(OpcodeFlag::MayRaiseFpException) && !instr.has(InstrFlag::NoFpExcept)) ||
      isPredicated(instr))
    return false;
  bool mayReadValue = !info.has(OpcodeFlag::MayLoad);
  for (const Operand& operand : instr.operands().subspan(1)) {
    if (!operand.isReg() || operand.reg().isNone())
      continue;
    if (operand.isVirtual() && operand.isUse() && operand.readsReg() && !operand.isTied() &&
        std::exchange(mayReadValue, false))
      continue;
    if (operand.isVirtual() ||
        !(operand.isDef() ? operand.isDead() : description.info(operand.phys()).isConstant))
      return false;
  }
  return !info.has(OpcodeFlag::MayLoad) || readsOnlyConstantMemory(fn, instr);
}

Instr Target::foldSlot(Function&, const Instr& instr, OperandMask, FoldForm, SlotRef) const {
  bug(instr.where(), "the target offers a folded form that it cannot build");
}

Instr Target::foldLoad(Function&, const Instr& instr, OperandMask, FoldForm, const Instr&) const {
  bug(instr.where(), "the target offers to fold a load but cannot build the result");
}

std::optional<Unfolded> Target::unfoldTo(Function& fn, const Instr& instr, Reg standIn, Opcode form) const {
  const std::optional<Unfolded> unfolded = unfold(fn, instr, standIn);
  return unfolded && unfolded->operation.opcode == form ? unfolded : std::nullopt;
}

} // namespace mcr
