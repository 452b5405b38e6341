#include "Builder.h"

#include "Instantiate.h"
#include "Statements.h"
#include "Witness.h"

#include <algorithm>

namespace mcr::generate {
namespace {

constexpr int kMostAttempts = 500;
constexpr std::size_t kRecentValues = 6;

} // namespace

void Builder::enter(DraftBlock& block, Scope entry) {
  lines_ = &block.lines;
  scope = std::move(entry);
  for (const VReg value : scope.values)
    if (facts_[value].defined == 0)
      facts_[value].defined = kAllLanes;
}

UnitSet Builder::heldUnits(const std::vector<Held>& held) const {
  UnitSet units;
  for (const Held& entry : held)
    units.insertAll(description.units(entry.reg));
  return units;
}

bool Builder::attempt(llvm::function_ref<void()> write) {
  const std::size_t firstLine = lines_->size(), firstValue = scope.values.size();
  const std::vector<Held> held = scope.held;
  const VReg fuel = scope.fuel;
  hasGivenUp_ = false;
  write();

  const std::span<const Line> added = std::span(*lines_).subspan(firstLine);
  const UnitSet before = heldUnits(held), after = heldUnits(scope.held);
  UnitSet defined = scope.defined | before;
  if (!hasGivenUp_ && followDefinitions(added, draft, description, before & after, defined) &&
      (after - defined).empty() && canBeAllocated(added, draft, profile, after)) {
    scope.defined = defined - classes.units;
    return true;
  }
  for (const VReg value : std::span(scope.values).subspan(firstValue))
    facts_[value].defined = 0;
  lines_->resize(firstLine);
  scope.values.resize(firstValue);
  scope.held = held;
  scope.fuel = fuel;
  return false;
}

void Builder::insist(const char* what, llvm::function_ref<void()> write) {
  for (int tries = 0; tries < kMostAttempts; ++tries)
    if (attempt(write))
      return;
  throw ProfileError("found no valid " + std::string(what) + " for '" + draft.name + "'");
}

void Builder::emit(Line line) {
  for (const Term& term : line.terms) {
    if (!term.isVirtual() || !term.isDef())
      continue;
    ValueFacts& facts = facts_[term.virt()];
    if (facts.defined != 0 || facts.isPrivate)
      continue;
    facts.defined = term.sub() == SubRegIdx::None ? kAllLanes : description.info(term.sub()).lanes;
    scope.values.push_back(term.virt());
  }
  lines_->push_back(std::move(line));
}

VReg Builder::newValue(RegClassId regClass, bool isPrivate) {
  facts_.add({.isPrivate = isPrivate});
  return draft.classes.add(regClass);
}

RegClassId Builder::classWithin(RegClassId wanted) {
  const std::vector<RegClassId>& within = classes[wanted].within;
  if (within.empty())
    throw ProfileError("no value fits the class '" + std::string(description.nameOf(wanted)) + "'");
  const RegClassId other = random.percent(10) ? random.oneOf(within) : random.oneOf(favourites);
  const bool fits = std::ranges::binary_search(within, other) &&
                    description.info(other).spillSize == description.info(within.front()).spillSize;
  return fits ? other : within.front();
}

RegClassId Builder::anyClass() {
  return random.percent(80) ? random.oneOf(favourites) : classWithin(random.oneOf(profile.classes));
}

std::optional<Operand> Builder::find(RegClassId wanted) {
  const std::size_t count = scope.values.size();
  if (count == 0)
    return std::nullopt;
  const std::size_t skipped = random.below(random.percent(50) ? std::min(count, kRecentValues) : count);
  for (std::size_t back = 0; back < count; ++back) {
    const VReg value = scope.values[count - 1 - ((skipped + back) % count)];
    const std::vector<SubRegIdx>& ways = classes[wanted].ways[draft.classes[value]];
    if (ways.empty())
      continue;
    const SubRegIdx way = random.oneOf(ways);
    if (way != SubRegIdx::None && (description.info(way).lanes & facts_[value].defined) == 0)
      continue;
    Operand operand;
    operand.setReg(value, way);
    return operand;
  }
  return std::nullopt;
}

Operand Builder::read(RegClassId wanted) {
  if (const std::optional<Operand> found = find(wanted))
    return *found;
  const VReg value = newValue(classWithin(wanted));
  if (const std::optional<Operand> wider = find(classes[draft.classes[value]].family))
    copy(Operand::def(value), *wider);
  else
    conjure(value);
  return Operand::use(value);
}

Operand Builder::write(RegClassId wanted) {
  if (mayOverwrite && random.percent(20)) {
    if (std::optional<Operand> old = find(wanted)) {
      old->set(RegFlag::Def);
      return *old;
    }
  }
  if (mayOverwrite && !profile.isExecutable() && random.percent(15)) {
    const RegClassId whole = anyClass();
    const std::vector<SubRegIdx>& ways = classes[wanted].ways[whole];
    if (const SubRegIdx way = ways.empty() ? SubRegIdx::None : random.oneOf(ways); way != SubRegIdx::None) {
      Operand part = Operand::def({}, RegFlag::Undef);
      part.setReg(newValue(whole), way);
      return part;
    }
  }
  return Operand::def(newValue(classWithin(wanted)));
}

Operand Builder::writeTied(RegClassId wanted, Operand& use, VReg result) {
  if (mayOverwrite && result == VReg::None && !facts_[use.virt()].isPrivate && !use.isUndef() &&
      random.percent(50)) {
    Operand def = use;
    def.set(RegFlag::Def);
    return def;
  }
  if (result == VReg::None)
    result = newValue(classWithin(wanted));
  // Outside SSA form a tie usually names one register, but it need not.
  if (!draft.isSsa && (use.sub() != SubRegIdx::None || random.percent(90))) {
    if (!use.isUndef())
      copy(Operand::def(result), use);
    use.setReg(result);
  }
  return Operand::def(result);
}

void Builder::conjure(VReg value) {
  const RegClassId regClass = draft.classes[value];
  if (classes.isOrdinary(regClass))
    return defineByAssembly(*this, {&value, 1});
  instantiate(*this, random.oneOf(profile.sources.at(classes[regClass].family)), {.result = value});
}

} // namespace mcr::generate
