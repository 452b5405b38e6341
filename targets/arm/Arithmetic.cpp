// ARM and Thumb-2 immediates are eight bits at a chosen place, so a constant is added in at most four pieces,
// highest first. Thumb-1 has tiny immediates and few instructions that leave the flags alone, so it loads
// large constants from the pool.
#include "Arithmetic.h"

#include "Addressing.h"
#include "Operands.h"
#include "ir/Error.h"

#include <algorithm>

namespace mcr::arm {
namespace {

constexpr std::int64_t kByteMax = 255;
constexpr std::int64_t kThumb2PlainMax = 4095;
constexpr std::int64_t kShortStepMax = 508;
/// More short steps than this take more room than a constant and its load.
constexpr std::int64_t kMostShortSteps = 3;

Operand imm(std::int64_t value) { return Operand::immediate(value); }

/// The highest eight bits of `amount` that start at a multiple of `rotation`.
std::int64_t leadingPiece(std::int64_t amount, int rotation) {
  const int excess = std::max(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(amount))) - 8, 0);
  return amount & (kByteMax << ((excess + rotation - 1) / rotation * rotation));
}

} // namespace

Operand WordPool::entry(Function& fn, std::int32_t word) {
  const auto [known, isNew] = positions_.try_emplace(word, fn.addedConstants.size());
  if (isNew)
    fn.addedConstants.push_back(word);
  return fn.textOperand(OperandKind::ConstantPool,
                        "%const." + std::to_string(fn.firstAddedConstant + known->second));
}

void Arithmetic::withFlags(Opcode opcode, Reg to, Operand left, Operand right) {
  assert(flags_ == Flags::Free);
  emit_(opcode, {Operand::def(to), kDeadFlags, left, right, kAlways, kNoReg});
}

void Arithmetic::move(Reg to, Reg from) {
  if (subtarget_.instrSet == InstrSet::Arm)
    emit_(op::MOVr, {Operand::def(to), Operand::use(from), kAlways, kNoReg, kNoReg});
  else
    emit_(op::tMOVr, {Operand::def(to), Operand::use(from), kAlways, kNoReg});
}

void Arithmetic::add(Reg to, PhysReg from, std::int64_t offset) {
  if (subtarget_.isThumb1() && from == reg::SP)
    addToStackInThumb1(to, offset);
  else if (subtarget_.isThumb1())
    addToLowInThumb1(to, from, offset);
  else if (offset == 0)
    move(to, from);
  else if (subtarget_.instrSet == InstrSet::Arm)
    addInArm(to, from, offset);
  else
    addInThumb2(to, from, offset);
}

void Arithmetic::addInArm(Reg to, Reg from, std::int64_t offset) {
  for (std::int64_t rest = std::abs(offset); rest != 0; from = to) {
    const std::int64_t piece = leadingPiece(rest, 2);
    emit_(offset < 0 ? op::SUBri : op::ADDri,
          {Operand::def(to), Operand::kill(from, from == to && to != reg::SP), imm(piece), kAlways, kNoReg,
           kNoReg});
    rest -= piece;
  }
}

void Arithmetic::addInThumb2(Reg to, Reg from, std::int64_t offset) {
  const bool isStep = to == reg::SP;
  const auto opcode = [&](Opcode add, Opcode subtract, Opcode addToStack, Opcode subtractFromStack) {
    if (isStep)
      return offset < 0 ? subtractFromStack : addToStack;
    return offset < 0 ? subtract : add;
  };
  for (std::int64_t rest = std::abs(offset); rest != 0; from = to) {
    const Operand source = Operand::kill(from, from == to && !isStep);
    std::int64_t piece = leadingPiece(rest, 1);
    if (isStep && rest <= kShortStepMax && rest % kWordBytes == 0) {
      piece = rest;
      shortStep(offset < 0 ? -rest : rest);
    } else if (piece != rest && rest <= kThumb2PlainMax) {
      piece = rest;
      emit_(opcode(op::t2ADDri12, op::t2SUBri12, op::t2ADDspImm12, op::t2SUBspImm12),
            {Operand::def(to), source, imm(piece), kAlways, kNoReg});
    } else {
      emit_(opcode(op::t2ADDri, op::t2SUBri, op::t2ADDspImm, op::t2SUBspImm),
            {Operand::def(to), source, imm(piece), kAlways, kNoReg, kNoReg});
    }
    rest -= piece;
  }
}

void Arithmetic::addToStackInThumb1(Reg to, std::int64_t offset) {
  const std::int64_t near = std::clamp<std::int64_t>(offset & -kWordBytes, 0, kStackField.highest);
  const std::int64_t rest = offset - near;
  if (rest == 0 || (flags_ == Flags::Free && rest > 0 && rest <= kByteMax)) {
    emit_(op::tADDrSPi, {Operand::def(to), Operand::use(reg::SP), kStackField.encode(near), kAlways, kNoReg});
    if (rest != 0)
      withFlags(op::tADDi8, to, Operand::kill(to), imm(rest));
    return;
  }
  constant(to, offset);
  emit_(op::tADDhirr, {Operand::def(to), Operand::kill(to), Operand::use(reg::SP), kAlways, kNoReg});
}

void Arithmetic::addToLowInThumb1(Reg to, PhysReg from, std::int64_t offset) {
  constexpr std::int64_t kThreeBitMax = 7;
  const std::int64_t amount = std::abs(offset);
  if (amount == 0) {
    // Left to llc, as a move between low registers sets the flags before version 6.
    emit_.copy(to, from);
  } else if (flags_ == Flags::Keep) {
    constant(to, offset);
    emit_(op::tADDhirr, {Operand::def(to), Operand::kill(to), Operand::use(from), kAlways, kNoReg});
  } else if (amount <= kThreeBitMax + kByteMax) {
    const std::int64_t first = std::min(amount, kThreeBitMax);
    withFlags(offset < 0 ? op::tSUBi3 : op::tADDi3, to, Operand::use(from), imm(first));
    if (amount != first)
      withFlags(offset < 0 ? op::tSUBi8 : op::tADDi8, to, Operand::kill(to), imm(amount - first));
  } else {
    constant(to, offset);
    withFlags(op::tADDrr, to, Operand::use(from), Operand::kill(to));
  }
}

void Arithmetic::constant(Reg to, std::int64_t value) {
  const auto word = static_cast<std::int32_t>(value);
  if (flags_ == Flags::Free && word >= 0 && word <= kByteMax) {
    emit_(op::tMOVi8, {Operand::def(to), kDeadFlags, imm(word), kAlways, kNoReg});
  } else if (!subtarget_.has(feature::execute_only) && (emit_.flags & InstrFlag::FrameSetup) != 0) {
    // llc reads this amount for the unwind tables, and from the pool it reads only plain numbers, which it
    // may have merged with the function's own.
    if (flags_ == Flags::Keep)
      refuse(emit_.location.source, "cannot build a large frame in Thumb-1 while the flags are live");
    emit_(op::tMOVi32imm, {Operand::def(to), imm(word)});
  } else if (!subtarget_.has(feature::execute_only)) {
    Instr& load = emit_(op::tLDRpci, {Operand::def(to), pool_.entry(emit_.fn, word), kAlways, kNoReg});
    emit_.fn.addMemOperand(load, {.text = "load (s32) from constant-pool",
                                  .bytes = kWordBytes,
                                  .flags = MemFlags(kWordBytes),
                                  .base = MemBase::ConstantPool,
                                  .loads = true});
  } else if (!maySaveFlags(subtarget_)) {
    emit_(op::t2MOVi32imm, {Operand::def(to), imm(word)});
  } else if (flags_ == Flags::Free) {
    emit_(op::tMOVi32imm, {Operand::def(to), imm(word)});
  } else {
    // The only way to a large constant sets the flags, which may be live.
    constexpr std::int64_t kApsrNzcvq = 0x800;
    const Reg saved = emit_.scratch(rc::rGPR);
    emit_(op::t2MRS_M,
          {Operand::def(saved), imm(kApsrNzcvq), kAlways, kNoReg, Operand::implicitUse(reg::CPSR)});
    emit_(op::tMOVi32imm, {Operand::def(to), imm(word)});
    emit_(op::t2MSR_M, {imm(kApsrNzcvq), Operand::kill(saved), kAlways, kNoReg});
  }
}

void Arithmetic::shortStep(std::int64_t bytes) {
  emit_(bytes < 0 ? op::tSUBspi : op::tADDspi,
        {Operand::def(reg::SP), Operand::use(reg::SP), imm(std::abs(bytes) / kWordBytes), kAlways, kNoReg});
}

bool Arithmetic::stepNeedsTemporary(const Subtarget& subtarget, std::int64_t bytes) {
  return subtarget.isThumb1() && std::abs(bytes) > kMostShortSteps * kShortStepMax;
}

void Arithmetic::stepStack(std::int64_t bytes, Reg temporary) {
  if (subtarget_.instrSet == InstrSet::Arm) {
    addInArm(reg::SP, reg::SP, bytes);
  } else if (subtarget_.instrSet == InstrSet::Thumb2) {
    addInThumb2(reg::SP, reg::SP, bytes);
  } else if (stepNeedsTemporary(subtarget_, bytes)) {
    const Reg amount = temporary.isNone() ? emit_.scratch(rc::tGPR) : temporary;
    constant(amount, bytes);
    emit_(op::tADDhirr,
          {Operand::def(reg::SP), Operand::use(reg::SP), Operand::kill(amount), kAlways, kNoReg});
  } else {
    while (bytes != 0) {
      const std::int64_t step = std::clamp(bytes, -kShortStepMax, kShortStepMax);
      shortStep(step);
      bytes -= step;
    }
  }
}

void Arithmetic::alignStack(std::uint64_t alignment, PhysReg temporary) {
  const auto lowBits = static_cast<std::int64_t>(alignment - 1);
  if (subtarget_.instrSet == InstrSet::Arm) {
    for (std::int64_t piece = kByteMax; (piece & lowBits) != 0; piece <<= 8)
      emit_(op::BICri,
            {Operand::def(reg::SP), Operand::use(reg::SP), imm(piece & lowBits), kAlways, kNoReg, kNoReg});
    return;
  }
  // The stack pointer must be valid at all times, and Thumb cannot mask it in place.
  move(temporary, reg::SP);
  if (subtarget_.isThumb1()) {
    withFlags(op::tLSRri, temporary, Operand::kill(temporary), imm(std::countr_zero(alignment)));
    withFlags(op::tLSLri, temporary, Operand::kill(temporary), imm(std::countr_zero(alignment)));
  } else {
    emit_(op::t2BFC, {Operand::def(temporary), Operand::kill(temporary), imm(~lowBits), kAlways, kNoReg});
  }
  move(reg::SP, temporary);
}

} // namespace mcr::arm
