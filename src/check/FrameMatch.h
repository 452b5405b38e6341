// What the frame pass may do to an instruction of its input.
#pragma once

#include "check/BlockMatch.h"
#include "target/Semantics.h"

namespace mcr::check {

inline constexpr OpcodeFlags kCallFrame = OpcodeFlag::CallFrameSetup | OpcodeFlag::CallFrameDestroy;
inline constexpr OpcodeFlags kAccesses = OpcodeFlag::MayLoad | OpcodeFlag::MayStore;

bool hasFrameIndex(const Instr& instr);

class FrameMatch {
public:
  FrameMatch(const Comparison& comparison, const BlockMatch& blocks, const StackRules& rules)
      : c_(comparison), description_(c_.description), blocks_(blocks), rules_(rules) {}

  /// The output's name for a register of the input.
  PhysReg renamed(PhysReg reg) const;
  /// Implicit uses may have been added.
  bool isUnchanged(const Instr& original, const Instr& made) const;
  void checkMayVanish(const Instr& original) const;
  /// `code` starts and ends with an instruction that stands for `original`.
  void checkReplacement(const Instr& original, std::span<const Instr> code) const;

private:
  bool sameOperand(const Operand& old, const Operand& now) const;
  /// What a back end expands is not compared in full, but it must keep the original's registers and accesses.
  void checkLikeness(const Instr& original, std::span<const Instr> code) const;

  const Comparison& c_;
  const Description& description_;
  const BlockMatch& blocks_;
  const StackRules& rules_;
};

} // namespace mcr::check
