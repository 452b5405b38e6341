// From PHIs to moves on edges.
#pragma once

#include "analysis/EdgeCode.h"
#include "passes/ssa/Part.h"

namespace mcr::ssa {

/// Takes the inputs out of each PHI, which stays only to mark where its result is defined. The moves come
/// grouped by PHI. Inputs that should not wait for their edge are copied at the end of their block.
std::vector<EdgeMove> extractPhiInputs(Function& fn, const Description& description, const FlowGraph& flow,
                                       const EdgeCode& edges);

} // namespace mcr::ssa
