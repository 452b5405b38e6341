// What the target-specific bits of an opcode's description say about its encoding.
#pragma once

#include "target/FrameLowering.h"

namespace mcr::hexagon {

inline bool isNumber(const Operand& operand) {
  return operand.isImm() || operand.kind == OperandKind::WideImmediate;
}

/// The values that an immediate operand can take.
struct Field {
  bool holds(std::int64_t value) const { return value >= least && value <= most && value % scale == 0; }
  /// A constant extender supplies 32 bits. llc adds one for a value out of range, but not for an odd one.
  bool holdsExtended(std::int64_t value) const {
    return holds(value) || (isExtendable && fitsSigned(value, 32) && value % scale == 0);
  }

  std::int64_t least = 0, most = 0;
  std::int64_t scale = 1;
  bool isExtendable = false;
};

class Encoding {
public:
  Encoding(const Description& description, Opcode opcode)
      : description_(description), opcode_(opcode), bits_(description.info(opcode).targetBits) {}

  bool isPredicated() const { return bits(10, 1) != 0; }
  /// Whether it is a scalar store that can take its value from an instruction of the same packet.
  bool canStoreNewValue() const { return bits(19, 1) != 0 && !accessesVector(); }
  /// The size of the memory access, or 0.
  std::uint32_t accessBytes() const;
  /// The field of operand `at + 1`, if the instruction adds it to the register at operand `at` to form an
  /// address.
  std::optional<Field> offsetAfter(std::size_t at) const;

private:
  std::uint32_t bits(unsigned first, unsigned count) const { return (bits_ >> first) & ((1U << count) - 1); }
  bool accessesVector() const;
  std::optional<Field> extendableField(std::size_t at) const;

  const Description& description_;
  Opcode opcode_;
  std::uint64_t bits_;
};

/// Whether operand `at + 1` is a number of bytes to add to the address in operand `at`.
bool hasOffsetAfter(const Description& description, const Instr& instr, std::size_t at);

/// 64 or 128.
std::uint32_t vectorBytes(const Description& description);

} // namespace mcr::hexagon
