#pragma once

#include "check/BlockMatch.h"

namespace mcr::check {

/// Fails unless the output keeps every instruction that does more than move values, and each reads the values
/// that it read before. If `isAllocated`, the output's registers must be physical and fit their operands.
void checkValues(const Comparison& comparison, const BlockMatch& blocks, bool isAllocated);

} // namespace mcr::check
