#include "analysis/DebugNumbers.h"

#include "analysis/EdgeCode.h"
#include "ir/Error.h"

#include <llvm/ADT/DenseSet.h>

#include <algorithm>
#include <charconv>

namespace mcr {
namespace {

/// LLVM's position for a result that is written to a stack slot.
constexpr std::uint32_t kMemoryOperand = 1000000;

std::uint32_t positionOfResult(const Instr& instr, const Operand& result) {
  const std::span<const Operand> operands = instr.operands();
  const auto found = std::ranges::find_if(
      operands, [&](const Operand& operand) { return operand.isDef() && operand.sameValue(result); });
  return found == operands.end() ? kMemoryOperand : static_cast<std::uint32_t>(found - operands.begin());
}

/// Also counts references to instructions that are gone, which a new number would bring back to life.
std::uint32_t highestNumberIn(const Function& fn, const Instr& instr) {
  constexpr std::string_view kReference = "dbg-instr-ref(";
  std::uint32_t highest = fn.notes[instr.notes].debugNumber;
  if (instr.opcode == op::DBG_PHI && instr.numOperands > 1 && instr[1].isImm())
    return std::max(highest, instr[1].payload);
  for (const Operand& operand : instr.operands().first(instr.isDebug() ? instr.numOperands : 0)) {
    if (!operand.hasText() || !fn.textOf(operand).starts_with(kReference))
      continue;
    std::string_view digits = fn.textOf(operand).substr(kReference.size());
    digits.remove_prefix(std::min(digits.find_first_not_of(' '), digits.size()));
    std::uint32_t number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    highest = std::max(highest, number);
  }
  return highest;
}

void setDebugNumber(Function& fn, Instr& instr, std::uint32_t number) {
  InstrNotes notes = fn.notes[instr.notes];
  if (std::exchange(notes.debugNumber, number) != number)
    instr.notes = fn.notes.add(notes);
}

bool hasNumbers(const Function& fn) {
  return std::ranges::any_of(fn.notes, [](const InstrNotes& notes) { return notes.debugNumber != 0; });
}

} // namespace

std::uint32_t DebugNumbers::freshNumber() {
  if (highest_ == 0) {
    for (const InstrNotes& notes : fn_.notes)
      highest_ = std::max(highest_, notes.debugNumber);
    for (const DebugSubstitution& substitution : fn_.debugSubstitutions)
      highest_ = std::max({highest_, substitution.fromInstr, substitution.toInstr});
    for (const Block& block : fn_.blocks)
      for (const Instr& instr : block.instrs)
        highest_ = std::max(highest_, highestNumberIn(fn_, instr));
  }
  constexpr std::uint32_t kLargestNumber = 4'000'000'000;
  if (highest_ >= kLargestNumber)
    refuse(fn_.where, "a debug instruction number is negative or too large");
  return ++highest_;
}

void DebugNumbers::follow(const Instr& original, Instr& replacement) {
  const std::uint32_t number = fn_.notes[original.notes].debugNumber;
  if (number == 0)
    return;
  bool moved = false;
  for (std::uint32_t at = 0; at < original.numOperands; ++at)
    moved |=
        original[at].isDef() && !original[at].isDead() && positionOfResult(replacement, original[at]) != at;
  const std::uint32_t renumbered = moved ? freshNumber() : number;
  for (std::uint32_t at = 0; moved && at < original.numOperands; ++at)
    if (original[at].isDef() && !original[at].isDead())
      fn_.debugSubstitutions.push_back(
          {number, at, renumbered, positionOfResult(replacement, original[at]), 0});
  setDebugNumber(fn_, replacement, renumbered);
}

void moveNumbersToDebugPhis(Function& fn, bool (*mayVanish)(const Instr&)) {
  if (!hasNumbers(fn))
    return;
  std::vector<Instr> result;
  std::vector<Instr> waiting;
  for (Block& block : fn.blocks) {
    const std::size_t afterPhis = firstInsertionPoint(block);
    result.clear();
    for (std::size_t at = 0; at < block.instrs.size(); ++at) {
      Instr& instr = result.emplace_back(block.instrs[at]);
      const std::uint32_t number = fn.notes[instr.notes].debugNumber;
      if (number != 0 && mayVanish(instr) && instr[0].isVirtual() && !isInBundle(block.instrs, at)) {
        std::array operands{Operand::use({}, RegFlag::Debug), fn.immediate(number)};
        operands[0].setReg(instr[0].reg(), instr[0].sub());
        waiting.push_back(fn.makeInstr(op::DBG_PHI, operands, instr.location.withoutDebug()));
        setDebugNumber(fn, instr, 0);
      }
      if (at + 1 >= afterPhis) {
        result.insert(result.end(), waiting.begin(), waiting.end());
        waiting.clear();
      }
    }
    block.instrs = result;
  }
}

void removeRepeatedDebugNumbers(Function& fn, const FlowGraph& flow) {
  if (!hasNumbers(fn))
    return;
  // An original comes before its repetitions in the flow's order, as it dominates them.
  llvm::DenseSet<std::uint64_t> seen;
  for (const std::uint32_t at : IdRange<std::uint32_t>(fn.blocks.size()))
    for (Instr& instr : fn.blocks[at < flow.order().size() ? flow.order()[at] : BlockId{at}].instrs)
      if (const std::uint32_t number = fn.notes[instr.notes].debugNumber;
          number != 0 && !seen.insert(number).second)
        setDebugNumber(fn, instr, 0);
}

} // namespace mcr
