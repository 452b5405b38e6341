// Liveness of virtual registers at the boundaries of blocks.
#pragma once

#include "analysis/FlowGraph.h"
#include "target/Description.h"

namespace mcr {

/// Makes `undef` flags exact by lane: a read of lanes that nothing has written, and a partial write whose
/// other lanes nothing has written or will read, get one. Afterwards a register is live just where one of its
/// lanes is, which is all that `ValueLiveness` follows.
void refineUndefFlags(Function& fn, const Description& description, const FlowGraph& flow);

/// Takes time and memory in proportion to the sum of the live sets. The function must have no PHIs.
class ValueLiveness {
public:
  ValueLiveness(const Function& fn, const FlowGraph& flow);

  /// In ascending order.
  std::span<const VReg> liveIn(BlockId block) const { return in_.of(block); }
  std::span<const VReg> liveOut(BlockId block) const { return out_.of(block); }

private:
  struct Sets {
    std::span<const VReg> of(BlockId block) const {
      return std::span(members).subspan(first[index(block)], first[index(block) + 1] - first[index(block)]);
    }
    std::vector<std::uint32_t> first;
    std::vector<VReg> members;
  };

  Sets in_, out_;
};

} // namespace mcr
