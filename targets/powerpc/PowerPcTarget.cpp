#include "PowerPcTarget.h"

#include "Frame.h"
#include "Semantics.h"
#include "Widen.h"
#include "target/Attributes.h"
#include "target/ConstantMemory.h"

#include <algorithm>

namespace mcr::powerpc {
namespace {

/// They add a constant to operand 1, or load from the read-only table that it points into.
constexpr Opcode kAddressForms[] = {op::ADDI,  op::ADDI8,   op::LA,       op::ADDIStocHA8, op::ADDItocL8,
                                    op::LDtoc, op::LDtocBA, op::LDtocCPT, op::LDtocJTI,    op::LDtocL};

} // namespace

PowerPcTarget::PowerPcTarget(const Subtarget& subtarget)
    : Target(subtarget.description()), subtarget(subtarget), semantics_(makeSemantics(this->subtarget)) {
  prepareRegisterTables();
}

PowerPcTarget::~PowerPcTarget() = default;

void PowerPcTarget::requireSupported(const Function& fn) const {
  refuseConventions(fn, {"anyregcc"}, "PowerPC");
}

std::span<const TargetPass> PowerPcTarget::passes() const {
  static constexpr TargetPass kPasses[] = {{kWidenPassName, TargetPass::Stage::BeforeSpill, widenWords}};
  return kPasses;
}

std::unique_ptr<FrameLowering> PowerPcTarget::frameLowering(Function& fn) const {
  return std::make_unique<PowerPcFrame>(fn, *this);
}

bool PowerPcTarget::isRematerializable(const Function& fn, const Instr& instr) const {
  if (const std::optional<SlotAccess> access = slotAccess(fn, instr))
    return !access->isStore && !description.is(instr, OpcodeFlag::SideEffects) && instr.numOperands == 3 &&
           readsOnlyConstantMemory(fn, instr);
  if (std::ranges::count(kAddressForms, instr.opcode) == 0)
    return Target::isRematerializable(fn, instr);
  // Under ELFv1, a call through a descriptor replaces the TOC pointer while it sets up its arguments.
  return std::ranges::all_of(instr.operands().subspan(1), [&](const Operand& operand) {
    if (!operand.isReg())
      return true;
    if (operand.isVirtual())
      return operand.readsReg() && !operand.isImplicit();
    return operand.isUse() && (description.info(operand.phys()).isConstant ||
                               (operand.phys() == reg::X2 && subtarget.abi == Abi::ElfV2));
  });
}

} // namespace mcr::powerpc
