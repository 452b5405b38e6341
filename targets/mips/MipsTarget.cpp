#include "MipsTarget.h"

#include "MipsFrame.h"
#include "MipsSemantics.h"
#include "ir/Error.h"
#include "target/Attributes.h"
#include "target/ConstantMemory.h"

namespace mcr::mips {
namespace {

/// The name of the instruction set that the function is in, if it is one without a back end.
std::string_view foreignMode(const Function& fn, const MipsTarget& target) {
  const Declaration& declaration = fn.declaration;
  if (declaration.has("mips16") || (target.has(feature::mips16) && !declaration.has("nomips16")))
    return "MIPS16";
  if (declaration.has("micromips") || (target.has(feature::micromips) && !declaration.has("nomicromips")))
    return "microMIPS";
  return target.has(feature::gp64) ? "MIPS64" : "";
}

void requireSupportedOperand(const Function& fn, const Description& description, const Instr& instr,
                             const Operand& operand) {
  // It pops two words that no call sequence has pushed, and takes the return address in `$at`.
  if (operand.hasText() && (fn.textOf(operand) == "&_mcount" || fn.textOf(operand) == "@_mcount"))
    refuse(instr.where(), "profiling with '_mcount' is not supported on MIPS");
  if (!operand.isVirtual())
    return;
  const std::span<const PhysReg> members = description.order(fn.vregs[operand.virt()].regClass);
  if (!members.empty() &&
      (description.contains(rc::GPR64, members.front()) || members.front() == reg::AC0_64))
    refuse(instr.where(), "MIPS64 registers are not supported");
}

} // namespace

MipsTarget::MipsTarget(const FeatureSet& features, bool isBigEndian, std::uint32_t stackAlignment)
    : Target(mode::bits32), isBigEndian(isBigEndian), stackAlignment(stackAlignment), features_(features),
      semantics_(makeSemantics(stackAlignment)) {
  prepareRegisterTables();
}

MipsTarget::~MipsTarget() = default;

void MipsTarget::requireSupported(const Function& fn) const {
  if (const std::string_view mode = foreignMode(fn, *this); !mode.empty())
    refuse(fn.where, std::string(mode) + " is not supported");
  if (stackAlignment < kStackAlignment)
    refuse(fn.where, "a stack alignment below 8 bytes is not supported on MIPS");
  refuseAttributes(fn, {"interrupt"}, "MIPS");
  for (const BlockId block : fn.layout)
    for (const Instr& instr : fn.blocks[block].instrs)
      for (const Operand& operand : instr.operands())
        requireSupportedOperand(fn, description, instr, operand);
}

std::unique_ptr<FrameLowering> MipsTarget::frameLowering(Function& fn) const {
  return std::make_unique<MipsFrame>(fn, *this);
}

bool MipsTarget::isRematerializable(const Function& fn, const Instr& instr) const {
  // Its description leaves it out, though an object's address never changes.
  if (instr.opcode == op::LEA_ADDiu)
    return instr.numOperands == 3 && instr[1].isFrame();
  // The loads' descriptions leave them out too.
  if (const std::optional<SlotAccess> access = slotAccess(fn, instr); access && !access->isStore)
    return instr.numOperands == 3 && readsOnlyConstantMemory(fn, instr);
  return Target::isRematerializable(fn, instr);
}

// Unlike `J`, it is also right in position-independent code. llc lengthens it where it must.
void MipsTarget::emitJump(Emitter& emit, BlockId to) const {
  emit(op::B, {Operand::to(to)})[1].set(RegFlag::Last);
}

} // namespace mcr::mips
