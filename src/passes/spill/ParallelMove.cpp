// A copy can go once no other copy still reads its destination. If none can, one source steps aside: into a
// free register, or failing that into its slot. Loads read no register, so they come last.
#include "passes/spill/ParallelMove.h"

#include <algorithm>

namespace mcr::spill {
namespace {

void emitCopy(Emitter& emit, PhysReg to, PhysReg from) {
  emit(op::COPY, {Operand::def(to, RegFlag::Renamable), Operand::use(from, RegFlag::Renamable)});
}

} // namespace

Cells ParallelMove::emit(Emitter& emit, Step step, Cells untouchable,
                         llvm::function_ref<PhysReg(VReg)> locate) {
  loads_.clear();
  parked_.clear();
  reloaded_.clear();
  std::erase_if(moves_, [&](const Move& move) {
    if (move.from == PhysReg::None)
      loads_.push_back(move);
    return move.from == PhysReg::None;
  });
  for (const Move& load : loads_)
    untouchable -= problem_.registers.cells(load.to);
  for (const Move& move : moves_)
    untouchable |= problem_.registers.cells(move.to);

  Cells borrowed;
  while (!moves_.empty())
    if (!emitUnblockedCopies(emit))
      borrowed |= breakCycle(emit, untouchable);
  for (const Move& move : parked_)
    code_.load(emit, move.value, move.to);
  // A value that is computed from another waits for that one.
  const auto baseOf = [&](const Move& load) {
    const Recipe* recipe = problem_.recipeOf(load.value);
    return recipe != nullptr ? recipe->base : VReg::None;
  };
  Cells unready = borrowed;
  for (const Move& load : loads_)
    unready |= problem_.registers.cells(load.to);
  for (const bool derived : {false, true}) {
    for (const Move& load : loads_) {
      if ((baseOf(load) != VReg::None) != derived)
        continue;
      const PhysReg base = derived ? locate(baseOf(load)) : PhysReg::None;
      if (code_.restore(emit, load.value, load.to, step,
                        problem_.registers.cells(base).intersects(unready) ? PhysReg::None : base))
        reloaded_.push_back(load.value);
      unready -= problem_.registers.cells(load.to);
    }
  }
  return unready;
}

bool ParallelMove::emitUnblockedCopies(Emitter& emit) {
  const std::size_t before = moves_.size();
  for (std::size_t at = 0; at < moves_.size();) {
    const Cells written = problem_.registers.cells(moves_[at].to);
    if (std::ranges::any_of(moves_, [&](const Move& other) {
          return &other != &moves_[at] && written.intersects(problem_.registers.cells(other.from));
        })) {
      ++at;
      continue;
    }
    emitCopy(emit, moves_[at].to, moves_[at].from);
    moves_.erase(moves_.begin() + static_cast<std::ptrdiff_t>(at));
  }
  return moves_.size() < before;
}

Cells ParallelMove::breakCycle(Emitter& emit, const Cells& untouchable) {
  Cells sources, destinations;
  for (const Move& move : moves_) {
    sources |= problem_.registers.cells(move.from);
    destinations |= problem_.registers.cells(move.to);
  }
  const auto blocks = [&](const Move& move) {
    return destinations.intersects(problem_.registers.cells(move.from));
  };
  for (const Move& move : moves_) {
    if (!blocks(move))
      continue;
    for (const Candidate& candidate : problem_.classOf(move.value).order) {
      if (candidate.cells.intersects(untouchable | sources))
        continue;
      const PhysReg from = move.from;
      emitCopy(emit, candidate.reg, from);
      for (Move& reader : moves_)
        if (reader.from == from)
          reader.from = candidate.reg;
      return candidate.cells;
    }
  }

  auto victim = std::ranges::find_if(
      moves_, [&](const Move& move) { return blocks(move) && problem_.isAlwaysRecomputable(move.value); });
  const bool isRecomputable = victim != moves_.end();
  if (!isRecomputable) {
    victim = std::ranges::find_if(moves_, blocks);
    code_.store(emit, victim->value, victim->from);
  }
  std::erase_if(moves_, [&, from = victim->from](const Move& move) {
    if (move.from == from)
      (isRecomputable ? loads_ : parked_).push_back(move);
    return move.from == from;
  });
  return {};
}

} // namespace mcr::spill
