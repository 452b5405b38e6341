#include "target/DescribedFrame.h"

#include "ir/Error.h"
#include "target/Attributes.h"
#include "target/SlotCode.h"

#include <algorithm>

namespace mcr {

DescribedFrame::DescribedFrame(Function& fn, const DescribedTarget& target, FrameShape shape)
    : FrameLowering(fn, target, shape.alignment), described_(target), shape_(shape) {
  for (const BlockId block : fn.layout) {
    for (const LiveIn& liveIn : fn.blocks[block].liveIns)
      named.insert(liveIn.reg);
    for (const Instr& instr : fn.blocks[block].instrs) {
      for (const Operand& operand : instr.operands()) {
        if (!operand.isPhysical() || instr.isDebug())
          continue;
        named.insert(operand.phys());
        if (operand.isDef() && !operand.isImplicit())
          assigned.insert(operand.phys());
      }
    }
  }
}

// Planning

bool DescribedFrame::wantsFramePointer() const {
  const Frame& frame = fn.frame;
  if (shape_.framePointer == PhysReg::None) {
    for (const FrameObject& object : frame.objects)
      if (object.kind == FrameObjectKind::VariableSized && !object.isRemoved)
        refuse(object.where, "a variable-sized object needs a frame pointer, and this target has none");
    if (assigned.contains(shape_.stackPointer))
      refuseMention(shape_.stackPointer, RegFlag::Def, "cannot move, as this target has no frame pointer");
    return false;
  }
  const std::string_view policy = framePointerPolicy(fn);
  return frame.hasVariableSizedObjects() || frame.hasOpaqueSPAdjustment || frame.isFrameAddressTaken ||
         assigned.contains(shape_.stackPointer) || policy == "all" ||
         (policy == "non-leaf" && frame.hasCalls);
}

void DescribedFrame::requireFixedAlignment() const {
  if (fn.declaration.has("no-realign-stack"))
    return;
  for (const FrameObject& object : fn.frame.objects)
    if (!object.isFixed && !object.isRemoved && object.kind != FrameObjectKind::VariableSized &&
        object.alignment > stackAlignment)
      refuse(object.where, "this target cannot align a stack object to more than " +
                               std::to_string(stackAlignment) + " bytes");
}

void DescribedFrame::plan(const FrameUsage& usage) {
  refuseAttributes(fn, {"probe-stack", "split-stack"}, "this target");
  requireFixedAlignment();
  if (wantsFramePointer()) {
    if (usage.written.containsAny(description.units(shape_.framePointer)))
      refuseMention(shape_.framePointer, RegFlag::Def, "must not change, as it is the frame pointer");
    const RegClassId regClass = description.info(shape_.framePointer).minimalClass;
    framePointerSlot_ = addSave(shape_.framePointer, 0, description.info(regClass).spillSize);
  }
  // The other reserved ones, such as a link register, are the back end's to save.
  const RegSet reserved = target.reservedRegisters(fn);
  for (const PhysReg reg : writtenCalleeSaved(usage))
    if (reg == shape_.framePointer ? !hasFramePointer() : !reserved.contains(reg))
      addSave(reg, description.info(reg).minimalClass);
  layOut(usage);
}

void DescribedFrame::layOut(const FrameUsage& usage, bool needsFrame) {
  Frame& frame = fn.frame;
  const std::uint64_t bottom =
      hasFramePointer() ? frame.objects[framePointerSlot_].size : frame.maxCallFrameSize.value_or(0);
  const std::int64_t depth = placeLocals(0, usage, Base::Below) + static_cast<std::int64_t>(bottom);
  frame.stackSize = depth == 0 && !needsFrame ? 0 : alignUp(depth, stackAlignment) + shape_.calleeArea;
  if (hasFramePointer())
    frame.objects[framePointerSlot_].offset = shape_.calleeArea - frameSize();
}

FrameAddress DescribedFrame::locate(FrameId object, const FramePoint&) const {
  const bool fromFramePointer = hasFramePointer() && object != framePointerSlot_;
  return {fromFramePointer ? shape_.framePointer : shape_.stackPointer,
          fn.frame.objects[object].offset + frameSize()};
}

// Registers

void DescribedFrame::refuseMention(PhysReg reg, RegFlags flags, const std::string& why) const {
  const std::string message = "'$" + std::string(description.nameOf(reg)) + "' " + why;
  for (const BlockId block : fn.layout)
    for (const Instr& instr : fn.blocks[block].instrs)
      for (const Operand& operand : instr.operands())
        if (operand.isPhysical() && operand.phys() == reg && (operand.flags & flags) == flags)
          refuse(instr.where(), message);
  refuse(fn.where, message);
}

PhysReg DescribedFrame::borrow(PhysReg reg) const {
  if (named.contains(reg))
    refuseMention(reg, 0, "is reserved, and the code for this function's frame needs it");
  return reg;
}

void DescribedFrame::addLiveIn(BlockId block, PhysReg reg) {
  std::vector<LiveIn>& liveIns = fn.blocks[block].liveIns;
  if (std::ranges::count(liveIns, reg, &LiveIn::reg) == 0)
    liveIns.push_back({reg});
}

void DescribedFrame::keepLive(PhysReg reg) {
  for (const BlockId block : fn.layout) {
    if (block != fn.entry())
      addLiveIn(block, reg);
    for (Instr& instr : fn.blocks[block].instrs)
      for (Operand& operand : instr.operands())
        if (operand.isPhysical() && operand.phys() == reg)
          operand.set(RegFlag::Last, false);
  }
}

// Code

void DescribedFrame::emitPrologue(Emitter& emit, const UnitSet& live) {
  if (frameSize() != 0)
    openFrame(emit, live);
  if (hasFramePointer()) {
    storeSaves(emit, std::span(saves).first(1), live);
    move(emit, shape_.framePointer, shape_.stackPointer);
  }
  storeSaves(emit, ordinarySaves(), live);
}

void DescribedFrame::emitEpilogue(Emitter& emit, Instr exit, const UnitSet& live) {
  loadSaves(emit, ordinarySaves());
  if (hasFramePointer()) {
    move(emit, shape_.stackPointer, shape_.framePointer);
    loadSaves(emit, std::span(saves).first(1));
  }
  if (frameSize() != 0)
    closeFrame(emit, live);
  // What has been restored lives on in the caller.
  for (Operand& operand : exit.operands())
    if (operand.isPhysical() && std::ranges::count(saves, operand.phys(), &SavedRegister::reg) != 0)
      operand.set(RegFlag::Last, false);
  emit.out.push_back(exit);
}

void DescribedFrame::lowerCopy(Emitter& emit, const Instr& copy) const {
  Instr& made = described_.emitMove(emit, copy[0], copy[1]);
  for (const Operand& implicit : copy.operands().subspan(2))
    fn.appendOperands(made, {implicit});
  inherit(made, copy);
}

void DescribedFrame::finish() {
  std::vector<Instr> out;
  for (const BlockId block : fn.layout) {
    out.clear();
    for (const Instr& instr : fn.blocks[block].instrs) {
      Emitter emit(fn, description, out, instr.location);
      if (instr.isCopy())
        lowerCopy(emit, instr);
      else
        out.push_back(instr);
      if (description.is(instr, OpcodeFlag::Call))
        afterCall(emit);
    }
    fn.blocks[block].instrs.assign(out.begin(), out.end());
  }
}

} // namespace mcr
