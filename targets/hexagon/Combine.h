#pragma once

#include "target/Target.h"

namespace mcr::hexagon {

/// Merges transfers into the two halves of a register pair into one instruction.
void formCombines(Function& fn, const Target& target);

} // namespace mcr::hexagon
