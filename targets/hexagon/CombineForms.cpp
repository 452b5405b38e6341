#include "hexagon/CombineForms.h"

#include "hexagon/Encoding.h"
#include "hexagon/Registers.h"

namespace mcr::hexagon {
namespace {

/// A symbol fits no field without an extender.
bool fits(const Operand& operand, unsigned bits) {
  return operand.isImm() && fitsSigned(operand.imm(), bits);
}

bool isIn(const RegisterFile& file, const Operand& operand) {
  return operand.isPhysical() && operand.sub() == SubRegIdx::None && file.contains(operand.phys());
}

bool copiesWithin(const RegisterFile& file, const Instr& instr) {
  return isIn(file, instr[0]) && isIn(file, instr[1]);
}

struct Halves {
  Halves(const Instr& one, const Instr& other)
      : high(one[0].phys() > other[0].phys() ? one : other), low(&high == &one ? other : one) {}

  const Instr& high;
  const Instr& low;
};

} // namespace

CombineForms::CombineForms(Function& fn, const HexagonTarget& target)
    : fn_(fn), options_(target.options), savesSpace_(fn.declaration.optimizesForSize()) {}

bool CombineForms::isTransfer(const Instr& instr) const {
  // Implicit operands, labels and frame flags would have no place on a combine.
  if (instr.numOperands != 2 || instr.has(InstrFlag::FrameSetup | InstrFlag::FrameDestroy))
    return false;
  bool transfers = false;
  switch (instr.opcode) {
  case op::COPY: transfers = copiesWithin(kIntegers, instr) || copiesWithin(kVectors, instr); break;
  case op::A2_tfr: transfers = copiesWithin(kIntegers, instr); break;
  case op::V6_vassign: transfers = copiesWithin(kVectors, instr); break;
  case op::A2_tfrsi: transfers = isIn(kIntegers, instr[0]) && isConstantSource(instr[1]); break;
  default: break;
  }
  return transfers && fn_.notes[instr.notes].attachments.empty();
}

bool CombineForms::isConstantSource(const Operand& source) const {
  if (!options_.combinesAggressively)
    return fits(source, 8);
  switch (source.kind) {
  case OperandKind::Immediate:
  case OperandKind::WideImmediate: return true;
  // The relocations that target flags ask for do not apply to a combine.
  case OperandKind::Global:
  case OperandKind::BlockAddress:
  case OperandKind::JumpTable:
  case OperandKind::ConstantPool: return source.targetFlags() == TargetFlagsId::None;
  default: return false;
  }
}

std::optional<Opcode> CombineForms::choose(const Instr& one, const Instr& other) const {
  const auto [high, low] = Halves(one, other);
  if (kVectors.contains(high[0].phys()))
    return op::V6_vcombine;
  if (high[1].isReg())
    return low[1].isReg() ? op::A2_combinew : op::A4_combineri;
  return low[1].isReg() ? op::A4_combineir : chooseForConstants(high[1], low[1]);
}

/// An instruction takes one extender, so one constant must be small, unless both come from memory.
std::optional<Opcode> CombineForms::chooseForConstants(const Operand& high, const Operand& low) const {
  if (fits(high, 8))
    return fits(low, 8) ? op::A2_combineii : op::A4_combineii;
  if (fits(low, savesSpace_ ? 8 : 6))
    return op::A2_combineii;
  const auto needsExtender = [](const Operand& value) { return isNumber(value) && !fits(value, 16); };
  if (savesSpace_ && options_.allowsConst64 && needsExtender(high) && needsExtender(low))
    return op::CONST64;
  return std::nullopt;
}

Instr CombineForms::build(Opcode opcode, const Instr& stays, const Instr& moves) const {
  const auto [high, low] = Halves(stays, moves);
  const RegFlags shared = high[0].flags & low[0].flags & (RegFlag::Last | RegFlag::Renamable);
  std::array operands{Operand::def(pairOf(high[0].phys()), shared), high[1], low[1]};
  if (opcode == op::CONST64) {
    const auto word = [&](const Instr& half) { return static_cast<std::uint32_t>(fn_.immediateOf(half[1])); };
    operands[1] = fn_.immediate(static_cast<std::int64_t>((std::uint64_t{word(high)} << 32) | word(low)));
  }
  Instr combine =
      fn_.makeInstr(opcode, std::span(operands).first(opcode == op::CONST64 ? 2 : 3), stays.location);
  combine.origin = stays.origin;
  return combine;
}

} // namespace mcr::hexagon
