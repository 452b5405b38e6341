#include "Hooks.h"
#include "target/DescribedSemantics.h"

namespace mcr::ia64 {
namespace {

/// 0 if the opcode accesses no memory.
std::uint32_t bytesAccessed(Opcode opcode) {
  switch (opcode) {
  case op::LD1:
  case op::ST1: return 1;
  case op::LD4:
  case op::ST4: return 4;
  case op::LD8:
  case op::ST8:
  case op::LDF8:
  case op::STF8: return 8;
  case op::LDF_FILL:
  case op::STF_SPILL: return 16;
  default: return 0;
  }
}

class Ia64Semantics final : public DescribedSemantics {
public:
  Ia64Semantics() : DescribedSemantics(mode::standard) {}

  StackRules stackRules(const Function&) const override {
    return {.pointer = reg::R12, .alignment = 16, .calleeArea = 16};
  }

  void describe(const Function& fn, const Instr& instr, std::vector<Effect>& out) const override {
    if (const std::uint32_t bytes = bytesAccessed(instr.opcode); bytes != 0) {
      const std::size_t value = description.is(instr, OpcodeFlag::MayStore) ? 1 : 0;
      out.push_back(access(instr, instr[value], {term(instr[1 - value])}, bytes));
    } else if (const std::optional<Sum> value = result(fn, instr)) {
      out.push_back(Effect::set(instr[0].phys(), *value));
    }
  }

  bool isEncodable(const Function& fn, const Instr& instr) const override {
    if (instr.opcode == op::ALLOC)
      return coversStackedRegisters(fn, instr);
    return DescribedSemantics::isEncodable(fn, instr) &&
           (instr.opcode != op::ADDIMM22 || fitsAddition(instr));
  }

private:
  std::optional<Sum> result(const Function& fn, const Instr& instr) const {
    switch (instr.opcode) {
    case op::MOV: return Sum{term(instr[1])};
    case op::ADD: return Sum{term(instr[1]), 0, term(instr[2])};
    case op::ADDS:
    case op::ADDIMM22:
      return instr[2].isImm() ? std::optional(Sum{term(instr[1]), instr[2].imm()}) : std::nullopt;
    case op::MOVLIMM64:
      return instr[1].isImm() || instr[1].kind == OperandKind::WideImmediate
                 ? std::optional(Sum{.offset = fn.immediateOf(instr[1])})
                 : std::nullopt;
    case op::ALLOC: return Sum{reg::AR_PFS};
    // These two carry a predicate into a cleared register and back, which the checker sees as copies.
    case op::CADDIMM22: return instr[2].imm() == 1 ? std::optional(Sum{instr[3].phys()}) : std::nullopt;
    case op::CMPNE: return instr[2].reg() == reg::R0 ? std::optional(Sum{instr[1].phys()}) : std::nullopt;
    default: return std::nullopt;
    }
  }

  /// Naming a stacked register outside the frame that ALLOC sets up is a fault.
  static bool coversStackedRegisters(const Function& fn, const Instr& alloc) {
    const std::int64_t locals = alloc[1].imm() + alloc[2].imm(), outputs = alloc[3].imm();
    const auto isBeyond = [](PhysReg reg, PhysReg first, std::int64_t count, PhysReg last) {
      return index(reg) >= index(first) + count && reg <= last;
    };
    for (const BlockId block : fn.layout)
      for (const Instr& instr : fn.blocks[block].instrs)
        for (const Operand& operand : instr.operands())
          if (operand.isPhysical() && !instr.isDebug() &&
              (isBeyond(operand.phys(), reg::R32, locals, reg::R127) ||
               isBeyond(operand.phys(), reg::OUT0, outputs, reg::OUT7)))
            return false;
    return locals + outputs <= 96;
  }
};

} // namespace

const Semantics& frameSemantics() {
  static const Ia64Semantics kSemantics;
  return kSemantics;
}

} // namespace mcr::ia64
