// Two ways to spell sets of register units, for analyses that are written once for both.
#pragma once

#include "ir/Function.h"
#include "target/Description.h"

namespace mcr {

/// Any units, as the target numbers them. A reserved register has none.
class AllUnits {
public:
  using Set = UnitSet;

  AllUnits(const Function& fn, const Description& description, const RegSet& reserved)
      : fn_(fn), description_(description), reserved_(reserved) {}

  Set of(PhysReg reg) const {
    Set units;
    if (!reserved_.contains(reg))
      units.insertAll(description_.units(reg));
    return units;
  }
  const Set& clobberedBy(MaskId mask) const { return fn_.masks[mask].clobberedUnits; }
  static Set pack(const UnitSet& units) { return units; }
  static UnitSet unpack(const Set& units) { return units; }

private:
  const Function& fn_;
  const Description& description_;
  const RegSet& reserved_;
};

/// Up to 64 chosen units, so that a set is one word. All others are left out of every set.
class FewUnits {
public:
  enum class Bit : std::uint8_t {};
  using Set = IdSet<Bit, 64>;

  /// Knows only the `named` registers, whose units must all be chosen.
  FewUnits(const Function& fn, const Description& description, const RegSet& named, const UnitSet& chosen)
      : chosen_(chosen), registers_(description.registers.size()) {
    std::uint8_t count = 0;
    chosen.forEach([&](RegUnit unit) {
      units_[count] = unit;
      bits_[index(unit)] = Bit{count++};
    });
    for (const CallMask& mask : fn.masks)
      masks_.push_back(pack(mask.clobberedUnits));
    named.forEach([&](PhysReg reg) {
      for (const RegUnit unit : description.units(reg))
        registers_[reg].insert(bits_[index(unit)]);
    });
  }

  Set of(PhysReg reg) const { return registers_[reg]; }
  Set clobberedBy(MaskId mask) const { return masks_[mask]; }
  Set pack(const UnitSet& units) const {
    Set packed;
    (units & chosen_).forEach([&](RegUnit unit) { packed.insert(bits_[index(unit)]); });
    return packed;
  }
  UnitSet unpack(Set packed) const {
    UnitSet units;
    packed.forEach([&](Bit bit) { units.insert(units_[index(bit)]); });
    return units;
  }

private:
  UnitSet chosen_;
  std::array<RegUnit, Set::kCapacity> units_{};
  std::array<Bit, UnitSet::kCapacity> bits_{};
  IdVector<PhysReg, Set> registers_;
  IdVector<MaskId, Set> masks_;
};

} // namespace mcr
