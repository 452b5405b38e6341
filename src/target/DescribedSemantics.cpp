#include "target/DescribedSemantics.h"

#include "target/OperandField.h"

namespace mcr {

std::optional<std::int64_t> DescribedSemantics::displacement(const Function&, const Instr& instr,
                                                             std::size_t) const {
  for (const Operand& operand : instr.operands())
    if (operand.isImm())
      return operand.imm();
  return 0;
}

std::optional<Sum> DescribedSemantics::address(const Function& fn, const Instr& instr, const Instr& original,
                                               std::size_t) const {
  constexpr OpcodeFlags kAccesses = OpcodeFlag::MayLoad | OpcodeFlag::MayStore;
  std::vector<Effect> effects;
  if (description.is(instr, kAccesses) == description.is(original, kAccesses))
    describe(fn, instr, effects);
  if (effects.empty() || !(description.is(instr, kAccesses) || effects.front().kind == Effect::Kind::Set))
    return std::nullopt;
  return effects.front().operands;
}

bool DescribedSemantics::isEncodable(const Function& fn, const Instr& instr) const {
  const OpcodeInfo& info = description.info(instr.opcode);
  if (!info.has(OpcodeFlag::ImpliesOperands))
    return true;
  for (std::size_t at = 0; at < info.operands.count; ++at) {
    const Operand& operand = instr[at];
    if (const RegClassId regClass = description.operandClass(instr.opcode, at);
        regClass != RegClassId::None) {
      if (!operand.isPhysical() || !description.contains(regClass, operand.phys()))
        return false;
    } else if ((operand.isImm() || operand.kind == OperandKind::WideImmediate) &&
               !fieldOf(info, at).holds(fn.immediateOf(operand))) {
      return false;
    }
  }
  return true;
}

} // namespace mcr
