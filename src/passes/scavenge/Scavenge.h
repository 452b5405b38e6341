// Finds physical registers for the `Emitter::scratch` temporaries of a function that is otherwise allocated.
#pragma once

#include "target/Target.h"

namespace mcr {

/// Keeps a register's value while a temporary borrows the register.
class Shelter {
public:
  struct Loan {
    PhysReg reg;
    RegClassId regClass;
    std::size_t slot;     ///< Loans that overlap in time have different numbers, from 0 up.
    std::size_t position; ///< The code goes before this instruction of the block as it was.
  };

  virtual ~Shelter() = default;
  /// What they emit must need no temporary.
  virtual void save(Emitter& emit, const Loan& loan) = 0;
  virtual void restore(Emitter& emit, const Loan& loan) = 0;
};

class Scavenger {
public:
  /// Once the frame is lowered, callee-saved registers that it does not save are only ever borrowed.
  Scavenger(Function& fn, const Target& target);

  /// Needs the live-ins of the block's successors. Sets the temporaries' kill and dead flags.
  void run(Block& block, Shelter& shelter);

private:
  class Walk;

  Function& fn_;
  const Target& target_;
  RegSet reserved_;
  UnitSet calleeSaved_, unsaved_;
  IdVector<VReg, std::uint32_t> firstMention_;
};

/// For a function without a frame yet, whose live-ins are right: gives every virtual register that is left a
/// physical one, adding spill slots where it must borrow, and empties `Function::vregs`.
void scavengeRegisters(Function& fn, const Target& target);

} // namespace mcr
