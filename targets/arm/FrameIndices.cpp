// A frame index becomes the first base register from which the instruction can reach the object. If none
// can, the part of the offset that does not fit is added to the base in a temporary, for which a load uses
// its own result. Nothing here changes the flags, except in place of `tADDframe`, which defines them.
#include "Arithmetic.h"
#include "ArmFrame.h"
#include "Operands.h"
#include "ir/Error.h"

#include <algorithm>

namespace mcr::arm {
namespace {

bool isThumb1Word(const Instr& instr) { return instr.opcode == op::tLDRspi || instr.opcode == op::tSTRspi; }

/// As much of the offset's low bits as the field holds.
std::int64_t lowPart(const OffsetField& field, std::int64_t offset) {
  const auto reach = static_cast<std::uint32_t>(offset < 0 ? -field.lowest : field.highest);
  const std::int64_t magnitude =
      std::abs(offset) & (std::bit_ceil(reach + 1) - 1) & -std::int64_t{field.step};
  return offset < 0 ? -magnitude : magnitude;
}

/// `tLDRspi` and `tSTRspi` through a low register.
void setLowBase(Instr& instr, Operand base, std::int64_t offset) {
  instr.opcode = instr.opcode == op::tLDRspi ? op::tLDRi : op::tSTRi;
  instr[1] = base;
  instr[2] = kLowBaseField.encode(offset);
}

void requireWord(const Instr& instr, FrameAddress address) {
  if (!fitsSigned(std::abs(address.offset), 32))
    refuse(instr.where(), "the offset from the frame does not fit in 32 bits");
}

} // namespace

/// If no base fits, the nearest. Realignment leaves an unknown gap between the fixed objects and the others.
template <class Fits>
FrameAddress ArmFrame::chooseBase(FrameId id, std::int64_t extra, std::int64_t shift, Fits fits) const {
  const FrameObject& object = fn.frame.objects[id];
  const std::int64_t offset = object.offset + extra;
  const bool fromBelow = !rules_.realigns || !object.isFixed;
  const bool fromAbove = rules_.hasFramePointer && (!rules_.realigns || object.isFixed);
  // Where the stack pointer moves, the others are preferred so that planning need not follow it.
  const bool fromStack = fromBelow && !rules_.hasBasePointer && (rules_.reservesCallFrame || !fromAbove);

  std::optional<FrameAddress> below;
  if (fromStack)
    below = {reg::SP, offset + depth_ + shift};
  else if (fromBelow && rules_.hasBasePointer)
    below = {kBasePointer, offset + depth_};
  const FrameAddress above{subtarget_.framePointer, offset + framePointerDepth_};
  if (!below)
    return above;
  if (!fromAbove || fits(*below))
    return *below;
  const bool isNearer = !subtarget_.isThumb1() && std::abs(above.offset) < std::abs(below->offset);
  return fits(above) || isNearer ? above : *below;
}

FrameAddress ArmFrame::locate(FrameId object, const FramePoint& point) const {
  return chooseBase(object, 0, point.shift, [](FrameAddress) { return true; });
}

ArmFrame::Reference ArmFrame::resolve(const Instr& instr, std::size_t at, std::int64_t shift) const {
  const std::optional<OffsetField> field = offsetField(description, instr, at);
  if (std::ranges::count(instr.operands(), OperandKind::WideImmediate, &Operand::kind) != 0 &&
      !instr.isInlineAsm())
    refuse(instr.where(), "the offset from the frame does not fit in 32 bits");
  const RegClassId baseClass = description.operandClass(instr.opcode, at);
  const auto fits = [&](FrameAddress address) {
    if (isThumb1Word(instr) && address.base != reg::SP)
      return isLow(address.base) && kLowBaseField.fits(address.offset);
    return (field ? field->fits(address.offset) : address.offset == 0) &&
           (baseClass == RegClassId::None || description.contains(baseClass, address.base));
  };
  const std::int64_t extra = field ? field->decode(instr[at + field->distance].imm()) : 0;
  const FrameAddress address = chooseBase(instr[at].frame(), extra, shift, fits);
  return {address, field, fits(address)};
}

/// For an instruction that does nothing but put an address into a register, what it adds to the object's.
std::optional<std::int64_t> ArmFrame::addressOffset(const Instr& instr, std::size_t at) const {
  constexpr std::size_t kFlagsResultAt = 5;
  const bool maySetFlags = instr.opcode == op::ADDri || instr.opcode == op::t2ADDri;
  if (!maySetFlags && instr.opcode != op::t2ADDri12 && instr.opcode != op::tADDframe &&
      instr.opcode != op::tADDrSPi)
    return std::nullopt;
  if (at != 1 || !instr[0].isPhysical() || !isGeneral(instr[0].phys()) || !instr[2].isImm() ||
      arm_.isPredicated(instr) || (maySetFlags && !instr[kFlagsResultAt].sameValue(kNoReg)))
    return std::nullopt;
  return instr.opcode == op::tADDrSPi ? kStackField.decode(instr[2].imm()) : instr[2].imm();
}

/// The result of a load, if it can hold the address beforehand.
PhysReg ArmFrame::reusableResult(const Instr& instr, const Reference& reference) const {
  const bool isLoad =
      description.is(instr, OpcodeFlag::MayLoad) && !description.is(instr, OpcodeFlag::MayStore);
  if (!isLoad || !reference.field || !instr[0].isPhysical() || !instr[0].isDef() || instr[0].isTied() ||
      !isGeneral(instr[0].phys()) || arm_.isPredicated(instr))
    return PhysReg::None;
  return instr[0].phys();
}

bool ArmFrame::anyReferenceNeedsScratch() const {
  const std::int64_t largestStep = alignUp(fn.frame.maxCallFrameSize.value_or(0), stackAlignment);
  const bool stackMoves = !rules_.reservesCallFrame;
  if ((stackMoves && !rules_.hasFramePointer) || Arithmetic::stepNeedsTemporary(subtarget_, largestStep))
    return true;
  const bool needsHelpToLoad = Arithmetic::maySaveFlags(subtarget_);
  for (const Block& block : fn.blocks)
    for (const Instr& instr : block.instrs)
      for (std::size_t at = 0; at < instr.numOperands; ++at) {
        if (!instr[at].isFrame() || description.is(instr, OpcodeFlag::Meta) || addressOffset(instr, at))
          continue;
        const Reference reference = resolve(instr, at, 0);
        if (!reference.isDirect && (needsHelpToLoad || reusableResult(instr, reference) == PhysReg::None))
          return true;
      }
  return false;
}

void ArmFrame::formAddress(Emitter& emit, const Instr& instr, std::int64_t extra, std::int64_t shift) const {
  constexpr std::int64_t kNear = 1020;
  const FrameAddress address = chooseBase(instr[1].frame(), extra, shift, [](FrameAddress candidate) {
    return candidate.offset >= 0 && candidate.offset <= kNear;
  });
  requireWord(instr, address);
  const bool definesFlags = instr.opcode == op::tADDframe;
  Arithmetic(emit, subtarget_, pool_, definesFlags ? Flags::Free : Flags::Keep)
      .add(instr[0].reg(), address.base, address.offset);
  Instr& last = emit.out.back();
  last[0].flags = instr[0].flags;
  last.notes = instr.notes;
  for (const Operand& operand : instr.operands())
    if (operand.isImplicit() && !(definesFlags && operand.sameValue(kDeadFlags)))
      fn.appendOperands(last, {operand});
}

void ArmFrame::reachInThumb1(Emitter& emit, Instr& instr, FrameAddress address, Reg temporary) const {
  Arithmetic arithmetic(emit, subtarget_, pool_);
  if (isLow(address.base)) {
    arithmetic.constant(temporary, address.offset);
    instr.opcode = instr.opcode == op::tLDRspi ? op::tLDRr : op::tSTRr;
    instr[1] = Operand::use(address.base);
    instr[2] = Operand::kill(temporary);
    return;
  }
  // Just past the reach of a load, the sum of two immediates saves a constant.
  const std::int64_t beyond = address.offset - kStackField.highest;
  const std::int64_t low = kLowBaseField.fits(beyond) ? beyond : lowPart(kLowBaseField, address.offset);
  arithmetic.add(temporary, address.base, address.offset - low);
  setLowBase(instr, Operand::kill(temporary), low);
}

void ArmFrame::eliminate(Emitter& emit, Instr instr, std::size_t at, const FramePoint& point) {
  if (const std::optional<std::int64_t> extra = addressOffset(instr, at)) {
    formAddress(emit, instr, *extra, point.shift);
    return;
  }
  const std::span<const OperandInfo> infos = description.operands(instr.opcode);
  if (at < infos.size() && infos[at].tiedTo != Operand::kNotTied)
    refuse(instr.where(), "a frame index cannot be a base that is written back");

  const Reference reference = resolve(instr, at, point.shift);
  const auto& [address, field, isDirect] = reference;
  requireWord(instr, address);
  if (isDirect && isThumb1Word(instr) && address.base != reg::SP) {
    setLowBase(instr, Operand::use(address.base), address.offset);
  } else if (isDirect) {
    instr[at] = Operand::use(address.base);
    if (field)
      setOffset(instr, at, *field, address.offset);
  } else {
    const bool needsLow = subtarget_.isThumb1() || isThumb1Word(instr) ||
                          description.operandClass(instr.opcode, at) == rc::tGPR;
    const PhysReg result = reusableResult(instr, reference);
    const Reg temporary = result != PhysReg::None ? result : emit.scratch(needsLow ? rc::tGPR : rc::rGPR);
    if (isThumb1Word(instr)) {
      reachInThumb1(emit, instr, address, temporary);
    } else {
      const std::int64_t low = field ? lowPart(*field, address.offset) : 0;
      Arithmetic(emit, subtarget_, pool_).add(temporary, address.base, address.offset - low);
      instr[at] = Operand::kill(temporary);
      if (field)
        setOffset(instr, at, *field, low);
    }
  }
  emit.out.push_back(instr);
}

} // namespace mcr::arm
