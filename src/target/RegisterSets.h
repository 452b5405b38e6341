// Building the sets of reserved registers and of clobbered units.
#pragma once

#include "target/Description.h"

namespace mcr {

/// Unlike `Description::insertWithAliases`, it leaves out the register's own parts.
inline void insertWithSuperRegs(const Description& description, RegSet& set, PhysReg reg) {
  set.insert(reg);
  set.insertAll(description.superRegs(reg));
}

/// All units but those whose root register meets the condition.
template <class Condition>
UnitSet unitsExcept(const Description& description, Condition isLeftOut) {
  UnitSet units;
  for (const RegUnit unit : IdRange<RegUnit>(description.unitRoots.size()))
    if (!isLeftOut(description.unitRoots[index(unit)]))
      units.insert(unit);
  return units;
}

} // namespace mcr
