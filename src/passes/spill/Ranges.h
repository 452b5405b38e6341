// The stretches for which values need a register, and the reasons for two stretches to get the same one.
#pragma once

#include "passes/spill/Residency.h"

namespace mcr::spill {

enum class RangeId : std::uint32_t { None = 0xffffffff };

/// Lies within one block.
struct Range {
  VReg value;
  BlockId block;
  Position first, last;
  /// The rest of it, once it is split.
  RangeId next = RangeId::None;
  std::uint32_t firstBond = 0xffffffff;
  float heaviestBond = 0; ///< Or more, once it is split.
  PhysReg reg = PhysReg::None;
  bool isDecided = false;
  bool hasLinks : 1 = false, hasCopies : 1 = false, hasShares : 1 = false, fillsBlock : 1 = false;
};

/// A copy that runs unless the range's part is the same register as the other end's part.
struct Bond {
  bool isLink() const { return kind == Kind::Link; }

  enum class Kind : std::uint8_t {
    Link, ///< The same value, across an edge or a split.
    Copy,
  };
  RangeId other; ///< None for a physical register.
  std::uint32_t next;
  float weight;
  PhysReg fixed;
  SubRegIdx ownPart, otherPart;
  Kind kind;
};

class Ranges {
public:
  Ranges(const Problem& problem, const Residency& residency, bool fold);

  template <class Visit>
  void forEachBond(RangeId range, Visit visit) const {
    for (std::uint32_t at = all[range].firstBond; at < bonds_.size(); at = bonds_[at].next)
      visit(bonds_[at]);
  }
  /// For each range, the first of those that links connect it to.
  IdVector<RangeId, RangeId> findLinkedLeaders() const;
  /// Calls `visit` with each bond and the range that has it, in the order in which they were made.
  template <class Visit>
  void forEachBond(Visit visit) const {
    for (std::size_t at = 0; at < bonds_.size(); ++at)
      if (const RangeId owner = bonds_[at ^ 1].other; owner != RangeId::None)
        visit(owner, bonds_[at]);
  }
  /// Ends the range before `step`, and returns a new one for the rest.
  RangeId split(RangeId range, Step step);

  IdVector<RangeId, Range> all;
  IdVector<RefId, RangeId> ofRef;
  std::vector<RangeId> ofLiveIn;

private:
  struct Side {
    RangeId range;
    PhysReg fixed;
    SubRegIdx part;
  };

  void addStep(BlockId block, Step step);
  const Ref* chooseFolded(BlockId block, Step step) const;
  void bindCopy(BlockId block, Step step);
  void leave(BlockId block);
  void bind(Side to, Side from, float weight, Bond::Kind kind, Position position);

  const Problem& problem_;
  const Residency& residency_;
  bool fold_;
  IdVector<VReg, RangeId> open_;
  std::vector<Bond> bonds_;
  /// Where in its range each bond applies. A bond's twin is the one whose index differs in the lowest bit.
  std::vector<Position> bondPositions_;
};

} // namespace mcr::spill
