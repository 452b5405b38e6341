#include "x86/Variants.h"

#include "x86/Tables.h"

#include <algorithm>
#include <limits>
#include <string>

namespace mcr::x86 {
namespace {

/// `base + scale * index + displacement`. The registers are operand positions, or 0 for none.
struct LeaAddress {
  std::uint8_t base = 0, scale = 1, index = 0;
  std::int32_t displacement = 0;
};

std::optional<std::int32_t> immediateOf(const Instr& instr) {
  return instr.numOperands > 2 && instr[2].isImm() ? std::optional(instr[2].imm()) : std::nullopt;
}

std::optional<LeaAddress> asAddress(const Instr& instr) {
  const std::optional<std::int32_t> amount = immediateOf(instr);
  switch (index(instr.opcode)) {
  case index(op::INC32r):
  case index(op::INC64r): return LeaAddress{.base = 1, .displacement = 1};
  case index(op::DEC32r):
  case index(op::DEC64r): return LeaAddress{.base = 1, .displacement = -1};
  case index(op::ADD32rr):
  case index(op::ADD64rr):
  case index(op::ADD32rr_DB):
  case index(op::ADD64rr_DB): return LeaAddress{.base = 1, .index = 2};
  case index(op::ADD32ri):
  case index(op::ADD64ri32):
  case index(op::ADD32ri_DB):
  case index(op::ADD64ri32_DB):
    if (amount)
      return LeaAddress{.base = 1, .displacement = *amount};
    break;
  case index(op::SUB32ri):
  case index(op::SUB64ri32):
    if (amount && *amount != std::numeric_limits<std::int32_t>::min())
      return LeaAddress{.base = 1, .displacement = -*amount};
    break;
  case index(op::SHL32ri):
  case index(op::SHL64ri):
    if (amount && *amount >= 1 && *amount <= 3)
      return LeaAddress{.scale = static_cast<std::uint8_t>(1 << *amount), .index = 1};
    break;
  default: break;
  }
  return std::nullopt;
}

void appendLea(const Description& description, bool is64Bit, const Instr& instr, LeaAddress address,
               std::vector<Variant>& out) {
  const bool onlyDeadExtras = std::ranges::all_of(
      instr.operands(), [](const Operand& operand) { return !operand.isImplicit() || operand.isDead(); });
  if (!onlyDeadExtras || instr.numOperands <= std::max(address.base, address.index))
    return;
  Variant lea{.opcode = is64Bit ? op::LEA64_32r : op::LEA32r};
  if (description.operandClass(instr.opcode, 0) == rc::GR64)
    lea.opcode = op::LEA64r;
  else if (is64Bit)
    lea.widened = sub::sub_32bit;
  const auto addRegister = [&](std::uint8_t at) {
    at == 0 ? lea.add(Operand::noReg()) : lea.keep(instr, at);
  };
  lea.keep(instr, 0);
  addRegister(address.base);
  lea.add(Operand::immediate(address.scale));
  addRegister(address.index);
  lea.add(Operand::immediate(address.displacement));
  lea.add(Operand::noReg());
  out.push_back(lea);
}

/// The first `count` operands, with the tied source and operand `other` in each other's places.
Variant swapped(const Instr& instr, Opcode opcode, std::size_t other, std::size_t count) {
  Variant variant{.opcode = opcode};
  for (std::size_t at = 0; at < count; ++at)
    variant.keep(instr, at);
  std::swap(variant.operands.at(1), variant.operands.at(other));
  std::swap(variant.from.at(1), variant.from.at(other));
  return variant;
}

/// The three digits in the name say which sources are multiplied and, last, which is added. The masked and
/// `_Int` forms pass other elements of the tied source through, so they have no choice.
void appendFusedForms(const Description& description, const Instr& instr, std::vector<Variant>& out) {
  const std::string_view name = description.nameOf(instr.opcode);
  const std::size_t digits = name.find_first_of("123");
  const std::size_t count = description.operands(instr.opcode).size();
  if (!name.starts_with("VF") || digits == std::string_view::npos ||
      (!name.ends_with('r') && !name.ends_with('m')) ||
      count > std::min<std::size_t>(instr.numOperands, Variant::kMostOperands))
    return;
  const std::string_view order = name.substr(digits, 3);
  if (order != "132" && order != "213" && order != "231")
    return;
  constexpr std::string_view kOrderThatAdds[] = {"231", "132", "213"};
  const auto added = static_cast<std::size_t>(order.back() - '0');
  for (std::size_t other = 2; other <= (name.ends_with('r') ? 3U : 2U); ++other) {
    std::string renamed(name);
    if (added == 1 || added == other)
      renamed.replace(digits, 3, kOrderThatAdds[added == 1 ? other - 1 : 0]);
    if (const std::optional<Opcode> opcode = description.findOpcode(renamed))
      out.push_back(swapped(instr, *opcode, other, count));
  }
}

} // namespace

void appendVariants(const Description& description, bool is64Bit, const Instr& instr,
                    std::vector<Variant>& out) {
  if (const std::optional<LeaAddress> address = asAddress(instr)) {
    appendLea(description, is64Bit, instr, *address, out);
  } else if (instr.opcode == op::CMOV16rr || instr.opcode == op::CMOV32rr || instr.opcode == op::CMOV64rr) {
    if (instr.numOperands < 4 || !instr[3].isImm())
      return;
    // Opposite conditions differ in the lowest bit.
    out.push_back(swapped(instr, instr.opcode, 2, 3));
    out.back().add(Operand::immediate(instr[3].imm() ^ 1));
  } else {
    appendFusedForms(description, instr, out);
  }
}

} // namespace mcr::x86
