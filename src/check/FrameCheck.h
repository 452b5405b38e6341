#pragma once

#include "check/BlockMatch.h"

namespace mcr::check {

/// Fails unless the output is the input with a sound frame: references reach their objects, added code
/// destroys nothing that is needed, and every exit restores what the caller relies on. Adds the registers
/// that the frame has reserved to those of `comparison`.
void checkFrame(Comparison& comparison, const BlockMatch& blocks);

} // namespace mcr::check
