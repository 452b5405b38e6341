// Puts the chosen registers into instructions.
#pragma once

#include "passes/spill/StepChoice.h"

namespace mcr::spill {

/// Whether an operand that names a part of `whole` must also say what becomes of the rest.
bool namesWholeWithPart(const Target& target, PhysReg whole);

/// Gives each virtual operand of a step's instruction its physical register.
void substitute(Instr& instr, const Problem& problem, const StepChoice& chosen);

/// For a copy of a register to itself: false if it can simply go, true if it has become a `KILL` that still
/// says something about liveness. Any other instruction, and a write to a reserved register, is needed as it
/// is.
bool isNeeded(Instr& instr, const Problem& problem);

} // namespace mcr::spill
