#include "x86/X87Operands.h"

#include "ir/Error.h"

#include <algorithm>

namespace mcr::x86 {
namespace {

/// In these operands, `$fpN` means the Nth register from the top, so they must start at the top and leave no
/// gap.
FlatList fromTop(FlatSet registers, const Instr& instr, std::string_view what) {
  if ((registers & (registers + 1)) != 0)
    refuse(instr.where(), "the x87 " + std::string(what) + " must be at the top of the stack, with no gap");
  FlatList list;
  for (FlatReg reg = 0; reg < std::popcount(registers); ++reg)
    list.push_back(reg);
  return list;
}

/// The word before each group of an inline assembly's operands.
struct AsmGroup {
  bool isClobber() const { return (bits & 7) == 4; }
  std::size_t size() const { return (bits >> 3) & 0x1fff; }
  /// As under the constraint `f`. A tied group has the number of its partner in the same bits.
  bool acceptsAnyRegister() const { return (bits >> 31) == 0 && (bits >> 16) != 0; }

  std::uint32_t bits;
};

// Fixed inputs that are also results or clobbers are popped; the others stay.
StackContract asmContract(const Function& fn, const Instr& instr) {
  constexpr std::size_t kFirstGroup = 2;
  FlatSet inputs = 0;
  FlatSet results = 0;
  FlatSet clobbers = 0;
  AsmGroup group{0};
  std::size_t nextGroup = kFirstGroup;
  for (std::size_t at = kFirstGroup; at < instr.numOperands; ++at) {
    const Operand& operand = instr[at];
    if (at == nextGroup && (operand.isImm() || operand.kind == OperandKind::WideImmediate)) {
      group = {static_cast<std::uint32_t>(fn.immediateOf(operand))};
      nextGroup += group.size() + 1;
    } else if (isFlat(operand) && operand.isDef()) {
      if (group.acceptsAnyRegister())
        refuse(instr.where(), "an x87 result of inline assembly needs a fixed place on the stack");
      (group.isClobber() ? clobbers : results) |= bitOf(flatOf(operand));
    } else if (isFlat(operand) && !group.acceptsAnyRegister()) {
      inputs |= bitOf(flatOf(operand));
    }
  }
  return {
      fromTop(inputs, instr, "inputs"), fromTop(results, instr, "results"),
      static_cast<unsigned>(fromTop(inputs & (results | clobbers), instr, "inputs that are popped").size())};
}

} // namespace

FlatAccess flatAccess(const Description& description, const Instr& instr) {
  FlatAccess access;
  if (instr.isDebug())
    return access;
  for (const Operand& operand : instr.operands())
    if (isFlat(operand) && (operand.isDef() || !operand.isUndef()))
      (operand.isDef() ? access.writes : access.reads) |= bitOf(flatOf(operand));
  if (description.is(instr, OpcodeFlag::Call | OpcodeFlag::Return))
    access.writes = 0xff;
  return access;
}

bool wipesStack(const Description& description, Opcode opcode) {
  return std::ranges::count(description.implicitDefs(opcode), reg::FP0) != 0;
}

StackContract contractOf(const Description& description, const Function& fn, const Instr& instr) {
  if (instr.isInlineAsm())
    return asmContract(fn, instr);
  StackContract contract;
  const bool isCall = description.is(instr, OpcodeFlag::Call);
  FlatSet arguments = 0;
  FlatSet results = 0;
  for (const Operand& operand : instr.operands()) {
    if (isFlat(operand) && isCall)
      (operand.isDef() ? results : arguments) |= bitOf(flatOf(operand));
    else if (isFlat(operand) && operand.isUse())
      contract.inputs.push_back(flatOf(operand));
  }
  if (isCall)
    contract.inputs = fromTop(arguments, instr, "arguments");
  if (!description.is(instr, OpcodeFlag::Return) && !wipesStack(description, instr.opcode))
    contract.results = fromTop(results, instr, "results");
  contract.popped = static_cast<unsigned>(contract.inputs.size());
  return contract;
}

} // namespace mcr::x86
