// Which registers a function's frame needs. llc decides the same again when it reads the output, for its
// verifier and its unwind tables, so these answers follow its rules. Allocation changes none of them.
#pragma once

#include "Subtarget.h"
#include "ir/Function.h"

namespace mcr::arm {

inline constexpr PhysReg kBasePointer = reg::R6;

struct FrameRules {
  FrameRules(const Function& fn, const Subtarget& subtarget);

  bool realigns = false;
  /// Room for outgoing arguments is part of the frame, so that the stack pointer stays put around calls.
  bool reservesCallFrame = true;
  bool hasFramePointer = false;
  /// Where llc would have none. Its unwind tables cannot follow a stack pointer that moves around calls.
  bool addsFramePointer = false;
  /// Whether it is kept from allocation, as a leaf's may be without being set up.
  bool reservesFramePointer = false;
  /// Debuggers walk the chain of saved frame pointers, so the link register must lie next to each.
  bool chainsFrames = false;
  bool hasBasePointer = false;
};

/// The bytes below the incoming arguments into which the function stores argument registers, so that a
/// variadic list or a structure passed partly in registers is whole in memory.
std::int64_t argumentSaveArea(const Function& fn);

} // namespace mcr::arm
