#include "SparcFrame.h"

#include "Leaves.h"
#include "ir/Error.h"
#include "target/AnyInstr.h"
#include "target/FramePlanning.h"

#include <algorithm>

namespace mcr::sparc {
namespace {

constexpr std::int64_t kLinkageBytes = 92;
constexpr unsigned kImmediateBits = 13;
constexpr std::int64_t kLowest = -4096, kHighest = 4095;
/// `sethi` sets all but this many low bits.
constexpr unsigned kLowBits = 10;
constexpr std::int64_t kLowMask = (1 << kLowBits) - 1;
constexpr std::int32_t kWordBytes = 4, kDoubleBytes = 8;
constexpr Operand kZero = Operand::use(reg::G0);

bool fits(std::int64_t value) { return fitsSigned(value, kImmediateBits); }

void setHigh(Emitter& emit, Reg to, std::int64_t value) {
  emit(op::SETHIi, {Operand::def(to), Operand::immediate(static_cast<std::uint32_t>(value) >> kLowBits)});
}

/// The two forms of an operation, whose second source is an immediate or a register.
struct Operation {
  Opcode withImmediate, withRegister;
};

/// Applies the operation to the stack pointer and a constant.
template <class MakeTemporary>
void updateStackPointer(Emitter& emit, Operation operation, std::int64_t value, MakeTemporary makeTemporary) {
  const Operand result = Operand::def(reg::O6), source = Operand::use(reg::O6);
  if (fits(value)) {
    emit(operation.withImmediate, {result, source, Operand::immediate(value)});
    return;
  }
  const Reg temporary = makeTemporary();
  setHigh(emit, temporary, value);
  if ((value & kLowMask) != 0)
    emit(op::ORri, {Operand::def(temporary), Operand::kill(temporary), Operand::immediate(value & kLowMask)});
  emit(operation.withRegister, {result, source, Operand::kill(temporary)});
}

/// Puts an address near the given one into `temporary`, and returns the offset that remains.
std::int64_t approach(Emitter& emit, Reg temporary, FrameAddress address) {
  const std::int64_t step = std::clamp(address.offset, kLowest, kHighest);
  if (fits(address.offset - step)) {
    emit(op::ADDri, {Operand::def(temporary), Operand::use(address.base), Operand::immediate(step)});
    return address.offset - step;
  }
  setHigh(emit, temporary, address.offset);
  emit(op::ADDrr, {Operand::def(temporary), Operand::kill(temporary), Operand::use(address.base)});
  return address.offset & kLowMask;
}

/// Whether the operand after the frame index is added to it.
bool hasOffset(const Description& description, const Instr& instr, std::size_t at) {
  return at + 1 < instr.numOperands && instr[at + 1].isImm() &&
         (instr.opcode == op::ADDri || instr.isInlineAsm() ||
          description.is(instr, OpcodeFlag::MayLoad | OpcodeFlag::MayStore));
}

/// The register that the instruction writes, if it can hold the address beforehand.
PhysReg reusableResult(const Description& description, const Instr& instr) {
  constexpr Opcode kOverwriting[] = {op::ADDri,  op::LDri,   op::LDUBri, op::LDSBri,
                                     op::LDUHri, op::LDSHri, op::LDDri};
  if (std::ranges::count(kOverwriting, instr.opcode) == 0 || !instr[0].isPhysical())
    return PhysReg::None;
  // A doubleword load that traps halfway starts again, so its base must be the half that it writes last.
  const PhysReg result =
      instr.opcode == op::LDDri ? description.subReg(instr[0].phys(), sub::sub_odd) : instr[0].phys();
  return result == reg::G0 || result == reg::O6 || result == reg::I6 ? PhysReg::None : result;
}

bool makesDirectTailCall(const Function& fn) {
  return anyInstr(fn, [](const Instr& instr) { return instr.opcode == op::TAIL_CALL; });
}

/// How many temporaries one instruction may need where g1 will not do: the body names it, or inline assembly
/// takes several addresses. Otherwise 0.
std::ptrdiff_t temporariesBesideG1(const Function& fn, const Description& description) {
  const auto isG1 = [&](const Operand& operand) {
    return operand.isPhysical() && description.overlap(operand.phys(), reg::G1);
  };
  std::ptrdiff_t most = 0;
  for (const Block& block : fn.blocks)
    for (const Instr& instr : block.instrs) {
      if (instr.isDebug())
        continue;
      if (const std::ptrdiff_t addresses = std::ranges::count_if(instr.operands(), &Operand::isFrame);
          addresses > 1)
        most = std::max(most, addresses);
      else if (most == 0 && std::ranges::any_of(instr.operands(), isG1))
        most = 1;
    }
  return most;
}

bool hasFarArguments(const Frame& frame) {
  return std::ranges::any_of(frame.objects, [](const FrameObject& object) {
    return object.isFixed && (!fits(object.offset) || object.size > std::uint64_t(kHighest - object.offset));
  });
}

} // namespace

void SparcFrame::plan(const FrameUsage& usage) {
  if (fn.declaration.has("naked")) {
    if (estimateLocals() != 0)
      refuse(fn.where, "a naked function cannot have locals or spill slots");
    return;
  }
  hasWindow_ = !canShareWindow(fn, target.reservedRegisters(fn));
  if (!hasWindow_) {
    useCallersNames(fn);
    if (makesDirectTailCall(fn))
      for (Block& block : fn.blocks)
        block.liveIns.push_back({reg::O7});
    return;
  }
  realigns_ = alignment() > stackAlignment;
  if (realigns_ && hasAlloca_)
    refuse(fn.where, "a SPARC frame cannot have both variable-sized and over-aligned objects");
  const std::ptrdiff_t temporaries = temporariesBesideG1(fn, description);
  isG1Taken_ = temporaries != 0;
  const bool isLarge = !fits(estimateLocals() + fn.frame.maxCallFrameSize.value_or(0) + (2 * kLinkageBytes));
  for (std::ptrdiff_t slot = 0; slot < temporaries && (isLarge || hasFarArguments(fn.frame)); ++slot)
    addEmergencySlot(rc::IntRegs);
  placeBody(usage);
  requireFrameUnder2GiB(fn, depth_);
  fn.frame.stackSize = depth_;
}

std::uint64_t SparcFrame::alignment() const {
  std::uint64_t largest = stackAlignment;
  if (!fn.declaration.has("no-realign-stack"))
    for (const FrameObject& object : fn.frame.objects)
      if (!object.isFixed && !object.isRemoved && object.kind != FrameObjectKind::VariableSized)
        largest = std::max(largest, object.alignment);
  return largest;
}

void SparcFrame::placeBody(const FrameUsage& usage) {
  const std::int64_t outgoing = hasAlloca_ ? 0 : fn.frame.maxCallFrameSize.value_or(0);
  // Variable-sized objects reach up to the aligned end of the linkage area as it was.
  const std::int64_t below = alignUp(kLinkageBytes + outgoing, hasAlloca_ ? stackAlignment : kWordBytes);
  depth_ = alignUp(placeLocals(0, usage, realigns_ ? Base::Below : Base::Above) + below, alignment());
  if (realigns_)
    placeEmergencySlots(*this, below - depth_);
}

void SparcFrame::emitPrologue(Emitter& emit, const UnitSet&) {
  if (!hasWindow_)
    return;
  const auto g1 = [] { return reg::G1; };
  updateStackPointer(emit, {op::SAVEri, op::SAVErr}, -depth_, g1);
  if (fn.declaration.needsUnwindInfo()) {
    cfiDefCfaRegister(emit, reg::I6);
    emit.cfi("window_save");
    emit.cfi("register $o7, $i7");
  }
  if (realigns_)
    updateStackPointer(emit, {op::ANDri, op::ANDrr}, -static_cast<std::int64_t>(alignment()), g1);
}

// llc moves the last instruction of each sequence into the exit's delay slot, so a tail call reads its target
// before the window closes, and the return address is put back after `call` has overwritten it.
void SparcFrame::emitEpilogue(Emitter& emit, Instr exit, const UnitSet&) {
  if (hasWindow_) {
    emit(op::RESTORErr, {Operand::def(reg::G0), kZero, kZero});
  } else if (exit.opcode == op::TAIL_CALL && !fn.declaration.has("naked")) {
    emit(op::ORrr, {Operand::def(reg::G1), kZero, Operand::use(reg::O7)});
    emit(op::ORrr, {Operand::def(reg::O7), kZero, Operand::use(reg::G1)});
  }
  emit.out.push_back(exit);
}

void SparcFrame::stepStackPointer(Emitter& emit, std::int64_t bytes) {
  updateStackPointer(emit, {op::ADDri, op::ADDrr}, bytes, [&] { return temporary(emit); });
}

bool SparcFrame::expand(Emitter& emit, const Instr& instr, const FramePoint&) {
  if ((instr.opcode != op::STQFri && instr.opcode != op::LDQFri) || sparc_.hasQuadAccesses())
    return false;
  const std::optional<SlotAccess> access = target.slotAccess(fn, instr);
  if (!access)
    return false;
  if (!fitsSigned(std::int64_t{access->slot.offset} + kDoubleBytes, 32))
    refuse(instr.where(), "the offset from the frame does not fit in 32 bits");
  const Operand whole = instr[access->valueOperand];
  for (const bool isLast : {false, true}) {
    const PhysReg half = description.subReg(whole.phys(), isLast ? sub::sub_odd64 : sub::sub_even64);
    const SlotRef slot{access->slot.object, access->slot.offset + (isLast ? kDoubleBytes : 0)};
    if (!(access->isStore ? target.storeToSlot(emit, half, false, rc::DFPRegs, slot)
                          : target.loadFromSlot(emit, half, rc::DFPRegs, slot)))
      bug(instr.where(), "half of a quad register cannot be moved");
    if (access->isStore)
      emit.out.back()[access->valueOperand].set(RegFlag::Undef, whole.isUndef());
    // Either half may be undefined.
    if (access->isStore)
      fn.appendOperands(emit.out.back(),
                        {Operand::implicitUse(
                            whole.phys(), whole.flags & (RegFlag::Undef | (isLast ? RegFlag::Last : 0)))});
  }
  return true;
}

/// The frame pointer reaches the top of a large frame, and the stack pointer its bottom.
FrameAddress SparcFrame::chooseBase(FrameId id, std::int64_t extra) const {
  const FrameObject& object = fn.frame.objects[id];
  const FrameAddress above{reg::I6, object.offset + extra};
  const FrameAddress below{reg::O6, above.offset + depth_};
  if (!hasWindow_ || (realigns_ && !object.isFixed))
    return below;
  const bool isBelowNearer = !fits(above.offset) && std::abs(below.offset) < std::abs(above.offset);
  return isBelowNearer && !hasAlloca_ && !realigns_ ? below : above;
}

void SparcFrame::eliminate(Emitter& emit, Instr instr, std::size_t at, const FramePoint&) {
  const bool takesOffset = hasOffset(description, instr, at);
  const FrameAddress address = chooseBase(instr[at].frame(), takesOffset ? instr[at + 1].imm() : 0);
  if (!fitsSigned(address.offset, 32))
    refuse(instr.where(), "the offset from the frame does not fit in 32 bits");
  std::int64_t offset = address.offset;
  if (takesOffset ? fits(offset) : offset == 0) {
    instr[at] = Operand::use(address.base);
  } else {
    const PhysReg result = takesOffset ? reusableResult(description, instr) : PhysReg::None;

    const Reg base = result != PhysReg::None ? result : temporary(emit);
    offset = approach(emit, base, address);
    if (!takesOffset && offset != 0)
      emit(op::ADDri, {Operand::def(base), Operand::kill(base), Operand::immediate(offset)});
    instr[at] = Operand::kill(base);
  }
  if (takesOffset)
    instr[at + 1] = Operand::immediate(offset);
  emit.out.push_back(instr);
}

} // namespace mcr::sparc
