#include "x86/FrameRegisters.h"

#include <algorithm>

namespace mcr::x86 {
namespace {

constexpr PhysReg kSpecialRegisters[] = {reg::RSP,  reg::RIP,   reg::SSP,     reg::FPCW,
                                         reg::FPSW, reg::MXCSR, reg::FS_BASE, reg::GS_BASE};
/// They need a REX prefix, which 32-bit code lacks. The registers that they are parts of remain.
constexpr PhysReg kRexOnlyBytes[] = {reg::SIL, reg::DIL, reg::BPL};

void reserveBeyond(const Description& description, RegClassId all, RegClassId available, RegSet& reserved) {
  (description.info(all).members - description.info(available).members).forEach([&](PhysReg reg) {
    description.insertWithAliases(reserved, reg);
  });
}

/// In 64-bit code, AH to DH cannot stand in an instruction that needs a REX prefix, so only the class that
/// asks for them gets them. In 32-bit code they come last, as writing one delays readers of the whole
/// register.
std::vector<PhysReg> byteOrder(const Description& description, RegClassId regClass, bool is64Bit) {
  std::vector<PhysReg> order;
  for (const PhysReg reg : description.order(regClass))
    if (is64Bit ? !description.contains(rc::GR8_ABCD_H, reg) : description.contains(rc::GR8_ABCD_L, reg))
      order.push_back(reg);
  if (!is64Bit)
    std::ranges::copy(description.order(rc::GR8_ABCD_H), std::back_inserter(order));
  return order;
}

} // namespace

void X86Target::findFixedRegisters() {
  for (const PhysReg reg : kSpecialRegisters)
    description.insertWithAliases(alwaysReserved_, reg);
  alwaysReserved_ |= description.info(rc::SEGMENT_REG).members | description.info(rc::RST).members;
  if (!is64Bit) {
    alwaysReserved_.insertAll(kRexOnlyBytes);
    reserveBeyond(description, rc::GR64, rc::GR64_NOREX, alwaysReserved_);
    for (const PhysReg reg : description.order(rc::VR128X))
      if (reg > reg::XMM7)
        description.insertWithAliases(alwaysReserved_, reg);
  }
  if (!has(feature::egpr))
    reserveBeyond(description, rc::GR64, rc::GR64_NOREX2, alwaysReserved_);
  if (!has(feature::avx512f))
    reserveBeyond(description, rc::VR128X, rc::VR128, alwaysReserved_);

  for (const PhysReg reg : IdRange<PhysReg>(description.registers.size()))
    footprints_[index(reg)] = reg;
  for (const PhysReg whole : description.order(is64Bit ? rc::GR64 : rc::GR32))
    for (const SubRegister& part : description.subRegs(whole))
      footprints_[index(part.reg)] = whole;

  byteOrder_ = byteOrder(description, rc::GR8, is64Bit);
  byteOrderWithoutRex2_ = byteOrder(description, rc::GR8_NOREX2, is64Bit);
  legacyByteOrder_ = byteOrder(description, rc::GR8_NOREX, is64Bit);
}

RegSet X86Target::reservedRegisters(const Function& fn) const {
  RegSet reserved = alwaysReserved_;
  const FrameRegisters frame = frameRegisters(fn, *this);
  if (frame.reservesFramePointer)
    description.insertWithAliases(reserved, reg::RBP);
  if (frame.basePointer != PhysReg::None)
    description.insertWithAliases(reserved, frame.basePointer);
  // Graal keeps its heap base and its thread there.
  if (fn.declaration.callingConvention == "graalcc")
    for (const PhysReg reg : {reg::R14, reg::R15})
      description.insertWithAliases(reserved, reg);
  return reserved;
}

std::span<const PhysReg> X86Target::allocationOrder(RegClassId regClass) const {
  switch (index(regClass)) {
  case index(rc::GR8): return byteOrder_;
  case index(rc::GR8_NOREX2): return byteOrderWithoutRex2_;
  case index(rc::GR8_NOREX): return legacyByteOrder_;
  default: return description.order(regClass);
  }
}

} // namespace mcr::x86
