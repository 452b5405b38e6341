// The pseudos that llc would expand while it lowers the frame, as they need a temporary or a slot.
#include "MipsFrame.h"
#include "ir/Error.h"
#include "target/SlotCode.h"

namespace mcr::mips {
namespace {

bool storesAccumulator(Opcode opcode) { return opcode == op::STORE_ACC64 || opcode == op::STORE_ACC64DSP; }
bool loadsAccumulator(Opcode opcode) { return opcode == op::LOAD_ACC64 || opcode == op::LOAD_ACC64DSP; }

bool copiesAccumulator(const Description& description, const Instr& instr) {
  const auto isAccumulator = [&](const Operand& operand) {
    return operand.isPhysical() && description.contains(rc::ACC64DSP, operand.phys());
  };
  return instr.isCopy() && isAccumulator(instr[0]) && isAccumulator(instr[1]) &&
         !instr[0].sameValue(instr[1]);
}

bool buildsDouble(Opcode opcode) { return opcode == op::BuildPairF64 || opcode == op::BuildPairF64_64; }

/// Instruction selection marks those that no register move can do by making them read the stack pointer.
bool crossesThroughMemory(const Instr& instr) {
  return (buildsDouble(instr.opcode) || instr.opcode == op::ExtractElementF64 ||
          instr.opcode == op::ExtractElementF64_64) &&
         instr.numOperands >= 4 && instr[3].sameValue(Operand::use(reg::SP));
}

/// One half of an accumulator, in a new temporary. Reading the whole keeps a half that has no value legal.
Reg readHalf(Emitter& emit, Operand accumulator, SubRegIdx half, bool isLast) {
  const Reg word = emit.scratch(rc::GPR32);
  accumulator.flags &= RegFlag::Undef | (isLast ? RegFlag::Last : 0);
  const bool isHigh = half == sub::sub_hi;
  if (accumulator.phys() == reg::AC0)
    emit(isHigh ? op::PseudoMFHI : op::PseudoMFLO, {Operand::def(word), accumulator});
  else
    emit(isHigh ? op::MFHI_DSP : op::MFLO_DSP, {Operand::def(word), accumulator});
  return word;
}

void writeHalf(Emitter& emit, const Operand& accumulator, SubRegIdx half, Reg word) {
  emit.copy(emit.description.subReg(accumulator.phys(), half), word, true);
}

/// Loads or stores the word `extra` bytes into what `pseudo` addresses.
void accessWord(Emitter& emit, const Instr& pseudo, Operand value, std::int32_t extra, bool isLast) {
  if (!pseudo[2].isImm() || !fitsSigned(std::int64_t{pseudo[2].imm()} + extra, pseudo[1].isFrame() ? 32 : 16))
    refuse(pseudo.where(), "the offset must be a number that reaches both words");
  Operand base = pseudo[1];
  base.set(RegFlag::Last, isLast && base.isKill());
  const std::int32_t offset = pseudo[2].imm() + extra;
  const bool loads = value.isDef();
  Instr& access = emit(loads ? op::LW : op::SW, {value, base, Operand::immediate(offset)});
  if (base.isFrame())
    noteSlotAccess(emit.fn, access, {base.frame(), offset}, kWordBytes, loads);
}

/// A slot has the low word first, in either byte order.
void moveAccumulator(Emitter& emit, const Instr& instr, SubRegIdx half) {
  const bool isLast = half == sub::sub_lo;
  const std::int32_t extra = isLast ? 0 : kWordBytes;
  if (instr.isCopy()) {
    writeHalf(emit, instr[0], half, readHalf(emit, instr[1], half, isLast));
  } else if (storesAccumulator(instr.opcode)) {
    accessWord(emit, instr, Operand::kill(readHalf(emit, instr[0], half, isLast)), extra, isLast);
  } else {
    const Reg word = emit.scratch(rc::GPR32);
    accessWord(emit, instr, Operand::def(word), extra, isLast);
    writeHalf(emit, instr[0], half, word);
  }
}

void moveCondition(Emitter& emit, const Instr& instr) {
  const Reg word = emit.scratch(rc::GPR32);
  if (instr.opcode == op::STORE_CCOND_DSP) {
    emit(op::COPY, {Operand::def(word), instr[0]});
    accessWord(emit, instr, Operand::kill(word), 0, true);
  } else {
    accessWord(emit, instr, Operand::def(word), 0, true);
    emit(op::COPY, {instr[0], Operand::kill(word)});
  }
}

} // namespace

void MipsFrame::prepareExpansions() {
  for (const Block& block : fn.blocks) {
    for (const Instr& instr : block.instrs) {
      expandsCopies |= copiesAccumulator(description, instr);
      if (crossingSlot_ == FrameId::None && crossesThroughMemory(instr))
        crossingSlot_ = fn.frame.addSpillSlot(2 * std::uint64_t{kWordBytes}, kStackAlignment);
    }
  }
}

bool MipsFrame::expandsThroughWord(const Instr& instr) const {
  return storesAccumulator(instr.opcode) || loadsAccumulator(instr.opcode) ||
         instr.opcode == op::STORE_CCOND_DSP || instr.opcode == op::LOAD_CCOND_DSP ||
         (expandsCopies && copiesAccumulator(description, instr));
}

void MipsFrame::moveDoubleThroughMemory(Emitter& emit, const Instr& instr) const {
  const auto access = [&](Operand value, std::int32_t offset) {
    const RegClassId regClass = description.info(value.phys()).minimalClass;
    const SlotRef slot{crossingSlot_, offset};
    if (!(value.isDef() ? target.loadFromSlot(emit, value.phys(), regClass, slot)
                        : target.storeToSlot(emit, value.phys(), false, regClass, slot)))
      refuse(instr.where(), "MIPS I cannot move a double through memory");
    emit.out.back()[0].flags = value.flags;
  };
  const auto offsetOf = [&](bool isUpper) { return isUpper != mips_.isBigEndian ? kWordBytes : 0; };
  if (!buildsDouble(instr.opcode)) {
    access(instr[1], 0);
    access(instr[0], offsetOf(!instr[2].sameValue(Operand::immediate(0))));
    return;
  }
  Operand lower = instr[1], upper = instr[2];
  if (lower.sameValue(upper) && lower.isKill()) {
    lower.set(RegFlag::Last, false);
    upper.set(RegFlag::Last);
  }
  access(lower, offsetOf(false));
  access(upper, offsetOf(true));
  access(instr[0], 0);
}

bool MipsFrame::expand(Emitter& emit, const Instr& instr, const FramePoint&) {
  if (crossesThroughMemory(instr)) {
    moveDoubleThroughMemory(emit, instr);
  } else if (!expandsThroughWord(instr)) {
    return false;
  } else if (instr.opcode == op::STORE_CCOND_DSP || instr.opcode == op::LOAD_CCOND_DSP) {
    moveCondition(emit, instr);
  } else {
    moveAccumulator(emit, instr, sub::sub_hi);
    moveAccumulator(emit, instr, sub::sub_lo);
  }
  return true;
}

} // namespace mcr::mips
