#include "Hazards.h"

#include <llvm/TargetParser/Triple.h>

namespace mcr::cc {
namespace {

struct Hazard {
  llvm::StringLiteral sign, cause;
};

constexpr Hazard kInCode[] = {
    {" EH_LABEL <mcsymbol", "it has landing pads, which llc cannot read back from MIR"},
    {" LOCAL_ESCAPE <mcsymbol", "it has escaped locals, which llc cannot read back from MIR"},
    {"-instr-symbol <mcsymbol", "it has labelled instructions, which llc cannot read back from MIR"},
    {"target-flags(<unknown>)", "it has operand flags that llc cannot read back from MIR"},
    {"isTargetSpecific: true", "it has constants that llc cannot read back from MIR"},
};

constexpr Hazard kInAttributes[] = {
    {"+lvi-load-hardening", "llc hardens loads in a pass that mcrewrite replaces"},
    {"\"split-stack\"", "llc splits stacks in a pass that mcrewrite replaces"},
};

/// The embedded IR and the functions that follow it.
std::pair<llvm::StringRef, llvm::StringRef> splitDocuments(llvm::StringRef mir) {
  return mir.split("\n...\n");
}

/// From the first group of function attributes on, so that string constants are left out.
llvm::StringRef attributeGroups(llvm::StringRef mir) {
  const llvm::StringRef ir = splitDocuments(mir).first;
  return ir.substr(ir.find("\n  attributes #"));
}

} // namespace

std::string findHazard(const Translation& translation) {
  const llvm::Triple triple(translation.triple);
  if (!triple.isOSBinFormatELF())
    return "only ELF targets are supported";
  if (triple.isMIPS() && translation.relocationModel != "static")
    return "llc drops the set-up of $gp when it reads position-independent MIPS code back from MIR";
  return "";
}

std::string findHazard(const Translation& translation, std::string_view mir) {
  for (const Hazard& hazard : kInCode)
    if (splitDocuments(mir).second.contains(hazard.sign))
      return hazard.cause.str();
  for (const Hazard& hazard : kInAttributes)
    if (attributeGroups(mir).contains(hazard.sign))
      return hazard.cause.str();
  // Elsewhere the features also set the object's header, so llc needs `-mattr`.
  if (!llvm::Triple(translation.triple).isX86() && !translation.features.empty() && !hasUniformFeatures(mir))
    return "its functions differ in target features";
  return "";
}

bool hasUniformFeatures(std::string_view mir) {
  constexpr llvm::StringLiteral kKey = "\"target-features\"=\"";
  llvm::StringRef rest = attributeGroups(mir).split(kKey).second;
  const llvm::StringRef first = rest.split('"').first;
  for (; !rest.empty(); rest = rest.split(kKey).second)
    if (rest.split('"').first != first)
      return false;
  return true;
}

} // namespace mcr::cc
