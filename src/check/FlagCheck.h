#pragma once

#include "check/BlockMatch.h"

namespace mcr::check {

/// Fails if a physical register is read after a kill flag, a dead flag or a block's live-ins have given it
/// up. A missing kill or dead flag is harmless, and passes. Nothing is asked of an output whose input already
/// had such a fault.
void checkLivenessFlags(const Comparison& comparison, const BlockMatch& blocks);

/// Passes rely on the input's flags. Where a check has failed, this blames one that is false, and if asked a
/// missing live-in.
void refuseFalseFlags(const Function& input, const Description& description, const RegSet& reserved,
                      bool checksLiveIns);
/// Likewise for a live-in that a predecessor does not supply.
void refuseFalseLiveIns(const Function& input, const Description& description, const RegSet& reserved);

} // namespace mcr::check
