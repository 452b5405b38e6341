#include "Arithmetic.h"

#include "target/FrameLowering.h"

namespace mcr::powerpc {
namespace {

constexpr std::int64_t kHalfMask = 0xffff;

} // namespace

void Arithmetic::move(Reg to, Reg from, bool kill) const {
  emit_(words_.bitOr, {Operand::def(to), Operand::kill(from, kill), Operand::use(from)});
}

void Arithmetic::constant(Reg to, std::int64_t value) const {
  const auto insert = [&](Opcode opcode, std::int64_t bits) {
    if ((bits & kHalfMask) != 0)
      emit_(opcode, {Operand::def(to), Operand::kill(to), imm(bits & kHalfMask)});
  };
  if (fitsSigned(value, 16)) {
    emit_(words_.li, {Operand::def(to), imm(value)});
    return;
  }
  if (fitsSigned(value, 32)) {
    emit_(words_.lis, {Operand::def(to), imm(value >> 16)});
  } else {
    constant(to, value >> 32);
    emit_(op::RLDICR, {Operand::def(to), Operand::kill(to), imm(32), imm(31)});
    insert(op::ORIS8, value >> 16);
  }
  insert(words_.ori, value);
}

// Masks number their bits from the top.
void Arithmetic::alignDown(Reg to, Operand from, std::uint64_t alignment) const {
  const int cleared = std::countr_zero(alignment);
  if (words_.bytes == 8)
    emit_(op::RLDICR, {Operand::def(to), from, imm(0), imm(63 - cleared)});
  else
    emit_(op::RLWINM, {Operand::def(to), from, imm(0), imm(0), imm(31 - cleared)});
}

void Arithmetic::add(Operand to, PhysReg base, std::int64_t offset, Reg temporary) const {
  const NearAddress near = approach(base, offset, 1, temporary);
  emit_(words_.addi, {to, Operand::kill(near.base, near.base != base), imm(near.offset)});
}

NearAddress Arithmetic::approach(PhysReg base, std::int64_t offset, std::int64_t step, Reg temporary) const {
  const bool wraps = words_.bytes == 4;
  if (wraps)
    offset = static_cast<std::int32_t>(offset);
  if (fitsSigned(offset, 16) && offset % step == 0)
    return {base, offset};
  if (temporary.isNone())
    temporary = emit_.scratch(words_.baseClass);

  const SplitOffset split(offset, 16);
  if (!wraps && !fitsSigned(split.high, 16)) {
    constant(temporary, offset);
    emit_(words_.add, {Operand::def(temporary), Operand::use(base), Operand::kill(temporary)});
    return {temporary, 0};
  }
  Operand sum = Operand::use(base);
  if (split.high != 0) {
    emit_(words_.addis, {Operand::def(temporary), sum, imm(static_cast<std::int16_t>(split.high))});
    sum = Operand::kill(temporary);
  }
  if (split.low % step == 0)
    return {temporary, split.low};
  emit_(words_.addi, {Operand::def(temporary), sum, imm(split.low)});
  return {temporary, 0};
}

} // namespace mcr::powerpc
