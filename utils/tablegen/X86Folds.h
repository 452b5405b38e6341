#pragma once

#include "target/FoldRule.h"

namespace mcr::tablegen {

class Probe;

/// The folds of x86 that change nothing but the opcode and the folded operands.
std::vector<FoldRule> probeX86Folds(Probe& probe);

} // namespace mcr::tablegen
