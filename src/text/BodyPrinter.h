#pragma once

#include "ir/Function.h"
#include "target/Description.h"
#include "text/Output.h"

namespace mcr {

/// Prints blocks, instructions and operands as llc does, but for its comments.
class BodyPrinter {
public:
  BodyPrinter(const Function& fn, const Description& description, Output& out)
      : fn_(fn), description_(description), out_(out) {}

  /// Only the first `listedVRegs` registers have their classes under `registers:`.
  void printBlocks(std::size_t listedVRegs);
  void printInstr(const Instr& instr);
  /// Without flags, class or tie.
  void printValue(const Operand& operand);
  void printRegister(Reg reg);
  void printFrameObject(FrameId object);
  /// A class, or else a generic register's bank.
  std::string_view classOf(VReg reg) const;

private:
  void findUndeclared(std::size_t listedVRegs);
  void printName(auto id);
  void printLabel(const Block& block);
  bool printSuccessors(const Block& block, BlockId next);
  bool printLiveIns(const Block& block);
  void printInstrs(std::span<const Instr> instrs);
  void printRegisterOperand(const Operand& operand, bool isResult, std::size_t skipped);
  void printVirtualOperand(const Operand& operand, bool isResult, std::size_t skipped);
  void printMask(MaskId id);
  void printTrailer(const Instr& instr, bool hasOperands);
  void printMemory(std::span<const MemOperand> memory);
  void spellAccess(const MemOperand& access);

  const Function& fn_;
  const Description& description_;
  Output& out_;
  /// The registers whose uses must give their class, as nothing else does. Empty if there are none.
  IdVector<VReg, std::uint8_t> undeclared_;
  /// Custom masks are long, so each is spelled once.
  IdVector<MaskId, std::string> customMasks_;
};

} // namespace mcr
