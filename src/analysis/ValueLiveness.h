// Liveness of virtual registers at the boundaries of blocks.
#pragma once

#include "analysis/Buckets.h"
#include "analysis/FlowGraph.h"
#include "target/Description.h"

namespace mcr {

/// Marks a partial write `undef` where nothing has written the other lanes or will read them. Afterwards a
/// register is live just where one of its lanes is, which is all that `ValueLiveness` follows.
void refineUndefFlags(Function& fn, const Description& description, const FlowGraph& flow);

/// Takes time and memory in proportion to the sum of the live sets. The function must have no PHIs.
class ValueLiveness {
public:
  ValueLiveness(const Function& fn, const FlowGraph& flow);

  /// In ascending order.
  std::span<const VReg> liveIn(BlockId block) const { return in_[block]; }
  std::span<const VReg> liveOut(BlockId block) const { return out_[block]; }
  /// Where the block's live-in values start in a table that has an entry for those of every block.
  std::uint32_t liveInIndex(BlockId block) const { return in_.start(block); }
  /// The entry of a value that is live into the block.
  std::uint32_t liveInIndex(BlockId block, VReg value) const {
    // A binary search without branches.
    const VReg* first = liveIn(block).data();
    for (std::size_t count = liveIn(block).size(); count > 1; count -= count / 2)
      first += first[count / 2] <= value ? count / 2 : 0;
    return first - in_.all().data();
  }
  std::size_t liveInCount() const { return in_.all().size(); }

private:
  Buckets<BlockId, VReg> in_, out_;
};

} // namespace mcr
