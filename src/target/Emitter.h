// Appends well-formed instructions to a list.
#pragma once

#include "ir/Function.h"
#include "target/Description.h"

namespace mcr {

class Emitter {
public:
  Emitter(Function& fn, const Description& description, std::vector<Instr>& out, Location location,
          InstrFlags flags = 0)
      : fn(fn), description(description), out(out), location(location), flags(flags) {}

  /// Takes the explicit operands, then any extra implicit ones. Adds the opcode's own implicit operands, ties
  /// and early clobbers. The result is valid until the list next grows.
  Instr& operator()(Opcode opcode, std::span<const Operand> operands);
  Instr& operator()(Opcode opcode, std::initializer_list<Operand> operands = {}) {
    return (*this)(opcode, std::span(operands.begin(), operands.size()));
  }
  Instr& copy(Reg to, Reg from, bool kill = false) {
    return (*this)(op::COPY, {Operand::def(to), Operand::kill(from, kill)});
  }
  /// `directive` is what follows `CFI_INSTRUCTION`.
  Instr& cfi(std::string_view directive) {
    return (*this)(op::CFI_INSTRUCTION, {fn.textOperand(OperandKind::Cfi, directive)});
  }
  /// A temporary for the sequence being emitted, written and read within one block. The scavenger finds it
  /// a physical register before the pass ends.
  Reg scratch(RegClassId regClass) { return fn.addVReg(regClass); }

  Function& fn;
  const Description& description;
  std::vector<Instr>& out;
  Location location;
  InstrFlags flags;
};

/// Marks the ties and early clobbers that the instruction's opcode prescribes.
void applyOperandConstraints(Instr& instr, const Description& description);

} // namespace mcr
