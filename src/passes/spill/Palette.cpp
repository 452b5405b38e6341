#include "passes/spill/Palette.h"

namespace mcr::spill {

Palette::Palette(const Problem& problem, const Residency& residency, bool fold)
    : ranges(problem, residency, fold), busy(problem.fixed), problem_(problem), closed_(residency.closed) {
  for (const BlockId block : problem.flow.order())
    mark(busy, problem.entryOf(block), problem.exitOf(block), closed_[block]);
}

void Palette::unassign(RangeId id) {
  Range& range = ranges.all[id];
  const Cells cells = problem_.registers.cells(std::exchange(range.reg, PhysReg::None));
  for (Position at = range.first; at <= range.last; ++at)
    busy[at] = (busy[at] - cells) | problem_.fixed[at];
}

Cells Palette::gatherAroundShares(const std::vector<Cells>& table, RangeId id) const {
  const Range& range = ranges.all[id];
  const std::span<const Share> shares = problem_.sharesFrom(range.first);
  auto share = shares.begin();
  // Of overlapping shares the earliest counts, as the value can be in only one register.
  Cells cells;
  for (Position at = range.first; at <= range.last; ++at) {
    while (share != shares.end() && share->first <= range.last &&
           (share->value != range.value || share->last < at))
      ++share;
    cells |= share != shares.end() && share->first <= at ? table[at] - problem_.registers.cells(share->reg)
                                                         : table[at];
  }
  return cells;
}

} // namespace mcr::spill
