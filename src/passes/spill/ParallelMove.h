// Turns moves that should happen at once into a sequence.
#pragma once

#include "passes/spill/SpillCode.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace mcr::spill {

struct Move {
  VReg value;
  PhysReg from; ///< None for memory.
  PhysReg to;
};

class ParallelMove {
public:
  ParallelMove(const Problem& problem, SpillCode& code) : problem_(problem), code_(code) {}

  /// Destinations must not overlap each other.
  void add(VReg value, PhysReg from, PhysReg to) {
    if (from != to)
      moves_.push_back({value, from, to});
  }
  bool empty() const { return moves_.empty(); }
  std::span<const Move> pending() const { return moves_; }

  /// Emits the moves as they would stand before `step`, and forgets them. Returns the cells, none of them in
  /// `untouchable`, that it borrowed to break cycles. `locate` gives any value's register after the moves.
  Cells emit(Emitter& emit, Step step, Cells untouchable, llvm::function_ref<PhysReg(VReg)> locate);
  /// The values that the last `emit` expected to find in their slots.
  std::span<const VReg> reloaded() const { return reloaded_; }

private:
  bool emitUnblockedCopies(Emitter& emit);
  Cells breakCycle(Emitter& emit, const Cells& untouchable);

  const Problem& problem_;
  SpillCode& code_;
  std::vector<Move> moves_, loads_, parked_;
  std::vector<VReg> reloaded_;
};

} // namespace mcr::spill
