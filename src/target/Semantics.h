// What the few instructions do that frames and register transfers are made of. Only the checker asks, so a
// back end answers from the instruction set's definition, without the code that emits these instructions.
#pragma once

#include "ir/Function.h"

namespace mcr {

/// `base + index + offset`, with the offset in bytes. Either register may be absent; one that reads as zero
/// must be.
struct Sum {
  PhysReg base = PhysReg::None;
  std::int64_t offset = 0;
  PhysReg index = PhysReg::None;
};

/// One thing that an instruction does. Its effects all read the state from before it, so a push is
/// `store(reg, {sp, -4}, 4)` and `set(sp, {sp, -4})`. A pair of registers is described by its halves.
struct Effect {
  enum class Kind : std::uint8_t { Set, Subtract, And, Or, ShiftLeft, Symbol, Load, Store };

  /// A copy, a constant or an addition. Several copies into one register pack their sources into it, and a
  /// copy back takes its own part out again.
  static Effect set(PhysReg reg, Sum value) { return {Kind::Set, reg, value}; }
  static Effect constant(PhysReg reg, std::int64_t value) { return set(reg, {.offset = value}); }
  /// `reg = left - right`
  static Effect subtract(PhysReg reg, PhysReg left, PhysReg right) {
    return {Kind::Subtract, reg, {left, 0, right}};
  }
  /// `reg = from & (mask + maskReg)`, which aligns an address if the mask is minus a power of two.
  static Effect bitAnd(PhysReg reg, PhysReg from, std::int64_t mask, PhysReg maskReg = PhysReg::None) {
    return {Kind::And, reg, {from, mask, maskReg}};
  }
  static Effect bitOr(PhysReg reg, PhysReg from, std::int64_t bits) { return {Kind::Or, reg, {from, bits}}; }
  /// A negative count shifts right, filling with zeros. Right and then left aligns an address.
  static Effect shiftLeft(PhysReg reg, PhysReg from, std::int64_t count) {
    return {Kind::ShiftLeft, reg, {from, count}};
  }
  /// `reg` gets the address of a global, a block or the like.
  static Effect addressOf(PhysReg reg, Operand symbol) { return {Kind::Symbol, reg, {}, 0, symbol}; }
  static Effect load(PhysReg reg, Sum address, std::uint32_t bytes) {
    return {Kind::Load, reg, address, bytes};
  }
  /// `reg` may be absent, for a value of no interest.
  static Effect store(PhysReg reg, Sum address, std::uint32_t bytes) {
    return {Kind::Store, reg, address, bytes};
  }

  Kind kind;
  PhysReg reg;
  Sum operands;
  std::uint32_t bytes = 0;
  Operand symbol = Operand::noReg();
};

/// The conventions that one function's frame must keep. Offsets are those of its fixed objects, in which 0
/// is aligned.
struct StackRules {
  PhysReg pointer;
  std::uint32_t alignment;      ///< Of the stack pointer at calls.
  std::int64_t entryOffset = 0; ///< Where it points on entry: below 0 if the call pushed something.
  std::uint32_t redZone = 0;    ///< Bytes below it that interrupts leave alone.
  std::uint32_t calleeArea = 0; ///< The least number of bytes above it that belong to a callee.
  /// Registers of the input that the frame pass has renamed throughout, as {old, new}, with their pairs.
  std::vector<std::pair<PhysReg, PhysReg>> renamed = {};
};

class Semantics {
public:
  virtual ~Semantics() = default;

  /// `fn` has its frame.
  virtual StackRules stackRules(const Function& fn) const = 0;

  /// Appends the effects of an instruction that has no frame index; nothing for one of no interest. Whatever
  /// else it defines gets an unknown value, and `COPY` needs no answer. Needed for:
  /// - all that prologues, epilogues, saves, restores and the forming of addresses emit;
  /// - all that moves the stack pointer by a known amount. For the pseudo that ends a call sequence, that is
  ///   what the callee has popped;
  /// - returns and tail calls: afterwards the stack pointer and the callee-saved registers must be as on
  ///   entry, so a load of the program counter is told as one of the link register, and the popping of
  ///   arguments is left out;
  /// - the transfers that a pass after the frame merges, and what it makes of them.
  virtual void describe(const Function& fn, const Instr& instr, std::vector<Effect>& out) const = 0;

  /// For an instruction whose operand `at` is a frame index, the bytes that it adds to the object's address.
  /// No answer leaves the reference unchecked.
  virtual std::optional<std::int64_t> displacement(const Function& fn, const Instr& instr,
                                                   std::size_t at) const = 0;
  /// The address that `instr` accesses or computes in place of the frame index at operand `at` of `original`,
  /// less any index register that `original` had. Of several instructions that replace one, the last to
  /// answer counts. It is not asked about a `COPY`.
  virtual std::optional<Sum> address(const Function& fn, const Instr& instr, const Instr& original,
                                     std::size_t at) const = 0;

  /// False if an immediate of an instruction that the frame pass made or changed overflows its field.
  virtual bool isEncodable(const Function& fn, const Instr& instr) const = 0;
};

} // namespace mcr
