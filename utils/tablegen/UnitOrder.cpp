#include "UnitOrder.h"

#include <llvm/ADT/IntEqClasses.h>

#include <algorithm>

namespace mcr::tablegen {

void packUnits(Model& model) {
  llvm::IntEqClasses overlapping;
  unsigned count = 0;
  for (const RegisterModel& reg : model.registers) {
    for (const RegUnit unit : reg.units) {
      overlapping.grow(count = std::max(count, index(unit) + 1));
      overlapping.join(index(unit), index(reg.units.front()));
    }
  }
  overlapping.compress();
  std::vector<std::vector<unsigned>> families(overlapping.getNumClasses());
  for (unsigned unit = 0; unit < count; ++unit)
    families[overlapping[unit]].push_back(unit);

  std::vector<RegUnit> renamed(count);
  for (unsigned next = 0; !families.empty();) {
    const auto fits = [&](const auto& family) { return (next % 64) + family.size() <= 64; };
    const auto fitting = std::ranges::find_if(families, fits);
    const auto family = fitting != families.end() ? fitting : families.begin();
    for (const unsigned unit : *family)
      renamed[unit] = static_cast<RegUnit>(next++);
    families.erase(family);
  }
  for (RegisterModel& reg : model.registers)
    for (RegUnit& unit : reg.units)
      unit = renamed[index(unit)];
}

} // namespace mcr::tablegen
