// What can be dropped or bypassed while each register still has one definition.
#pragma once

#include "target/Target.h"

namespace mcr::ssa {

/// Refuses malformed PHIs and sub-register instructions; marks reads of undefined values `undef`; makes
/// readers of a copied reserved register read the register; and removes copies, PHIs and the like that
/// nothing needs. The debug number of such an instruction passes to a `DBG_PHI`.
void simplify(Function& fn, const Target& target, const RegSet& reserved);

} // namespace mcr::ssa
