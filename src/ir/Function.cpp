#include "ir/Function.h"

#include "ir/Error.h"

#include <algorithm>
#include <limits>

namespace mcr {

Function Function::snapshot() const {
  Function copy;
  static_cast<FunctionData&>(copy) = *this;
  for (Block& block : copy.blocks)
    for (Instr& instr : block.instrs)
      instr = copy.clone(instr);
  return copy;
}

BlockId Function::addBlock() { return blocks.add({.number = nextBlockNumber++}); }

VReg Function::addVReg(RegClassId regClass) {
  return vregs.add({.regClass = regClass, .number = nextVRegNumber++});
}

Instr Function::clone(const Instr& instr) {
  Instr copy = instr;
  copy.firstOperand = arena.copy(instr.operands()).data();
  return copy;
}

void Function::appendOperands(Instr& instr, std::initializer_list<Operand> more) {
  const std::size_t count = instr.numOperands + more.size();
  if (count > std::numeric_limits<std::uint16_t>::max())
    refuse(instr.where(), "the instruction has too many operands");
  const std::span<Operand> operands = arena.allocate<Operand>(count);
  std::ranges::copy(more, std::ranges::copy(instr.operands(), operands.begin()).out);
  instr.firstOperand = operands.data();
  instr.numOperands = static_cast<std::uint16_t>(count);
}

void Function::appendOnce(Instr& instr, Operand extra) {
  if (std::ranges::none_of(instr.operands(), [&](const Operand& other) {
        return other.sameValue(extra) && other.isDef() == extra.isDef() && !other.isUndef();
      }))
    appendOperands(instr, {extra});
}

Operand Function::immediate(std::int64_t value) {
  if (value == static_cast<std::int32_t>(value))
    return Operand::immediate(value);
  wideImmediates.push_back(value);
  return Operand::of(OperandKind::WideImmediate, wideImmediates.size() - 1);
}

std::string_view Function::keep(std::string_view text) {
  return {arena.copy(std::span<const char>(text)).data(), text.size()};
}

Operand Function::textOperand(OperandKind kind, std::string_view text) {
  return Operand::of(kind, index(texts.add(keep(text))));
}

TargetFlagsId Function::internTargetFlags(std::string_view flags) {
  if (const auto known = std::ranges::find(targetFlags, flags); known != targetFlags.end())
    return static_cast<TargetFlagsId>(known - targetFlags.begin());
  if (targetFlags.size() > std::numeric_limits<std::uint8_t>::max())
    refuse(where, "the function has more than 255 different lists of target flags");
  return targetFlags.add(keep(flags));
}

void Function::addMemOperand(Instr& instr, const MemOperand& access) {
  InstrNotes extended = notes[instr.notes];
  const std::span<MemOperand> memory = arena.allocate<MemOperand>(extended.memory.size() + 1);
  *std::ranges::copy(extended.memory, memory.begin()).out = access;
  extended.memory = memory;
  instr.notes = notes.add(extended);
}

MemOperand Function::frameAccess(FrameId object, std::uint32_t bytes, std::int32_t offset, bool loads,
                                 bool stores) const {
  const std::uint64_t misalignment = frame.objects[object].alignment | static_cast<std::uint64_t>(offset);
  return {.bytes = bytes,
          .frame = object,
          .offset = offset,
          .flags = MemFlags(misalignment & -misalignment),
          .base = MemBase::Frame,
          .loads = loads,
          .stores = stores};
}

} // namespace mcr
