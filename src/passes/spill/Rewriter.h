// Carries out a plan: the part of allocation that all allocators share.
#pragma once

#include "passes/spill/Plan.h"

namespace mcr::spill {

/// Replaces the virtual registers and inserts all copies, loads and stores. Leaves `problem` out of date, the
/// liveness flags stale, and the scratch registers of spill code virtual.
void rewrite(Problem& problem, const Plan& plan);

} // namespace mcr::spill
