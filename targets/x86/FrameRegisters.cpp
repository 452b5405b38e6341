#include "x86/FrameRegisters.h"

namespace mcr::x86 {

FrameRegisters frameRegisters(const Function& fn, const X86Target& target) {
  const Frame& frame = fn.frame;
  const Declaration& declaration = fn.declaration;
  const std::string_view policy = declaration.attribute("frame-pointer").value_or("none");
  const bool realigns = (frame.maxAlignment > target.stackAlignment || declaration.has("stackrealign") ||
                         declaration.has("alignstack")) &&
                        !declaration.has("no-realign-stack");
  const bool movesStack = frame.hasVariableSizedObjects() || frame.hasOpaqueSPAdjustment;
  return {.reservesFramePointer = policy != "none" || realigns || movesStack || frame.isFrameAddressTaken ||
                                  frame.hasStackMap || frame.hasPatchPoint || fn.callsUnwindInit ||
                                  fn.callsEhReturn,
          .basePointer = !(realigns && movesStack) ? PhysReg::None
                         : target.is64Bit          ? reg::RBX
                                                   : reg::ESI};
}

} // namespace mcr::x86
