// The stretches over which a value could do without its register.
#pragma once

#include "passes/spill/Pressure.h"

namespace mcr::spill {

enum class GapId : std::uint32_t { None = 0xffffffff };
/// A value, or the incoming value of a callee-saved register, which is live through every block.
enum class HolderId : std::uint32_t {};

/// Runs from one reference, or the start of a block, to the next read in that block, or its end.
struct Gap {
  bool isInner() const { return before != RefId::None && after != RefId::None; }

  BlockId block;
  RefId before, after;
  PointRange points;
  std::uint32_t firstLink = 0;
  /// It starts a block that has one way in, so a reload there costs what it would on that edge.
  bool hasOneWayIn = false;
  bool isEvicted = false;
  /// Evicted to trim a huge live set, and not to be reconsidered.
  bool isEvictedForGood = false;
};

/// From a gap that ends its block to one that starts a successor.
struct GapLink {
  GapId to;
  float runs; ///< How often code on it would run.
};

struct Holder {
  bool isCalleeSaved() const { return value == VReg::None; }

  VReg value;
  Footprint footprint;
  Cells cells; ///< Of a callee-saved register.
  std::uint32_t firstGap = 0, endGap = 0;
};

/// Has gaps only for holders that are live at some point of pressure. A holder's gaps are in flow order.
class Gaps {
public:
  Gaps(const Problem& problem, const Pressure& pressure, std::span<const Candidate> closed, bool fold);

  std::span<Gap> of(const Holder& holder) {
    return {all.data() + holder.firstGap, all.data() + holder.endGap};
  }
  GapId idOf(const Gap& gap) const { return static_cast<GapId>(&gap - all.data()); }
  HolderId holderOf(GapId gap) const {
    return static_cast<HolderId>(std::ranges::upper_bound(holders, index(gap), {}, &Holder::endGap) -
                                 holders.begin());
  }
  std::span<const GapLink> linksOf(const Gap& gap) const {
    return {links_.data() + gap.firstLink, links_.data() + (&gap + 1)->firstLink};
  }

  IdVector<HolderId, Holder> holders;
  IdVector<GapId, Gap> all; ///< With one more at the end.
  /// References that pressure counts on to work from memory if their value is there; one to a step.
  IdVector<RefId, std::uint8_t> countsAsFolded;

private:
  struct Open {
    RefId ref;
    Position from;
  };

  void chooseFolds(BlockId block);
  template <class Visit>
  void forEachGap(BlockId block, Visit visit);
  void link();

  const Problem& problem_;
  const Pressure& pressure_;
  IdVector<VReg, Open> open_;
  std::vector<GapLink> links_;
};

} // namespace mcr::spill
