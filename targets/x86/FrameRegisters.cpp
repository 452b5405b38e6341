#include "x86/FrameRegisters.h"

#include "target/Attributes.h"
#include "target/FrameRequests.h"

namespace mcr::x86 {
namespace {

bool cannotDoWithoutFramePointer(const Function& fn, const FrameRegisters& registers) {
  const Frame& frame = fn.frame;
  return registers.realigns || registers.isDynamic || frame.isFrameAddressTaken || frame.hasStackMap ||
         frame.hasPatchPoint || fn.callsUnwindInit || fn.callsEhReturn;
}

} // namespace

FrameRegisters frameRegisters(const Function& fn, const X86Target& target) {
  FrameRegisters registers;
  registers.realigns = asksForRealignment(fn, target.stackAlignment);
  registers.isDynamic = fn.frame.hasOpaqueSPAdjustment || fn.frame.hasVariableSizedObjects();
  registers.reservesFramePointer =
      framePointerPolicy(fn) != "none" || cannotDoWithoutFramePointer(fn, registers);
  if (registers.realigns && registers.isDynamic)
    registers.basePointer = target.is64Bit ? reg::RBX : reg::ESI;
  return registers;
}

bool isInterruptHandler(const Function& fn) {
  const std::string_view convention = fn.declaration.callingConvention;
  return convention == "x86_intrcc" || convention == "cc83" || convention == "cc 83";
}

bool padsErrorCode(const Function& fn, const X86Target& target) {
  if (!target.is64Bit || !isInterruptHandler(fn))
    return false;
  std::string_view parameters = fn.declaration.parameters;
  takeParameter(parameters);
  return !parameters.empty();
}

bool setsUpFramePointer(const Function& fn, const FrameRegisters& registers) {
  return asksForFramePointer(fn) || cannotDoWithoutFramePointer(fn, registers);
}

} // namespace mcr::x86
