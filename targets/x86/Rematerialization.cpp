#include "target/ConstantMemory.h"
#include "x86/Operands.h"
#include "x86/X86Target.h"

#include <algorithm>

namespace mcr::x86 {
namespace {

/// A like opcode that the description marks as rematerialisable, for those that it does not.
Opcode markedKin(Opcode opcode) {
  switch (opcode) {
  case op::LEA64_32r: return op::LEA64r;
  case op::MOVZX32rm8:
  case op::MOVZX32rm16:
  case op::MOVSX32rm8:
  case op::MOVSX32rm16:
  case op::MOVSX64rm8:
  case op::MOVSX64rm16:
  case op::MOVSX64rm32: return op::MOV32rm;
  default: return opcode;
  }
}

std::optional<std::int32_t> idiomValue(Opcode opcode) {
  switch (opcode) {
  case op::MOV32r0: return 0;
  case op::MOV32r1: return 1;
  case op::MOV32r_1: return -1;
  default: return std::nullopt;
  }
}

} // namespace

bool X86Target::isRematerializable(const Function& fn, const Instr& instr) const {
  constexpr std::size_t kMostOperands = 12;
  const Opcode opcode = markedKin(instr.opcode);
  if (!description.info(opcode).has(OpcodeFlag::Rematerializable) || instr.numOperands > kMostOperands ||
      (description.is(instr, OpcodeFlag::MayLoad) && !readsOnlyConstantMemory(fn, instr)))
    return false;
  std::array<Operand, kMostOperands> operands;
  // A RIP-relative symbol is the same from anywhere, and x87's constants do not depend on the rounding mode.
  std::ranges::replace_copy_if(
      instr.operands(), operands.begin(),
      [](const Operand& operand) {
        return operand.isUse() && (names(operand, reg::RIP) || names(operand, reg::FPCW));
      },
      Operand::noReg());
  Instr plain = instr;
  plain.opcode = opcode;
  plain.firstOperand = operands.data();
  return Target::isRematerializable(fn, plain);
}

std::optional<Instr> X86Target::withoutClobbers(Function& fn, const Instr& instr) const {
  const std::optional<std::int32_t> value = idiomValue(instr.opcode);
  if (!value || instr.numOperands < 2 || !names(instr[1], reg::EFLAGS))
    return std::nullopt;
  Instr move = fn.clone(instr);
  move.opcode = op::MOV32ri;
  move[1] = Operand::immediate(*value);
  return move;
}

} // namespace mcr::x86
