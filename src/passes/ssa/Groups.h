// Which virtual registers are to become one, and where each lies in it.
#pragma once

#include "passes/ssa/Crowding.h"
#include "passes/ssa/Timelines.h"
#include "target/Target.h"

namespace mcr::ssa {

/// A group goes by the name of its widest member, whose class becomes the one that suits them all.
class Groups {
public:
  enum class Need : std::uint8_t { IfWorthwhile, IfPossible };

  Groups(Function& fn, const Target& target, const RegSet& reserved, const Lifetimes& lifetimes);

  /// The same lanes as a part of the group's register.
  Part locate(Part part) const;
  bool together(Part a, Part b) const { return locate(a) == locate(b); }
  bool overlap(Part a, Part b) const;
  bool isAlone(VReg reg) const { return index(reg) >= members_.size() || !members_[reg].isShared; }
  /// The lanes of the register's group that are live.
  LaneMask liveLanes(VReg reg, Time time) const;

  /// Makes the two parts one, unless a value or a class forbids it. True if they are together afterwards.
  bool join(Part a, Part b, Need need = Need::IfWorthwhile);
  /// A new register of the class that has `part` at `at`, or none if the part's group cannot be one.
  VReg widen(Part part, SubRegIdx at, RegClassId regClass);
  /// The registers that are now also read under such a name.
  std::span<const VReg> widened() const { return widened_; }
  /// Narrows the group so that the part is in the class, if that costs it few registers.
  bool constrain(Part part, RegClassId regClass);

private:
  struct Member {
    Part parent; ///< None for the widest.
    bool isShared = false;
  };
  /// Group `narrow` is to become part `at` of group `wide`.
  struct Plan {
    VReg wide, narrow;
    SubRegIdx at;
    RegClassId regClass;
  };

  RegClassId classOf(VReg reg) const { return fn_.vregs[reg].regClass; }
  SubRegIdx compose(SubRegIdx outer, SubRegIdx inner) const;
  RegClassId narrowed(RegClassId whole, SubRegIdx at, RegClassId part) const;
  std::optional<Plan> plan(Part a, Part b) const;
  std::optional<Plan> planInside(Part wide, Part narrow) const;
  LaneMask lanesInside(SubRegIdx at, LaneMask lanes) const;
  unsigned room(RegClassId regClass, UnitSet taken) const;
  unsigned room(RegClassId regClass);
  bool wouldStarve(VReg group, RegClassId regClass);
  bool overConstrains(VReg loser, VReg other, RegClassId regClass);
  bool conflict(const Plan& plan);

  Function& fn_;
  const Target& target_;
  const Description& description_;
  const RegSet& reserved_;
  const Lifetimes& lifetimes_;
  Timelines timelines_;
  mutable IdVector<VReg, Member> members_;
  IdVector<RegClassId, std::int16_t> room_;
  /// By group. Empty until some class shrinks.
  IdVector<VReg, Crowding> crowding_;
  std::vector<VReg> widened_;
};

} // namespace mcr::ssa
