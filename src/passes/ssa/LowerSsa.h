// Leaving SSA form.
#pragma once

#include "target/Target.h"

namespace mcr {

/// Whether the function claims to be in SSA form, or holds something that `lowerSsa` is there to remove.
bool needsSsaLowering(const Function& fn);

/// Replaces `PHI`, `REG_SEQUENCE`, `INSERT_SUBREG` and `EXTRACT_SUBREG` by copies, gives tied operands one
/// register, and merges the registers of as many copies as it can.
void lowerSsa(Function& fn, const Target& target);

} // namespace mcr
