// What frame code does, for the checker. The body is written in the names of its own window, so `save` and
// `restore` are told only as what they do to the two pointers.
#include "SparcSemantics.h"

#include "sparc/Tables.h"

#include <algorithm>

namespace mcr::sparc {
namespace {

constexpr const Description& kDescription = mode::bits32;

/// None for the register that reads as zero.
PhysReg regAt(const Instr& instr, std::size_t at) {
  const bool isNamed = at < instr.numOperands && instr[at].isPhysical() && instr[at].phys() != reg::G0;
  return isNamed ? instr[at].phys() : PhysReg::None;
}

std::int64_t immAt(const Instr& instr, std::size_t at) {
  return at < instr.numOperands && instr[at].isImm() ? instr[at].imm() : 0;
}

/// The sum of two operands, of which the second is a register or a number.
Sum sumAt(const Instr& instr, std::size_t at) {
  return {regAt(instr, at), immAt(instr, at + 1), regAt(instr, at + 1)};
}

bool addsOffset(const Instr& instr) {
  return instr.opcode == op::ADDri || instr.isInlineAsm() ||
         kDescription.is(instr, OpcodeFlag::MayLoad | OpcodeFlag::MayStore);
}

class SparcSemantics final : public Semantics {
public:
  StackRules stackRules(const Function& fn) const override {
    const std::uint32_t arguments =
        fn.frame.hasVariableSizedObjects() ? 0 : fn.frame.maxCallFrameSize.value_or(0);
    StackRules rules{.pointer = reg::O6, .alignment = 8, .calleeArea = 92 + arguments};
    if (opensWindow(fn) || fn.declaration.has("naked"))
      return rules;
    // Without a window, the incoming registers have the caller's names, and the rest have none.
    for (const RegClassId regClass : {rc::IntRegs, rc::IntPair})
      for (const PhysReg reg : kDescription.order(regClass)) {
        std::string name(kDescription.nameOf(reg));
        if (name.front() == 'g')
          continue;
        const bool isIncoming = name.front() == 'i' && name.back() < '6';
        std::ranges::replace(name, 'i', 'o');
        rules.renamed.emplace_back(reg, isIncoming ? kDescription.findRegister(name).value_or(PhysReg::None)
                                                   : PhysReg::None);
      }
    return rules;
  }

  void describe(const Function&, const Instr& instr, std::vector<Effect>& out) const override {
    switch (index(instr.opcode)) {
    case index(op::SAVEri):
    case index(op::SAVErr): out.push_back(Effect::set(reg::I6, {reg::O6})); [[fallthrough]];
    case index(op::ADDri):
    case index(op::ADDrr): out.push_back(Effect::set(regAt(instr, 0), sumAt(instr, 1))); break;
    case index(op::RESTORErr): out.push_back(Effect::set(reg::O6, {reg::I6})); break;
    case index(op::SETHIi):
      if (instr[1].isImm())
        out.push_back(Effect::constant(regAt(instr, 0), static_cast<std::int32_t>(instr[1].payload << 10)));
      break;
    case index(op::ORri):
      if (instr[2].isImm())
        out.push_back(Effect::bitOr(regAt(instr, 0), regAt(instr, 1), instr[2].imm()));
      break;
    case index(op::ORrr):
      if (regAt(instr, 1) == PhysReg::None)
        out.push_back(Effect::set(regAt(instr, 0), {regAt(instr, 2)}));
      break;
    case index(op::ANDri):
    case index(op::ANDrr):
      out.push_back(Effect::bitAnd(regAt(instr, 0), regAt(instr, 1), immAt(instr, 2), regAt(instr, 2)));
      break;
    case index(op::STri): out.push_back(Effect::store(regAt(instr, 2), sumAt(instr, 0), 4)); break;
    case index(op::LDri): out.push_back(Effect::load(regAt(instr, 0), sumAt(instr, 1), 4)); break;
    default: break;
    }
  }

  std::optional<std::int64_t> displacement(const Function&, const Instr& instr,
                                           std::size_t at) const override {
    return addsOffset(instr) ? immAt(instr, at + 1) : 0;
  }

  std::optional<Sum> address(const Function&, const Instr& instr, const Instr& original,
                             std::size_t at) const override {
    if (regAt(instr, at) == PhysReg::None)
      return std::nullopt;
    Sum sum{regAt(instr, at), addsOffset(original) ? immAt(instr, at + 1) : 0};
    const bool isQuad = original.opcode == op::STQFri || original.opcode == op::LDQFri;
    const std::size_t value = at == 0 ? 2 : 0;
    if (isQuad && regAt(instr, value) == kDescription.subReg(regAt(original, value), sub::sub_odd64))
      sum.offset -= 8;
    return sum;
  }

  bool isEncodable(const Function&, const Instr& instr) const override {
    if (instr.opcode == op::SETHIi)
      return immAt(instr, 1) >= 0 && immAt(instr, 1) < 1 << 22;
    if (!kDescription.nameOf(instr.opcode).ends_with("ri"))
      return true;
    return std::ranges::all_of(instr.operands(), [](const Operand& operand) {
      return !operand.isImm() || (operand.imm() >= -4096 && operand.imm() <= 4095);
    });
  }
};

} // namespace

const Semantics& sparcSemantics() {
  static const SparcSemantics semantics;
  return semantics;
}

bool opensWindow(const Function& fn) {
  return !fn.layout.empty() && std::ranges::any_of(fn.blocks[fn.entry()].instrs, [](const Instr& instr) {
    return instr.opcode == op::SAVEri || instr.opcode == op::SAVErr;
  });
}

} // namespace mcr::sparc
