#pragma once

#include "target/Target.h"

namespace mcr::x86 {

inline constexpr std::string_view kX87PassName = "x87";

/// Replaces the flat registers `$fp0` to `$fp7` by positions on the x87 stack, and the instructions that name
/// them by real ones. It checks its own result.
void stackifyX87(Function& fn, const Target& target);

} // namespace mcr::x86
