#pragma once

#include "target/Target.h"

namespace mcr::powerpc {

inline constexpr std::string_view kWidenPassName = "widen";

/// Gives a 64-bit class to each 32-bit value whose register's upper half is read after all.
void widenWords(Function& fn, const Target& target);

} // namespace mcr::powerpc
