// The shape of a function's control flow: order, predecessors, loops and frequencies.
#pragma once

#include "ir/Function.h"

namespace mcr {

/// The position after the bundle, or the lone instruction, that starts at `first`.
inline std::size_t endOfBundle(std::span<const Instr> instrs, std::size_t first) {
  std::size_t end = first + 1;
  while (end < instrs.size() && instrs[end].has(InstrFlag::Bundled))
    ++end;
  return end;
}

inline bool isInBundle(std::span<const Instr> instrs, std::size_t at) {
  return instrs[at].has(InstrFlag::Bundled) ||
         (at + 1 < instrs.size() && instrs[at + 1].has(InstrFlag::Bundled));
}

enum class EdgeId : std::uint32_t {};
enum class LoopId : std::uint32_t { None = 0xffffffff };

struct Edge {
  BlockId from, to;
  float frequency; ///< Per call of the function.
};

/// A cycle of the flow, irreducible or not. Its header is the first of its blocks in `FlowGraph::order`.
struct Loop {
  BlockId header;
  LoopId parent;
  std::uint32_t depth;              ///< 1 for an outermost loop.
  std::uint32_t first = 0, end = 0; ///< Its blocks' positions in the order.
  float entries = 0;                ///< How often it is entered, per call of the function.
};

/// A snapshot: it does not follow later changes to the function. A block listed twice as a successor gives
/// one edge.
class FlowGraph {
public:
  explicit FlowGraph(const Function& fn);

  /// Reverse postorder, with each loop's blocks together; then the unreachable blocks.
  std::span<const BlockId> order() const { return order_; }
  std::uint32_t position(BlockId block) const { return nodes_[block].position; }
  bool isReachable(BlockId block) const { return position(block) < reachable_; }

  const IdVector<EdgeId, Edge>& edges() const { return edges_; }
  const Edge& operator[](EdgeId edge) const { return edges_[edge]; }
  std::span<const EdgeId> in(BlockId block) const {
    return {ends_.data() + nodes_[block].firstIn, nodes_[block].numIn};
  }
  std::span<const EdgeId> out(BlockId block) const {
    return {ends_.data() + nodes_[block].firstOut, nodes_[block].numOut};
  }
  /// Code for such an edge fits in neither of its blocks.
  bool isCritical(EdgeId edge) const { return out(edges_[edge].from).size() > 1 && isJoin(edges_[edge].to); }
  /// Whether there is more than one way into the block; the call itself is one way into the entry.
  bool isJoin(BlockId block) const { return in(block).size() > (position(block) == 0 ? 0U : 1U); }

  /// Estimated runs per call of the function, from the successor probabilities. Always above zero.
  float frequency(BlockId block) const { return nodes_[block].frequency; }

  /// A loop comes after the loops around it.
  const IdVector<LoopId, Loop>& loops() const { return loops_; }
  LoopId loopOf(BlockId block) const { return nodes_[block].loop; }
  bool contains(LoopId loop, BlockId block) const {
    return position(block) >= loops_[loop].first && position(block) < loops_[loop].end;
  }
  std::uint32_t loopDepth(BlockId block) const {
    return loopOf(block) == LoopId::None ? 0 : loops_[loopOf(block)].depth;
  }

private:
  struct Node {
    std::uint32_t firstIn = 0, numIn = 0, firstOut = 0, numOut = 0, position = 0;
    LoopId loop = LoopId::None;
    float frequency = 0;
  };

  void linkEdges(const Function& fn);
  struct Search;
  Search searchDepthFirst(BlockId entry) const;
  void findLoops(const Search& search);
  void orderBlocks(const Function& fn, const Search& search);
  BlockId effectiveTarget(const Edge& edge) const;
  void temperLoopGuesses();
  void estimateFrequencies();

  IdVector<BlockId, Node> nodes_;
  IdVector<EdgeId, Edge> edges_;
  std::vector<EdgeId> ends_;
  IdVector<LoopId, Loop> loops_;
  std::vector<BlockId> order_;
  std::uint32_t reachable_ = 0;
};

} // namespace mcr
