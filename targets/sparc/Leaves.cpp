#include "Leaves.h"

#include "sparc/Tables.h"

#include <algorithm>

namespace mcr::sparc {
namespace {

constexpr bool isWithin(PhysReg reg, PhysReg first, PhysReg last) { return reg >= first && reg <= last; }

PhysReg inCaller(PhysReg reg) {
  if (isWithin(reg, reg::I0, reg::I7))
    return static_cast<PhysReg>(index(reg) - index(reg::I0) + index(reg::O0));
  if (isWithin(reg, reg::I0_I1, reg::I6_I7))
    return static_cast<PhysReg>(index(reg) - index(reg::I0_I1) + index(reg::O0_O1));
  return reg;
}

bool needsOwnWindow(PhysReg reg, const RegSet& reserved) {
  // A direct tail call keeps the return address in g1.
  return isWithin(reg, reg::L0, reg::O7) || isWithin(reg, reg::L0_L1, reg::O6_O7) || reg == reg::I7 ||
         reg == reg::G1 || (inCaller(reg) != reg && reserved.contains(inCaller(reg)));
}

} // namespace

bool canShareWindow(const Function& fn, const RegSet& reserved) {
  const Frame& frame = fn.frame;
  const auto isLocal = [](const FrameObject& object) { return !object.isFixed && !object.isRemoved; };
  if (frame.hasCalls || frame.adjustsStack || frame.isFrameAddressTaken ||
      fn.declaration.attribute("frame-pointer") == "all" || std::ranges::any_of(frame.objects, isLocal))
    return false;
  for (const Block& block : fn.blocks)
    for (const Instr& instr : block.instrs) {
      if (instr.isInlineAsm())
        return false;
      for (const Operand& operand : instr.operands())
        if (operand.isPhysical() && !instr.isDebug() && needsOwnWindow(operand.phys(), reserved))
          return false;
    }
  return true;
}

void useCallersNames(Function& fn) {
  for (FunctionLiveIn& liveIn : fn.liveIns)
    liveIn.reg = inCaller(liveIn.reg);
  for (Block& block : fn.blocks) {
    for (LiveIn& liveIn : block.liveIns)
      liveIn.reg = inCaller(liveIn.reg);
    for (Instr& instr : block.instrs)
      for (Operand& operand : instr.operands())
        if (operand.isPhysical())
          operand.setReg(inCaller(operand.phys()));
  }
}

} // namespace mcr::sparc
