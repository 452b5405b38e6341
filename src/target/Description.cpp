#include "target/Description.h"

#include "target/NameHash.h"
#include "target/SameName.h"

#include <algorithm>

namespace mcr {
namespace {

template <class Row>
const Row* findRow(const Description& description, NameIndex table, std::span<const Row> rows,
                   std::string_view name) {
  const std::size_t wrap = table.size() - 1;
  for (std::size_t at = hashName(name) & wrap; table[at] != 0; at = (at + 1) & wrap)
    if (const Row& row = rows[table[at] - 1]; sameName(description.text(row.name), name))
      return &row;
  return nullptr;
}

template <class Id, class Row>
std::optional<Id> findId(const Description& description, NameIndex table, std::span<const Row> rows,
                         std::string_view name) {
  const Row* row = findRow(description, table, rows, name);
  return row != nullptr ? std::optional(static_cast<Id>(row - rows.data())) : std::nullopt;
}

RegClassId firstOf(const ClassSet& set) {
  for (std::size_t i = 0; i < set.words.size(); ++i)
    if (set.words[i] != 0)
      return static_cast<RegClassId>((i * 64) + std::countr_zero(set.words[i]));
  return RegClassId::None;
}

} // namespace

PhysReg Description::superReg(PhysReg reg, SubRegIdx idx, RegClassId regClass) const {
  if (idx == SubRegIdx::None)
    return contains(regClass, reg) ? reg : PhysReg::None;
  for (const PhysReg whole : superRegs(reg))
    if (contains(regClass, whole) && subReg(whole, idx) == reg)
      return whole;
  return PhysReg::None;
}

bool Description::covers(PhysReg whole, PhysReg part) const {
  return whole == part || std::ranges::count(subRegs(whole), part, &SubRegister::reg) != 0;
}

void Description::insertWithAliases(RegSet& set, PhysReg reg) const {
  set.insert(reg);
  for (const RegUnit unit : units(reg)) {
    const PhysReg root = unitRoots[index(unit)];
    set.insert(root);
    set.insertAll(superRegs(root));
  }
}

UnitSet Description::unitsClobbered(const RegSet& preserved) const {
  UnitSet clobbered;
  for (const RegUnit unit : IdRange<RegUnit>(unitRoots.size()))
    if (!preserved.contains(unitRoots[index(unit)]))
      clobbered.insert(unit);
  return clobbered;
}

SubRegIdx Description::compose(SubRegIdx outer, SubRegIdx inner) const {
  return compositions[(index(outer) * subRegIndices.size()) + index(inner)];
}

RegClassId Description::commonSubClass(RegClassId a, RegClassId b) const {
  if (a == b || a == RegClassId::None || b == RegClassId::None)
    return a == b ? a : RegClassId::None;
  return firstOf(info(a).subClasses & info(b).subClasses);
}

RegClassId Description::classWithPartIn(RegClassId whole, SubRegIdx idx, RegClassId part) const {
  if (idx == SubRegIdx::None)
    return part == RegClassId::None ? whole : commonSubClass(whole, part);
  const auto narrowTo = [&](const ClassSet& fitting) {
    return fitting.contains(whole) ? whole : firstOf(info(whole).subClasses & fitting);
  };
  if (part == RegClassId::None)
    return narrowTo(info(idx).classes);
  for (const WholeClasses& wholes : cut(wholeList, info(part).wholes))
    if (wholes.idx == idx)
      return narrowTo(wholes.classes);
  return RegClassId::None;
}

std::optional<Opcode> Description::findOpcode(std::string_view name) const {
  return findId<Opcode>(*this, opcodeIndex, opcodes, name);
}

std::optional<PhysReg> Description::findRegister(std::string_view name) const {
  return findId<PhysReg>(*this, registerIndex, registers, name);
}

std::optional<RegClassId> Description::findClass(std::string_view name) const {
  return findId<RegClassId>(*this, classIndex, classes, name);
}

std::optional<SubRegIdx> Description::findSubRegIdx(std::string_view name) const {
  return findId<SubRegIdx>(*this, subRegIndex, subRegIndices, name);
}

const NamedMask* Description::findMask(std::string_view name) const {
  return findRow(*this, maskIndex, masks, name);
}

std::optional<Feature> Description::findFeature(std::string_view name) const {
  return findId<Feature>(*this, featureIndex, features, name);
}

const FeatureInfo* Description::findCpu(std::string_view name) const {
  return findRow(*this, cpuIndex, cpus, name);
}

} // namespace mcr
