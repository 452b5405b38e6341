// From sub-register instructions and ties to copies.
#pragma once

#include "target/Target.h"

namespace mcr::ssa {

/// Turns `REG_SEQUENCE`, `INSERT_SUBREG`, `EXTRACT_SUBREG` and `SUBREG_TO_REG` into copies, and copies each
/// tied source to its result. A tie that another form of the instruction might spare is left as it is.
void expandToCopies(Function& fn, const Target& target);

} // namespace mcr::ssa
