#include "Relations.h"

#include <algorithm>

namespace mcr::tablegen {

Relations::Relations(const Model& model) : model_(model) {
  for (const ClassModel& regClass : model.classes)
    members.emplace_back().insertAll(regClass.order);
  findSubClasses();
  findUnitRoots();
  findParts();
}

// A subclass has no other registers, and a slot that suits it suits the class too.
void Relations::findSubClasses() {
  const std::vector<ModeModel::Spill>& spills = model_.modes.front().spills;
  subClasses.resize(members.size());
  for (std::size_t outer = 0; outer < members.size(); ++outer)
    for (std::size_t inner = 0; inner < members.size(); ++inner)
      if ((members[inner] - members[outer]).empty() && spills[inner].size >= spills[outer].size &&
          spills[inner].alignment >= spills[outer].alignment)
        subClasses[outer].insert(static_cast<RegClassId>(inner));
}

void Relations::findUnitRoots() {
  for (const PhysReg reg : IdRange<PhysReg>(model_.registers.size()))
    for (const RegUnit unit : model_.registers[index(reg)].units) {
      unitRoots.resize(std::max<std::size_t>(unitRoots.size(), index(unit) + 1));
      PhysReg& root = unitRoots[index(unit)];
      if (root == PhysReg::None || subRegs(reg).size() < subRegs(root).size())
        root = reg;
    }
}

void Relations::findParts() {
  for (const SubRegIdx idx : IdRange<SubRegIdx>(model_.subRegIndices.size())) {
    auto& byClass = parts_.emplace_back();
    for (const ClassModel& regClass : model_.classes) {
      RegSet found;
      const bool complete = std::ranges::all_of(regClass.order, [&](PhysReg reg) {
        const auto part = std::ranges::find(subRegs(reg), idx, &SubRegister::idx);
        if (part != subRegs(reg).end())
          found.insert(part->reg);
        return part != subRegs(reg).end();
      });
      byClass.push_back(complete ? std::optional(found) : std::nullopt);
    }
  }
}

std::vector<PhysReg> Relations::superRegs(PhysReg reg) const {
  std::vector<PhysReg> wholes;
  for (const PhysReg whole : IdRange<PhysReg>(model_.registers.size()))
    if (std::ranges::count(subRegs(whole), reg, &SubRegister::reg) != 0)
      wholes.push_back(whole);
  std::ranges::sort(wholes, {}, [&](PhysReg whole) { return std::pair(subRegs(whole).size(), whole); });
  return wholes;
}

RegClassId Relations::minimalClass(PhysReg reg) const {
  RegClassId best = RegClassId::None;
  for (const RegClassId regClass : IdRange<RegClassId>(members.size()))
    if (members[index(regClass)].contains(reg) &&
        (best == RegClassId::None || subClasses[index(best)].contains(regClass)))
      best = regClass;
  return best;
}

bool Relations::isAllocatable(PhysReg reg) const {
  for (std::size_t at = 0; at < members.size(); ++at)
    if (model_.classes[at].isAllocatable && members[at].contains(reg))
      return true;
  return false;
}

ClassSet Relations::classesWithPart(SubRegIdx idx, const RegSet* parts) const {
  ClassSet classes;
  for (const RegClassId regClass : IdRange<RegClassId>(members.size()))
    if (const std::optional<RegSet>& found = parts_[index(idx)][index(regClass)];
        found && (parts == nullptr || (*found - *parts).empty()))
      classes.insert(regClass);
  return classes;
}

std::vector<SubRegIdx> Relations::compositions() const {
  const std::size_t count = model_.subRegIndices.size();
  std::vector<SubRegIdx> square(count * count);
  for (const SubRegIdx idx : IdRange<SubRegIdx>(count))
    square[index(idx)] = square[index(idx) * count] = idx;
  for (const RegisterModel& whole : model_.registers)
    for (const SubRegister& outer : whole.subRegs)
      for (const SubRegister& inner : subRegs(outer.reg))
        if (const auto direct = std::ranges::find(whole.subRegs, inner.reg, &SubRegister::reg);
            direct != whole.subRegs.end())
          square[(index(outer.idx) * count) + index(inner.idx)] = direct->idx;
  return square;
}

std::vector<PhysReg> Relations::saveOrder(const MaskModel& mask) const {
  if (!mask.saveOrder.empty())
    return mask.saveOrder;
  RegSet widest = mask.preserved;
  mask.preserved.forEach([&](PhysReg reg) {
    const auto isNumbered = [&](const ModeModel& mode) { return mode.dwarfNumbers[index(reg)] >= 0; };
    // A tuple that unwind tables cannot name is saved by its members.
    if (!subRegs(reg).empty() && std::ranges::none_of(model_.modes, isNumbered))
      widest.erase(reg);
    else
      for (const SubRegister& sub : subRegs(reg))
        widest.erase(sub.reg);
  });
  std::vector<PhysReg> order;
  widest.forEach([&](PhysReg reg) { order.push_back(reg); });
  return order;
}

UnitSet Relations::clobberedUnits(const MaskModel& mask) const {
  UnitSet clobbered;
  for (const RegUnit unit : IdRange<RegUnit>(unitRoots.size()))
    if (!mask.preserved.contains(unitRoots[index(unit)]))
      clobbered.insert(unit);
  return clobbered;
}

FeatureSet Relations::closure(FeatureSet features) const {
  for (FeatureSet before; before != features;) {
    before = features;
    before.forEach([&](Feature feature) { features |= model_.features[index(feature)].implied; });
  }
  return features;
}

} // namespace mcr::tablegen
