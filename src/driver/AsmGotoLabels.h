#pragma once

#include "target/Target.h"

namespace mcr {

/// llc forgets, on reading MIR, that the targets of `asm goto` need labels, and then fails to assemble. This gives
/// each target a label that starts with `prefix`, and writes that into the assembly. It must come last, as the
/// label no longer follows its edge.
void nameAsmGotoTargets(Function& fn, const Description& description, std::string_view prefix);

} // namespace mcr
