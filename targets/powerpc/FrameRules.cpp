#include "FrameRules.h"

#include "target/Attributes.h"
#include "target/FrameRequests.h"

#include <algorithm>

namespace mcr::powerpc {
namespace {

/// Calls through the procedure linkage table read the base without naming it.
bool setsUpPicBase(const Function& fn) {
  return !fn.layout.empty() && std::ranges::any_of(fn.blocks[fn.entry()].instrs, [](const Instr& instr) {
    return instr.opcode == op::MoveGOTtoLR || instr.opcode == op::MovePCtoLR;
  });
}

} // namespace

FrameRules::FrameRules(const Function& fn, const Subtarget& subtarget) {
  const Words& words = subtarget.words();
  const Frame& frame = fn.frame;
  if (!subtarget.is64Bit() && setsUpPicBase(fn))
    picBase = reg::R30;
  if (fn.declaration.has("naked"))
    return;
  if (asksForFramePointer(fn) || frame.hasVariableSizedObjects() || frame.hasStackMap ||
      frame.hasPatchPoint || fn.exposesReturnsTwice)
    framePointer = words.reg(kFramePointerNumber);
  reservesFramePointer = framePointer != PhysReg::None || framePointerPolicy(fn) != "none";
  if (asksForRealignment(fn, kStackAlignment))
    basePointer = words.reg(picBase == PhysReg::None ? 30 : 29);
}

std::vector<std::pair<PhysReg, PhysReg>> FrameRules::placeholders() const {
  const auto numbered = [](PhysReg first, unsigned number) {
    return static_cast<PhysReg>(index(first) + number);
  };
  const unsigned frame = framePointer != PhysReg::None ? kFramePointerNumber : 1;
  const unsigned base = realigns() ? mode::bits32.info(basePointer).encoding : frame;
  return {{reg::FP, numbered(reg::R0, frame)},
          {reg::FP8, numbered(reg::X0, frame)},
          {reg::BP, numbered(reg::R0, base)},
          {reg::BP8, numbered(reg::X0, base)}};
}

} // namespace mcr::powerpc
