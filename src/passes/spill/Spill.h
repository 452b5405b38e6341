// Register allocation.
#pragma once

#include "ir/Staged.h"
#include "target/Target.h"

namespace mcr {

enum class Allocator : std::uint8_t { Global, LinearScan, BigBlock, Local, Simple };
enum class Spiller : std::uint8_t { Local, Simple };

struct SpillOptions {
  Allocator allocator = Allocator::Global;
  Spiller spiller = Spiller::Local; ///< Only `LinearScan` has a choice.
  unsigned effort = 2;
  bool fold = true;
};

/// Replaces every virtual register by physical ones, with copies, spills, reloads and rematerialised values,
/// and leaves exact kill flags, dead flags and live-ins. The function must have no PHIs.
///
/// Of the input, only copies, `IMPLICIT_DEF`, `KILL` and rematerialisable definitions may vanish. The rest
/// keep their block, order and origin; they may be commuted or folded, and may gain implicit operands.
Staged allocateRegisters(Function& fn, const Target& target, SpillOptions options);

} // namespace mcr
