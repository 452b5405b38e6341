// Stands in for two headers that are still being written.
#pragma once

#include "ir/Error.h"
#include "passes/spill/Spill.h"

namespace mcr {

inline void noFrameLowering(Function& fn, const Target&) { refuse(fn.where, "frames cannot be lowered yet"); }

} // namespace mcr
