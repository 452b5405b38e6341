// Short sequences that form constants and addresses. None touches the carry or a condition register.
#pragma once

#include "Subtarget.h"

namespace mcr::powerpc {

inline Operand imm(std::int64_t value) { return Operand::immediate(value); }

/// A base register, perhaps a temporary, and a displacement that fits its field.
struct NearAddress {
  Reg base;
  std::int64_t offset;
};

class Arithmetic {
public:
  Arithmetic(Emitter& emit, const Words& words) : emit_(emit), words_(words) {}

  void move(Reg to, Reg from, bool kill = false) const;
  void constant(Reg to, std::int64_t value) const;
  void alignDown(Reg to, Operand from, std::uint64_t alignment) const;
  /// `to = base + offset`. For a far offset, `temporary` may be `to` unless that is r0; none takes a new one.
  void add(Operand to, PhysReg base, std::int64_t offset, Reg temporary = {}) const;
  /// Brings the address within a 16-bit displacement that is a multiple of `step`.
  NearAddress approach(PhysReg base, std::int64_t offset, std::int64_t step, Reg temporary = {}) const;

private:
  Emitter& emit_;
  const Words& words_;
};

} // namespace mcr::powerpc
