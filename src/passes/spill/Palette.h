// Which cells the ranges have taken.
#pragma once

#include "passes/spill/CellTable.h"
#include "passes/spill/SpillCode.h"

namespace mcr::spill {

class Palette {
public:
  Palette(const Problem& problem, const Residency& residency, bool fold);

  /// The cells that something else has during the range.
  Cells blocked(RangeId range) const { return gatherAround(busy, range); }
  /// Those of them that no other range could give up.
  Cells barred(RangeId range) const { return gatherAround(barred_, range); }

  void assign(RangeId id, const Candidate& candidate) {
    Range& range = ranges.all[id];
    range.reg = candidate.reg;
    range.isDecided = true;
    busy.mark(range, candidate.cells);
  }
  void unassign(RangeId id) {
    Range& range = ranges.all[id];
    busy.unmark(range, problem_.registers.cells(std::exchange(range.reg, PhysReg::None)));
  }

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
  CellTable busy;

private:
  Cells gatherAround(const CellTable& table, RangeId range) const {
    return ranges.all[range].hasShares ? gatherAroundShares(table, range) : table.gather(ranges.all[range]);
  }
  Cells gatherAroundShares(const CellTable& table, RangeId id) const;

  const Problem& problem_;
  CellTable barred_;
};

} // namespace mcr::spill
