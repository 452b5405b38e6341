#include "Addressing.h"

#include "mips/Tables.h"
#include "target/FrameLowering.h"

namespace mcr::mips {
namespace {

constexpr OffsetField kShort{9};

/// `R` promises an offset of nine bits, and `ZC` one that suits `ll` and `sc`.
OffsetField fieldOfConstraint(const Operand& descriptor, bool isRelease6) {
  constexpr std::uint32_t kR = 9, kZC = 22;
  const std::uint32_t constraint = (descriptor.payload >> 16) & 0x7fff;
  return constraint == kR || (constraint == kZC && isRelease6) ? kShort : OffsetField{};
}

} // namespace

bool OffsetField::fits(std::int64_t offset) const {
  return offset % scale == 0 && fitsSigned(offset / scale, bits);
}

OffsetField offsetField(const Description& description, const Instr& instr, std::size_t at, bool isRelease6) {
  if (instr.isInlineAsm())
    return fieldOfConstraint(instr[at - 1], isRelease6);
  switch (index(instr.opcode)) {
  case index(op::LD_B):
  case index(op::ST_B): return {10, 1};
  case index(op::LD_H):
  case index(op::ST_H): return {10, 2};
  case index(op::LD_W):
  case index(op::ST_W): return {10, 4};
  case index(op::LD_D):
  case index(op::ST_D): return {10, 8};
  case index(op::LWC2_R6):
  case index(op::SWC2_R6):
  case index(op::LDC2_R6):
  case index(op::SDC2_R6): return {11};
  case index(op::CACHE_R6):
  case index(op::PREF_R6):
  case index(op::LL_R6):
  case index(op::SC_R6): return kShort;
  default: break;
  }
  // The accesses to user memory from the kernel (EVA) are the only ones whose names end so.
  const std::string_view name = description.nameOf(instr.opcode);
  return name.ends_with('E') ? kShort : OffsetField{};
}

} // namespace mcr::mips
