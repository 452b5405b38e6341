// Reading and extending the DWARF expression of a `DBG_VALUE`, `DBG_VALUE_LIST` or `DBG_INSTR_REF`.
#pragma once

#include "ir/Function.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace mcr::debug {

using Words = llvm::SmallVector<llvm::StringRef, 16>;

/// The expression follows the variable.
inline std::size_t variablePosition(const Instr& instr) { return instr.opcode == op::DBG_VALUE ? 2 : 0; }

/// The operators and arguments of the instruction's expression, unless it only refers to one.
std::optional<Words> expressionOf(const Function& fn, const Instr& instr);

bool computesValue(const Words& words);

/// Rewrites the expression so that `steps` comes first or, in a list, after each mention of the argument.
void insertSteps(Function& fn, Instr& instr, Words words, std::size_t at, llvm::StringRef steps);

} // namespace mcr::debug
