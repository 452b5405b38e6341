#include "Addressing.h"

#include "arm/Tables.h"

#include <cstdlib>

namespace mcr::arm {
namespace {

/// The low five bits of an opcode's target flags. Modes with no offset, or with writeback, are left out.
enum class Mode : std::uint8_t {
  Halfword = 3,
  Coprocessor = 5,
  Thumb1Stack = 10,
  Thumb2Positive = 11,
  Thumb2Unprivileged = 13,
  Thumb2Negative = 14,
  Thumb2Dual = 17,
  Word = 18,
  HalfFloat = 19,
  Thumb2Exclusive = 20,
};
constexpr std::uint64_t kModeMask = 31;

struct SignedPair {
  Opcode positive, negative;
};

constexpr SignedPair kSignedPairs[] = {
    {op::t2LDRi12, op::t2LDRi8},     {op::t2STRi12, op::t2STRi8},     {op::t2LDRBi12, op::t2LDRBi8},
    {op::t2STRBi12, op::t2STRBi8},   {op::t2LDRHi12, op::t2LDRHi8},   {op::t2STRHi12, op::t2STRHi8},
    {op::t2LDRSBi12, op::t2LDRSBi8}, {op::t2LDRSHi12, op::t2LDRSHi8}, {op::t2PLDi12, op::t2PLDi8},
    {op::t2PLDWi12, op::t2PLDWi8},   {op::t2PLIi12, op::t2PLIi8},
};

std::optional<OffsetField> fieldOf(Mode mode) {
  switch (mode) {
  case Mode::Word: return OffsetField{1, -4095, 4095};
  case Mode::Halfword: return OffsetField{2, -255, 255, 1, 1, 256};
  case Mode::Coprocessor: return OffsetField{1, -1020, 1020, 4, 4, 256};
  case Mode::HalfFloat: return OffsetField{1, -510, 510, 2, 2, 256};
  case Mode::Thumb1Stack: return kStackField;
  case Mode::Thumb2Positive:
  case Mode::Thumb2Negative: return OffsetField{1, -255, 4095};
  case Mode::Thumb2Unprivileged: return OffsetField{1, 0, 255};
  case Mode::Thumb2Dual: return OffsetField{1, -1020, 1020, 4};
  case Mode::Thumb2Exclusive: return OffsetField{1, 0, 1020, 4, 4};
  }
  return std::nullopt;
}

} // namespace

std::int64_t OffsetField::decode(std::int32_t immediate) const {
  if (signBit == 0)
    return std::int64_t{immediate} * unit;
  const std::int64_t magnitude = std::int64_t{immediate & (signBit - 1)} * unit;
  return (immediate & signBit) != 0 ? -magnitude : magnitude;
}

Operand OffsetField::encode(std::int64_t offset) const {
  if (signBit == 0)
    return Operand::immediate(offset / unit);
  return Operand::immediate((std::abs(offset) / unit) | (offset < 0 ? signBit : 0));
}

std::optional<OffsetField> offsetField(const Description& description, const Instr& instr, std::size_t base) {
  const std::optional<OffsetField> field =
      fieldOf(static_cast<Mode>(description.info(instr.opcode).targetBits & kModeMask));
  if (!field || base + field->distance >= instr.numOperands || !instr[base + field->distance].isImm())
    return std::nullopt;
  const bool hasIndexRegister = field->distance == 2 && !instr[base + 1].sameValue(Operand::noReg());
  return hasIndexRegister ? std::nullopt : field;
}

void setOffset(Instr& instr, std::size_t base, const OffsetField& field, std::int64_t offset) {
  instr[base + field.distance] = field.encode(offset);
  for (const SignedPair& pair : kSignedPairs)
    if (instr.opcode == (offset < 0 ? pair.positive : pair.negative)) {
      instr.opcode = offset < 0 ? pair.negative : pair.positive;
      return;
    }
}

} // namespace mcr::arm
