// Which registers values may take, and which a function must preserve.
#include "FrameRules.h"
#include "PowerPcTarget.h"

#include <algorithm>

namespace mcr::powerpc {
namespace {

using namespace reg;

/// r2 is the TOC or thread pointer, and r13 the thread or small-data pointer.
constexpr PhysReg kReserved[] = {ZERO, FP, BP, R1, R2, R13, LR, LR8, CTR, CTR8, RM, VRSAVE};

/// A value that can do with r0 leaves another register for one that cannot.
std::vector<PhysReg> withFirst(std::span<const PhysReg> order, PhysReg first) {
  std::vector<PhysReg> result{first};
  std::ranges::remove_copy(order, std::back_inserter(result), first);
  return result;
}

} // namespace

void PowerPcTarget::prepareRegisterTables() {
  for (const PhysReg reserved : kReserved)
    description.insertWithAliases(alwaysReserved_, reserved);
  wordOrder_ = withFirst(description.order(rc::GPRC), R0);
  doublewordOrder_ = withFirst(description.order(rc::G8RC), X0);

  const auto savedUnder = [&](NamedMaskId convention) {
    std::vector<PhysReg> saved{subtarget.words().link};
    std::ranges::copy_if(description.saveOrder(convention), std::back_inserter(saved), [&](PhysReg kept) {
      return !alwaysReserved_.contains(kept) &&
             (subtarget.has(feature::altivec) || !description.contains(rc::VRRC, kept));
    });
    return saved;
  };
  const bool is64Bit = subtarget.is64Bit();
  calleeSaved_ = savedUnder(is64Bit ? mask::CSR_PPC64_Altivec : mask::CSR_SVR432_Altivec);
  coldCalleeSaved_ = savedUnder(is64Bit ? mask::CSR_SVR64_ColdCC_Altivec : mask::CSR_SVR32_ColdCC_Altivec);

  for (const RegUnit unit : IdRange<RegUnit>(description.unitRoots.size()))
    hiddenClobbers_.insert(unit);
  for (const RegClassId regClass : {rc::GPRC, rc::VSRC, rc::CRRC})
    for (const PhysReg member : description.order(regClass))
      hiddenClobbers_.eraseAll(description.units(member));
  // The linker's stubs for far calls and for the TOC use these.
  for (const PhysReg volatileReg : {R0, R11, R12})
    hiddenClobbers_.insertAll(description.units(volatileReg));
}

RegSet PowerPcTarget::reservedRegisters(const Function& fn) const {
  const FrameRules rules(fn, subtarget);
  RegSet reserved = alwaysReserved_;
  for (const PhysReg pointer :
       {rules.reservesFramePointer ? R31 : PhysReg::None, rules.basePointer, rules.picBase})
    if (pointer != PhysReg::None)
      description.insertWithAliases(reserved, pointer);
  return reserved;
}

std::span<const PhysReg> PowerPcTarget::allocationOrder(RegClassId regClass) const {
  if (regClass == rc::GPRC)
    return wordOrder_;
  return regClass == rc::G8RC ? doublewordOrder_ : description.order(regClass);
}

// No value lives in the second half of a vector register alone. Of f14 and up, calls preserve just the first.
PhysReg PowerPcTarget::footprint(PhysReg reg) const {
  if (reg >= F0 && reg < F14)
    return description.superReg(reg, sub::sub_64, rc::VSLRC);
  return description.contains(rc::VFRC, reg) ? description.superReg(reg, sub::sub_64, rc::VRRC) : reg;
}

std::optional<UnitSet> PowerPcTarget::hiddenClobbers(const Function&) const { return hiddenClobbers_; }

std::span<const PhysReg> PowerPcTarget::conventionCalleeSaved(const Function& fn) const {
  return fn.declaration.callingConvention == "coldcc" ? coldCalleeSaved_ : calleeSaved_;
}

} // namespace mcr::powerpc
