// Reading and rewriting the operands of debug instructions.
#pragma once

#include "target/Target.h"

namespace mcr::spill {

/// Whether it is a `DBG_VALUE`, `DBG_VALUE_LIST` or `DBG_INSTR_REF` with a variable and an expression.
bool describesVariable(const Instr& instr);
std::string_view variableOf(const Function& fn, const Instr& instr);
/// The first bit of the variable that it describes, and the one past the last.
std::pair<std::uint64_t, std::uint64_t> fragmentOf(const Function& fn, const Instr& instr);

/// Makes every register `$noreg`: the variable is not available.
void withdraw(Instr& instr);

/// Makes operand `at`, a register of `bytes` bytes, name the memory that holds its value. False if the
/// instruction cannot say that.
bool pointAtSlot(Function& fn, Instr& instr, std::size_t at, SlotRef slot, std::uint32_t bytes);

} // namespace mcr::spill
