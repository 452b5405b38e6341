#include "Hooks.h"
#include "target/DescribedSemantics.h"

namespace mcr::alpha {
namespace {

/// 0 if the opcode accesses no memory.
std::uint32_t bytesAccessed(Opcode opcode) {
  switch (opcode) {
  case op::LDBU:
  case op::STB: return 1;
  case op::LDL:
  case op::STL:
  case op::LDS:
  case op::STS: return 4;
  case op::LDQ:
  case op::STQ:
  case op::LDT:
  case op::STT: return 8;
  default: return 0;
  }
}

class AlphaSemantics final : public DescribedSemantics {
public:
  AlphaSemantics() : DescribedSemantics(mode::standard) {}

  StackRules stackRules(const Function&) const override { return {.pointer = reg::R30, .alignment = 16}; }

  void describe(const Function&, const Instr& instr, std::vector<Effect>& out) const override {
    const Opcode opcode = instr.opcode;
    if (opcode == op::BISr || opcode == op::CPYST) {
      if (instr[1].sameValue(instr[2]))
        out.push_back(Effect::set(instr[0].phys(), {term(instr[1])}));
    } else if ((opcode == op::LDA || opcode == op::LDAH) && instr[1].isImm()) {
      const std::int64_t scale = opcode == op::LDAH ? 65536 : 1;
      out.push_back(Effect::set(instr[0].phys(), {term(instr[2]), instr[1].imm() * scale}));
    } else if (const std::uint32_t bytes = bytesAccessed(opcode); bytes != 0 && instr[1].isImm()) {
      out.push_back(access(instr, instr[0], {term(instr[2]), instr[1].imm()}, bytes));
    }
  }
};

} // namespace

const Semantics& frameSemantics() {
  static const AlphaSemantics kSemantics;
  return kSemantics;
}

} // namespace mcr::alpha
