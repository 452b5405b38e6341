#include "passes/spill/Junctions.h"

#include <algorithm>

namespace mcr::spill {

Junctions::Junctions(const Problem& problem, const Plan& plan) : problem_(problem) {
  for (const EdgeId edge : problem.flow.edges().ids()) {
    if (problem.edges.site(edge) != EdgeSite::Nowhere)
      continue;
    ofEntry_.resize(problem.fn.blocks.size(), kNone);
    ofExit_.resize(problem.fn.blocks.size(), kNone);
    if (ofExit_[problem.flow[edge].from] == kNone)
      gather(problem.flow[edge].from);
  }
  for (Junction& junction : junctions_)
    if (std::ranges::all_of(junction.sources, [&](BlockId source) { return canPrepare(source); }))
      agree(junction, plan);
}

std::optional<std::span<const Placement>> Junctions::atEntry(BlockId block) const {
  if (junctions_.empty() || ofEntry_[block] == kNone || !junctions_[ofEntry_[block]].isAgreed)
    return std::nullopt;
  return junctions_[ofEntry_[block]].placements;
}

std::span<const Placement> Junctions::atExit(BlockId block) const {
  if (junctions_.empty() || ofExit_[block] == kNone)
    return {};
  return junctions_[ofExit_[block]].placements;
}

void Junctions::gather(BlockId firstSource) {
  const FlowGraph& flow = problem_.flow;
  const auto id = static_cast<std::uint32_t>(junctions_.size());
  Junction& junction = junctions_.emplace_back(Junction{.sources = {firstSource}});
  ofExit_[firstSource] = id;
  const auto isClosed = [&](EdgeId edge) { return problem_.edges.site(edge) == EdgeSite::Nowhere; };
  for (std::size_t next = 0; next < junction.sources.size(); ++next) {
    for (const EdgeId out : flow.out(junction.sources[next])) {
      if (!isClosed(out) || std::exchange(ofEntry_[flow[out].to], id) == id)
        continue;
      junction.targets.push_back(flow[out].to);
      for (const EdgeId in : flow.in(flow[out].to))
        if (isClosed(in) && std::exchange(ofExit_[flow[in].from], id) != id)
          junction.sources.push_back(flow[in].from);
    }
  }
}

/// Moves before the terminators miss edges that leave earlier, and values that the terminators write.
bool Junctions::canPrepare(BlockId source) const {
  const Block& block = problem_.fn.blocks[source];
  return firstTerminator(block, problem_.description) < block.instrs.size() &&
         std::ranges::none_of(
             block.successors,
             [&](const Successor& successor) {
               const Block& to = problem_.fn.blocks[successor.block];
               return to.isLandingPad || to.isAsmGotoTarget;
             }) &&
         std::ranges::none_of(
             problem_.refsOf(problem_.stepsOf[source].exit - 1), [](const Ref& ref) { return ref.writes; });
}

// The hottest targets have their way first.
void Junctions::agree(Junction& junction, const Plan& plan) const {
  junction.isAgreed = true;
  Cells taken;
  for (const BlockId source : junction.sources) {
    const Step branch = problem_.stepsOf[source].exit - 1;
    taken |= problem_.fixed[readsAt(branch)] | problem_.fixed[writesAt(branch)];
  }
  std::ranges::sort(junction.targets, {},
                    [&](BlockId target) { return std::pair(-problem_.flow.frequency(target), target); });
  for (const BlockId target : junction.targets) {
    std::uint32_t liveIn = problem_.liveness.liveInIndex(target);
    for (const VReg value : problem_.liveness.liveIn(target)) {
      const PhysReg reg = plan.entries[liveIn++];
      const Cells cells = problem_.registers.cells(reg);
      if (!cells.empty() && !cells.intersects(taken) &&
          registerOf(junction.placements, value) == PhysReg::None) {
        junction.placements.push_back({value, reg});
        taken |= cells;
      }
    }
  }
  // What a branch reads may have been placed, so dropping it can take room from a source that was done.
  while (!junction.placements.empty() && !std::ranges::all_of(junction.sources, [&](BlockId source) {
    return leavesRoomForBranch(source, junction.placements);
  }))
    junction.placements.pop_back();
}

bool Junctions::leavesRoomForBranch(BlockId source, std::span<const Placement> placements) const {
  const Step branch = problem_.stepsOf[source].exit - 1;
  const auto isLiveOut = [&](VReg value) {
    return std::ranges::binary_search(problem_.liveness.liveOut(source), value);
  };
  Cells taken = problem_.fixed[readsAt(branch)];
  for (const Placement& placement : placements)
    if (isLiveOut(placement.value))
      taken |= problem_.registers.cells(placement.reg);
  for (const Ref& ref : problem_.refsOf(branch)) {
    if (isLiveOut(ref.value) && registerOf(placements, ref.value) != PhysReg::None)
      continue;
    const std::vector<Candidate>& order = problem_.classOf(ref.value).order;
    const auto free = std::ranges::find_if(
        order, [&](const Candidate& candidate) { return !candidate.cells.intersects(taken); });
    if (free == order.end())
      return false;
    taken |= free->cells;
  }
  return true;
}

} // namespace mcr::spill
