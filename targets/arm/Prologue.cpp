// Prologues and epilogues. llc derives the EHABI unwind tables from the instructions that are flagged
// `frame-setup`, and knows only these: pushes, constant steps of the stack pointer, the frame pointer's
// definition, and in Thumb-1 a constant or a high register on its way through a low one. The CFI directives
// are for debuggers.
#include "Arithmetic.h"
#include "ArmFrame.h"
#include "Operands.h"
#include "ir/Error.h"

#include <algorithm>
#include <utility>

namespace mcr::arm {
namespace {

constexpr Operand kStackDef = Operand::def(reg::SP);
constexpr Operand kStackUse = Operand::use(reg::SP);

bool isDouble(PhysReg reg) { return reg >= reg::D0 && reg <= reg::D31; }

/// `head`, then the registers as definitions.
std::vector<Operand> withDefs(std::vector<Operand> head, std::span<const PhysReg> regs) {
  for (const PhysReg reg : regs)
    head.push_back(Operand::def(reg));
  return head;
}

Flags flagsBeside(const Description& description, const UnitSet& live) {
  return live.containsAny(description.units(reg::CPSR)) ? Flags::Keep : Flags::Free;
}

} // namespace

PhysReg ArmFrame::temporary(const Emitter& emit, const UnitSet& live) const {
  if (temporary_ == PhysReg::None || !diesWhenSaved(temporary_, live))
    refuse(emit.location.source, "no low register is free to build or remove the frame");
  return temporary_;
}

void ArmFrame::emitPrologue(Emitter& emit, const UnitSet& live) {
  Arithmetic arithmetic(emit, subtarget_, pool_, flagsBeside(description, live));
  if (argumentBytes_ != 0) {
    arithmetic.stepStack(-argumentBytes_);
    cfiDefCfaOffset(emit, argumentBytes_);
  }
  bool isLinked = false;
  for (const Push& group : pushes_) {
    push(emit, group, live);
    if (!isLinked)
      cfiDefCfaOffset(emit, group.depth);
    const std::int64_t bytes = isDouble(group.regs.front()) ? 2 * kWordBytes : kWordBytes;
    for (std::size_t at = group.regs.size(); at-- != 0;)
      cfiOffset(emit, group.regs[at], (static_cast<std::int64_t>(at) * bytes) - group.depth);
    if (rules_.hasFramePointer && !std::exchange(isLinked, true)) {
      arithmetic.add(subtarget_.framePointer, reg::SP, group.depth - framePointerDepth_);
      cfiDefCfa(emit, subtarget_.framePointer, framePointerDepth_);
    }
  }
  if (const std::int64_t body = depth_ - savesDepth_; body != 0) {
    arithmetic.stepStack(-body,
                         Arithmetic::stepNeedsTemporary(subtarget_, body) ? temporary(emit, live) : Reg());
    if (!isLinked)
      cfiDefCfaOffset(emit, depth_);
  }

  // The unwinder has no need of the rest, and llc no words for it.
  emit.flags &= ~InstrFlag::FrameSetup;
  if (rules_.realigns) {
    if (subtarget_.isThumb1() && flagsBeside(description, live) == Flags::Keep)
      refuse(fn.where, "cannot realign the stack in Thumb-1 while the flags are live");
    arithmetic.alignStack(alignment(),
                          subtarget_.instrSet == InstrSet::Arm ? PhysReg::None : temporary(emit, live));
  }
  if (rules_.hasBasePointer)
    arithmetic.move(kBasePointer, reg::SP);
}

void ArmFrame::push(Emitter& emit, const Push& push, const UnitSet& live) const {
  const PhysReg first = push.regs.front();
  const auto source = [&](PhysReg reg) { return Operand::kill(reg, diesWhenSaved(reg, live)); };
  const auto list = [&](Opcode opcode, std::vector<Operand> operands) {
    std::ranges::transform(push.regs, std::back_inserter(operands), source);
    emit(opcode, operands);
  };
  const bool isSingle = push.regs.size() == 1;
  const bool suitsShortForm = isLow(first) || first == reg::LR;
  if (isDouble(first)) {
    list(op::VSTMDDB_UPD, {kStackDef, kStackUse, kAlways, kNoReg});
  } else if (subtarget_.isThumb1() && !suitsShortForm) {
    const PhysReg low = temporary(emit, live);
    emit(op::tMOVr, {Operand::def(low), source(first), kAlways, kNoReg});
    emit(op::tPUSH, {kAlways, kNoReg, Operand::kill(low)});
  } else if (subtarget_.select(false, isSingle && suitsShortForm, true)) {
    list(op::tPUSH, {kAlways, kNoReg});
  } else if (isSingle) {
    emit(subtarget_.instrSet == InstrSet::Arm ? op::STR_PRE_IMM : op::t2STR_PRE,
         {kStackDef, source(first), kStackUse, Operand::immediate(-kWordBytes), kAlways, kNoReg});
  } else {
    list(subtarget_.instrSet == InstrSet::Arm ? op::STMDB_UPD : op::t2STMDB_UPD,
         {kStackDef, kStackUse, kAlways, kNoReg});
  }
}

void ArmFrame::pop(Emitter& emit, std::span<const PhysReg> regs) const {
  const bool isArm = subtarget_.instrSet == InstrSet::Arm;
  const Operand first = Operand::def(regs.front());
  const Operand word = Operand::immediate(kWordBytes);
  if (isDouble(regs.front()))
    emit(op::VLDMDIA_UPD, withDefs({kStackDef, kStackUse, kAlways, kNoReg}, regs));
  else if (subtarget_.select(false, regs.size() == 1 && isLow(regs.front()), true))
    emit(op::tPOP, withDefs({kAlways, kNoReg}, regs));
  else if (regs.size() > 1)
    emit(isArm ? op::LDMIA_UPD : op::t2LDMIA_UPD, withDefs({kStackDef, kStackUse, kAlways, kNoReg}, regs));
  else if (isArm)
    emit(op::LDR_POST_IMM, {first, kStackDef, kStackUse, kNoReg, word, kAlways, kNoReg});
  else
    emit(op::t2LDR_POST, {first, kStackDef, kStackUse, word, kAlways, kNoReg});
}

/// Before version 5, a pop cannot switch instruction sets.
bool ArmFrame::canPopIntoPc(const Instr& exit) const {
  return (exit.opcode == op::BX_RET || exit.opcode == op::tBX_RET) && argumentBytes_ == 0 &&
         subtarget_.has(feature::v5t);
}

void ArmFrame::popAndReturn(Emitter& emit, std::span<const PhysReg> regs, const Instr& exit) const {
  const bool isShort = subtarget_.select(false, regs.size() == 1, true);
  std::vector<Operand> operands =
      isShort ? withDefs({kAlways, kNoReg}, regs) : withDefs({kStackDef, kStackUse, kAlways, kNoReg}, regs);
  operands.back() = Operand::def(reg::PC);
  for (const Operand& operand : exit.operands())
    if (operand.isImplicit() && !operand.sameValue(Operand::use(reg::LR)))
      operands.push_back(operand);
  const Opcode longForm = subtarget_.instrSet == InstrSet::Arm ? op::LDMIA_RET : op::t2LDMIA_RET;
  Instr& merged = emit(isShort ? op::tPOP_RET : longForm, operands);
  merged.location = exit.location;
  merged.notes = exit.notes;
  merged.origin = exit.origin;
}

/// Thumb-1 cannot pop the link register, and every argument register may be in use. So it goes first, through
/// a register that is about to be restored.
void ArmFrame::popFirstInThumb1(Emitter& emit, std::span<const PhysReg> regs, const UnitSet& live) const {
  const PhysReg low = temporary(emit, live);
  const std::span<const PhysReg> others = regs.first(regs.size() - 1);
  emit(op::tLDRspi, {Operand::def(low), kStackUse, Operand::immediate(std::ssize(others)), kAlways, kNoReg});
  emit(op::tMOVr, {Operand::def(reg::LR), Operand::kill(low), kAlways, kNoReg});
  pop(emit, others);
}

/// Leaves the stack pointer at the last save. It never passes that, or a signal could overwrite the saves.
void ArmFrame::releaseBody(Emitter& emit, const UnitSet& live) const {
  Arithmetic arithmetic(emit, subtarget_, pool_, flagsBeside(description, live));
  const std::int64_t belowFramePointer = framePointerDepth_ - savesDepth_;
  const std::int64_t body = depth_ - savesDepth_;
  if (!restoresFromFramePointer()) {
    arithmetic.stepStack(body,
                         Arithmetic::stepNeedsTemporary(subtarget_, body) ? temporary(emit, live) : Reg());
  } else if (belowFramePointer == 0) {
    arithmetic.move(reg::SP, subtarget_.framePointer);
  } else if (subtarget_.instrSet == InstrSet::Arm) {
    arithmetic.add(reg::SP, subtarget_.framePointer, belowFramePointer);
  } else {
    arithmetic.add(temporary(emit, live), subtarget_.framePointer, belowFramePointer);
    arithmetic.move(reg::SP, temporary_);
  }
}

void ArmFrame::emitEpilogue(Emitter& emit, Instr exit, const UnitSet& live) {
  if (depth_ != 0 && arm_.isPredicated(exit))
    refuse(exit.where(), "a conditional return from a function with a frame is not supported");
  releaseBody(emit, live);
  std::int64_t leftOver = argumentBytes_;
  for (auto group = pushes_.rbegin(); group != pushes_.rend(); ++group) {
    const std::span<const PhysReg> regs = group->regs;
    const bool holdsLink = regs.back() == reg::LR;
    if (holdsLink && canPopIntoPc(exit)) {
      popAndReturn(emit, regs, exit);
      popsIntoPc_ = true;
      return;
    }
    if (!subtarget_.isThumb1() || isLow(regs.back())) {
      pop(emit, regs);
    } else if (holdsLink) {
      popFirstInThumb1(emit, regs, live);
      leftOver += kWordBytes;
    } else {
      const PhysReg low = temporary(emit, live);
      pop(emit, {&low, 1});
      emit(op::tMOVr, {Operand::def(regs.back()), Operand::kill(low), kAlways, kNoReg});
    }
  }
  stepStackPointer(emit, leftOver);
  emit.out.push_back(exit);
}

} // namespace mcr::arm
