// The offsets that instructions can add to a base register.
#pragma once

#include "ir/Instr.h"
#include "target/Description.h"

namespace mcr::mips {

/// A signed count of `scale` bytes. MIR spells it in bytes.
struct OffsetField {
  bool fits(std::int64_t offset) const;

  unsigned bits = 16;
  unsigned scale = 1;
};

/// The field that follows the base register at operand `at`.
OffsetField offsetField(const Description& description, const Instr& instr, std::size_t at, bool isRelease6);

} // namespace mcr::mips
