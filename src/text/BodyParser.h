#pragma once

#include "text/LinePatterns.h"
#include "text/Scope.h"

namespace mcr {

/// Reads the blocks under `body:` into the scope's function. Their ids follow their order.
void readBody(Cursor in, Scope& scope, LinePatterns& patterns);

} // namespace mcr
