// Two groups can share a register unless one writes a lane while the other is live in it. A copy whose two
// sides end up in the same place writes nothing, which is how registers that hold the same value at the same
// time come to be merged. No other write is ever excused, so bits that belong to no lane, such as those that
// SUBREG_TO_REG vouches for, are safe too.

#include "passes/ssa/Groups.h"

#include <algorithm>

namespace mcr::ssa {
namespace {

/// A class with more registers than this is never too small.
constexpr unsigned kAmpleRoom = 16;
/// So many operands fit whatever their sizes.
constexpr unsigned kFewValues = 3;
/// A group that outlives its partner by less than this, and by less than the partner's own life, may shrink.
constexpr std::uint64_t kShortLife = std::uint64_t{16} * kStep;

} // namespace

Groups::Groups(Function& fn, const Target& target, const RegSet& reserved, const Lifetimes& lifetimes)
    : fn_(fn), target_(target), description_(target.description), reserved_(reserved), lifetimes_(lifetimes),
      timelines_(lifetimes, fn.vregs.size()), members_(fn.vregs.size()),
      room_(description_.classes.size(), -1) {}

SubRegIdx Groups::compose(SubRegIdx outer, SubRegIdx inner) const {
  if (outer == SubRegIdx::None)
    return inner;
  return inner == SubRegIdx::None ? outer : description_.compose(outer, inner);
}

Part Groups::locate(Part part) const {
  if (index(part.reg) >= members_.size())
    return part;
  for (Part* parent = &members_[part.reg].parent; parent->reg != VReg::None;
       parent = &members_[part.reg].parent) {
    if (const Part above = members_[parent->reg].parent; above.reg != VReg::None)
      *parent = {above.reg, compose(above.sub, parent->sub)};
    part = {parent->reg, compose(parent->sub, part.sub)};
  }
  return part;
}

bool Groups::overlap(Part a, Part b) const {
  a = locate(a);
  b = locate(b);
  return a.reg == b.reg && (lanesOf(description_, a.sub) & lanesOf(description_, b.sub)) != 0;
}

LaneMask Groups::liveLanes(VReg reg, Time time) const {
  return index(reg) < members_.size() ? timelines_.liveLanes(locate({reg}).reg, time) : 0;
}

VReg Groups::widen(Part part, SubRegIdx at, RegClassId regClass) {
  members_.push_back({});
  timelines_.addEmptyGroup();
  if (!crowding_.empty())
    crowding_.emplace_back();
  const VReg wide = fn_.addVReg(regClass);
  if (!join({wide, at}, part))
    return VReg::None;
  widened_.push_back(part.reg);
  return wide;
}

RegClassId Groups::narrowed(RegClassId whole, SubRegIdx at, RegClassId part) const {
  if (at != SubRegIdx::None)
    return description_.classWithPartIn(whole, at, part);
  return whole == part ? whole : description_.commonSubClass(whole, part);
}

bool Groups::constrain(Part part, RegClassId regClass) {
  part = locate(part);
  const RegClassId result = narrowed(classOf(part.reg), part.sub, regClass);
  if (result == RegClassId::None || 2 * room(result) <= room(classOf(part.reg)) + 1 ||
      wouldStarve(part.reg, result))
    return false;
  fn_.vregs[part.reg].regClass = result;
  return true;
}

std::optional<Groups::Plan> Groups::plan(Part a, Part b) const {
  if (a.sub == b.sub)
    if (const RegClassId common = narrowed(classOf(a.reg), SubRegIdx::None, classOf(b.reg));
        common != RegClassId::None)
      return Plan{std::min(a.reg, b.reg), std::max(a.reg, b.reg), SubRegIdx::None, common};
  const std::optional<Plan> inside = planInside(a, b);
  return inside ? inside : planInside(b, a);
}

std::optional<Groups::Plan> Groups::planInside(Part wide, Part narrow) const {
  if (wide.sub == SubRegIdx::None)
    return std::nullopt;
  for (const SubRegIdx at : IdRange<SubRegIdx>(description_.subRegIndices.size())) {
    if (at == SubRegIdx::None || compose(at, narrow.sub) != wide.sub)
      continue;
    if (const RegClassId regClass = narrowed(classOf(wide.reg), at, classOf(narrow.reg));
        regClass != RegClassId::None)
      return Plan{wide.reg, narrow.reg, at, regClass};
  }
  return std::nullopt;
}

LaneMask Groups::lanesInside(SubRegIdx at, LaneMask lanes) const {
  if (at == SubRegIdx::None)
    return lanes;
  LaneMask result = 0;
  for (const SubRegIdx idx : IdRange<SubRegIdx>(lanes == kAllLanes ? 0 : description_.subRegIndices.size()))
    if (idx != SubRegIdx::None && (description_.info(idx).lanes & ~lanes) == 0)
      if (const SubRegIdx inside = compose(at, idx); inside != SubRegIdx::None)
        result |= description_.info(inside).lanes;
  return result != 0 ? result : description_.info(at).lanes;
}

/// How many values of the class fit in registers at once.
unsigned Groups::room(RegClassId regClass, UnitSet taken) const {
  unsigned count = 0;
  for (const PhysReg reg : target_.allocationOrder(regClass)) {
    const UnitList units = description_.units(target_.footprint(reg));
    if (description_.info(regClass).isAllocatable && !reserved_.contains(reg) && !taken.containsAny(units)) {
      taken.insertAll(units);
      ++count;
    }
  }
  return count;
}

unsigned Groups::room(RegClassId regClass) {
  if (room_[regClass] < 0)
    room_[regClass] = static_cast<std::int16_t>(room(regClass, {}));
  return room_[regClass];
}

/// Whether, in that class, the group might find no register at one of its instructions.
bool Groups::wouldStarve(VReg group, RegClassId regClass) {
  if ((description_.info(classOf(group)).members - description_.info(regClass).members - reserved_).empty())
    return false;
  if (crowding_.empty()) {
    crowding_ = measureCrowding(fn_, target_, reserved_);
    for (const VReg reg : crowding_.ids())
      crowding_[locate({reg}).reg].add(crowding_[reg]);
  }
  const Crowding& crowding = crowding_[group];
  // Among many tuples, one that grows may no longer fit.
  const std::uint32_t size = description_.info(regClass).spillSize,
                      old = description_.info(classOf(group)).spillSize;
  if (crowding.values > kFewValues && size > old && crowding.bytes + size - old > room(regClass) * size)
    return true;
  return room(regClass) < crowding.valuesAndFixed && room(regClass, crowding.fixed) < crowding.values;
}

/// Whether a long-lived group would lose half its registers for the sake of a short-lived one. The copy
/// between them is then a better place to meet the constraint.
bool Groups::overConstrains(VReg loser, VReg other, RegClassId regClass) {
  if (regClass == classOf(loser) || room(regClass) > kAmpleRoom)
    return false;
  const unsigned before = room(classOf(loser));
  return room(regClass) < before && 2 * room(regClass) <= before + 1 &&
         timelines_.extent(loser) > (2 * timelines_.extent(other)) + kShortLife;
}

bool Groups::conflict(const Plan& plan) {
  const auto afterwards = [&](Part part) {
    part = locate(part);
    return part.reg == plan.narrow ? Part{plan.wide, compose(plan.at, part.sub)} : part;
  };
  return timelines_.conflict(
      plan.wide, plan.narrow, [&](LaneMask lanes) { return lanesInside(plan.at, lanes); },
      [&](CopyId copy) {
        return afterwards(lifetimes_.copies[copy].to) == afterwards(lifetimes_.copies[copy].from);
      });
}

bool Groups::join(Part a, Part b, Need need) {
  a = locate(a);
  b = locate(b);
  if (a.reg == b.reg)
    return a.sub == b.sub;
  for (const VReg reg : {a.reg, b.reg})
    if (index(reg) < lifetimes_.isBundled.size() && lifetimes_.isBundled[reg] != 0)
      return false;
  const std::optional<Plan> planned = plan(a, b);
  if (!planned)
    return false;
  const auto [wide, narrow, at, regClass] = *planned;
  if ((regClass != classOf(wide) || regClass != classOf(narrow)) && room(regClass) == 0)
    return false;
  if (need == Need::IfWorthwhile &&
      (overConstrains(wide, narrow, regClass) || overConstrains(narrow, wide, regClass) ||
       wouldStarve(wide, regClass) || wouldStarve(narrow, regClass)))
    return false;
  if (conflict(*planned))
    return false;

  const auto toWide = [&](LaneMask lanes) { return lanesInside(planned->at, lanes); };
  timelines_.unite(wide, narrow, at == SubRegIdx::None ? Timelines::LaneMap() : toWide);
  members_[narrow] = {{wide, at}, true};
  members_[wide].isShared = true;
  if (!crowding_.empty())
    crowding_[wide].add(crowding_[narrow]);
  fn_.vregs[wide].regClass = regClass;
  if (at == SubRegIdx::None && fn_.vregs[wide].preferred.isNone())
    fn_.vregs[wide].preferred = fn_.vregs[narrow].preferred;
  return true;
}

} // namespace mcr::ssa
