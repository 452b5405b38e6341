// What the checker is told about MIPS instructions, from the instruction set's definition.
#include "MipsSemantics.h"

#include "mips/Tables.h"

#include <llvm/Support/MathExtras.h>

namespace mcr::mips {
namespace {

PhysReg source(const Operand& operand) {
  return operand.isPhysical() && operand.phys() != reg::ZERO ? operand.phys() : PhysReg::None;
}

/// 0 for what is no plain load or store of a whole register.
std::uint32_t bytesMoved(Opcode opcode) {
  switch (index(opcode)) {
  case index(op::SW):
  case index(op::LW):
  case index(op::SWC1):
  case index(op::LWC1): return 4;
  case index(op::SDC1):
  case index(op::LDC1):
  case index(op::SDC164):
  case index(op::LDC164): return 8;
  default: return 0;
  }
}

/// The log of the element size of a vector load or store.
std::optional<unsigned> vectorShift(Opcode opcode) {
  constexpr Opcode kAccesses[] = {op::LD_B, op::ST_B, op::LD_H, op::ST_H,
                                  op::LD_W, op::ST_W, op::LD_D, op::ST_D};
  for (unsigned at = 0; at < std::size(kAccesses); ++at)
    if (opcode == kAccesses[at])
      return at / 2;
  return std::nullopt;
}

std::optional<Sum> baseAndOffset(const Instr& instr, std::size_t at) {
  if (at + 1 >= instr.numOperands || !instr[at].isPhysical() || !instr[at + 1].isImm())
    return std::nullopt;
  return Sum{source(instr[at]), instr[at + 1].imm()};
}

void describeImmediateForm(const Instr& instr, Sum sum, std::vector<Effect>& out) {
  if (instr.opcode == op::ADDiu || instr.opcode == op::LEA_ADDiu)
    out.push_back(Effect::set(instr[0].phys(), sum));
  else if (const std::uint32_t bytes = bytesMoved(instr.opcode); bytes != 0)
    out.push_back(instr[0].isDef() ? Effect::load(instr[0].phys(), sum, bytes)
                                   : Effect::store(source(instr[0]), sum, bytes));
}

void describeRegisterForm(const Instr& instr, std::vector<Effect>& out) {
  const PhysReg result = instr[0].phys(), left = source(instr[1]), right = source(instr[2]);
  if (instr.opcode == op::ADDu || (instr.opcode == op::OR && right == PhysReg::None))
    out.push_back(Effect::set(result, {left, 0, right}));
  else if (instr.opcode == op::SUBu)
    out.push_back(Effect::subtract(result, left, right));
  else if (instr.opcode == op::AND)
    out.push_back(Effect::bitAnd(result, left, 0, right));
}

class MipsSemantics final : public Semantics {
public:
  explicit MipsSemantics(std::uint32_t stackAlignment) : stackAlignment_(stackAlignment) {}

  StackRules stackRules(const Function&) const override {
    return {.pointer = reg::SP, .alignment = stackAlignment_};
  }

  void describe(const Function&, const Instr& instr, std::vector<Effect>& out) const override {
    if (instr.numOperands < 2 || !instr[0].isPhysical())
      return;
    if (instr.opcode == op::LUi && instr[1].isImm())
      out.push_back(Effect::constant(instr[0].phys(), std::int64_t{instr[1].imm()} * 0x10000));
    else if (const std::optional<Sum> sum = baseAndOffset(instr, 1))
      describeImmediateForm(instr, *sum, out);
    else if (instr.numOperands > 2 && instr[1].isPhysical() && instr[2].isPhysical())
      describeRegisterForm(instr, out);
  }

  std::optional<std::int64_t> displacement(const Function&, const Instr& instr,
                                           std::size_t at) const override {
    if (at + 1 >= instr.numOperands || !instr[at + 1].isImm())
      return std::nullopt;
    return instr[at + 1].imm();
  }

  // The pseudos that are expanded keep their address in the same place as `LW` and `SW`.
  std::optional<Sum> address(const Function&, const Instr& instr, const Instr& original,
                             std::size_t at) const override {
    if (instr.opcode != original.opcode && instr.opcode != op::LW && instr.opcode != op::SW)
      return std::nullopt;
    return baseAndOffset(instr, at);
  }

  bool isEncodable(const Function&, const Instr& instr) const override {
    if (instr.opcode == op::LUi)
      return !instr[1].isImm() || llvm::isUInt<16>(instr[1].imm());
    const std::optional<Sum> sum = instr.isInlineAsm() ? std::nullopt : baseAndOffset(instr, 1);
    if (!sum)
      return true;
    if (const std::optional<unsigned> shift = vectorShift(instr.opcode))
      return sum->offset % (1 << *shift) == 0 && llvm::isIntN(10 + *shift, sum->offset);
    return llvm::isIntN(instr.opcode == op::LL_R6 ? 9 : 16, sum->offset);
  }

private:
  std::uint32_t stackAlignment_;
};

} // namespace

std::unique_ptr<Semantics> makeSemantics(std::uint32_t stackAlignment) {
  return std::make_unique<MipsSemantics>(stackAlignment);
}

} // namespace mcr::mips
