// Compares one instruction of the output with the one that it stands for, in all but the values.
#pragma once

#include "check/BlockMatch.h"
#include "check/Places.h"

namespace mcr::check {

/// An instruction with a register in place of any spill slot or folded load.
struct View {
  explicit View(const Instr& instr) : real(&instr), form(instr) {}
  bool isInMemory(std::size_t at) const { return at < 32 && ((inMemory >> at) & 1) != 0; }

  const Instr* real;
  Instr form;
  OperandMask inMemory = 0;
  Piece memory{}; ///< What those operands really are.
};

class InstrMatch {
public:
  static constexpr std::uint32_t kDropped = 0xffffffff;

  InstrMatch(const Comparison& comparison, const BlockMatch& blocks, Places& places, bool isAllocated)
      : c_(comparison), blocks_(blocks), places_(places), isAllocated_(isAllocated) {}

  /// Fails unless `made` is `original` with other registers, in the form that its flags claim, and those
  /// registers fit their operands. Sets the members below.
  void compare(const Instr& original, const Instr& made);
  /// Whether `compare` would pass and pair each operand with the one at its position, and neither instruction
  /// has anything unusual. True of most, and much quicker to tell.
  bool isPlainlySame(const Instr& original, const Instr& made) const;
  /// For an instruction that need not be like any in the input.
  void checkRegisters(const Instr& made) const;
  /// For an instruction of the output that is folded or names a spill slot. Where several opcodes fold to
  /// its own, `wanted` chooses.
  View unfold(const Instr& made, Opcode wanted);

  /// The original, with its operands arranged as the output should have them, and the output.
  std::optional<View> was, is;
  /// For each operand of `was`, its position in `is`.
  std::vector<std::uint32_t> partners;
  /// The operands of `is` that have no partner. All are implicit registers.
  std::vector<std::uint32_t> added;

private:
  void viewOriginal(const Instr& original, const Instr& made);
  void applyVariant(std::size_t position, const Instr& made);
  void applyCommuting(const Instr& made);
  void pairOperands();
  bool mayBecome(std::size_t at, std::size_t partner) const;
  void checkChoice(std::size_t at) const;
  void checkTie(std::size_t at) const;
  void checkEarlyClobber(std::size_t at) const;
  void checkAssigned(const Instr& made, const Operand& operand) const;
  [[noreturn]] void failOn(const Operand& operand, const std::string& what) const;

  const Comparison& c_;
  const BlockMatch& blocks_;
  Places& places_;
  bool isAllocated_;
  /// Operands from here on may be missing from the output.
  std::size_t firstOptional_ = 0;
  std::vector<Operand> varied_, commuted_;
  std::vector<Variant> variants_;
};

} // namespace mcr::check
