// A generated table of instructions that can take memory in place of a register operand.
#pragma once

#include "ir/Ids.h"

#include <span>

namespace mcr {

using FoldFlags = std::uint8_t;
namespace FoldFlag {
inline constexpr FoldFlags Loads = 1;
inline constexpr FoldFlags Stores = 2;
/// The memory form is slower, as it waits for the old value of its result.
inline constexpr FoldFlags Stalls = 4;
/// Likewise, if operand 1 is undefined: only the register form can name a register that is ready there.
inline constexpr FoldFlags StallsIfUndefined = 8;
} // namespace FoldFlag

/// `to` is `from` with one address in place of the `operands`, which are next to each other.
struct FoldRule {
  Opcode from, to;
  std::uint8_t operands; ///< Positions, as bits.
  std::uint8_t bytes;    ///< The size of the register; the memory form may read less.
  std::uint8_t alignment;
  FoldFlags flags;
};

struct FoldTable {
  std::span<const FoldRule> rulesFrom(Opcode opcode) const {
    return {bySource + starts[index(opcode)], bySource + starts[index(opcode) + 1]};
  }

  /// Sorted by `to`. Among equals, the plainest register form is first.
  std::span<const FoldRule> byResult;
  const FoldRule* bySource;
  const std::uint16_t* starts;
};

} // namespace mcr
