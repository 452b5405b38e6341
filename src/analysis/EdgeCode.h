// Putting code on the edges of the control flow.
#pragma once

#include "analysis/Buckets.h"
#include "analysis/FlowGraph.h"
#include "target/Target.h"

namespace mcr {

/// The position of the block's first terminator, or its size.
std::size_t firstTerminator(const Block& block, const Description& description);
/// The first position after the block's PHIs and the labels that must open it.
std::size_t firstInsertionPoint(const Block& block);
/// Whether control can run off the end of the block.
bool fallsThrough(const Block& block, const Target& target);
/// For a block with a landing pad or an `asm goto` target among its successors, the position of the call or
/// the assembly at which control leaves for them.
std::optional<std::size_t> earlyExit(const Function& fn, const Block& block, const Description& description);
/// Whether control may go from that position to `to`.
bool leavesEarlyFor(const Function& fn, const Block& block, BlockId to, const Description& description);

enum class EdgeSite : std::uint8_t {
  StartOfTarget, ///< The edge is the only way in.
  EndOfSource,   ///< It is the only way out, by a jump that names no register, or by none.
  NewBlock,
  Nowhere, ///< Landing pads, `asm goto` without results, computed goto, shared jump tables, hardware loops.
};

/// Collects code for edges, then inserts all of it at once.
class EdgeCode {
public:
  EdgeCode(Function& fn, const Target& target, const FlowGraph& flow);

  EdgeSite site(EdgeId edge) const { return sites_[edge]; }
  /// The code to run on the edge, to be appended to. It must be left empty where the site is `Nowhere`.
  std::vector<Instr>& on(EdgeId edge) { return code_[edge]; }
  /// Leaves the flow graph out of date. New blocks get their target's live-ins, and its PHIs name them.
  void insert();

private:
  EdgeSite siteIntoJoin(const Edge& edge, BlockId next, bool inOwnTable, bool inSharedTable) const;
  bool canRetargetAssembly(const Edge& edge, BlockId next) const;
  BlockId makeDetour(EdgeId edge, bool fallsIntoTarget);
  void redirectSources(const IdVector<EdgeId, BlockId>& detours);
  void redirectPhis(const IdVector<EdgeId, BlockId>& detours);

  Function& fn_;
  const Target& target_;
  const FlowGraph& flow_;
  IdVector<EdgeId, EdgeSite> sites_;
  IdVector<EdgeId, std::vector<Instr>> code_;
  Buckets<std::uint32_t, BlockId> tableUsers_;
  Buckets<BlockId, std::uint32_t> tablesOf_;
};

/// Any edge may come to need a jump, here or when llc moves blocks, so no value can cross one in these.
UnitSet clobberedByJump(Function& fn, const Target& target);

} // namespace mcr
