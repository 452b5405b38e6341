// Keeping `DBG_INSTR_REF` pointed at the right operand while instructions change.
#pragma once

#include "analysis/FlowGraph.h"

namespace mcr {

class DebugNumbers {
public:
  explicit DebugNumbers(Function& fn) : fn_(fn) {}

  /// `replacement` does the work of `original`, and names its registers as that does. If a result has moved
  /// to another position or into memory, it gets a new number to which the old one leads.
  void follow(const Instr& original, Instr& replacement);

private:
  std::uint32_t freshNumber();

  Function& fn_;
  std::uint32_t highest_ = 0;
};

/// Gives the number of each move that may vanish to a `DBG_PHI` of the register that it defines.
void moveNumbersToDebugPhis(Function& fn, bool (*mayVanish)(const Instr&));

/// Leaves each number on one instruction: the original if that is still there, else its first repetition.
/// `flow` may be older than some blocks.
void removeRepeatedDebugNumbers(Function& fn, const FlowGraph& flow);

} // namespace mcr
