#pragma once

#include "ir/BlockWalk.h"

#include <algorithm>

namespace mcr {

template <class Predicate>
bool anyInstr(const Function& fn, Predicate predicate) {
  return std::ranges::any_of(prefetching(fn, fn.layout), [&](BlockId block) {
    return std::ranges::any_of(fn.blocks[block].instrs, predicate);
  });
}

} // namespace mcr
