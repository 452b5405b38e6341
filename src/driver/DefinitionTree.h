#pragma once

#include "ir/Function.h"
#include "target/Description.h"

#include <string>

namespace mcr {

/// The instructions that compute `value`, a virtual register as MIR spells it, one on a line and depth first.
/// Empty if nothing in the function defines it.
std::string printDefinitionTree(const Function& fn, const Description& description, std::string_view value);

} // namespace mcr
