#pragma once

#include "text/LinePatterns.h"
#include "text/OperandParser.h"

namespace mcr {

/// Reads instructions, and completes them with what their opcodes imply.
class InstrParser {
public:
  InstrParser(Cursor& in, Scope& scope, LinePatterns& patterns)
      : in_(in), scope_(scope), fn_(scope.fn), patterns_(patterns), operandParser_(in, scope) {}

  /// Stops at the end of the line or at a brace.
  Instr read();
  /// Replaces the tickets in block operands, once every block is defined.
  void resolveBlocks();

private:
  bool atOperandsEnd() const;
  bool atTrailer() const;
  bool recall(const LinePatterns::Line& line, Instr& instr);
  bool fill(const LinePatterns::Hole& hole, const LinePatterns::Filling& filling, Operand& operand);
  void readAfresh(const LinePatterns::Line& line, Instr& instr);
  template <class Read>
  void addOperand(Read read);
  void readDefinitions();
  Opcode readOpcode(InstrFlags& flags);
  void readOperands(Opcode opcode);
  void expectSeparator();
  void readNotes(Instr& instr);
  void readTrailer();
  void readMemory();
  void addImplicit(Opcode opcode);
  void requireImplicit(Opcode opcode, SourcePos where);
  /// False if that changes the order of the operands.
  bool complete(Instr& instr);

  Cursor& in_;
  Scope& scope_;
  Function& fn_;
  LinePatterns& patterns_;
  OperandParser operandParser_;
  std::vector<Operand*> blockOperands_;
  // Parts of the instruction being read.
  std::vector<Operand> operands_;
  std::vector<std::string_view> spellings_;
  std::vector<MemOperand> memory_;
  InstrNotes notes_;
  TextId debugLocation_ = TextId::None;
};

} // namespace mcr
