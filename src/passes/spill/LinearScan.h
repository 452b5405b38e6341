#pragma once

#include "passes/spill/Plan.h"

namespace mcr::spill {

/// Gives whole-function intervals registers in the order of their starts. The caller sets the policy.
Plan planLinearScan(const Problem& problem, bool fold);

} // namespace mcr::spill
