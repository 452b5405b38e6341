#pragma once

#include "target/Target.h"

namespace mcr::spill {

/// A value holds its whole register while any lane of it is live. So a pair whose halves are used apart in
/// hot code, and together only in cold code, becomes two values that are copied together where needed.
void splitPairs(Function& fn, const Target& target);

} // namespace mcr::spill
