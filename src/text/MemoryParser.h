#pragma once

#include "text/Scope.h"

namespace mcr {

/// Reads one of the parenthesised items that follow `::`.
MemOperand readMemOperand(Cursor& in, Scope& scope);

} // namespace mcr
