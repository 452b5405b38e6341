#include "hexagon/Semantics.h"

#include "hexagon/Encoding.h"
#include "hexagon/Registers.h"
#include "hexagon/SaveArea.h"

namespace mcr::hexagon {
namespace {

/// Registers hold 32 bits, so 0xffffffff and -1 are one value.
std::int64_t wordOf(const Function& fn, const Operand& number) {
  return static_cast<std::int32_t>(fn.immediateOf(number));
}

Effect assignment(const Function& fn, PhysReg to, const Operand& from) {
  if (from.isReg())
    return Effect::set(to, {from.phys()});
  return isNumber(from) ? Effect::constant(to, wordOf(fn, from)) : Effect::addressOf(to, from);
}

/// The register at `at` plus the number after it.
std::optional<Sum> sumAt(const Function& fn, const Instr& instr, std::size_t at) {
  if (at + 1 >= instr.numOperands || !instr[at].isPhysical() || !isNumber(instr[at + 1]))
    return std::nullopt;
  return Sum{instr[at].phys(), wordOf(fn, instr[at + 1])};
}

struct PlainAccess {
  Sum address;
  PhysReg value;
  bool isStore;
};

std::optional<PlainAccess> plainAccess(const Function& fn, const Instr& instr) {
  switch (instr.opcode) {
  case op::L2_loadri_io:
  case op::L2_loadrd_io:
  case op::V6_vL32b_ai:
  case op::V6_vL32Ub_ai:
  case op::V6_vL32b_nt_ai:
    if (const auto address = sumAt(fn, instr, 1))
      return PlainAccess{*address, instr[0].phys(), false};
    return std::nullopt;
  case op::S2_storeri_io:
  case op::S2_storerd_io:
  case op::V6_vS32b_ai:
  case op::V6_vS32Ub_ai:
  case op::V6_vS32b_nt_ai:
    if (const auto address = sumAt(fn, instr, 0); address && instr[2].isPhysical())
      return PlainAccess{*address, instr[2].phys(), true};
    return std::nullopt;
  default: return std::nullopt;
  }
}

void describeAccess(const PlainAccess& access, std::uint32_t bytes, std::vector<Effect>& out) {
  const auto effect = access.isStore ? Effect::store : Effect::load;
  if (kPairs.contains(access.value)) {
    out.push_back(effect(lowHalf(access.value), access.address, 4));
    out.push_back(effect(highHalf(access.value), {access.address.base, access.address.offset + 4}, 4));
  } else {
    out.push_back(effect(access.value, access.address, bytes));
  }
}

void describeLinkage(const Function& fn, const Instr& instr, std::vector<Effect>& out) {
  if (instr.opcode != op::S2_allocframe) {
    out.push_back(Effect::load(kFramePointer, {kFramePointer, 0}, 4));
    out.push_back(Effect::load(kLinkRegister, {kFramePointer, 4}, 4));
    out.push_back(Effect::set(kStackPointer, {kFramePointer, kLinkage}));
  } else if (isNumber(instr[2])) {
    out.push_back(Effect::store(kFramePointer, {kStackPointer, -8}, 4));
    out.push_back(Effect::store(kLinkRegister, {kStackPointer, -4}, 4));
    out.push_back(Effect::set(kFramePointer, {kStackPointer, -kLinkage}));
    out.push_back(Effect::set(kStackPointer, {kStackPointer, -kLinkage - wordOf(fn, instr[2])}));
  }
}

void describeArithmetic(const Function& fn, const Instr& instr, std::vector<Effect>& out) {
  const PhysReg result = instr[0].phys();
  if (const auto sum = sumAt(fn, instr, 1)) {
    if (instr.opcode == op::A2_addi)
      out.push_back(Effect::set(result, *sum));
    else if (instr.opcode == op::A2_andir)
      out.push_back(Effect::bitAnd(result, sum->base, sum->offset));
  } else if (instr[1].isPhysical() && instr[2].isPhysical()) {
    if (instr.opcode == op::A2_add)
      out.push_back(Effect::set(result, {instr[1].phys(), 0, instr[2].phys()}));
    else if (instr.opcode == op::A2_sub)
      out.push_back(Effect::subtract(result, instr[1].phys(), instr[2].phys()));
  }
}

bool isVectorPairAccess(Opcode opcode) {
  return opcode == op::PS_vloadrw_ai || opcode == op::PS_vloadrw_nt_ai || opcode == op::PS_vstorerw_ai ||
         opcode == op::PS_vstorerw_nt_ai;
}

} // namespace

/// Fixed objects count from the frame pointer, which is below the linkage and any register save area.
StackRules HexagonSemantics::stackRules(const Function& fn) const {
  const std::optional<SaveArea> area = isMusl_ ? findSaveArea(fn) : std::nullopt;
  return {.pointer = kStackPointer, .alignment = 8, .entryOffset = kLinkage + (area ? area->bytes : 0)};
}

void HexagonSemantics::describe(const Function& fn, const Instr& instr, std::vector<Effect>& out) const {
  switch (instr.opcode) {
  case op::A2_tfr:
  case op::A2_tfrsi:
  case op::V6_vassign:
  case op::C2_tfrpr:
  case op::C2_tfrrp:
  case op::A2_tfrcrr:
  case op::A2_tfrrcr: out.push_back(assignment(fn, instr[0].phys(), instr[1])); break;
  case op::A2_combinew:
  case op::A2_combineii:
  case op::A4_combineii:
  case op::A4_combineir:
  case op::A4_combineri:
  case op::V6_vcombine:
    if (kPairs.contains(instr[0].phys()) || kVectorPairs.contains(instr[0].phys())) {
      out.push_back(assignment(fn, highHalf(instr[0].phys()), instr[1]));
      out.push_back(assignment(fn, lowHalf(instr[0].phys()), instr[2]));
    }
    break;
  case op::CONST64:
    if (isNumber(instr[1])) {
      out.push_back(Effect::constant(highHalf(instr[0].phys()), fn.immediateOf(instr[1]) >> 32));
      out.push_back(Effect::constant(lowHalf(instr[0].phys()), wordOf(fn, instr[1])));
    }
    break;
  case op::A2_add:
  case op::A2_addi:
  case op::A2_andir:
  case op::A2_sub: describeArithmetic(fn, instr, out); break;
  case op::S2_allocframe:
  case op::L2_deallocframe:
  case op::L4_return: describeLinkage(fn, instr, out); break;
  default:
    if (const auto access = plainAccess(fn, instr))
      describeAccess(*access, Encoding(description_, instr.opcode).accessBytes(), out);
  }
}

std::optional<std::int64_t> HexagonSemantics::displacement(const Function& fn, const Instr& instr,
                                                           std::size_t at) const {
  if (!hasOffsetAfter(description_, instr, at))
    return 0;
  return wordOf(fn, instr[at + 1]);
}

std::optional<Sum> HexagonSemantics::address(const Function& fn, const Instr& instr, const Instr& original,
                                             std::size_t at) const {
  if (instr.opcode == original.opcode && instr[at].isPhysical())
    return hasOffsetAfter(description_, original, at) ? sumAt(fn, instr, at) : Sum{instr[at].phys()};
  if (instr.opcode == op::A2_addi)
    return sumAt(fn, instr, 1);
  if (instr.opcode == op::A2_add)
    return Sum{instr[1].phys(), 0, instr[2].phys()};
  auto access = plainAccess(fn, instr);
  if (!access)
    return std::nullopt;
  if (isVectorPairAccess(original.opcode) && kVectors.numberOf(access->value) % 2 != 0)
    access->address.offset -= vectorBytes(description_);
  return access->address;
}

bool HexagonSemantics::isEncodable(const Function& fn, const Instr& instr) const {
  if (instr.opcode == op::S2_allocframe)
    return Field{.most = 16376, .scale = 8}.holds(fn.immediateOf(instr[2]));
  if (instr.isInlineAsm())
    return true;
  const Encoding encoding(description_, instr.opcode);
  for (std::size_t at = 0; at + 1 < instr.numOperands; ++at) {
    const auto field = instr[at].isUse() && isNumber(instr[at + 1]) ? encoding.offsetAfter(at) : std::nullopt;
    if (field)
      return field->holdsExtended(fn.immediateOf(instr[at + 1]));
  }
  return true;
}

} // namespace mcr::hexagon
