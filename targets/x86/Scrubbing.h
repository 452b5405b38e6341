// The attribute `zero-call-used-regs`, by which a function leaves nothing behind in the caller-saved
// registers.
#pragma once

#include "x86/X86Target.h"

namespace mcr::x86 {

bool asksForScrubbing(const Function& fn);

/// The whole registers to clear, wherever they hold no result or argument. `st0` stands for the x87's.
std::vector<PhysReg> registersToScrub(const Function& fn, const X86Target& target);

/// `live` holds what `exit` reads.
void emitScrubbing(Emitter& emit, std::span<const PhysReg> regs, const Instr& exit, const UnitSet& live);

} // namespace mcr::x86
