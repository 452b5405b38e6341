// Last touches to a finished function, for what llc prints but does not survive reading.
#pragma once

#include "target/Target.h"

namespace mcr {

/// llc forgets, on reading MIR, that the targets of `asm goto` need labels, and then fails to assemble. This
/// gives each target a label that starts with `prefix`, and writes that into the assembly. It must come last,
/// as the label no longer follows its edge.
void nameAsmGotoTargets(Function& fn, const Description& description, std::string_view prefix);

/// llc cannot parse `nomerge`. This puts a merge fence after each instruction that has it, in its place.
void replaceNoMergeFlags(Function& fn, const Description& description);

} // namespace mcr
