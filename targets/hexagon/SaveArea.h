// Under musl, a variadic function stores the argument registers that no parameter names, and `va_arg` reads
// on from there into the unnamed stack arguments. To make the two adjacent, the named ones move down:
//
//   on entry                 | named stack arguments | unnamed stack arguments
//   afterwards   | named stack arguments | save area | unnamed stack arguments
#pragma once

#include "ir/Function.h"

namespace mcr::hexagon {

struct SaveArea {
  std::int64_t namedBytes; ///< The stack arguments below it.
  std::int64_t bytes;      ///< 8, 16 or 24: the last two, four or six of r0 to r5.
};

/// Recovers the area from the fixed objects, in a function that follows musl's convention. Nothing if there
/// is none, or nothing can read it.
std::optional<SaveArea> findSaveArea(const Function& fn);

} // namespace mcr::hexagon
