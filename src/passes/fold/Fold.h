#pragma once

#include "target/Target.h"

namespace mcr {

/// Merges reloads and spill stores into the instructions beside them, and serves from a register what is read
/// from a slot whose value that register still holds. Registers must be physical.
void foldMemoryOperands(Function& fn, const Target& target);

} // namespace mcr
