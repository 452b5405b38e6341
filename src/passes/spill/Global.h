#pragma once

#include "passes/spill/Plan.h"
#include "passes/spill/Residency.h"

namespace mcr::spill {

/// Decides by frequency where each value is in memory. From effort 3 it tries several tactics and keeps the
/// cheapest result.
Residency bestResidency(const Problem& problem, unsigned effort, bool fold);
/// Decides which register each value has elsewhere.
Plan planGlobal(const Problem& problem, const Residency& residency, unsigned effort, bool fold);

} // namespace mcr::spill
