// The register classes that generated values can have, and how they fit operands and each other.
#pragma once

#include "Profile.h"

namespace mcr::generate {

struct Part {
  SubRegIdx idx;
  RegClassId regClass;
};

struct ClassFacts {
  /// The classes of values that fit it whole, largest first.
  std::vector<RegClassId> within;
  /// For each class of values, the sub-register indices through which they fit it; none for whole.
  IdVector<RegClassId, std::vector<SubRegIdx>> ways;
  /// The profile's class that it lies in and is as wide as. Copies within that need no conversion.
  RegClassId family = RegClassId::None;
  std::vector<Part> parts;
  /// The operations that give a value that may have this class, by group.
  std::vector<std::vector<const Pattern*>> producers;
};

class Classes {
public:
  explicit Classes(const Profile& profile);

  const ClassFacts& operator[](RegClassId regClass) const { return facts_[regClass]; }
  /// The widest class of the profile that holds the register, or none.
  RegClassId holding(PhysReg reg) const;
  /// Whether inline assembly and fixed registers may carry its values.
  bool isOrdinary(RegClassId regClass) const { return !profile_.sources.contains(facts_[regClass].family); }

  /// Every class that values can have, and their units.
  std::vector<RegClassId> all;
  UnitSet units;
  /// The profile's operations, less those with an operand that no value fits.
  std::vector<std::vector<const Pattern*>> operations;

private:
  void findClasses();
  void findWays(RegClassId wanted);
  void findParts(RegClassId whole);
  void findOperations();

  const Profile& profile_;
  const Description& description_;
  IdVector<RegClassId, ClassFacts> facts_;
};

} // namespace mcr::generate
