// A block starts as the plan says, and edges get the code that leads there. An edge that can hold no code is
// dealt with by the end that is rewritten second: a target takes the registers as they come, and a source
// moves its values before it branches. If neither can, the values cross in memory, which is always possible.
#include "passes/spill/Joins.h"

#include <algorithm>

namespace mcr::spill {

bool Joins::isLiveIn(BlockId block, VReg value) const {
  return std::ranges::binary_search(problem_.liveness.liveIn(block), value);
}

void Joins::chooseEntry(BlockId block, std::vector<Placement>& entry) const {
  entry.clear();
  const std::span<const VReg> live = problem_.liveness.liveIn(block);
  const PhysReg* planned = plan_.entries.data() + problem_.liveness.liveInIndex(block);
  for (std::size_t at = 0; at < live.size(); ++at)
    if (planned[at] != PhysReg::None)
      entry.push_back({live[at], planned[at]});

  const FlowGraph& flow = problem_.flow;
  if (flow.isJoin(block))
    yieldToClosedEdges(block, entry);
  else if (plan_.policy.reusesRegisters && !flow.in(block).empty() && entry.size() < live.size())
    inheritSpares(flow[flow.in(block).front()], entry);
}

void Joins::inheritSpares(const Edge& edge, std::vector<Placement>& entry) const {
  Cells taken = plan_.closed[edge.to] | problem_.fixed[problem_.entryOf(edge.to)];
  for (const Placement& placement : entry)
    taken |= problem_.registers.cells(placement.reg);
  for (const Placement& left : boundaries_.leaving(edge))
    if (!problem_.registers.cells(left.reg).intersects(taken) &&
        registerOf(entry, left.value) == PhysReg::None && isLiveIn(edge.to, left.value))
      entry.push_back({left.value, left.reg, true});
}

bool Joins::canMatch(const Edge& edge) const {
  const Block& to = problem_.fn.blocks[edge.to];
  const StepRange steps = problem_.stepsOf[edge.from];
  const std::span<const EdgeId> out = problem_.flow.out(edge.from);
  // A terminator that names values might find no register left for them.
  return !to.isLandingPad && !to.isAsmGotoTarget && steps.first < steps.exit &&
         problem_.refsOf(steps.exit - 1).empty() && out.size() <= 2 &&
         std::ranges::count_if(
             out, [&](EdgeId other) { return edges_.site(other) == EdgeSite::Nowhere; }) == 1;
}

void Joins::yieldToClosedEdges(BlockId block, std::vector<Placement>& entry) const {
  const FlowGraph& flow = problem_.flow;
  bool isSettled = false;
  for (const EdgeId id : flow.in(block)) {
    if (edges_.site(id) != EdgeSite::Nowhere || !boundaries_.has(flow[id].from, Boundaries::Exit))
      continue;
    const std::span<const Placement> left = boundaries_.leaving(flow[id]);
    if (std::exchange(isSettled, true)) {
      std::erase_if(entry, [&](const Placement& placement) {
        return registerOf(left, placement.value) != placement.reg;
      });
      continue;
    }
    const std::vector<Placement> planned = std::exchange(entry, {});
    for (const Placement& placement : left)
      if (isLiveIn(block, placement.value))
        entry.push_back(
            {placement.value, placement.reg, registerOf(planned, placement.value) == PhysReg::None});
  }
  for (const EdgeId id : flow.in(block)) {
    const Edge& edge = flow[id];
    if (edges_.site(id) != EdgeSite::Nowhere || boundaries_.has(edge.from, Boundaries::Exit))
      continue;
    if (!canMatch(edge))
      return entry.clear();
    const Step branch = problem_.stepsOf[edge.from].exit - 1;
    const Cells taken = problem_.fixed[readsAt(branch)] | problem_.fixed[writesAt(branch)];
    std::erase_if(entry, [&](const Placement& placement) {
      return placement.isSpare || problem_.registers.cells(placement.reg).intersects(taken);
    });
  }
}

std::optional<BlockId> Joins::successorToMatch(BlockId block) const {
  for (const EdgeId id : problem_.flow.out(block)) {
    const BlockId to = problem_.flow[id].to;
    if (edges_.site(id) == EdgeSite::Nowhere && !boundaries_.at(to, Boundaries::Entry).empty())
      return to;
  }
  return std::nullopt;
}

void Joins::connect(ParallelMove& moves, Stores& stores) const {
  for (const EdgeId id : problem_.flow.edges().ids()) {
    const Edge& edge = problem_.flow[id];
    const std::span<const Placement> left = boundaries_.leaving(edge);
    const std::span<const Placement> entry = boundaries_.at(edge.to, Boundaries::Entry);
    for (const Placement& placement : entry)
      moves.add(placement.value, registerOf(left, placement.value), placement.reg);
    if (moves.empty())
      continue;
    Cells untouchable = problem_.fixed[problem_.entryOf(edge.to)] | plan_.closed[edge.to];
    for (const Placement& placement : entry)
      untouchable |= problem_.registers.cells(placement.reg);
    Emitter emit(problem_.fn, problem_.description, edges_.on(id),
                 Location(problem_.fn.blocks[edge.to].where, TextId::None));
    moves.emit(emit, problem_.stepsOf[edge.to].first, untouchable,
               [&](VReg value) { return registerOf(entry, value); });
    for (const VReg value : moves.reloaded())
      stores.noteLoadAfter(edge.from, value);
  }
}

} // namespace mcr::spill
