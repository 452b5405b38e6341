#include "x86/X86Target.h"

#include "ir/Error.h"
#include "target/StackAlignment.h"
#include "x86/Statepoints.h"
#include "x86/Variants.h"
#include "x86/X87.h"

#include <llvm/TargetParser/Triple.h>

namespace mcr::x86 {
namespace {

const Description& descriptionFor(const llvm::Triple& triple) {
  if (!triple.isArch64Bit())
    return mode::bits32;
  return triple.isX32() ? mode::x32 : mode::bits64;
}

/// The feature that an instruction belongs to, if it is one that the passes do not model.
std::string_view unsupportedFeature(Opcode opcode) {
  switch (opcode) {
  case op::PREALLOCATED_SETUP:
  case op::PREALLOCATED_ARG: return "preallocated arguments";
  case op::CATCHRET:
  case op::CLEANUPRET: return "Windows exception funclets";
  case op::PLDTILECFGV: return "AMX tiles";
  default: return {};
  }
}

} // namespace

X86Target::X86Target(const TargetSpec& spec, const FeatureSet& features)
    : Target(descriptionFor(llvm::Triple(spec.triple))), is64Bit(&description != &mode::bits32),
      isLp64(&description == &mode::bits64), features_(features) {
  const llvm::Triple triple(spec.triple);
  isWindows = triple.isOSWindows() || triple.isUEFI();
  isDarwin = triple.isOSDarwin();
  stackAlignment = is64Bit || isDarwin || triple.isOSLinux() || triple.isOSKFreeBSD() ? 16 : 4;
  stackAlignment = std::max(stackAlignmentOverride(spec).value_or(stackAlignment), is64Bit ? 8U : 4U);
  findFixedRegisters();
  semantics_ = makeSemantics(*this);
}

void X86Target::requireSupported(const Function& fn) const {
  if (isWindows && is64Bit && fn.declaration.needsUnwindInfo())
    refuse(fn.where, "Windows unwinding is not supported");
  bool hasTiles = false;
  for (const VRegInfo& vreg : fn.vregs)
    hasTiles |= vreg.regClass == rc::TILE;
  for (const BlockId block : fn.layout)
    for (const Instr& instr : fn.blocks[block].instrs) {
      std::string_view feature = unsupportedFeature(instr.opcode);
      if (hasTiles)
        for (const Operand& operand : instr.operands())
          if (operand.isVirtual() && fn.vregs[operand.virt()].regClass == rc::TILE)
            feature = "AMX tiles";
      if (!feature.empty())
        refuse(instr.where(), std::string(feature) + " are not supported");
    }
}

void X86Target::variants(const Instr& instr, std::vector<Variant>& out) const {
  appendVariants(description, is64Bit, instr, out);
}

std::span<const TargetPass> X86Target::passes() const {
  static constexpr TargetPass kPasses[] = {
      {kStatepointPassName, TargetPass::Stage::BeforeSpill, lowerStatepoints},
      {kX87PassName, TargetPass::Stage::BeforeFrame, stackifyX87}};
  return kPasses;
}

} // namespace mcr::x86
