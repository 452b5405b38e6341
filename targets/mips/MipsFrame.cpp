#include "MipsFrame.h"

#include "ir/Error.h"
#include "target/AnyInstr.h"
#include "target/FramePlanning.h"
#include "target/FrameRequests.h"

#include <algorithm>
#include <utility>

namespace mcr::mips {
namespace {

constexpr unsigned kImmediateBits = 16;
/// What a caller leaves for its callee to keep `$a0` to `$a3` in.
constexpr std::int64_t kHomeBytes = 16;
/// The unwinder passes an exception to its handler through the save slots of these.
constexpr PhysReg kExceptionData[] = {reg::A3, reg::A2, reg::A1, reg::A0};

/// Branches and inline assembly only clobber it.
bool keepsValueInAt(const Instr& instr) {
  return std::ranges::any_of(instr.operands(), [](const Operand& operand) {
    return operand.isPhysical() && operand.phys() == reg::AT && operand.readsReg();
  });
}

void move(Emitter& emit, PhysReg to, PhysReg from) {
  emit(op::OR, {Operand::def(to), Operand::use(from), Operand::use(reg::ZERO)});
}

Operand upperHalf(std::int64_t high) { return Operand::immediate(high & 0xffff); }

} // namespace

FrameRules::FrameRules(const Function& fn, std::uint32_t stackAlignment)
    : realigns(asksForRealignment(fn, stackAlignment)) {
  constexpr std::int64_t kLargeCallFrame = 1 << 14;
  const bool hasAlloca = fn.frame.hasVariableSizedObjects();
  hasFramePointer = realigns || hasAlloca || fn.frame.isFrameAddressTaken || asksForFramePointer(fn);
  hasBasePointer = realigns && hasAlloca;
  reservesAt =
      !hasAlloca && largestCallFrame(fn, mode::bits32) >= kLargeCallFrame && !anyInstr(fn, keepsValueInAt);
}

MipsFrame::MipsFrame(Function& fn, const MipsTarget& target)
    : FrameLowering(fn, target, target.stackAlignment), mips_(target), rules_(fn, stackAlignment) {}

void MipsFrame::plan(const FrameUsage& usage) {
  if (reservesCallFrame())
    outgoingBytes_ = alignUp(fn.frame.maxCallFrameSize.value_or(0), stackAlignment);
  // A call sequence says what its callee needs. Calls without one get what the convention promises.
  const auto opensCall = [](const Instr& instr) { return instr.opcode == op::ADJCALLSTACKDOWN; };
  if (fn.frame.hasCalls && !anyInstr(fn, opensCall))
    outgoingBytes_ = kHomeBytes;
  prepareExpansions();
  if (!fn.declaration.has("naked"))
    placeSaves(usage);
  placeBody(usage);
  // The slots move other objects, and perhaps out of reach.
  for (std::size_t needed = mostTemporaries(); needed > emergencySlots.size(); needed = mostTemporaries()) {
    while (emergencySlots.size() < needed)
      addEmergencySlot(rc::GPR32);
    placeBody(usage);
  }
  requireFrameUnder2GiB(fn, depth_);
  if (rules_.hasFramePointer)
    requireIntactPointer(fn, description, reg::FP);
  if (rules_.hasBasePointer)
    requireIntactPointer(fn, description, kBasePointer);
  savingDepth_ = fitsSigned(depth_, kImmediateBits) ? depth_ : alignUp(savesDepth_, stackAlignment);
  fn.frame.stackSize = depth_;
}

void MipsFrame::placeSaves(const FrameUsage& usage) {
  std::vector<PhysReg> regs = writtenCalleeSaved(usage);
  const auto require = [&](PhysReg reg) {
    if (std::ranges::count(regs, reg) == 0)
      regs.push_back(reg);
  };
  if (rules_.hasFramePointer)
    require(reg::FP);
  if (rules_.hasBasePointer)
    require(kBasePointer);
  if (fn.callsEhReturn)
    std::ranges::for_each(kExceptionData, require);
  for (const PhysReg reg : regs) {
    const bool isDouble = description.contains(rc::AFGR64, reg) || description.contains(rc::FGR64, reg);
    if (!isDouble && !description.contains(rc::GPR32, reg) && !description.contains(rc::FGR32, reg))
      refuse(fn.where, "cannot save the callee-saved register $" + std::string(description.nameOf(reg)));
    const std::uint32_t bytes = isDouble ? 2 * kWordBytes : kWordBytes;
    savesDepth_ = alignUp(savesDepth_ + bytes, bytes);
    addSave(reg, -savesDepth_, bytes);
  }
}

void MipsFrame::placeBody(const FrameUsage& usage) {
  const std::int64_t locals = placeLocals(savesDepth_, usage, Base::Below);
  depth_ =
      alignUp(locals + outgoingBytes_, rules_.realigns ? realignment(fn, stackAlignment) : stackAlignment);
  placeEmergencySlots(*this, outgoingBytes_ - depth_);
}

/// The most that one instruction of the body may need at a time.
std::size_t MipsFrame::mostTemporaries() const {
  const auto isFar = [&](FrameId object, std::int64_t offset, OffsetField field) {
    offset += locate(object, {}).offset;
    // An expansion may reach one word further.
    return !field.fits(offset) || (field.scale == 1 && !field.fits(offset + kWordBytes));
  };
  std::size_t most = crossingSlot_ != FrameId::None && isFar(crossingSlot_, 0, {}) ? 1 : 0;
  if (!reservesCallFrame() &&
      !fitsSigned(fn.frame.maxCallFrameSize.value_or(0) + std::int64_t{stackAlignment}, kImmediateBits))
    most = 1;
  for (const Block& block : fn.blocks) {
    for (const Instr& instr : block.instrs) {
      std::size_t count = expandsThroughWord(instr) ? 1 : 0;
      for (std::size_t at = 0; at < instr.numOperands; ++at)
        if (instr[at].isFrame() && !description.is(instr, OpcodeFlag::Meta)) {
          const OffsetField field = fieldOf(instr, at);
          count += isFar(instr[at].frame(), instr[at + 1].imm(), field) ? 1 : 0;
        }
      most = std::max(most, count);
    }
  }
  return most;
}

Reg MipsFrame::temporary(Emitter& emit) const {
  return rules_.reservesAt ? Reg(reg::AT) : Reg(emit.scratch(rc::GPR32));
}

/// Puts the value in a temporary.
Reg MipsFrame::constant(Emitter& emit, std::int64_t value) const {
  const Reg result = temporary(emit);
  if (fitsSigned(value, kImmediateBits)) {
    emit(op::ADDiu, {Operand::def(result), Operand::use(reg::ZERO), Operand::immediate(value)});
    return result;
  }
  const SplitOffset parts(value, kImmediateBits);
  emit(op::LUi, {Operand::def(result), upperHalf(parts.high)});
  if (parts.low != 0)
    emit(op::ADDiu, {Operand::def(result), Operand::kill(result), Operand::immediate(parts.low)});
  return result;
}

void MipsFrame::stepStackPointer(Emitter& emit, std::int64_t bytes) {
  constexpr Operand kNew = Operand::def(reg::SP), kOld = Operand::use(reg::SP);
  if (!fitsSigned(bytes, kImmediateBits))
    emit(op::ADDu, {kNew, kOld, Operand::kill(constant(emit, bytes))});
  else if (bytes != 0)
    emit(op::ADDiu, {kNew, kOld, Operand::immediate(bytes)});
}

/// The frame does not stand yet, or no longer, so the slot's address is settled here.
void MipsFrame::moveSave(Emitter& emit, const SavedRegister& save, bool stores, bool kills) const {
  const RegClassId regClass = description.info(save.reg).minimalClass;
  if (!(stores ? target.storeToSlot(emit, save.reg, kills, regClass, {save.slot})
               : target.loadFromSlot(emit, save.reg, regClass, {save.slot})))
    refuse(fn.where, "cannot save the callee-saved register $" + std::string(description.nameOf(save.reg)));
  Instr& access = emit.out.back();
  access[1] = Operand::use(reg::SP);
  access[2] = Operand::immediate(fn.frame.objects[save.slot].offset + savingDepth_);
}

/// DWARF knows a double as two singles.
void MipsFrame::describeSave(Emitter& emit, const SavedRegister& save) const {
  const FrameObject& slot = fn.frame.objects[save.slot];
  if (slot.size == kWordBytes) {
    cfiOffset(emit, save.reg, slot.offset);
    return;
  }
  const std::span<const PhysReg> singles = description.order(rc::FGR32);
  const std::size_t low = description.info(save.reg).encoding;
  cfiOffset(emit, singles[low], slot.offset + (mips_.isBigEndian ? kWordBytes : 0));
  if (low + 1 < singles.size())
    cfiOffset(emit, singles[low + 1], slot.offset + (mips_.isBigEndian ? 0 : kWordBytes));
}

void MipsFrame::emitPrologue(Emitter& emit, const UnitSet& live) {
  if (fn.declaration.has("naked") && depth_ == outgoingBytes_)
    return;
  const auto descend = [&](std::int64_t from, std::int64_t to) {
    stepStackPointer(emit, from - to);
    if (from != to)
      cfiDefCfaOffset(emit, to);
  };
  descend(0, savingDepth_);
  for (const SavedRegister& save : saves)
    moveSave(emit, save, true, diesWhenSaved(save.reg, live));
  for (const SavedRegister& save : saves)
    describeSave(emit, save);
  descend(savingDepth_, depth_);
  if (rules_.hasFramePointer) {
    move(emit, reg::FP, reg::SP);
    cfiDefCfaRegister(emit, reg::FP);
  }
  if (rules_.realigns) {
    const Reg mask = constant(emit, -static_cast<std::int64_t>(realignment(fn, stackAlignment)));
    emit(op::AND, {Operand::def(reg::SP), Operand::use(reg::SP), Operand::kill(mask)});
  }
  if (rules_.hasBasePointer)
    move(emit, kBasePointer, reg::SP);
}

// It has no unwind directives: llc reorders the blocks afterwards, and would leave them in force.
void MipsFrame::emitEpilogue(Emitter& emit, Instr exit, const UnitSet& live) {
  if (!fn.declaration.has("naked") || depth_ != outgoingBytes_) {
    if (rules_.realigns || !reservesCallFrame() || (rules_.hasFramePointer && fn.frame.hasOpaqueSPAdjustment))
      move(emit, reg::SP, reg::FP);
    stepStackPointer(emit, depth_ - savingDepth_);
    for (auto save = saves.rbegin(); save != saves.rend(); ++save) {
      if (fn.callsEhReturn && exit.opcode != op::MIPSeh_return32 &&
          std::ranges::count(kExceptionData, save->reg) != 0)
        continue;
      if (save->reg != reg::RA && !diesWhenSaved(save->reg, live))
        refuse(exit.where(), "the instruction reads $" + std::string(description.nameOf(save->reg)) +
                                 ", which has to be restored before it");
      moveSave(emit, *save, false, false);
    }
    stepStackPointer(emit, savingDepth_);
  }
  emit.out.push_back(exit);
}

FrameAddress MipsFrame::locate(FrameId object, const FramePoint& point) const {
  const FrameObject& info = fn.frame.objects[object];
  const std::int64_t offset = info.offset + depth_;
  if (rules_.realigns && !info.isFixed)
    return rules_.hasBasePointer ? FrameAddress{kBasePointer, offset}
                                 : FrameAddress{reg::SP, offset + point.shift};
  return rules_.hasFramePointer ? FrameAddress{reg::FP, offset} : FrameAddress{reg::SP, offset + point.shift};
}

OffsetField MipsFrame::fieldOf(const Instr& instr, std::size_t at) const {
  const bool addsOffset =
      instr.isInlineAsm() || instr.opcode == op::ADDiu || instr.opcode == op::LEA_ADDiu ||
      description.is(instr, OpcodeFlag::MayLoad | OpcodeFlag::MayStore | OpcodeFlag::SideEffects);
  if (!addsOffset || at + 1 >= instr.numOperands || !instr[at + 1].isImm())
    refuse(instr.where(), "a frame index must be the base of an address, and a number must follow it");
  return offsetField(description, instr, at, mips_.has(feature::mips32r6));
}

void MipsFrame::eliminate(Emitter& emit, Instr instr, std::size_t at, const FramePoint& point) {
  const OffsetField field = fieldOf(instr, at);
  const FrameAddress address = locate(instr[at].frame(), point);
  Operand base = Operand::use(address.base);
  std::int64_t offset = address.offset + instr[at + 1].imm();
  if (!fitsSigned(offset, 32))
    refuse(instr.where(), "the address lies more than 2 GiB from the frame");
  if (!field.fits(offset)) {
    const Reg sum = temporary(emit);
    const SplitOffset parts(offset, kImmediateBits);
    if (parts.high != 0) {
      emit(op::LUi, {Operand::def(sum), upperHalf(parts.high)});
      emit(op::ADDu, {Operand::def(sum), base, Operand::kill(sum)});
      base = Operand::kill(sum);
    }
    offset = parts.low;
    if (!field.fits(offset)) {
      emit(op::ADDiu, {Operand::def(sum), base, Operand::immediate(std::exchange(offset, 0))});
      base = Operand::kill(sum);
    }
  }
  instr[at] = base;
  instr[at + 1] = Operand::immediate(offset);
  emit.out.push_back(instr);
}

} // namespace mcr::mips
