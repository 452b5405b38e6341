#pragma once

#include "target/Target.h"

namespace mcr::spill {

/// Makes each tied use name its definition's register, by a copy before the instruction, and refuses what
/// only SSA form may hold. Returns the classes of the virtual registers in use, the most used first.
std::vector<RegClassId> satisfyTies(Function& fn, const Description& description);

} // namespace mcr::spill
