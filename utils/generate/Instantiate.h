#pragma once

#include "Builder.h"

namespace mcr::generate {

/// A place in a frame object.
struct Cell {
  std::size_t object;
  std::int64_t offset, bytes;
};

/// What a pattern's placeholders stand for.
struct Bindings {
  VReg result = VReg::None; ///< For `Pattern::result`; none leaves it free.
  VReg source = VReg::None; ///< For every value that the pattern reads; likewise.
  const Cell* cell = nullptr;
  std::size_t block = 0; ///< A jump table has the number of the block that jumps through it.
  /// The function that a call goes to, or for a return the one that it leaves.
  const Signature* signature = nullptr;
};

/// Emits the pattern. Fixed registers that it reads and has not written, arguments and returned values are
/// copied in first; fixed registers that it ends by writing, and results, may be copied out.
void instantiate(Builder& builder, const Pattern& pattern, const Bindings& bindings = {});

} // namespace mcr::generate
