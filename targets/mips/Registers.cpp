// Reserved and callee-saved registers, orders of allocation, and what a call changes unseen.
#include "MipsFrame.h"
#include "MipsTarget.h"
#include "target/RegisterSets.h"

#include <algorithm>

namespace mcr::mips {
namespace {

using namespace reg;

// The widest come first, so that the saves need no padding.
constexpr PhysReg kWithPairs[] = {D15, D14, D13, D12, D11, D10, RA, FP, S7, S6, S5, S4, S3, S2, S1, S0};
constexpr PhysReg kWithDoubles[] = {D30_64, D28_64, D26_64, D24_64, D22_64, D20_64, RA, FP,
                                    S7,     S6,     S5,     S4,     S3,     S2,     S1, S0};
constexpr PhysReg kWithSingles[] = {F31, F30, F29, F28, F27, F26, F25, F24, F23, F22, F21,
                                    F20, RA,  FP,  S7,  S6,  S5,  S4,  S3,  S2,  S1,  S0};

} // namespace

void MipsTarget::prepareRegisterTables() {
  for (const PhysReg reg :
       {ZERO, K0, K1, SP, HWR2, HWR29, FCR31, DSPPos, DSPSCount, DSPCarry, DSPEFI, DSPOutFlag})
    insertWithSuperRegs(description, alwaysReserved_, reg);
  alwaysReserved_.insertAll(description.order(rc::MSACtrl));
  // Without ABI calls, `$gp` points to the small data throughout the program.
  if (has(feature::noabicalls))
    insertWithSuperRegs(description, alwaysReserved_, GP);
  // Both kinds of double overlap the singles, but a mode has only one of them.
  alwaysReserved_.insertAll(description.order(has(feature::fp64) ? rc::AFGR64 : rc::FGR64));
  if (!has(feature::fp64))
    alwaysReserved_.insertAll(description.order(rc::MSA128D));
  if (!has(feature::dsp))
    for (const PhysReg reg : {AC1, AC2, AC3})
      description.insertWithAliases(alwaysReserved_, reg);

  const auto isForbidden = [&](PhysReg reg) {
    return has(feature::nooddspreg) && description.info(reg).encoding % 2 != 0 &&
           (description.contains(rc::FGR32, reg) || description.contains(rc::FGR64, reg));
  };
  for (const RegClassId regClass : IdRange<RegClassId>(description.classes.size())) {
    std::vector<PhysReg>& order = orders_.emplace_back();
    std::ranges::remove_copy_if(description.order(regClass), std::back_inserter(order), isForbidden);
    // `$ra` leads the callee-saved registers, as any call has it saved already.
    const auto saved = std::ranges::find(order, S0);
    if (const auto link = std::find(saved, order.end(), RA); link != order.end())
      std::rotate(saved, link, link + 1);
  }
}

RegSet MipsTarget::reservedRegisters(const Function& fn) const {
  RegSet reserved = alwaysReserved_;
  const FrameRules rules(fn, stackAlignment);
  if (rules.hasFramePointer)
    insertWithSuperRegs(description, reserved, FP);
  if (rules.hasBasePointer)
    insertWithSuperRegs(description, reserved, kBasePointer);
  if (rules.reservesAt)
    insertWithSuperRegs(description, reserved, AT);
  return reserved;
}

std::span<const PhysReg> MipsTarget::conventionCalleeSaved(const Function&) const {
  if (has(feature::single_float))
    return kWithSingles;
  return has(feature::fp64) ? kWithDoubles : kWithPairs;
}

// Long branches use `$at`, a linker's stub `$t9`, and the set-up of the global pointer, which llc adds last,
// `$v0`.
std::optional<UnitSet> MipsTarget::hiddenClobbers(const Function& callee) const {
  UnitSet units;
  for (const PhysReg reg : {AT, T9, GP})
    units.insertAll(description.units(reg));
  if (std::ranges::count(callee.blocks[callee.entry()].liveIns, V0, &LiveIn::reg) != 0)
    units.insertAll(description.units(V0));
  return units;
}

} // namespace mcr::mips
