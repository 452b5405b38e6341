#pragma once

#include "x86/X87Operands.h"

namespace mcr::x86 {

/// The stack on all edges that share a block at either end. The first block to reach them fixes its order.
struct EdgeStack {
  FlatSet members = 0;
  std::optional<FlatList> order; ///< From the top down.
};

struct BlockBounds {
  FlatList entry; ///< From the top down.
  FlatSet liveIn = 0, liveOut = 0;
};

struct StackedBlock {
  static constexpr std::uint32_t kInserted = 0xffffffff;

  std::vector<Instr> instrs;
  /// For each of them, the position of the input instruction that it stands for.
  std::vector<std::uint32_t> sources;
};

/// The registers that are live before `instr`.
FlatSet liveBefore(const Description& description, const Instr& instr, FlatSet liveAfter, FlatSet liveOut);

/// `exit` is null if no successor takes over the stack.
StackedBlock stackifyBlock(Function& fn, const Description& description, const Block& block,
                           const BlockBounds& bounds, EdgeStack* exit);

/// Runs the block and its replacement side by side on symbolic values, and reports a bug unless each
/// instruction finds its operands and each successor the stack that it expects.
void checkStackedBlock(const Function& fn, const Description& description, BlockId block,
                       const StackedBlock& stacked, const IdVector<BlockId, BlockBounds>& bounds);

} // namespace mcr::x86
