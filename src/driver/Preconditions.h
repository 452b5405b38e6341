// What the passes cannot take, refused by name.
#pragma once

#include "driver/Pipeline.h"

namespace mcr {

/// Before the first pass that changes a function.
void requireRewritable(const Function& fn, const Target& target);

void requireReadyFor(const Pass& pass, const Function& fn, const Description& description);

} // namespace mcr
