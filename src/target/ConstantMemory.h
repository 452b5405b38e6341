#pragma once

#include "ir/Function.h"

namespace mcr {

/// Whether the memory operands say that the instruction only reads, and what nothing in the function writes.
bool readsOnlyConstantMemory(const Function& fn, const Instr& instr);

} // namespace mcr
