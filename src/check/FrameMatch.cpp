#include "check/FrameMatch.h"

#include <algorithm>

namespace mcr::check {

bool hasFrameIndex(const Instr& instr) { return std::ranges::any_of(instr.operands(), &Operand::isFrame); }

PhysReg FrameMatch::renamed(PhysReg reg) const {
  for (const auto& [old, now] : rules_.renamed)
    if (old == reg)
      return now;
  return reg;
}

bool FrameMatch::sameOperand(const Operand& old, const Operand& now) const {
  if (old.isPhysical())
    return now.isPhysical() && old.isDef() == now.isDef() && renamed(old.phys()) == now.phys();
  return !old.isFrame() && blocks_.sameOperand(old, now);
}

bool FrameMatch::isUnchanged(const Instr& original, const Instr& made) const {
  if (original.opcode != made.opcode || original.numOperands > made.numOperands)
    return false;
  const bool keepsNames = rules_.renamed.empty();
  for (std::size_t at = 0; at < original.numOperands; ++at) {
    const Operand &old = original[at], &now = made[at];
    const bool isIdentical = keepsNames && old.kind <= OperandKind::Immediate &&
                             std::bit_cast<std::uint64_t>(old) == std::bit_cast<std::uint64_t>(now);
    if (!isIdentical && !sameOperand(old, now))
      return false;
  }
  return std::ranges::all_of(made.operands().subspan(original.numOperands),
                             [](const Operand& operand) { return operand.isImplicit() && !operand.isDef(); });
}

void FrameMatch::checkMayVanish(const Instr& original) const {
  if (original.isDebug() || description_.is(original, kCallFrame | OpcodeFlag::Meta))
    return;
  const auto matters = [&](const Operand& operand) {
    return operand.isDef() && operand.isPhysical() && !operand.isDead() &&
           !c_.reserved.contains(operand.phys());
  };
  const bool isIdle = description_.is(original, OpcodeFlag::Pseudo) &&
                      !description_.is(original, kAccesses | OpcodeFlag::Call | OpcodeFlag::Terminator) &&
                      !original.isInlineAsm() && std::ranges::none_of(original.operands(), matters);
  if (!isIdle)
    c_.fail(original, "has been lost or reordered");
}

void FrameMatch::checkReplacement(const Instr& original, std::span<const Instr> code) const {
  if (!description_.is(original, OpcodeFlag::Pseudo | OpcodeFlag::Return | kCallFrame) &&
      !hasFrameIndex(original))
    c_.fail(code.front(), "has been changed, though it had no frame index");
  if (!description_.is(original, kCallFrame))
    checkLikeness(original, code);
}

void FrameMatch::checkLikeness(const Instr& original, std::span<const Instr> code) const {
  const Instr& last = code.back();
  if (code.size() == 1 && last.opcode == original.opcode && last.numOperands == original.numOperands) {
    std::ptrdiff_t changes = 0;
    for (std::size_t at = 0; at < original.numOperands; ++at) {
      const Operand& old = original[at];
      // Where the frame index is the displacement, a zero register holds the place of the base.
      if (at > 0 && original[at - 1].isFrame() && old.isPhysical() &&
          description_.info(old.phys()).isConstant && last[at - 1].isImm())
        continue;
      if (old.isFrame())
        changes -= original.isInlineAsm() ? 2 : 1;
      else if (!sameOperand(old, last[at]) && (old.isPhysical() || (old.hasText() && !last[at].hasText())))
        c_.fail(last, "has changed operand " + std::to_string(at) + " of its origin");
      else if (!sameOperand(old, last[at]) && !old.isReg())
        ++changes;
    }
    if (changes > 0 && hasFrameIndex(original))
      c_.fail(last, "has changed more than the address of its origin");
    return;
  }
  if (!hasFrameIndex(original))
    return;
  const auto anyPart = [&](auto predicate) {
    return std::ranges::any_of(
        code, [&](const Instr& made) { return made.origin == original.origin && predicate(made); });
  };
  for (const OpcodeFlags access : {OpcodeFlag::MayLoad, OpcodeFlag::MayStore})
    if (description_.is(original, access) && !description_.is(original, OpcodeFlag::SideEffects) &&
        !anyPart([&](const Instr& made) { return description_.is(made, access); }))
      c_.fail(last, "does not access memory as its origin did");
  for (const Operand& old : original.operands()) {
    if (!old.isPhysical() || old.has(RegFlag::Implicit | RegFlag::Undef) || c_.reserved.contains(old.phys()))
      continue;
    const auto keepsIt = [&](const Operand& now) {
      return now.isPhysical() && now.isDef() == old.isDef() &&
             description_.overlap(renamed(old.phys()), now.phys());
    };
    if (!old.isDead() &&
        !anyPart([&](const Instr& made) { return std::ranges::any_of(made.operands(), keepsIt); }))
      c_.fail(last, "has lost " + c_.nameOf(old.phys()) + " from its origin");
  }
}

} // namespace mcr::check
