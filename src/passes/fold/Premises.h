// What folding relies on in its input, which a person may have written.
#pragma once

#include "target/Target.h"

namespace mcr::fold {

/// Flags the spill slots that only plain and folded accesses name, each within the slot's bounds.
IdVector<FrameId, std::uint8_t> findPrivateSlots(Function& fn, const Target& target);

/// Clears the kill flags of registers that are read again.
void dropFalseKills(const Function& fn, Block& block, const Description& description, const RegSet& reserved);

} // namespace mcr::fold
