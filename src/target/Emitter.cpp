#include "target/Emitter.h"

#include <algorithm>

namespace mcr {

Instr& Emitter::operator()(Opcode opcode, std::span<const Operand> operands) {
  const std::span<const PhysReg> defs = description.implicitDefs(opcode);
  const std::span<const PhysReg> uses = description.implicitUses(opcode);
  const std::span<Operand> all = fn.arena.allocate<Operand>(operands.size() + defs.size() + uses.size());
  const auto extras = std::ranges::find_if(operands, &Operand::isImplicit);
  auto next = std::copy(operands.begin(), extras, all.begin());
  for (const PhysReg reg : defs)
    *next++ = Operand::implicitDef(reg);
  for (const PhysReg reg : uses)
    *next++ = Operand::implicitUse(reg);
  std::copy(extras, operands.end(), next);
  // Operands taken from another instruction bring ties to positions that mean nothing here.
  for (Operand& operand : all)
    operand.tiedTo = Operand::kNotTied;

  Instr& instr = out.emplace_back(opcode, all, location);
  instr.flags = flags;
  applyOperandConstraints(instr, description);
  return instr;
}

void applyOperandConstraints(Instr& instr, const Description& description) {
  const std::span<const OperandInfo> infos = description.operands(instr.opcode);
  const std::size_t count = std::min<std::size_t>(infos.size(), instr.numOperands);
  for (std::size_t at = 0; at < count; ++at) {
    Operand& operand = instr[at];
    if (!operand.isReg() || operand.isImplicit())
      continue;
    if (infos[at].isEarlyClobber && operand.isDef())
      operand.set(RegFlag::EarlyClobber);
    const std::uint8_t def = infos[at].tiedTo;
    if (def < count && operand.isUse() && instr[def].isDef()) {
      operand.tiedTo = def;
      instr[def].tiedTo = static_cast<std::uint8_t>(at);
    }
  }
}

} // namespace mcr
