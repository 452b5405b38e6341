// The global allocator's second half: which register each resident value gets.
#pragma once

#include "passes/spill/Plan.h"
#include "passes/spill/Residency.h"

namespace mcr::spill {

/// `effort` is that of `recolour`.
Plan colour(const Problem& problem, const Residency& residency, bool fold, unsigned effort);

} // namespace mcr::spill
