// The global allocator's second half: which register each resident value gets.
#pragma once

#include "passes/spill/Plan.h"
#include "passes/spill/Residency.h"

namespace mcr::spill {

Plan colour(const Problem& problem, const Residency& residency, bool fold);

} // namespace mcr::spill
