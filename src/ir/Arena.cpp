#include "ir/Arena.h"

#include <algorithm>

namespace mcr {

void Arena::grow(std::size_t atLeast) {
  // Chunks double so that small functions stay small, and stop below the size at which malloc maps pages.
  const std::size_t size = std::max(atLeast, std::size_t{4096} << std::min<std::size_t>(chunks_.size(), 4));
  chunks_.push_back(std::make_unique_for_overwrite<std::byte[]>(size));
  free_ = {chunks_.back().get(), size};
}

} // namespace mcr
