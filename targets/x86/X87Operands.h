// How instructions use the flat x87 registers, before they are put on the stack.
#pragma once

#include "x86/X86Target.h"

#include <llvm/ADT/SmallVector.h>

namespace mcr::x86 {

inline constexpr unsigned kX87Depth = 8;

/// The N of `$fpN`.
using FlatReg = std::uint8_t;
/// A set of flat registers, as bits.
using FlatSet = std::uint8_t;
/// A few flat registers, in some order.
using FlatList = llvm::SmallVector<FlatReg, kX87Depth>;

inline bool isFlat(const Operand& operand) { return operand.regIfAny().bits() - index(reg::FP0) < kX87Depth; }
inline FlatReg flatOf(const Operand& operand) {
  return static_cast<FlatReg>(operand.payload - index(reg::FP0));
}
inline FlatSet bitOf(FlatReg reg) { return static_cast<FlatSet>(1U << reg); }
inline PhysReg stackReg(std::size_t depth) { return static_cast<PhysReg>(index(reg::ST0) + depth); }

/// The shapes of the instructions on flat registers, as LLVM numbers them.
enum class X87Shape : std::uint8_t { None, Load, Read, Update, Binary, Compare, ConditionalMove };

inline X87Shape shapeOf(const Description& description, Opcode opcode) {
  const std::uint64_t number = (description.info(opcode).targetBits >> 22) & 7;
  return number <= index(X87Shape::ConditionalMove) ? static_cast<X87Shape>(number) : X87Shape::None;
}

struct FlatAccess {
  FlatSet reads = 0;
  FlatSet writes = 0; ///< Clobbers included.
};

FlatAccess flatAccess(const Description& description, const Instr& instr);

/// Whether the opcode itself destroys the whole stack, as `EMMS` and the thread-local calls do.
bool wipesStack(const Description& description, Opcode opcode);

/// What a call, a return or inline assembly expects on the stack and leaves there.
struct StackContract {
  FlatList inputs;  ///< From the top down.
  FlatList results; ///< Likewise.
  unsigned popped = 0;
};

/// Refuses operands that the x87's conventions cannot honour.
StackContract contractOf(const Description& description, const Function& fn, const Instr& instr);

} // namespace mcr::x86
