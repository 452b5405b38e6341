#pragma once

#include "ir/Function.h"

namespace mcr {

/// How far apart the function wants its stack touched: `stack-probe-size`, or a page.
std::int64_t stackProbeInterval(const Function& fn);

/// Prologues touch the stack in straight-line code. Refuses a frame for which that would be too long, and a
/// `stride` that is not positive.
void requireUnrolledProbes(const Function& fn, std::int64_t depth, std::int64_t stride);

} // namespace mcr
