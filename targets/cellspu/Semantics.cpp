#include "Hooks.h"
#include "target/DescribedSemantics.h"

namespace mcr::cellspu {
namespace {

class SpuSemantics final : public DescribedSemantics {
public:
  SpuSemantics() : DescribedSemantics(mode::standard) {}

  StackRules stackRules(const Function&) const override {
    return {.pointer = reg::R1, .alignment = 16, .calleeArea = 32};
  }

  void describe(const Function&, const Instr& instr, std::vector<Effect>& out) const override {
    if (description.info(instr.opcode).has(OpcodeFlag::Pseudo))
      return;
    if (description.is(instr, OpcodeFlag::MayLoad | OpcodeFlag::MayStore)) {
      const PhysReg base = instr[2].phys();
      out.push_back(access(instr, instr[0],
                           instr[1].isReg() ? Sum{base, 0, instr[1].phys()} : Sum{base, instr[1].imm()}, 16));
      return;
    }
    switch (instr.opcode) {
    case op::LRr128: out.push_back(Effect::set(instr[0].phys(), {instr[1].phys()})); break;
    case op::Ar32: out.push_back(Effect::set(instr[0].phys(), {instr[1].phys(), 0, instr[2].phys()})); break;
    case op::AIr32: out.push_back(Effect::set(instr[0].phys(), {instr[1].phys(), instr[2].imm()})); break;
    case op::ILr32: out.push_back(Effect::constant(instr[0].phys(), instr[1].imm())); break;
    case op::ILHUr32:
      out.push_back(
          Effect::constant(instr[0].phys(), std::int64_t{static_cast<std::int16_t>(instr[1].imm())} * 65536));
      break;
    case op::IOHLr32: out.push_back(Effect::bitOr(instr[0].phys(), instr[1].phys(), instr[2].imm())); break;
    default: break;
    }
  }
};

} // namespace

const Semantics& frameSemantics() {
  static const SpuSemantics kSemantics;
  return kSemantics;
}

} // namespace mcr::cellspu
