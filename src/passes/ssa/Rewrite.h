// Making the code agree with the groups. Operands keep their own names until the last step.
#pragma once

#include "passes/ssa/Coalesce.h"

namespace mcr::ssa {

/// Closes the ties that are still open with copies, removes the PHIs, and withdraws debug operands whose
/// value has been overwritten. Every virtual definition, whole or not, gets `undef` if no other lane of its
/// group lives through it.
void settleBlocks(const Context& context);

/// Puts the moves that are still needed on their edges, in an order that overwrites no source.
void settleEdges(const Context& context);

/// Recomputes cheap constants in place of copying them. Returns which registers that leaves unread.
IdVector<VReg, std::uint8_t> recomputeConstants(const Context& context);

/// Names each group's register everywhere, and drops the copies that do nothing and the definitions of
/// `unread`.
void rename(const Context& context, const IdVector<VReg, std::uint8_t>& unread);

} // namespace mcr::ssa
