#pragma once

#include "target/Description.h"
#include "text/ParsedFunction.h"

#include <string>

namespace mcr {

/// Appends the function's whole document, from `---` to `...`.
void printFunction(const ParsedFunction& parsed, const Description& description, std::string& out);

// For messages and reports.

/// One instruction, with no indent or line end.
std::string printInstr(const Function& fn, const Description& description, const Instr& instr);
/// One operand's value, without its flags: `%3.sub_8bit`, `$eax`, `%stack.0.x`, `42`.
std::string printOperand(const Function& fn, const Description& description, const Operand& operand);

} // namespace mcr
