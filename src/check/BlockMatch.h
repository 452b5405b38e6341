// How the blocks of a rewritten function correspond to those of its input.
#pragma once

#include "check/Comparison.h"

namespace mcr::check {

/// A rewrite keeps the input's blocks. It may add blocks on edges, which end in a jump, run on into the next
/// block, or hold a copy of the returning block to which the edge led.
class BlockMatch {
public:
  /// Fails unless control goes where it went before.
  explicit BlockMatch(const Comparison& comparison);

  /// The blocks of the output that can be reached, each after its successors but for loops.
  std::span<const BlockId> postorder() const { return postorder_; }
  /// The block of the input whose instructions this one holds, or none.
  BlockId source(BlockId block) const { return sources_[block]; }
  /// The block of the input that control reaches by entering this one.
  BlockId destination(BlockId block) const { return destinations_[block]; }
  BlockId nextInLayout(BlockId block) const { return marks_[block].nextAfter; }
  /// The instructions of `source(block)`.
  std::span<const Instr> input(BlockId block) const;
  /// Whether `instr` is an unconditional jump that the rewrite has added.
  bool isAddedJump(const Instr& instr) const;
  /// Whether the operands are equal, or are blocks that lead to the same place.
  bool sameOperand(const Operand& before, const Operand& after) const {
    return before.isBlock() ? after.isBlock() && destinations_[after.block()] == before.block()
                            : c_.sameOperand(before, after);
  }
  /// Whether `after` stands for `before` and is equal to it but for liveness flags and added implicit uses.
  bool sameInstr(const Instr& before, const Instr& after) const;

private:
  void findSources();
  void findDestinations();
  void findPostorder();
  void checkJumpTables();
  void checkSuccessors(BlockId block);
  void checkExits(BlockId block);
  bool runsOn(std::span<const Instr> instrs) const;

  struct Marks {
    BlockId nextBefore = BlockId::None, nextAfter = BlockId::None;
    /// The last block of which this one was found to be a successor.
    BlockId wanted = BlockId::None, reached = BlockId::None, listed = BlockId::None, named = BlockId::None;
    bool isLaidOut = false, isInTable = false;
  };

  const Comparison& c_;
  IdVector<BlockId, BlockId> sources_, destinations_;
  IdVector<BlockId, Marks> marks_;
  std::vector<BlockId> postorder_;
};

} // namespace mcr::check
