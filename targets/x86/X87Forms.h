// The real instructions behind those on flat x87 registers.
#pragma once

#include "x86/X87Operands.h"

namespace mcr::x86 {

/// The form of a load, store, test, one-operand update, comparison or conditional move that works on the top
/// of the stack, and that pops it or not. Some exist in only one of the two ways.
std::optional<Opcode> stackForm(const Description& description, Opcode flat, bool pops);

/// Where a binary operation leaves its result. One source is on top, and the other is named.
enum class BinaryResult : std::uint8_t { OnTop, InOther, InOtherAndPop };

Opcode binaryForm(const Description& description, Opcode flat, BinaryResult result, bool overwritesLeft);

} // namespace mcr::x86
