// Which transfers one instruction can do together, and that instruction.
#pragma once

#include "hexagon/HexagonTarget.h"

namespace mcr::hexagon {

class CombineForms {
public:
  CombineForms(Function& fn, const HexagonTarget& target);

  /// Whether it only gives an integer or a vector register a value that a combine could give it.
  bool isTransfer(const Instr& instr) const;
  /// For transfers into the two halves of a pair, in either order.
  std::optional<Opcode> choose(const Instr& one, const Instr& other) const;
  /// The result stands where `stays` stood, with its location.
  Instr build(Opcode opcode, const Instr& stays, const Instr& moves) const;

private:
  bool isConstantSource(const Operand& source) const;
  std::optional<Opcode> chooseForConstants(const Operand& high, const Operand& low) const;

  Function& fn_;
  const Options& options_;
  const bool savesSpace_;
};

} // namespace mcr::hexagon
