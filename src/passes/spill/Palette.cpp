#include "passes/spill/Palette.h"

namespace mcr::spill {

Palette::Palette(const Problem& problem, const Residency& residency, bool fold)
    : ranges(problem, residency, fold), busy(problem, problem.fixed), problem_(problem), barred_(busy) {
  for (const BlockId block : problem.flow.order()) {
    busy.markBlock(block, residency.closed[block]);
    barred_.markBlock(block, residency.closed[block]);
  }
}

Cells Palette::gatherAroundShares(const CellTable& table, RangeId id) const {
  const Range& range = ranges.all[id];
  const std::span<const Share> shares = problem_.sharesFrom(range.first);
  auto share = shares.begin();
  // Of overlapping shares the earliest counts, as the value can be in only one register.
  Cells cells;
  for (Position at = range.first; at <= range.last; ++at) {
    while (share != shares.end() && share->first <= range.last &&
           (share->value != range.value || share->last < at))
      ++share;
    const Cells here = table.at(range.block, at);
    cells |= share != shares.end() && share->first <= at ? here - problem_.registers.cells(share->reg) : here;
  }
  return cells;
}

} // namespace mcr::spill
