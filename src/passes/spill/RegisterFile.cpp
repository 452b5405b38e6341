#include "passes/spill/RegisterFile.h"

#include "analysis/UnitLiveness.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace mcr::spill {
namespace {

/// A small class whose registers may have to share their footprints: it has two in one, or inline assembly
/// may ask for those of two classes.
const ClassInfo* findSharingClass(const Function& fn, const Target& target,
                                  std::span<const ClassInfo> classes) {
  constexpr std::size_t kFewRegisters = 8;
  const auto footprintOf = [&](const Candidate& candidate) { return target.footprint(candidate.reg); };
  for (const ClassInfo& info : classes) {
    for (const Candidate& candidate :
         info.order.size() <= kFewRegisters ? info.order : std::span<const Candidate>{}) {
      if (target.description.units(candidate.reg).size() != 1 ||
          target.description.units(footprintOf(candidate)).size() == 1)
        continue;
      if (std::ranges::count(info.order, footprintOf(candidate), footprintOf) > 1 ||
          std::ranges::any_of(fn.blocks, [](const Block& block) {
            return std::ranges::any_of(block.instrs, &Instr::isInlineAsm);
          }))
        return &info;
    }
  }
  return nullptr;
}

} // namespace

RegisterFile::RegisterFile(const Function& fn, const Target& target, std::span<const RegClassId> classes)
    : reserved(target.reservedRegisters(fn)), description_(target.description),
      slots_(description_.classes.size()) {
  UnitSet savedUnits;
  for (const PhysReg reg : target.calleeSaved(fn))
    savedUnits.insertAll(description_.units(reg));
  classes_.reserve(classes.size());
  known_.reserve(Cells::kCapacity);
  for (const RegClassId regClass : classes) {
    slots_[regClass] = classes_.size();
    ClassInfo& info = classes_.emplace_back();
    info.id = regClass;
    const std::span<const PhysReg> order = target.allocationOrder(regClass);
    info.order.reserve(order.size());
    for (const bool saved : {false, true})
      for (const PhysReg reg : order)
        if (!reserved.contains(reg) && savedUnits.containsAny(description_.units(reg)) == saved)
          info.order.push_back({{}, reg});
  }
  assignCells(fn, target, savedUnits);

  for (ClassInfo& info : classes_) {
    std::erase_if(info.order, [&](const Candidate& candidate) {
      return !unitsWithCells_.containsAll(description_.units(candidate.reg));
    });
    for (Candidate& candidate : info.order) {
      candidate.cells = cells(candidate.reg);
      info.cells |= candidate.cells;
      info.usable.insert(candidate.reg);
      info.hasSingleCells &= count(candidate.cells) == 1;
    }
    if (!info.order.empty())
      info.width = count(info.order.front().cells);
  }

  for (ClassInfo& info : classes_)
    info.isNarrow = std::ranges::any_of(classes_, [&](const ClassInfo& other) {
      return other.cells.intersects(info.cells) &&
             (3 * info.order.size() <= 2 * other.order.size() ||
              (sharesFootprints_ && 3 * count(info.cells) <= 2 * count(other.cells)));
    });

  clobbered_.reserve(fn.masks.size());
  for (const CallMask& mask : fn.masks)
    clobbered_.add(findClobbered(mask));

  Cells listed;
  for (const ClassInfo& info : classes_) {
    for (const Candidate& candidate : info.order) {
      if (candidate.cells.intersects(listed) || !savedUnits.containsAny(description_.units(candidate.reg)))
        continue;
      const PhysReg whole = sharesFootprints_ ? target.footprint(candidate.reg) : candidate.reg;
      listed |= calleeSaved_.emplace_back(Candidate{cells(whole), whole}).cells;
    }
  }
}

/// For each instruction, enough registers that the physical ones around it leave free.
UnitSet RegisterFile::findLastResorts(const Function& fn) const {
  UnitSet needed;
  for (const BlockId block : fn.layout) {
    LiveUnits live(fn, description_, reserved);
    live.addLiveOuts(fn.blocks[block]);
    for (const Instr& instr : llvm::reverse(fn.blocks[block].instrs)) {
      LiveUnits around = live;
      around.accumulate(instr);
      LiveUnits writing = live;
      live.stepBackward(instr);
      LiveUnits reading = live;
      for (const Operand& operand : instr.operands()) {
        if (operand.isPhysical() && operand.isDef())
          writing.units.insertAll(description_.units(operand.phys()));
        if (operand.isPhysical() && operand.has(RegFlag::EarlyClobber))
          reading.units.insertAll(description_.units(operand.phys()));
      }
      const auto values = instr.isDebug() ? 0 : std::ranges::count_if(instr.operands(), &Operand::isVirtual);
      for (const Operand& operand : instr.operands()) {
        if (values == 0 || !operand.isVirtual())
          continue;
        for (const LiveUnits* fixed : {&around, operand.isDef() ? &writing : &reading}) {
          auto missing = values;
          for (const Candidate& candidate : classes_[slotOf(fn.vregs[operand.virt()].regClass)].order) {
            if (!fixed->isFree(candidate.reg))
              continue;
            needed.insertAll(description_.units(candidate.reg));
            if (--missing == 0)
              break;
          }
        }
      }
    }
  }
  return needed;
}

// Narrow registers come first, so that wide ones are made of their cells. Among equals the classes take
// turns, each as often as it has values: if the cells run out, each loses the last of its caller-saved and of
// its callee-saved registers.
void RegisterFile::assignCells(const Function& fn, const Target& target, const UnitSet& savedUnits) {
  IdVector<RegClassId, float> values(description_.classes.size());
  for (const auto& value : fn.vregs)
    if (value.regClass != RegClassId::None)
      ++values[value.regClass];
  struct Claim {
    bool isOptional;
    std::size_t units;
    float turn;
    PhysReg footprint;
    auto operator<=>(const Claim&) const = default;
  };
  std::size_t candidates = 0;
  RegSet listed;
  for (const ClassInfo& info : classes_)
    for (const Candidate& candidate : info.order)
      listed.insert(target.footprint(candidate.reg));
  listed.forEach([&](PhysReg) { ++candidates; });
  // So many of each kind come before any class's turn.
  constexpr int kAssured = 16;
  const UnitSet needed = candidates > Cells::kCapacity ? findLastResorts(fn) : UnitSet{};
  std::vector<Claim> claims;
  for (const ClassInfo& info : classes_) {
    std::array<int, 2> ranks{-kAssured, -kAssured};
    for (const Candidate& candidate : info.order) {
      const PhysReg footprint = target.footprint(candidate.reg);
      if (candidates <= Cells::kCapacity && !listed.contains(footprint))
        continue;
      listed.erase(footprint);
      const UnitList units = description_.units(footprint);
      const int rank = ranks[savedUnits.containsAny(units) ? 1 : 0]++;
      claims.push_back({!needed.containsAll(description_.units(candidate.reg)), units.size(),
                        static_cast<float>(rank) / (rank < 0 ? 1 : values[info.id] + 1), footprint});
    }
  }
  std::ranges::sort(claims);

  cellOf_.fill(Cell::None);
  std::size_t used = 0;
  std::array<std::uint16_t, Cells::kCapacity> sizes{};
  // Tuples overlap in part. A cell that straddled a tuple's edge would make it conflict with its neighbour.
  const auto splitCellsAround = [&](std::span<const RegUnit> units) {
    for (const RegUnit first : units) {
      const Cell cell = cellOf_[index(first)];
      const auto isInCell = [&](RegUnit unit) { return cellOf_[index(unit)] == cell; };
      const auto inside = static_cast<std::uint16_t>(std::ranges::count_if(units, isInCell));
      if (cell == Cell::None || inside == sizes[index(cell)] || used == Cells::kCapacity)
        continue;
      for (const RegUnit unit : units)
        if (isInCell(unit))
          cellOf_[index(unit)] = static_cast<Cell>(used);
      sizes[index(cell)] -= inside;
      sizes[used++] = inside;
    }
  };
  for (const Claim& claim : claims) {
    const UnitList units = description_.units(claim.footprint);
    if (units.size() > 1 && unitsWithCells_.containsAny(units))
      splitCellsAround(units);
    if (used == Cells::kCapacity || unitsWithCells_.containsAll(units))
      continue;
    for (const RegUnit unit : units)
      if (!unitsWithCells_.contains(unit)) {
        cellOf_[index(unit)] = static_cast<Cell>(used);
        ++sizes[used];
      }
    unitsWithCells_.insertAll(units);
    ++used;
  }

  // Where two values can share a footprint, each of its kind gets two cells, so that counts of cells compare.
  const ClassInfo* sharing = findSharingClass(fn, target, classes_);
  if (sharing == nullptr)
    return;
  sharesFootprints_ = true;
  const std::size_t size = description_.units(target.footprint(sharing->order.front().reg)).size();
  for (const Claim& claim : claims)
    if (const UnitList units = description_.units(claim.footprint); units.size() == size)
      splitCellsAround(units.first(1));
}

Cells RegisterFile::findCells(PhysReg reg) const {
  Cells& result = known_.emplace_back();
  knownAt_[index(reg)] = known_.size();
  for (const RegUnit unit : description_.units(reg))
    if (cellOf_[index(unit)] != Cell::None)
      result.insert(cellOf_[index(unit)]);
  return result;
}

Cells RegisterFile::cells(const UnitSet& units) const {
  Cells result;
  (units & unitsWithCells_).forEach([&](RegUnit unit) { result.insert(cellOf_[index(unit)]); });
  return result;
}

Cells RegisterFile::findClobbered(const CallMask& mask) const {
  Cells clobbered = cells(mask.clobberedUnits);
  // A call may preserve only the low part of a register whose high part has no unit of its own.
  for (const ClassInfo& info : classes_)
    for (const Candidate& candidate : info.order)
      if (!mask.preserved.contains(candidate.reg) && !candidate.cells.intersects(clobbered))
        clobbered |= candidate.cells;
  return clobbered;
}

} // namespace mcr::spill
