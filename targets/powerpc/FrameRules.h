#pragma once

#include "Subtarget.h"

namespace mcr::powerpc {

/// The registers that a function sets aside, each none if it has no need. llc decides alike when it reads the
/// result, and allocation changes nothing here.
struct FrameRules {
  FrameRules(const Function& fn, const Subtarget& subtarget);

  bool realigns() const { return basePointer != PhysReg::None; }
  /// What the placeholders `$fp`, `$bp` and their 64-bit forms stand for, as {placeholder, register}.
  std::vector<std::pair<PhysReg, PhysReg>> placeholders() const;

  /// Where the stack pointer stands after the prologue.
  PhysReg framePointer = PhysReg::None;
  /// In a realigned frame, where it stood on entry.
  PhysReg basePointer = PhysReg::None;
  PhysReg picBase = PhysReg::None;
  /// Also set while it is not yet certain that the function makes no calls.
  bool reservesFramePointer = false;
};

inline constexpr unsigned kFramePointerNumber = 31;

} // namespace mcr::powerpc
