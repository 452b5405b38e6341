#include "passes/spill/Substitution.h"

#include "ir/Error.h"

#include <algorithm>

namespace mcr::spill {
namespace {

using Choice = StepChoice::Choice;

const Choice* choiceFor(const Operand& operand, std::span<const Choice> choices) {
  const bool wantsWritten = operand.isDef() || !operand.readsReg();
  const Choice* found = nullptr;
  for (const Choice& choice : choices)
    if (choice.ref->value == operand.virt() &&
        (found == nullptr || (wantsWritten ? choice.ref->writes : choice.ref->reads)))
      found = &choice;
  return found;
}

/// An undefined value is in any register. The result's costs no false dependency and makes a copy vanish, but
/// an early clobber may not overlap what is read.
PhysReg registerForUndefined(const Instr& instr, const Operand& operand, const Problem& problem,
                             const StepChoice& chosen) {
  const ClassInfo& info = problem.classOf(operand.virt());
  Cells early;
  for (const Choice& choice : chosen.choices()) {
    if (choice.ref->isEarly)
      early |= choice.cells;
    else if (info.usable.contains(choice.reg))
      return choice.reg;
  }
  if (instr.isCopy() && instr[0].isPhysical() && info.usable.contains(instr[0].phys()))
    return instr[0].phys();
  for (const Operand& other : instr.operands())
    if (other.isPhysical() && other.has(RegFlag::EarlyClobber))
      early |= problem.registers.cells(other.phys());
  for (const Candidate& candidate : info.order)
    if (!candidate.cells.intersects(early))
      return candidate.reg;
  refuse(instr.where(), "no register of class '" + std::string(problem.description.nameOf(info.id)) +
                            "' is left for an operand");
}

/// A target's move into a part of a register may clear the rest, so only one into a whole register is idle.
bool isIdleMove(const Instr& instr, const Target& target) {
  if (!instr[0].sameValue(instr.operands().back()))
    return false;
  const std::optional<CopyOperands> move = target.moveOperands(instr);
  return move && move->from + 1 == instr.numOperands && !instr[move->from].isUndef() &&
         !instr.has(InstrFlag::Bundled) && target.description.superRegs(instr[0].phys()).empty();
}

} // namespace

// Live-ins cannot name an artificial part alone, so it must come and go with its register.
bool namesWholeWithPart(const Target& target, PhysReg whole) {
  return !target.tracksLanes() ||
         std::ranges::any_of(target.description.subRegs(whole), [&](const SubRegister& part) {
           return target.description.info(part.reg).isArtificial;
         });
}

void substitute(Instr& instr, const Problem& problem, const StepChoice& chosen) {
  const std::size_t count = instr.numOperands;
  for (std::size_t at = 0; at < count; ++at) {
    if (!instr[at].isVirtual() || instr[at].has(RegFlag::Debug))
      continue;
    const Operand original = instr[at];
    const Choice* choice = choiceFor(original, chosen.choices());
    if (choice != nullptr && original.isUse() && original.isUndef() && !original.isTied() &&
        choice->ref->isEarly)
      choice = nullptr;
    const PhysReg whole =
        choice != nullptr ? choice->reg : registerForUndefined(instr, original, problem, chosen);
    const PhysReg part = problem.description.subReg(whole, original.sub());
    if (part == PhysReg::None)
      refuse(instr.where(), "'$" + std::string(problem.description.nameOf(whole)) + "' has no part '" +
                                std::string(problem.description.nameOf(original.sub())) + "'");
    instr[at].setReg(part);
    instr[at].set(RegFlag::Renamable);
    if (original.isDef())
      instr[at].set(RegFlag::Undef | RegFlag::Internal, false);
    if (part == whole || choice == nullptr || !namesWholeWithPart(problem.target, whole))
      continue;
    // Without lanes, llc takes a part for a register of its own: say what becomes of the whole.
    if (original.readsReg() && original.isDef() && original.isImplicit())
      problem.fn.appendOperands(instr, {Operand::implicitUse(whole)});
    else if (original.readsReg() && (original.isDef() || original.isTied() || !choice->ref->livesOn()))
      problem.fn.appendOnce(instr, Operand::implicitUse(whole));
    if (original.isDef())
      problem.fn.appendOnce(instr, Operand::implicitDef(whole));
  }
}

bool isNeeded(Instr& instr, const Problem& problem) {
  const Target& target = problem.target;
  if (instr.numOperands < 2 || !instr[0].isPhysical() || problem.registers.reserved.contains(instr[0].phys()))
    return true;
  if (!instr.isCopy())
    return !isIdleMove(instr, target);
  if (!instr[0].sameValue(instr[1]) || instr.has(InstrFlag::Bundled))
    return true;
  const Description& description = target.description;
  const std::size_t units = description.units(instr[0].phys()).size();
  const bool definesMore = std::ranges::any_of(instr.operands().subspan(2), [&](const Operand& operand) {
    return operand.isDef() && operand.isPhysical() &&
           (!description.covers(operand.phys(), instr[0].phys()) ||
            description.units(operand.phys()).size() > units);
  });
  if (!definesMore && !instr[1].isUndef())
    return false;
  instr.opcode = op::KILL;
  return true;
}

} // namespace mcr::spill
