// Tells whether a stretch of generated code is valid and can be allocated, by finding registers for each of
// its instructions on the assumption that all other values are in memory.
#pragma once

#include "Classes.h"
#include "Draft.h"

namespace mcr::generate {

/// `defined` holds the units that have a value, and is advanced over the lines. False if a line reads a
/// register that has none, or overwrites one of the `kept` units.
bool followDefinitions(std::span<const Line> lines, const Draft& draft, const Description& description,
                       const UnitSet& kept, UnitSet& defined);

/// Whether each line's values find registers beside the physical ones that are live there.
bool canBeAllocated(std::span<const Line> lines, const Draft& draft, const Profile& profile, UnitSet liveOut);

} // namespace mcr::generate
