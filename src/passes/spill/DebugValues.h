// Tells the debugger where each variable is as the rewriter moves its value between registers and memory.
#pragma once

#include "passes/spill/DebugBindings.h"
#include "passes/spill/RegisterState.h"
#include "passes/spill/SpillCode.h"

namespace mcr::spill {

/// Whether any debug instruction names a virtual register. If none does, there is nothing to follow.
bool hasVirtualDebugOperands(const Function& fn);

/// Only ever adds debug instructions to `out`, the rewriter's block so far.
class DebugValues {
public:
  DebugValues(const Problem& problem, const RegisterState& state, std::vector<Instr>& out);

  /// Once the block's entry state is set.
  void enterBlock(BlockId block);
  /// Appends a debug instruction that stands between two steps.
  void pass(Instr instr);
  /// Once the moves that the step needs are made, and before the step itself is appended.
  void beforeStep(Step step, const Instr& first);
  /// Code can follow any step but a block's terminators.
  void afterStep(Step step, bool canAppend);
  /// Once all blocks are rewritten and every value that needs a slot has one.
  void nameSlots(const SpillCode& code);

  /// Gives the virtual operands their registers at this point, or none.
  void nameRegisters(Instr& instr) const;

private:
  /// What the debugger was last told.
  struct Statement {
    std::uint32_t firstPlace = 0; ///< In `places_`, with one for each operand; none stands for memory.
    bool isCurrent = false;
  };

  std::span<PhysReg> placesOf(BindingId binding);
  bool mayBeInMemory(BindingId binding);
  bool hasMoved(BindingId binding);
  bool endsAt(Step step, BindingId binding) const;
  std::optional<SlotRef> homeOf(VReg value, const SpillCode& code) const;
  void state(BindingId binding);
  void retract(BindingId binding);
  void nameSlots(Instr& instr, const SpillCode& code) const;

  const Problem& problem_;
  Function& fn_;
  const RegisterState& state_;
  std::vector<Instr>& out_;
  const DebugBindings bindings_;
  IdVector<BindingId, Statement> statements_;
  std::vector<PhysReg> places_;
  IdVector<BlockId, std::vector<BindingId>> leftInMemory_;
  BlockId block_ = BlockId::None;
  std::span<const DebugEvent> events_;
  std::vector<BindingId> active_, ended_;
};

} // namespace mcr::spill
