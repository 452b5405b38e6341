#include "passes/spill/Pressure.h"

namespace mcr::spill {

Pressure::Pressure(const Problem& problem, std::span<const Candidate> closed) : problem_(problem) {
  const std::span<const ClassInfo> classes = problem.registers.classes();
  for (const ClassInfo& info : classes)
    if (std::ranges::find(pools_, info.cells) == pools_.end())
      pools_.push_back(info.cells);
  for (const ClassInfo& info : classes)
    for (const Cells& pool : pools_)
      footprints_.push_back((info.cells - pool).empty() ? info.width : 0);
  Cells closedCells;
  for (const Candidate& candidate : closed) {
    closedCells |= candidate.cells;
    for (const Cells& pool : pools_)
      footprints_.push_back(count(candidate.cells & pool));
  }
  peaks_.resize(pools_.size());
  findPoints(closedCells);
}

void Pressure::findPoints(const Cells& closed) {
  firstPoint_.resize(problem_.fixed.size() + 1);
  const std::size_t pools = pools_.size();
  std::vector<std::int32_t> demand(pools), supply(pools);
  Cells suppliedFor;
  const auto findSupply = [&](const Cells& fixed) {
    suppliedFor = fixed;
    for (std::size_t pool = 0; pool < pools; ++pool)
      supply[pool] = count(pools_[pool] - fixed - closed);
  };
  const auto add = [&](VReg value, int times) {
    const Footprint cells = footprint(value);
    for (std::size_t pool = 0; pool < pools; ++pool)
      demand[pool] += times * cells[pool];
  };
  const auto visit = [&](Position position) {
    if (problem_.fixed[position] != suppliedFor)
      findSupply(problem_.fixed[position]);
    for (std::uint32_t pool = 0; pool < pools; ++pool) {
      if (demand[pool] > supply[pool]) {
        points_.push_back({demand[pool] - supply[pool], pool});
        peaks_[pool] = std::max(peaks_[pool], points_.back().excess);
      }
    }
    firstPoint_[position + 1] = points_.size();
  };

  findSupply({});
  for (const BlockId block : problem_.flow.order()) {
    std::ranges::fill(demand, 0);
    for (const VReg value : problem_.liveness.liveIn(block))
      add(value, 1);
    for (Step step = problem_.stepsOf[block].first; step <= problem_.stepsOf[block].exit; ++step) {
      const std::span<const Ref> refs = problem_.refsOf(step);
      if (refs.empty()) {
        // What fits at one position fits at the next, unless more cells are fixed there.
        for (const Position position : {readsAt(step), writesAt(step)}) {
          if (position == problem_.entryOf(block) ||
              !(problem_.fixed[position] - problem_.fixed[position - 1]).empty())
            visit(position);
          else
            firstPoint_[position + 1] = points_.size();
        }
        continue;
      }
      for (const Ref& ref : refs)
        if (ref.isEarly && !ref.reads)
          add(ref.value, 1);
      visit(readsAt(step));
      for (const Ref& ref : refs) {
        if (!ref.writes && !ref.livesOn())
          add(ref.value, -1);
        else if (!ref.reads && !ref.isEarly)
          add(ref.value, 1);
      }
      visit(writesAt(step));
      for (const Ref& ref : refs)
        if (ref.writes && !ref.livesOn())
          add(ref.value, -1);
    }
  }
}

bool Pressure::couldNeedClosed(std::size_t which) const {
  for (std::size_t pool = 0; pool < pools_.size(); ++pool) {
    int left = peaks_[pool];
    for (std::size_t earlier = 0; earlier < which; ++earlier)
      left -= footprintOfClosed(earlier)[pool];
    if (left > 0 && footprintOfClosed(which)[pool] != 0)
      return true;
  }
  return false;
}

int Pressure::worstExcess(PointRange range) const {
  int worst = 0;
  for (std::uint32_t at = range.first; at < range.end; ++at)
    worst = std::max(worst, points_[at].excess);
  return worst;
}

} // namespace mcr::spill
