// What llc may still write in a function after its frame is lowered. A call within one program needs no stub
// from the linker on x86.
#include "x86/X86Target.h"

#include <algorithm>

namespace mcr::x86 {
namespace {

/// These add calls or code of their own, with registers of llc's choice.
constexpr std::string_view kInstrumentingAttributes[] = {"fentry-call",
                                                         "function-instrument",
                                                         "xray-instruction-threshold",
                                                         "patchable-function",
                                                         "fn_ret_thunk_extern",
                                                         "patchable-function-entry",
                                                         "split-stack",
                                                         "naked"};
constexpr Feature kHardeningFeatures[] = {feature::lvi_cfi, feature::retpoline_indirect_calls,
                                          feature::retpoline_indirect_branches};

/// The expansions of these pick a scratch register.
bool expandsWithScratch(const Description& description, const Instr& instr) {
  if (instr.opcode == op::RET)
    return instr.numOperands != 0 && instr[0].isImm() && instr[0].imm() > 0xffff;
  if (instr.opcode == op::ICALL_BRANCH_FUNNEL || instr.opcode == op::PATCHPOINT)
    return true;
  const OpcodeInfo& info = description.info(instr.opcode);
  if (!info.has(OpcodeFlag::Return) || !info.has(OpcodeFlag::Call))
    return false;
  // A tail call that moves the stack pointer may do so by popping.
  return std::ranges::any_of(instr.operands(),
                             [](const Operand& operand) { return operand.isImm() && operand.imm() != 0; });
}

void insertUnits(const Description& description, RegClassId regClass, UnitSet& units) {
  for (const PhysReg reg : description.order(regClass))
    units.insertAll(description.units(reg));
}

} // namespace

std::optional<UnitSet> X86Target::hiddenClobbers(const Function& callee) const {
  // To break dependences, the late scheduler moves values into registers that the function never named.
  const std::optional<std::string_view> tuning = callee.declaration.attribute("tune-cpu");
  const FeatureInfo* tunedFor = tuning ? description.findCpu(*tuning) : nullptr;
  if ((tunedFor != nullptr ? tunedFor->implied : features_).contains(feature::post_ra_scheduler) ||
      features_.containsAny(kHardeningFeatures) ||
      std::ranges::any_of(kInstrumentingAttributes,
                          [&](std::string_view name) { return callee.declaration.has(name); }))
    return std::nullopt;

  UnitSet units;
  units.insertAll(description.units(reg::EFLAGS));
  // The x87 stack, which the MMX registers share, is empty across every call.
  for (const RegClassId regClass : {rc::RFP80, rc::RFP80_7, rc::VR64})
    insertUnits(description, regClass, units);
  // vzeroupper writes all vector registers.
  bool clobbersVectors = has(feature::avx);
  for (const BlockId block : callee.layout)
    for (const Instr& instr : callee.blocks[block].instrs) {
      if (expandsWithScratch(description, instr))
        return std::nullopt;
      for (const Operand& operand : instr.operands()) {
        if (!operand.isPhysical())
          continue;
        // Byte and word instructions are widened where the rest of the register is dead.
        if (operand.isDef())
          units.insertAll(description.units(footprint(operand.phys())));
        // An undefined read is given any idle register, which is zeroed to break the false dependence.
        else if (operand.isUndef() && description.contains(rc::VR128X, operand.phys()))
          clobbersVectors = true;
      }
    }
  if (clobbersVectors)
    insertUnits(description, rc::VR128X, units);
  return units;
}

} // namespace mcr::x86
