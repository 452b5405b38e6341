#pragma once

#include "target/Target.h"

namespace mcr {

struct FrameOptions {
  /// Where the target can, saves each register and builds the frame only on the paths that need them.
  bool shrinkWrap = true;
};

/// Lays out the frame of an allocated function, adds prologues and epilogues, and removes frame indices and
/// call-frame pseudos.
void lowerFrame(Function& fn, const Target& target, const FrameOptions& options);

} // namespace mcr
