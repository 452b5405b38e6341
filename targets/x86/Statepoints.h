// The values that a statepoint shows to the runtime while its callee runs.
#pragma once

#include "target/Target.h"

namespace mcr::x86 {

inline constexpr std::string_view kStatepointPassName = "statepoints";

/// Moves those that are in virtual registers to the stack, and reloads the ones that a collector may move.
void lowerStatepoints(Function& fn, const Target& target);

/// Refuses a statepoint that records a register which its call overwrites.
void requireRecordsSurvive(const Function& fn, const Description& description, const Instr& statepoint);

} // namespace mcr::x86
