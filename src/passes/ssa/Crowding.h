// What competes with a value for registers at the instructions that name it. Merging values narrows their
// class, and must not leave such an instruction without a register that it had before.
#pragma once

#include "target/Target.h"

#include <algorithm>

namespace mcr::ssa {

/// Each member is the worst over the instructions.
struct Crowding {
  void add(const Crowding& other) {
    fixed |= other.fixed;
    values = std::max(values, other.values);
    bytes = std::max(bytes, other.bytes);
    valuesAndFixed = std::max(valuesAndFixed, other.valuesAndFixed);
  }

  UnitSet fixed;                    ///< The units of the physical registers that are live there.
  std::uint32_t values = 0;         ///< How many values need a register at once.
  std::uint32_t valuesAndFixed = 0; ///< The same, with the physical registers counted in.
  std::uint32_t bytes = 0;          ///< The sizes of all the values that it names.
};

IdVector<VReg, Crowding> measureCrowding(const Function& fn, const Target& target, const RegSet& reserved);

} // namespace mcr::ssa
