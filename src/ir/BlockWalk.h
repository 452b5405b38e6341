// A large function does not fit in the cache, and a block's instructions are two pointers away from its id.
#pragma once

#include "ir/Function.h"

#include <ranges>

namespace mcr {

/// The given blocks, each fetched from memory a few steps before its turn.
template <std::ranges::random_access_range Order>
auto prefetching(const Function& fn, Order&& order) {
  const auto all = std::views::all(std::forward<Order>(order));
  const std::size_t count = std::ranges::size(all);
  return std::views::iota(std::size_t{0}, count) |
         std::views::transform([&fn, all, count](std::size_t at) -> BlockId {
           constexpr std::size_t kWorthwhile = 8192, kLead = 3, kLine = 64, kMostLines = 6;
           if (count < kWorthwhile || at + (3 * kLead) >= count)
             return all[at];
           __builtin_prefetch(&fn.blocks[all[at + (3 * kLead)]].successors);
           __builtin_prefetch(&fn.blocks[all[at + (3 * kLead)]].instrs);
           const Block& later = fn.blocks[all[at + (2 * kLead)]];
           __builtin_prefetch(later.liveIns.data());
           for (std::size_t first = 0;
                first < std::min(later.instrs.size(), kMostLines * kLine / sizeof(Instr));
                first += kLine / sizeof(Instr))
             __builtin_prefetch(&later.instrs[first]);
           for (const Instr& instr : fn.blocks[all[at + kLead]].instrs | std::views::take(2 * kMostLines))
             __builtin_prefetch(instr.firstOperand);
           return all[at];
         });
}

} // namespace mcr
