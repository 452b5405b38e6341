// Which cells the ranges have taken.
#pragma once

#include "passes/spill/Ranges.h"
#include "passes/spill/SpillCode.h"

namespace mcr::spill {

class Palette {
public:
  Palette(const Problem& problem, const Residency& residency, bool fold);

  static void mark(std::vector<Cells>& table, Position first, Position last, Cells cells) {
    for (Position at = first; at <= last; ++at)
      table[at] |= cells;
  }
  static Cells gather(const std::vector<Cells>& table, const Range& range) {
    Cells cells;
    for (Position at = range.first; at <= range.last; ++at)
      cells |= table[at];
    return cells;
  }
  /// The cells that something else has during the range.
  Cells blocked(RangeId range) const { return gatherAround(busy, range); }
  /// Those of them that no other range could give up.
  Cells barred(RangeId range) const {
    return gatherAround(problem_.fixed, range) | closed_[ranges.all[range].block];
  }

  void assign(RangeId id, const Candidate& candidate) {
    Range& range = ranges.all[id];
    range.reg = candidate.reg;
    range.isDecided = true;
    mark(busy, range.first, range.last, candidate.cells);
  }
  void unassign(RangeId id);

  const ClassInfo& classOf(RangeId range) const { return problem_.classOf(ranges.all[range].value); }
  float frequency(RangeId range) const { return problem_.flow.frequency(ranges.all[range].block); }
  /// The register that makes the bond's copy vanish if its other end has `other`.
  PhysReg matching(const Bond& bond, PhysReg other, const ClassInfo& own) const {
    return other == PhysReg::None
               ? other
               : matchingRegister(problem_.description, other, bond.otherPart, bond.ownPart, own.id);
  }
  PhysReg wantedBy(const Bond& bond, const ClassInfo& own) const {
    return matching(bond, bond.other == RangeId::None ? bond.fixed : ranges.all[bond.other].reg, own);
  }

  Ranges ranges;
  /// For each position, the cells that are fixed, closed or assigned.
  std::vector<Cells> busy;

private:
  Cells gatherAround(const std::vector<Cells>& table, RangeId range) const {
    return ranges.all[range].hasShares ? gatherAroundShares(table, range) : gather(table, ranges.all[range]);
  }
  Cells gatherAroundShares(const std::vector<Cells>& table, RangeId id) const;

  const Problem& problem_;
  const IdVector<BlockId, Cells>& closed_;
};

} // namespace mcr::spill
