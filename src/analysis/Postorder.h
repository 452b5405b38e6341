#pragma once

#include "ir/Function.h"

namespace mcr {

/// The blocks that can be reached, each after its successors but for loops. For those who need no more of a
/// `FlowGraph` than this.
inline std::vector<BlockId> postorder(const Function& fn) {
  std::vector<BlockId> order;
  order.reserve(fn.layout.size());
  IdVector<BlockId, std::uint8_t> seen(fn.blocks.size());
  std::vector<std::pair<BlockId, std::uint32_t>> path{{fn.entry(), 0}};
  seen[fn.entry()] = 1;
  while (!path.empty()) {
    auto& [block, taken] = path.back();
    const std::span<const Successor> successors = fn.blocks[block].successors;
    if (taken == successors.size()) {
      order.push_back(block);
      path.pop_back();
    } else if (const BlockId to = successors[taken++].block; seen[to] == 0) {
      seen[to] = 1;
      path.emplace_back(to, 0);
    }
  }
  return order;
}

} // namespace mcr
