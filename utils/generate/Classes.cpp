#include "Classes.h"

#include <algorithm>

namespace mcr::generate {
namespace {

/// Of two classes with the same registers, LLVM takes only the later for a subclass of the other.
bool isSubClass(const Description& description, RegClassId inner, RegClassId outer) {
  return description.info(outer).subClasses.contains(inner) && inner >= outer;
}

} // namespace

Classes::Classes(const Profile& profile)
    : profile_(profile), description_(profile.description()), facts_(description_.classes.size()) {
  findClasses();
  for (const RegClassId regClass : facts_.ids())
    findWays(regClass);
  for (const RegClassId regClass : all)
    findParts(regClass);
  findOperations();
}

RegClassId Classes::holding(PhysReg reg) const {
  RegClassId widest = RegClassId::None;
  for (const RegClassId regClass : profile_.classes)
    if (description_.contains(regClass, reg) &&
        (widest == RegClassId::None ||
         description_.info(regClass).spillSize > description_.info(widest).spillSize))
      widest = regClass;
  return widest;
}

void Classes::findClasses() {
  const RegSet reserved = profile_.target->reservedRegisters(Function());
  for (const RegClassId regClass : facts_.ids()) {
    const RegClassInfo& info = description_.info(regClass);
    RegClassId& family = facts_[regClass].family;
    for (const RegClassId listed : profile_.classes)
      if (listed == regClass || (family == RegClassId::None && isSubClass(description_, regClass, listed) &&
                                 description_.info(listed).spillSize == info.spillSize))
        family = listed;
    if (family == RegClassId::None || !info.isAllocatable)
      continue;
    UnitSet own;
    for (const PhysReg reg : profile_.target->allocationOrder(regClass))
      if (!reserved.contains(reg))
        own.insertAll(description_.units(reg));
    if (!own.empty())
      all.push_back(regClass);
    units |= own;
  }
}

void Classes::findWays(RegClassId wanted) {
  ClassFacts& facts = facts_[wanted];
  facts.ways.resize(facts_.size());
  for (const RegClassId given : all) {
    // A value in the class of a narrower one would lose bits in that one's slot.
    const bool staysExact =
        !profile_.isExecutable() || description_.info(given).spillSize == description_.info(wanted).spillSize;
    if (isSubClass(description_, given, wanted) && staysExact) {
      facts.within.push_back(given);
      facts.ways[given].push_back(SubRegIdx::None);
    }
    for (const SubRegister& sub : description_.subRegs(description_.order(given).front()))
      if (description_.contains(wanted, sub.reg) &&
          description_.classWithPartIn(given, sub.idx, wanted) == given)
        facts.ways[given].push_back(sub.idx);
  }
}

void Classes::findParts(RegClassId whole) {
  std::vector<Part>& parts = facts_[whole].parts;
  for (const RegClassId listed : profile_.classes) {
    for (const SubRegIdx idx : facts_[listed].ways[whole]) {
      if (idx == SubRegIdx::None)
        continue;
      const auto known = std::ranges::find(parts, idx, &Part::idx);
      if (known == parts.end())
        parts.push_back({idx, listed});
      else if (description_.info(listed).spillSize * 8 == description_.info(idx).bitSize)
        known->regClass = listed;
    }
  }
}

void Classes::findOperations() {
  const auto canBeFilled = [&](const Step& step) {
    return std::ranges::all_of(step.holes, [&](const Hole& hole) {
      return hole.kind != Hole::Kind::Value ||
             (hole.regClass != RegClassId::None && !facts_[hole.regClass].within.empty());
    });
  };
  for (const Group& group : profile_.operations) {
    std::vector<const Pattern*> usable;
    std::map<RegClassId, std::vector<const Pattern*>> byResult;
    for (const Pattern& pattern : group) {
      if (!std::ranges::all_of(pattern.steps, canBeFilled))
        continue;
      usable.push_back(&pattern);
      if (const Hole* result = pattern.result())
        for (const RegClassId regClass : facts_[result->regClass].within)
          if (description_.info(regClass).spillSize == description_.info(result->regClass).spillSize)
            byResult[regClass].push_back(&pattern);
    }
    if (!usable.empty())
      operations.push_back(std::move(usable));
    for (auto& [regClass, patterns] : byResult)
      facts_[regClass].producers.push_back(std::move(patterns));
  }
}

} // namespace mcr::generate
