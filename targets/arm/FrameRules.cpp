#include "FrameRules.h"

#include "target/AnyInstr.h"
#include "target/Attributes.h"
#include "target/FrameRequests.h"

#include <algorithm>

namespace mcr::arm {
namespace {

bool names(const Function& fn, PhysReg reg) {
  const auto overlaps = [&](const Operand& operand) {
    return operand.isPhysical() && mode::arm.overlap(operand.phys(), reg);
  };
  return anyInstr(fn, [&](const Instr& instr) {
    return !instr.isDebug() && std::ranges::any_of(instr.operands(), overlaps);
  });
}

} // namespace

FrameRules::FrameRules(const Function& fn, const Subtarget& subtarget) {
  const bool hasAlloca = fn.frame.hasVariableSizedObjects();
  const std::string_view policy = framePointerPolicy(fn);
  // Half of what a word access can reach from the stack pointer.
  const std::int64_t callFrameLimit = subtarget.isThumb1() ? 510 : 2047;
  // Thumb-2 reaches only 255 bytes below the frame pointer.
  constexpr std::int64_t kThumb2LocalsLimit = 128;

  realigns = asksForRealignment(fn, subtarget.stackAlignment);
  reservesCallFrame = !hasAlloca && largestCallFrame(fn, mode::arm) < callFrameLimit;
  const bool isAskedFor = asksForFramePointer(fn);
  chainsFrames = isAskedFor || (policy != "none" && policy != "non-leaf-no-reserve");
  hasFramePointer = isAskedFor || realigns || hasAlloca || fn.frame.isFrameAddressTaken;
  addsFramePointer = !hasFramePointer && !reservesCallFrame && !names(fn, subtarget.framePointer);
  hasFramePointer |= addsFramePointer;
  reservesFramePointer = hasFramePointer || chainsFrames;
  hasBasePointer =
      (!reservesCallFrame && (realigns || subtarget.isThumb1())) ||
      (subtarget.instrSet == InstrSet::Thumb2 && hasAlloca && fn.frame.localFrameSize >= kThumb2LocalsLimit);
}

std::int64_t argumentSaveArea(const Function& fn) {
  constexpr std::int64_t kArgumentRegisterBytes = 16;
  std::int64_t bytes = 0;
  for (const FrameObject& object : fn.frame.objects)
    if (object.isFixed && object.kind != FrameObjectKind::SpillSlot && object.offset < 0 &&
        object.offset >= -kArgumentRegisterBytes)
      bytes = std::max(bytes, -object.offset);
  return (bytes + 3) & -4;
}

} // namespace mcr::arm
