// Liveness of physical registers, by unit. Reserved registers are never live.
#pragma once

#include "target/Target.h"

namespace mcr {

/// A set of live units that steps over instructions. A bundle is stepped over by its instructions.
class LiveUnits {
public:
  LiveUnits(const Function& fn, const Description& description, const RegSet& reserved)
      : fn_(fn), description_(description), reserved_(reserved) {}

  void addLiveIns(const Block& block);
  /// Adds the successors' live-ins.
  void addLiveOuts(const Block& block);
  void stepBackward(const Instr& instr);
  void addReads(const Instr& instr);
  /// Adds all that the instruction reads, writes or clobbers.
  void accumulate(const Instr& instr);
  bool isFree(PhysReg reg) const { return !units.containsAny(description_.units(reg)); }

  UnitSet units;

private:
  const Function& fn_;
  const Description& description_;
  const RegSet& reserved_;
};

/// Recomputes every block's live-ins and all kill and dead flags of physical registers from the reads and
/// writes alone. Reads that nothing reaches become `undef`. Once the frame is lowered, returns read the
/// callee-saved registers that it restores.
void deriveLiveness(Function& fn, const Target& target);

/// The same flags for one block, from its successors' live-ins.
void deriveKills(Function& fn, Block& block, const Target& target, const RegSet& reserved);

} // namespace mcr
