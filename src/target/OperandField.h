// What only a hand-written description says about opcodes and their operands. The latter is packed into
// `OpcodeInfo::targetBits`, so `fieldOf` means nothing for a description that came from LLVM.
#pragma once

#include "target/Description.h"

namespace mcr {

namespace OpcodeFlag {
/// Text may leave out the opcode's implicit operands and, from a call, the description's first mask.
inline constexpr OpcodeFlags ImpliesOperands = 1U << 31;
/// A move that stays one, and joins no reload or spill.
inline constexpr OpcodeFlags NeverFolded = 1U << 30;
} // namespace OpcodeFlag

struct OperandField {
  static constexpr unsigned kPackedBits = 12;
  static constexpr std::size_t kMostOperands = 64 / kPackedBits;

  constexpr std::uint64_t pack(std::size_t at) const {
    const std::uint64_t packed =
        bits | (shift << 7) | (isSigned ? 1U << 10 : 0) | (takesFrame ? 1U << 11 : 0);
    return packed << (at * kPackedBits);
  }

  constexpr std::int64_t least() const { return isSigned ? -most() - step() : 0; }
  constexpr std::int64_t most() const {
    return static_cast<std::int64_t>((std::uint64_t{1} << (isSigned ? bits - 1 : bits)) - 1) << shift;
  }
  constexpr std::int64_t step() const { return std::int64_t{1} << shift; }
  constexpr bool holds(std::int64_t value) const {
    return bits == 0 || (value >= least() && value <= most() && value % step() == 0);
  }

  unsigned bits = 0;  ///< The width of an immediate; 0 if the operand has no such limit.
  unsigned shift = 0; ///< The encoding leaves out this many low bits, which must be 0.
  bool isSigned = false;
  bool takesFrame = false; ///< A frame index may stand here.
};

constexpr OperandField fieldOf(const OpcodeInfo& opcode, std::size_t at) {
  if (at >= OperandField::kMostOperands)
    return {};
  const auto packed = static_cast<unsigned>(opcode.targetBits >> (at * OperandField::kPackedBits));
  return {packed & 127, (packed >> 7) & 7, (packed & (1U << 10)) != 0, (packed & (1U << 11)) != 0};
}

} // namespace mcr
