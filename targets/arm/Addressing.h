// How each addressing mode holds its offset.
#pragma once

#include "target/Description.h"

namespace mcr::arm {

/// The immediate of a memory operand. Offsets are in bytes.
struct OffsetField {
  bool fits(std::int64_t offset) const { return offset >= lowest && offset <= highest && offset % step == 0; }
  std::int64_t decode(std::int32_t immediate) const;
  Operand encode(std::int64_t offset) const;

  std::uint8_t distance; ///< From the base operand to the immediate.
  std::int16_t lowest, highest;
  std::uint8_t step = 1;
  std::uint8_t unit = 1;     ///< What 1 in the immediate stands for.
  std::uint16_t signBit = 0; ///< Where the immediate is a sign and a magnitude.
};

/// Thumb-1 word accesses through a low register.
inline constexpr OffsetField kLowBaseField{.distance = 1, .lowest = 0, .highest = 124, .step = 4, .unit = 4};
/// Thumb-1 word accesses through the stack pointer, and addresses formed from it.
inline constexpr OffsetField kStackField{.distance = 1, .lowest = 0, .highest = 1020, .step = 4, .unit = 4};

/// The field that goes with the base at operand `base`. None where the mode has no offset, or uses a
/// register for one. A Thumb-2 access has the range of its positive and its negative opcode together.
std::optional<OffsetField> offsetField(const Description& description, const Instr& instr, std::size_t base);

/// Stores `offset`, which fits, and picks the opcode that takes its sign.
void setOffset(Instr& instr, std::size_t base, const OffsetField& field, std::int64_t offset);

} // namespace mcr::arm
