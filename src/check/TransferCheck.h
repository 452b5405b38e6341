#pragma once

#include "check/BlockMatch.h"

namespace mcr::check {

/// Fails unless each block differs from its input only in its register transfers and constants, every other
/// instruction reads what it read before, and the block leaves the same in every register.
void checkTransfers(const Comparison& comparison, const BlockMatch& blocks);

} // namespace mcr::check
