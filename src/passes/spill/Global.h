#pragma once

#include "passes/spill/Plan.h"

namespace mcr::spill {

/// Decides by frequency where each value is in memory, then which register it has elsewhere. From effort 3 it
/// tries several tactics and keeps the cheapest plan.
Plan planGlobal(const Problem& problem, unsigned effort, bool fold);

} // namespace mcr::spill
