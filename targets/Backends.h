#pragma once

#include "target/Backend.h"

namespace mcr {

/// The back ends that `targets/CMakeLists.txt` lists.
std::span<const Backend* const> allBackends();

} // namespace mcr
