#pragma once

#include "passes/spill/Palette.h"

namespace mcr::spill {

/// Removes copies from a finished colouring by changing registers. `effort` bounds the work for each range.
void recolour(const Problem& problem, Palette& palette, unsigned effort);

} // namespace mcr::spill
