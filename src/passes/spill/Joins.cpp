// A block starts as the plan says, and edges get the code that leads there. Edges that can hold no code have
// their registers agreed beforehand where possible. Otherwise a target takes the registers as they come from
// the sources rewritten so far; if one is still to come, the values cross in memory, which always works.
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
  if (const auto agreed = junctions_.atEntry(block))
    adopt(block, *agreed, entry);
  else if (flow.isJoin(block))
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

void Joins::adopt(BlockId block, std::span<const Placement> given, std::vector<Placement>& entry) const {
  const std::vector<Placement> planned = std::exchange(entry, {});
  for (const Placement& placement : given)
    if (isLiveIn(block, placement.value))
      entry.push_back(
          {placement.value, placement.reg, registerOf(planned, placement.value) == PhysReg::None});
}

void Joins::yieldToClosedEdges(BlockId block, std::vector<Placement>& entry) const {
  const FlowGraph& flow = problem_.flow;
  bool isSettled = false;
  for (const EdgeId id : flow.in(block)) {
    if (edges_.site(id) != EdgeSite::Nowhere)
      continue;
    if (!boundaries_.has(flow[id].from, Boundaries::Exit))
      return entry.clear();
    const std::span<const Placement> left = boundaries_.leaving(flow[id]);
    if (std::exchange(isSettled, true))
      std::erase_if(entry, [&](const Placement& placement) {
        return registerOf(left, placement.value) != placement.reg;
      });
    else
      adopt(block, left, entry);
  }
}

void Joins::findAgreedExit(BlockId block, std::vector<Placement>& exit) const {
  exit.clear();
  for (const Placement& placement : junctions_.atExit(block))
    if (std::ranges::binary_search(problem_.liveness.liveOut(block), placement.value))
      exit.push_back(placement);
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
