#pragma once

#include "text/OperandParser.h"

namespace mcr {

/// Reads instructions, and completes them with what their opcodes imply.
class InstrParser {
public:
  InstrParser(Cursor& in, Scope& scope) : in_(in), scope_(scope), fn_(scope.fn), operandParser_(in, scope) {}

  /// Stops at the end of the line or at a brace.
  Instr read();
  /// Replaces the tickets in block operands, once every block is defined.
  void resolveBlocks();

private:
  /// Implicit physical registers in a row, as they were last spelled.
  struct ImplicitRun {
    std::string_view text;
    const Operand* operands = nullptr;
    std::size_t count = 0;
  };

  bool atOperandsEnd() const;
  void readDefinitions();
  Opcode readOpcode(InstrFlags& flags);
  void readOperands(Opcode opcode);
  void readImplicitRun(Opcode opcode);
  bool readTrailer();
  void readMemory();
  void addImplicit(Opcode opcode);
  void requireImplicit(Opcode opcode, SourcePos where);
  void complete(Instr& instr);

  Cursor& in_;
  Scope& scope_;
  Function& fn_;
  OperandParser operandParser_;
  std::vector<Operand*> blockOperands_;
  /// Two for each of some hash values of opcodes, the more recent first.
  std::array<std::array<ImplicitRun, 2>, 32> runs_{};
  // Parts of the instruction being read.
  std::vector<Operand> operands_;
  std::vector<MemOperand> memory_;
  InstrNotes notes_;
  TextId debugLocation_ = TextId::None;
};

} // namespace mcr
