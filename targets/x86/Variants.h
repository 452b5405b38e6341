// Other forms of x86's two-address instructions.
#pragma once

#include "target/Target.h"

namespace mcr::x86 {

/// Additions and small shifts become `LEA`, conditional moves test the opposite condition, and fused
/// multiply-adds change the order of their sources.
void appendVariants(const Description& description, bool is64Bit, const Instr& instr,
                    std::vector<Variant>& out);

} // namespace mcr::x86
