#include "passes/spill/DebugOperands.h"

#include "analysis/DebugExpression.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <limits>

namespace mcr::spill {
namespace {

/// A DWARF expression's stack is as wide as an address, and no address is narrower than this.
constexpr std::uint32_t kNarrowestAddress = 4;
constexpr std::uint32_t kWidestAddress = 8;

using namespace debug;

} // namespace

bool describesVariable(const Instr& instr) {
  const std::size_t at = variablePosition(instr);
  return (instr.opcode == op::DBG_VALUE || instr.opcode == op::DBG_VALUE_LIST ||
          instr.opcode == op::DBG_INSTR_REF) &&
         instr.numOperands > at + 1 && instr[at].hasText() && instr[at + 1].hasText();
}

std::string_view variableOf(const Function& fn, const Instr& instr) {
  return fn.textOf(instr[variablePosition(instr)]);
}

std::pair<std::uint64_t, std::uint64_t> fragmentOf(const Function& fn, const Instr& instr) {
  constexpr llvm::StringRef kFragment = "DW_OP_LLVM_fragment";
  const llvm::StringRef text = fn.textOf(instr[variablePosition(instr) + 1]);
  std::uint32_t first = 0;
  std::uint32_t size = 0;
  if (text.contains(kFragment))
    if (const std::optional<Words> words = expressionOf(fn, instr);
        words && words->size() >= 3 && words->end()[-3] == kFragment &&
        llvm::to_integer(words->end()[-2], first) && llvm::to_integer(words->back(), size))
      return {first, std::uint64_t{first} + size};
  return {0, std::numeric_limits<std::uint64_t>::max()};
}

void withdraw(Instr& instr) {
  for (Operand& operand : instr.operands())
    if (operand.isReg())
      operand.setReg({});
}

bool pointAtSlot(Function& fn, Instr& instr, std::size_t at, SlotRef slot, std::uint32_t bytes) {
  if (instr.opcode == op::DBG_PHI) {
    if (slot.offset != 0 || at != 0 || instr.numOperands != 2)
      return false;
    instr[0] = Operand::to(slot.object);
    fn.appendOperands(instr, {Operand::immediate(std::int64_t{bytes} * 8)});
    return true;
  }
  const std::optional<Words> words =
      describesVariable(instr) && slot.offset >= 0 ? expressionOf(fn, instr) : std::nullopt;
  const bool isList = instr.opcode != op::DBG_VALUE;
  if (!words || (isList ? at < 2 : at != 0) || (computesValue(*words) && bytes > kWidestAddress))
    return false;

  const std::string offset = "DW_OP_plus_uconst, " + std::to_string(slot.offset);
  const std::string sizedLoad = "DW_OP_deref_size, " + std::to_string(bytes);
  Words steps;
  if (slot.offset != 0)
    steps.push_back(offset);
  if (computesValue(*words) && bytes <= kNarrowestAddress)
    steps.push_back(sizedLoad);
  else if (computesValue(*words) || isList || instr[1].isImm())
    steps.push_back("DW_OP_deref");
  else
    instr[1] = Operand::immediate(0);
  insertSteps(fn, instr, *words, at, llvm::join(steps, ", "));
  instr[at] = Operand::to(slot.object);
  return true;
}

} // namespace mcr::spill
