// Steps that several back ends take in `FrameLowering::plan`.
#pragma once

#include "target/FrameLowering.h"

namespace mcr {

/// Moves the emergency slots into a row upward from `offset`. In a realigned frame, the gap that alignment
/// leaves below the locals could else put them out of reach.
void placeEmergencySlots(FrameLowering& frame, std::int64_t offset);

void requireFrameUnder2GiB(const Function& fn, std::int64_t depth);

} // namespace mcr
