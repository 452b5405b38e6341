// Some cells for each position. Most ranges fill their block, and for those nothing here depends on its
// length.
#pragma once

#include "passes/spill/Ranges.h"

namespace mcr::spill {

class CellTable {
public:
  CellTable(const Problem& problem, std::vector<Cells> byPosition)
      : problem_(problem), byPosition_(std::move(byPosition)), blocks_(problem.fn.blocks.size()) {}

  Cells at(BlockId block, Position position) const {
    return byPosition_[position] | blocks_[block].throughout;
  }
  Cells gather(const Range& range) const {
    const BlockCells& block = blocks_[range.block];
    if (!range.fillsBlock)
      return block.throughout | gatherPositions(range);
    if (std::exchange(block.isStale, false))
      block.somewhere = gatherPositions(range);
    return block.throughout | block.somewhere;
  }

  void markBlock(BlockId block, const Cells& cells) { blocks_[block].throughout |= cells; }
  void mark(const Range& range, Cells cells) {
    if (range.fillsBlock)
      return markBlock(range.block, cells);
    blocks_[range.block].somewhere |= cells;
    for (Cells& here : positions(range))
      here |= cells;
  }
  /// Leaves those that are fixed.
  void unmark(const Range& range, Cells cells) {
    if (range.fillsBlock) {
      blocks_[range.block].throughout -= cells;
      return;
    }
    blocks_[range.block].isStale = true;
    const Cells* fixed = problem_.fixed.data() + range.first;
    for (Cells& here : positions(range))
      here = (here - cells) | *fixed++;
  }

  std::vector<Cells> byPosition() && {
    for (const BlockId block : problem_.flow.order())
      for (Position at = problem_.entryOf(block); at <= problem_.exitOf(block); ++at)
        byPosition_[at] |= blocks_[block].throughout;
    return std::move(byPosition_);
  }

private:
  struct BlockCells {
    Cells throughout;
    mutable Cells somewhere;
    mutable bool isStale = true;
  };

  std::span<Cells> positions(const Range& range) {
    return {byPosition_.data() + range.first, byPosition_.data() + range.last + 1};
  }
  Cells gatherPositions(const Range& range) const {
    Cells cells;
    for (std::size_t at = range.first; at <= range.last; ++at)
      cells |= byPosition_[at];
    return cells;
  }

  const Problem& problem_;
  std::vector<Cells> byPosition_;
  IdVector<BlockId, BlockCells> blocks_;
};

} // namespace mcr::spill
