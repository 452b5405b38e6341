// Picks the registers for the references of one step.
#pragma once

#include "passes/spill/Plan.h"
#include "passes/spill/RegisterState.h"
#include "passes/spill/SpillCode.h"

namespace mcr::spill {

class StepChoice {
public:
  StepChoice(const Problem& problem, const Plan& plan, const RegisterState& state);

  struct Choice {
    const Ref* ref;
    PhysReg reg;
    bool keep;
    Cells cells;
  };

  void enterBlock(BlockId block);
  /// Chooses for all of the step's references but `skipped`, leaving `pinned` cells to their values. It
  /// changes no state, and it fails only if no choice at all meets the step's constraints.
  bool choose(Step step, const Instr& instr, const Ref* skipped, const Cells& pinned);
  /// A short cut for the usual step, at which the plan's registers need no value moved or dropped.
  bool chooseAsPlanned(Step step, const Instr& instr);
  std::span<const Choice> choices() const { return choices_; }
  /// The cells that the step and the physical registers need when it reads, and when it writes.
  const Cells& takenAtRead() const { return takenAtRead_; }
  const Cells& takenAtWrite() const { return takenAtWrite_; }

  /// A register for the value outside `avoid` that no other value holds, or none.
  PhysReg findFree(VReg value, Position from, Step until, const Cells& avoid) const;
  /// A register outside `avoid` in which a copy of the value would last until its next read, and so save a
  /// reload; or none.
  PhysReg findRefuge(VReg value, Step from, Cells avoid) const;

private:
  bool chooseGreedily(const Instr& instr);
  bool leavesRoomForUndefined(const Instr& instr) const;
  bool search(const Instr& instr, std::size_t next, int& budget);
  void begin(Step step, const Ref* skipped);
  void reset(Step step);
  Cells forbidden(const Choice& choice) const;
  void take(Choice& choice, PhysReg reg);
  bool pick(Choice& choice, const Instr& instr, const Cells& held);
  PhysReg hint(const Choice& choice, const Instr& instr) const;
  PhysReg cheapestVictim(const ClassInfo& info, const Cells& avoid, const Cells& held) const;

  const Problem& problem_;
  const Plan& plan_;
  const RegisterState& state_;
  IdVector<VReg, Step> nextRead_, lastUse_;
  BlockId block_ = BlockId::None;
  Step step_ = 0;
  Cells takenAtRead_, takenAtWrite_, pinned_;
  std::vector<Choice> choices_;
};

} // namespace mcr::spill
