// Checks a function before it is rewritten, and each rewrite against its input.
#pragma once

#include "check/RegisterLayout.h"

namespace mcr {

/// Refuses, with an `InputError`, a function that breaks a rule on which the passes rely.
void verifyInput(const Function& fn, const Target& target);

/// For an input whose result the checker has rejected: refuses it if it has a form that explains that.
void refuseOddities(const Function& fn, const Target& target);

/// The stretches of the pipeline that are checked, each in one piece.
enum class Rewrite : std::uint8_t {
  SsaLowering,
  Allocation, ///< Allocation, folding, or both.
  Frame,
  Transfers, ///< Merging and moving register transfers and constants within their blocks.
};

/// Numbers the origins of the function's instructions, forgets the claims of earlier passes, and returns the
/// snapshot to check against.
Function beginRewrite(Function& fn);

/// Throws an `InternalError` unless `after` does what `before` did. Neither's code is changed, but the
/// target's hooks may allocate in `after`. `layout` is of the target's description, and may have served other
/// functions.
void checkRewrite(Rewrite rewrite, const Function& before, Function& after, const Target& target,
                  check::RegisterLayout& layout);

} // namespace mcr
