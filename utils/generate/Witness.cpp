#include "Witness.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace mcr::generate {
namespace {

/// A value needs a register while its instruction reads, while it writes, or the same one for both.
struct Demand {
  VReg value;
  bool whenReading, whenWriting;
};

/// False if the line writes a value twice, or reads one that it clobbers early.
bool findDemands(const Line& line, llvm::SmallVectorImpl<Demand>& demands) {
  for (const Term& def : line.terms) {
    if (!def.isVirtual() || !def.isDef())
      continue;
    for (const Term& other : line.terms)
      if (&other != &def && other.isVirtual() && other.reg() == def.reg() &&
          (other.isDef() || (def.has(RegFlag::EarlyClobber) && !other.isTied())))
        return false;
    // These two become copies into the parts of their result.
    const bool isPiecemeal = line.opcode == op::REG_SEQUENCE || line.opcode == op::INSERT_SUBREG;
    demands.push_back(
        {def.virt(), isPiecemeal || def.isTied() || def.readsReg() || def.has(RegFlag::EarlyClobber), true});
  }
  for (const Term& use : line.terms)
    if (use.isVirtual() && !use.isDef() && !use.isTied() && llvm::none_of(demands, [&](const Demand& known) {
          return known.value == use.virt() && known.whenReading;
        }))
      demands.push_back({use.virt(), true, false});
  return true;
}

bool findRegisters(const Line& line, const Draft& draft, const Profile& profile, UnitSet reading,
                   UnitSet writing) {
  const Description& description = profile.description();
  llvm::SmallVector<Demand> demands;
  if (!findDemands(line, demands))
    return false;
  const auto order = [&](const Demand& demand) {
    return profile.target->allocationOrder(draft.classes[demand.value]);
  };
  std::ranges::sort(demands, {}, [&](const Demand& demand) {
    return std::tuple(order(demand).size(), demand.value, demand.whenWriting);
  });
  for (const Demand& demand : demands) {
    const UnitSet taken =
        (demand.whenReading ? reading : UnitSet{}) | (demand.whenWriting ? writing : UnitSet{});
    const std::span<const PhysReg> candidates = order(demand);
    const auto reg = std::ranges::find_if(candidates, [&](PhysReg candidate) {
      return !draft.reserved.contains(candidate) && !profile.avoided.contains(candidate) &&
             !taken.containsAny(description.units(candidate));
    });
    if (reg == candidates.end())
      return false;
    if (demand.whenReading)
      reading.insertAll(description.units(*reg));
    if (demand.whenWriting)
      writing.insertAll(description.units(*reg));
  }
  return true;
}

bool isTracked(const Term& term, const Draft& draft) {
  return term.isPhysical() && !draft.reserved.contains(term.phys());
}

/// A pseudo lists what its expansion may overwrite, which need not then hold anything.
bool isClobber(const Line& line, const Term& term, const Description& description) {
  if (!term.isDef() || !term.isImplicit())
    return false;
  if (line.opcode == op::INLINEASM || line.opcode == op::INLINEASM_BR)
    return term.has(RegFlag::EarlyClobber);
  const OpcodeInfo& info = description.info(line.opcode);
  return info.has(OpcodeFlag::Pseudo | OpcodeFlag::CallFrameSetup | OpcodeFlag::CallFrameDestroy) &&
         std::ranges::count(description.implicitDefs(line.opcode), term.phys()) != 0;
}

} // namespace

bool followDefinitions(std::span<const Line> lines, const Draft& draft, const Description& description,
                       const UnitSet& kept, UnitSet& defined) {
  for (const Line& line : lines) {
    UnitSet read, written, early, rubbish;
    for (const Term& term : line.terms) {
      if (isTracked(term, draft) && isClobber(line, term, description))
        rubbish.insertAll(description.units(term.phys()));
      if (isTracked(term, draft) && (term.isDef() || term.readsReg()))
        (term.isDef() ? written : read).insertAll(description.units(term.phys()));
      if (isTracked(term, draft) && term.has(RegFlag::EarlyClobber))
        early.insertAll(description.units(term.phys()));
    }
    const UnitSet clobbered = line.mask != nullptr ? early | line.mask->clobberedUnits : early;
    if (!(read - defined).empty() || read.intersects(early) || kept.intersects(written | clobbered))
      return false;
    defined = ((defined - clobbered) | written) - rubbish;
  }
  return true;
}

bool canBeAllocated(std::span<const Line> lines, const Draft& draft, const Profile& profile,
                    UnitSet liveOut) {
  const Description& description = profile.description();
  UnitSet& live = liveOut;
  for (const Line& line : llvm::reverse(lines)) {
    UnitSet read, written, early;
    for (const Term& term : line.terms)
      if (isTracked(term, draft))
        (term.has(RegFlag::EarlyClobber) ? early
         : term.isDef()                  ? written
                                         : read)
            .insertAll(description.units(term.phys()));
    const UnitSet writing = live | written | early;
    live = (live - written - early) | read;
    if (!findRegisters(line, draft, profile, live | early, writing))
      return false;
    // A source that is tied to another value is first copied to it.
    for (const Term& use : line.terms)
      if (use.isVirtual() && use.isUse() && use.isTied() && use.reg() != line.terms[use.tiedTo].reg() &&
          !findRegisters({op::COPY, {Operand::use(use.reg())}}, draft, profile, live, {}))
        return false;
  }
  return true;
}

} // namespace mcr::generate
