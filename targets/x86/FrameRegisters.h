#pragma once

#include "x86/X86Target.h"

namespace mcr::x86 {

/// The registers that a function's frame takes from the allocator. Allocation does not change them.
struct FrameRegisters {
  bool reservesFramePointer = false;
  PhysReg basePointer = PhysReg::None;
};

FrameRegisters frameRegisters(const Function& fn, const X86Target& target);

} // namespace mcr::x86
