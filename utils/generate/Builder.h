// Appends instructions to one block at a time, and finds values for their operands.
//
// Code is written in attempts. One that turns out invalid or impossible to allocate is taken back whole, so
// whoever writes it need not foresee every clash.
#pragma once

#include "Classes.h"
#include "Draft.h"
#include "Random.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace mcr::generate {

/// A physical register that keeps a value from one attempt to the next.
struct Held {
  PhysReg reg;
  RegClassId regClass;
};

/// What holds at a point of the function, on every path to it.
struct Scope {
  std::vector<VReg> values;
  std::vector<Held> held;
  /// Flags and the like that have a value.
  UnitSet defined;
  /// Counts down the backward branches that are left.
  VReg fuel = VReg::None;
};

class Builder {
public:
  Builder(const Profile& profile, const Classes& classes, Draft& draft, Random& random)
      : profile(profile), description(profile.description()), classes(classes), draft(draft), random(random) {
  }

  void enter(DraftBlock& block, Scope entry);
  /// False, with nothing changed, if `write` gives up or its code will not do.
  bool attempt(llvm::function_ref<void()> write);
  /// Attempts until it works. Throws `ProfileError` if that takes too long.
  void insist(const char* what, llvm::function_ref<void()> write);
  void giveUp() { hasGivenUp_ = true; }

  /// Makes the values that the line defines visible, except for private ones.
  void emit(Line line);
  void copy(Operand to, Operand from) { emit({op::COPY, {to, from}}); }

  VReg newValue(RegClassId regClass, bool isPrivate = false);
  /// Mostly the widest class that fits `wanted`, or one that the function dwells on.
  RegClassId classWithin(RegClassId wanted);
  RegClassId anyClass();
  /// A value or a part of one that fits; it may emit code to get one.
  Operand read(RegClassId wanted);
  /// A new value or, outside SSA form, perhaps an old one or a part.
  Operand write(RegClassId wanted);
  /// The definition for a tied use, which it may change to a copy. Only `result` is defined, if it is given.
  Operand writeTied(RegClassId wanted, Operand& use, VReg result = VReg::None);
  /// Defines the value out of nothing.
  void conjure(VReg value);

  bool isSpecial(PhysReg reg) const { return draft.reserved.contains(reg) || profile.avoided.contains(reg); }

  const Profile& profile;
  const Description& description;
  const Classes& classes;
  Draft& draft;
  Random& random;
  Scope scope;
  /// The classes that this function has most values of.
  std::vector<RegClassId> favourites;
  bool mayOverwrite = false;

private:
  struct ValueFacts {
    LaneMask defined = 0; ///< On every path.
    bool isPrivate = false;
  };

  std::optional<Operand> find(RegClassId wanted);
  UnitSet heldUnits(const std::vector<Held>& held) const;

  std::vector<Line>* lines_ = nullptr;
  IdVector<VReg, ValueFacts> facts_;
  bool hasGivenUp_ = false;
};

} // namespace mcr::generate
