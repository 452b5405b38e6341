// Adding a constant to a register, in each instruction set.
#pragma once

#include "Subtarget.h"
#include "target/Emitter.h"

#include <unordered_map>

namespace mcr::arm {

/// Whether a sequence may change the condition flags. Only Thumb-1 gains from that.
enum class Flags : std::uint8_t { Keep, Free };

/// The words that one function's frame code adds to the constant pool. llc needs them all to differ.
class WordPool {
public:
  Operand entry(Function& fn, std::int32_t word);

private:
  std::unordered_map<std::int32_t, std::size_t> positions_;
};

class Arithmetic {
public:
  Arithmetic(Emitter& emit, const Subtarget& subtarget, WordPool& pool, Flags flags = Flags::Keep)
      : emit_(emit), subtarget_(subtarget), pool_(pool), flags_(flags) {}

  void move(Reg to, Reg from);
  /// `to = from + offset`. Only in ARM may `to` be the stack pointer; in Thumb-1 it is low and not `from`.
  void add(Reg to, PhysReg from, std::int64_t offset);
  /// Adds to the stack pointer, which never passes its goal. Where `stepNeedsTemporary`, it uses the given
  /// low register, or a scratch one.
  void stepStack(std::int64_t bytes, Reg temporary = {});
  static bool stepNeedsTemporary(const Subtarget& subtarget, std::int64_t bytes);
  /// Rounds the stack pointer down. Thumb needs a low register for it, and Thumb-1 free flags.
  void alignStack(std::uint64_t alignment, PhysReg temporary);
  /// Thumb only: `to` is low.
  void constant(Reg to, std::int64_t value);
  /// Whether that may take one more scratch register, to hold the flags.
  static bool maySaveFlags(const Subtarget& subtarget) {
    return subtarget.isThumb1() && subtarget.has(feature::execute_only) && !subtarget.has(feature::v8m);
  }

private:
  void addInArm(Reg to, Reg from, std::int64_t offset);
  void addInThumb2(Reg to, Reg from, std::int64_t offset);
  void addToStackInThumb1(Reg to, std::int64_t offset);
  void addToLowInThumb1(Reg to, PhysReg from, std::int64_t offset);
  void shortStep(std::int64_t bytes);
  void withFlags(Opcode opcode, Reg to, Operand left, Operand right);

  Emitter& emit_;
  const Subtarget& subtarget_;
  WordPool& pool_;
  Flags flags_;
};

} // namespace mcr::arm
