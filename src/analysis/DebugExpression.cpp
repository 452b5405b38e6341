#include "analysis/DebugExpression.h"

#include <llvm/ADT/StringExtras.h>

namespace mcr::debug {

std::optional<Words> expressionOf(const Function& fn, const Instr& instr) {
  llvm::StringRef text = fn.textOf(instr[variablePosition(instr) + 1]);
  if (!text.consume_front("!DIExpression(") || !text.consume_back(")"))
    return std::nullopt;
  Words words;
  llvm::SplitString(text, words, ", ");
  return words;
}

bool computesValue(const Words& words) { return llvm::is_contained(words, "DW_OP_stack_value"); }

void insertSteps(Function& fn, Instr& instr, Words words, std::size_t at, llvm::StringRef steps) {
  if (steps.empty())
    return;
  if (instr.opcode == op::DBG_VALUE)
    words.insert(words.begin(), steps);
  const std::string argument = std::to_string(at - 2);
  for (std::size_t word = 1; instr.opcode != op::DBG_VALUE && word < words.size(); ++word)
    if (words[word - 1] == "DW_OP_LLVM_arg" && words[word] == argument)
      words.insert(words.begin() + ++word, steps);
  instr[variablePosition(instr) + 1] =
      fn.textOperand(OperandKind::Metadata, "!DIExpression(" + llvm::join(words, ", ") + ")");
}

} // namespace mcr::debug
