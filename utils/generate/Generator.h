#pragma once

#include "Classes.h"
#include "Draft.h"

namespace mcr::generate {

struct Shape {
  bool isSsa = false;
  /// Scales the numbers of blocks, instructions and values, in percent.
  std::size_t size = 100;
};

/// The function `fSEED`, sometimes after a function that only it calls. They depend on nothing else than the
/// arguments. Throws `ProfileError`.
std::vector<Draft> generateFunctions(const Profile& profile, const Classes& classes, std::uint64_t seed,
                                     const Shape& shape);

} // namespace mcr::generate
