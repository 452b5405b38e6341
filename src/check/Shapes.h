#pragma once

#include "target/Target.h"

namespace mcr {

/// All of `verifyInput` but the search for definitions.
void verifyShapes(const Function& fn, const Target& target);

} // namespace mcr
