// Decides where values are stored. The rewriter drops values from registers and loads them freely, and only
// tells this class; afterwards, each load gets a store on every path from a write.
#pragma once

#include "analysis/EdgeCode.h"
#include "analysis/MinCut.h"
#include "passes/spill/RegisterState.h"
#include "passes/spill/SpillCode.h"

namespace mcr::spill {

class Stores {
public:
  Stores(const Problem& problem, SpillCode& code, const Boundaries& boundaries, EdgeCode& edges);

  /// A place where the value could be stored: before the instruction at `position` in the rewritten block.
  struct Site {
    std::uint32_t position;
    PhysReg reg;
    SourcePos where;
  };
  enum class Write : std::uint8_t {
    ToRegister,
    NeedingNoStore, ///< To the slot itself, or of an undefined value.
    OnlyForStore,   ///< By an instruction that can go if it turns out that no store follows it.
    ByTerminator,   ///< No store can follow in its block.
    AtEarlyExit,    ///< A store that follows in its block is skipped by the early edges.
  };

  void noteWrite(BlockId block, VReg value, Write kind, Site site);
  /// Moves the site of the value's last write, if that was in this block and has no store yet.
  void postpone(BlockId block, VReg value, Site site);
  void noteLoad(BlockId block, VReg value);
  /// A load on an edge that leaves `block`.
  void noteLoadAfter(BlockId block, VReg value) { demands_.push_back({value, {block, true}}); }

  /// Inserts the stores into the blocks, and ahead of the edges' code. With `cheapest`, a store may sink from
  /// its write to colder places at which the value is still in a register.
  void place(bool cheapest);

private:
  static constexpr std::uint32_t kNone = 0xffffffff;

  struct WriteSite {
    Site site;
    VReg value;
    BlockId block;
    Write kind;
    bool isStored = false;
    bool isLastInBlock = true;
  };
  struct Demand {
    BlockId block;
    bool atExit;
  };
  struct BlockNodes {
    VReg value = VReg::None; ///< For which the rest holds.
    std::uint32_t write = kNone;
    MinCut::Node entry = kNone, inside = kNone, exit = kNone;
  };
  /// A store to make if the cut parts the two nodes.
  struct Option {
    enum class Kind : std::uint8_t { AfterWrite, AtEntry, OnEdge };
    MinCut::Node before, after;
    Kind kind;
    PhysReg reg;
    std::uint32_t subject;
  };

  void placeFor(VReg value, std::span<const Demand> demands, std::span<const std::uint32_t> writes);
  BlockNodes& nodes(BlockId block);
  /// Where the slot is known to be needed, the sink serves as the node.
  MinCut::Node insideNode(BlockId block, bool needsSlot);
  MinCut::Node exitNode(BlockId block, bool needsSlot);
  void linkEntry(BlockId block);
  void offer(Option option, float frequency, bool isPossible);
  void take(const Option& option);
  bool moveAheadOfDebugInstrs();
  void insertIntoBlocks();

  const Problem& problem_;
  SpillCode& code_;
  const Boundaries& boundaries_;
  EdgeCode& edges_;
  std::vector<WriteSite> writes_;
  IdVector<VReg, std::uint32_t> lastWrite_;
  std::vector<std::pair<VReg, Demand>> demands_;

  VReg value_ = VReg::None;
  bool cheapest_ = false;
  MinCut cut_;
  IdVector<BlockId, BlockNodes> nodes_;
  std::vector<BlockId> unlinked_;
  std::vector<Option> options_;
};

} // namespace mcr::spill
