#pragma once

#include "target/FrameLowering.h"

namespace mcr::frame {

/// Replaces a debug instruction's frame indices by a base register, and an offset in its expression.
/// `bodyDepth` is the depth at which locals are in use.
void resolveDebugAddresses(Instr& instr, const FrameLowering& hooks, const FramePoint& point,
                           std::int64_t bodyDepth);

} // namespace mcr::frame
