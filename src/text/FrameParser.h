#pragma once

#include "text/Fields.h"
#include "text/KeptText.h"
#include "text/Scope.h"

namespace mcr {

/// Reads `fixedStack:`, `stack:` and `frameInfo:`. The save points hold tickets of the scope.
void readFrame(Fields& keys, Scope& scope, KeptText& kept);

/// A scalar that is one physical register.
PhysReg readRegister(const YamlNode& node, const Scope& scope);
/// A scalar that is one block; gives a ticket of the scope.
BlockId readBlockTicket(const YamlNode& node, Scope& scope);

} // namespace mcr
