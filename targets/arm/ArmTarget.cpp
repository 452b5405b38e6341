#include "ArmTarget.h"

#include "ArmFrame.h"
#include "ArmSemantics.h"
#include "FrameRules.h"
#include "Operands.h"
#include "ir/Error.h"
#include "target/Attributes.h"

#include <algorithm>

namespace mcr::arm {
namespace {

/// The mode that an opcode of the M-profile vector and loop extensions belongs to, or nothing.
std::string_view extensionOf(std::string_view opcode) {
  if (opcode.starts_with("MVE_") || opcode.starts_with("MQ") || opcode.find("_P0_") != std::string_view::npos)
    return "MVE";
  if (opcode.starts_with("t2") && opcode.find("Loop") != std::string_view::npos)
    return "low-overhead loop";
  return {};
}

void refuseExtensions(const Function& fn, const Description& description) {
  for (const BlockId id : fn.layout)
    for (const Instr& instr : fn.blocks[id].instrs) {
      const std::string_view name = description.nameOf(instr.opcode);
      if (const std::string_view extension = extensionOf(name); !extension.empty())
        refuse(instr.where(), std::string(extension) + " instructions, such as '" + std::string(name) +
                                  "', are not supported");
      for (const Operand& operand : instr.operands()) {
        if (!operand.isVirtual())
          continue;
        const RegClassId regClass = fn.vregs[operand.virt()].regClass;
        if (regClass != RegClassId::None && description.info(regClass).spillSize > 8)
          refuse(instr.where(), "MVE vector registers are not supported");
        if (regClass == rc::VCCR)
          refuse(instr.where(), "MVE predicate registers are not supported");
      }
    }
}

} // namespace

ArmTarget::ArmTarget(const Subtarget& subtarget)
    : Target(subtarget.isThumb1() ? mode::thumb1 : mode::arm), subtarget(subtarget),
      semantics_(makeSemantics(description, this->subtarget)) {
  prepareRegisterTables();
}

ArmTarget::~ArmTarget() = default;

void ArmTarget::requireSupported(const Function& fn) const {
  // The first two pop their arguments, whose size MIR does not record. The others have their own saves.
  refuseConventions(fn, {"tailcc", "swifttailcc", "cxx_fast_tlscc", "cfguard_checkcc"}, "ARM");
  refuseAttributes(fn, {"cmse_nonsecure_entry", "save-fp", "split-stack"}, "ARM");
  if (subtarget.has(feature::mclass) &&
      fn.declaration.attribute("sign-return-address").value_or("none") != "none")
    refuse(fn.where, "return address signing (PACBTI) is not supported");
  if (subtarget.has(feature::mve) || subtarget.has(feature::lob))
    refuseExtensions(fn, description);
}

std::unique_ptr<FrameLowering> ArmTarget::frameLowering(Function& fn) const {
  return std::make_unique<ArmFrame>(fn, *this);
}

std::string_view ArmTarget::whyLlcCannotLowerFrame(const Function& fn) const {
  return argumentSaveArea(fn) != 0 ? "it saves argument registers below its stack arguments" : "";
}

bool ArmTarget::isRematerializable(const Function& fn, const Instr& instr) const {
  // These define a label, which must stay unique.
  if (instr.opcode == op::tLDRpci_pic || instr.opcode == op::t2LDRpci_pic)
    return false;
  if (instr.opcode != op::tMOVi8 && instr.opcode != op::tADDframe)
    return Target::isRematerializable(fn, instr);
  // Their descriptions rule them out only because they set the flags.
  return !isPredicated(instr) && std::ranges::all_of(instr.operands().subspan(1), [](const Operand& operand) {
    return !operand.isReg() || operand.reg().isNone() || (operand.isPhysical() && operand.isDead());
  });
}

std::optional<Instr> ArmTarget::withoutClobbers(Function& fn, const Instr& instr) const {
  if (instr.opcode != op::tMOVi8 || !subtarget.has(feature::v8m) || !instr[2].isImm())
    return std::nullopt;
  const Operand operands[] = {instr[0], instr[2], kAlways, kNoReg};
  Instr wide = fn.makeInstr(op::t2MOVi16, operands, instr.location);
  wide.origin = instr.origin;
  return wide;
}

void ArmTarget::emitJump(Emitter& emit, BlockId to) const {
  if (subtarget.instrSet == InstrSet::Arm)
    emit(op::B, {Operand::to(to)});
  else
    emit(subtarget.isThumb1() ? op::tB : op::t2B, {Operand::to(to), kAlways, kNoReg});
}

bool ArmTarget::isPredicated(const Instr& instr) const {
  // A conditional move has the same two operands but always writes its result; it is not predicable.
  return description.is(instr, OpcodeFlag::Predicable) && hasCondition(description, instr);
}

} // namespace mcr::arm
