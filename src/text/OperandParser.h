#pragma once

#include "text/Scope.h"

namespace mcr {

/// Reads the operands of one function. A block operand holds a ticket of the scope, and a tie is only on the
/// use that spells it.
class OperandParser {
public:
  OperandParser(Cursor& in, Scope& scope) : in_(in), scope_(scope), fn_(scope.fn) {}

  bool atRegister() const;
  /// With its flags. `implied` are those that its place gives it.
  Operand readRegister(RegFlags implied);
  Operand read();
  /// The operand of `CFI_INSTRUCTION`.
  Operand readCfi();
  /// `<mcsymbol name>`.
  void readSymbol();
  /// The description's first call mask, as if it had been read.
  Operand defaultMask();

private:
  RegFlags readRegisterFlags(RegFlags implied);
  void readRegisterSuffix(Operand& operand);
  Operand readImmediate();
  Operand readPercent();
  Operand readWord();
  Operand readWithTargetFlags();
  Operand readBlockAddress(const char* start);
  Operand readMask(std::string_view name);
  Operand intern(const CallMask& mask, std::string_view spelling);
  RegSet readRegisterList();
  bool readOpaque(std::string_view word);
  /// What was read since `start`. Equal spellings share an id.
  Operand spelled(OperandKind kind, const char* start);
  Operand spelledWithOffset(OperandKind kind, const char* start);

  Cursor& in_;
  Scope& scope_;
  Function& fn_;
  llvm::DenseMap<llvm::StringRef, TextId> texts_;
  llvm::DenseMap<llvm::StringRef, MaskId> masks_;
};

} // namespace mcr
