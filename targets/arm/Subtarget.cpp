#include "Subtarget.h"

#include "target/Features.h"

#include <llvm/TargetParser/ARMTargetParser.h>
#include <llvm/TargetParser/Triple.h>

namespace mcr::arm {
namespace {

std::uint32_t stackAlignmentOf(const llvm::Triple& triple) {
  const llvm::StringRef abi = llvm::ARM::computeDefaultTargetABI(triple);
  if (abi == "aapcs16")
    return 16;
  return abi.starts_with("aapcs") ? 8 : 4;
}

} // namespace

Subtarget::Subtarget(const TargetSpec& spec) : features(resolveFeatures(mode::arm, spec)) {
  const llvm::Triple triple(spec.triple);
  isBigEndian = !triple.isLittleEndian();
  isDarwin = triple.isOSDarwin();
  isWindows = triple.isOSWindows();
  stackAlignment = stackAlignmentOf(triple);
  reservesR9 = has(feature::reserve_r9) || (triple.isOSBinFormatMachO() && !has(feature::v6));
  if (has(feature::thumb_mode))
    instrSet = has(feature::thumb2) ? InstrSet::Thumb2 : InstrSet::Thumb1;
  if (isDarwin || (instrSet != InstrSet::Arm && !isWindows && !has(feature::aapcs_frame_chain)))
    framePointer = reg::R7;
}

} // namespace mcr::arm
