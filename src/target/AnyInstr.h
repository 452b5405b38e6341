#pragma once

#include "ir/Function.h"

#include <algorithm>

namespace mcr {

template <class Predicate>
bool anyInstr(const Function& fn, Predicate predicate) {
  return std::ranges::any_of(
      fn.blocks, [&](const Block& block) { return std::ranges::any_of(block.instrs, predicate); });
}

} // namespace mcr
