#include "hexagon/Encoding.h"

#include "hexagon/Tables.h"

namespace mcr::hexagon {
namespace {

constexpr std::uint32_t kBasePlusOffset = 3;
constexpr std::uint32_t kVectorAccess = 5;

} // namespace

std::uint32_t vectorBytes(const Description& description) { return description.info(rc::HvxVR).spillSize; }

bool Encoding::accessesVector() const { return bits(43, 4) == kVectorAccess; }

std::uint32_t Encoding::accessBytes() const {
  return accessesVector() ? vectorBytes(description_) : (1U << bits(43, 4)) / 2;
}

std::optional<Field> Encoding::extendableField(std::size_t at) const {
  if (bits(23, 1) == 0 || bits(25, 3) != at)
    return std::nullopt;
  const std::int64_t values = std::int64_t{1} << bits(29, 5);
  const std::int64_t least = bits(28, 1) != 0 ? -values / 2 : 0;
  return Field{.least = least, .most = least + values - 1, .scale = 1 << bits(34, 2), .isExtendable = true};
}

std::optional<Field> Encoding::offsetAfter(std::size_t at) const {
  // The assembler extends what it must; every scalar access holds this much without help.
  if (opcode_ == op::INLINEASM || opcode_ == op::INLINEASM_BR)
    return Field{.least = -1024, .most = 1023};
  if (opcode_ == op::Y2_dcfetchbo)
    return Field{.most = 16376, .scale = 8};
  if (opcode_ != op::A2_addi && bits(40, 3) != kBasePlusOffset)
    return std::nullopt;
  if (const auto field = extendableField(at + 1))
    return field;
  const std::int64_t size = accessBytes();
  if (accessesVector())
    return Field{.least = -8 * size, .most = 7 * size, .scale = size};
  // A store of an immediate keeps its extender for the value.
  if (size != 0 && extendableField(at + 2))
    return Field{.most = 63 * size, .scale = size};
  return Field{};
}

bool hasOffsetAfter(const Description& description, const Instr& instr, std::size_t at) {
  if (at + 1 >= instr.numOperands || !isNumber(instr[at + 1]))
    return false;
  // Each operand of inline assembly is a word that counts its parts, and then those.
  if (instr.isInlineAsm())
    return at > 0 && instr[at - 1].isImm() && ((instr[at - 1].payload >> 3) & 0x1fff) == 2;
  switch (instr.opcode) {
  case op::PS_fi:
  case op::PS_fia: return true;
  default:
    return Encoding(description, instr.opcode).offsetAfter(at).has_value() ||
           (description.is(instr, OpcodeFlag::Pseudo) &&
            description.is(instr, OpcodeFlag::MayLoad | OpcodeFlag::MayStore));
  }
}

} // namespace mcr::hexagon
