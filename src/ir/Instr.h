#pragma once

#include "ir/Location.h"
#include "ir/MemOperand.h"
#include "ir/Operand.h"

#include <span>

namespace mcr {

/// The opcodes that every target shares. Each description starts with them, in this order.
namespace op {
enum class Shared : std::uint16_t {
#define HANDLE_TARGET_OPCODE(NAME) NAME,
#include <llvm/Support/TargetOpcodes.def>
#undef HANDLE_TARGET_OPCODE
  Count
};
#define HANDLE_TARGET_OPCODE(NAME) inline constexpr Opcode NAME{static_cast<std::uint16_t>(Shared::NAME)};
#include <llvm/Support/TargetOpcodes.def>
#undef HANDLE_TARGET_OPCODE
} // namespace op

using InstrFlags = std::uint32_t;
namespace InstrFlag {
inline constexpr InstrFlags FrameSetup = 1;
inline constexpr InstrFlags FrameDestroy = 2;
/// In one bundle with the instruction before it.
inline constexpr InstrFlags Bundled = 4;
/// Not printed: repeats its origin, which defines a value, at another place.
inline constexpr InstrFlags Rematerialized = 8;
/// Not printed: does its origin's work with a memory operand in place of a register.
inline constexpr InstrFlags Folded = 16;
inline constexpr InstrFlags NoFpExcept = 32;
/// Not printed: flipped each time that the opcode's two commutable operands trade places.
inline constexpr InstrFlags Commuted = 64;
/// Not printed: says which of its origin's `Target::variants` the instruction is.
constexpr InstrFlags variant(std::size_t position) { return static_cast<InstrFlags>(position + 1) << 7; }
inline constexpr InstrFlags AnyVariant = variant(14);
/// What passes claim to have done. The checker verifies it.
inline constexpr InstrFlags Claims = Rematerialized | Folded | Commuted | AnyVariant;
/// From this bit up, flags such as `nsw` that only the parser and the printer tell apart.
inline constexpr InstrFlags FirstSpelled = 1U << 11;
} // namespace InstrFlag

/// The rarer parts of an instruction. They are shared between copies, so a change makes a new entry.
struct InstrNotes {
  std::span<const MemOperand> memory;
  /// `pre-instr-symbol`, `heap-alloc-marker`, `pcsections` and the like, as spelled.
  std::string_view attachments;
  std::uint32_t debugNumber = 0; ///< `debug-instr-number`, or 0.
};

/// A handle: copies share their operands, which live in the function's arena. `Function::clone` unshares.
struct Instr {
  Instr(Opcode opcode, std::span<Operand> operands, Location location)
      : firstOperand(operands.data()), opcode(opcode),
        numOperands(static_cast<std::uint16_t>(operands.size())), location(location) {}

  std::span<Operand> operands() { return {firstOperand, numOperands}; }
  std::span<const Operand> operands() const { return {firstOperand, numOperands}; }
  Operand& operator[](std::size_t at) {
    assert(at < numOperands);
    return firstOperand[at];
  }
  const Operand& operator[](std::size_t at) const {
    assert(at < numOperands);
    return firstOperand[at];
  }

  bool has(InstrFlags any) const { return (flags & any) != 0; }
  bool isCopy() const { return opcode == op::COPY; }
  bool isDebug() const { return opcode >= op::DBG_VALUE && opcode <= op::DBG_LABEL; }
  bool isInlineAsm() const { return opcode == op::INLINEASM || opcode == op::INLINEASM_BR; }
  SourcePos where() const { return location.source; }

  Operand* firstOperand;
  Opcode opcode;
  std::uint16_t numOperands;
  InstrFlags flags = 0;
  Location location;
  NotesId notes = NotesId::None;
  /// Tells the checker which input instruction this stands for; none on inserted code. It is a claim that
  /// the checker verifies, and passes keep it on whatever replaces the instruction.
  OriginId origin = OriginId::None;
};
static_assert(sizeof(Instr) == 32);
static_assert(index(op::DBG_LABEL) - index(op::DBG_VALUE) == 4, "isDebug needs the debug opcodes in a row");

} // namespace mcr
