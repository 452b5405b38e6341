#include "check/InstrMatch.h"

#include <algorithm>

namespace mcr::check {

void InstrMatch::compare(const Instr& original, const Instr& made) {
  if (made.has(InstrFlag::Rematerialized))
    c_.fail(made, "repeats an instruction that cannot be rematerialised");
  if (((original.flags ^ made.flags) & InstrFlag::Bundled) != 0)
    c_.fail(made, "has joined or left a bundle");
  viewOriginal(original, made);
  if (made.has(InstrFlag::Folded) || (places_.inputHasSlots() && places_.namesFollowedSlot(made)))
    is = unfold(made, was->form.opcode);
  else
    is.emplace(made);
  if (was->form.opcode != is->form.opcode)
    c_.fail(made, "does not do the work of " + c_.nameOf(original));
  if (made.has(InstrFlag::Folded))
    checkRegisters(made);
  pairOperands();
}

bool InstrMatch::isPlainlySame(const Instr& original, const Instr& made) const {
  if (!isAllocated_ || places_.inputHasSlots() || made.opcode != original.opcode ||
      made.numOperands != original.numOperands || made.has(InstrFlag::Claims | InstrFlag::Bundled) ||
      original.has(InstrFlag::Bundled))
    return false;
  constexpr RegFlags kUnusual = RegFlag::Undef | RegFlag::Internal | RegFlag::EarlyClobber;
  for (std::size_t at = 0; at < original.numOperands; ++at) {
    const Operand &old = original[at], &now = made[at];
    if (!old.isReg()) {
      if (!blocks_.sameOperand(old, now))
        return false;
      continue;
    }
    if (!now.isReg() || now.sub() != SubRegIdx::None || ((old.flags | now.flags) & kUnusual) != 0 ||
        ((old.flags ^ now.flags) & (RegFlag::Def | RegFlag::Implicit)) != 0 ||
        (old.isTied() && !now.sameValue(made[old.tiedTo])))
      return false;
    if (!old.reg().isVirtual()) {
      if (old.payload != now.payload)
        return false;
      continue;
    }
    const RegClassId regClass = c_.description.operandClass(made.opcode, at);
    if (!now.reg().isPhysical() || old.isImplicit() || regClass == RegClassId::None ||
        !c_.description.contains(regClass, now.phys()) || (now.isDef() && c_.reserved.contains(now.phys())))
      return false;
  }
  return true;
}

void InstrMatch::viewOriginal(const Instr& original, const Instr& made) {
  was.emplace(original);
  if (places_.inputHasSlots() && places_.namesFollowedSlot(original)) {
    const std::optional<Unfolded> unfolded = c_.target.unfold(c_.after, original, kStandIn);
    if (unfolded && unfolded->slot) {
      was->form = unfolded->operation;
      was->inMemory = unfolded->operands;
      was->memory = places_.ofSlot(original, *unfolded->slot, unfolded->bytes);
    }
  }
  firstOptional_ = was->form.numOperands;
  if (made.has(InstrFlag::AnyVariant))
    applyVariant(((made.flags & InstrFlag::AnyVariant) / InstrFlag::variant(0)) - 1, made);
  if (made.has(InstrFlag::Commuted))
    applyCommuting(made);
}

void InstrMatch::applyVariant(std::size_t position, const Instr& made) {
  variants_.clear();
  c_.target.variants(was->form, variants_);
  if (position >= variants_.size() || was->inMemory != 0)
    c_.fail(made, "claims a form that its origin does not have");
  const Variant& variant = variants_[position];
  varied_.assign(variant.operands.begin(), variant.operands.begin() + variant.count);
  for (Operand& operand : varied_)
    operand.tiedTo = Operand::kNotTied;
  for (const Operand& operand : was->form.operands())
    if (operand.isImplicit())
      varied_.push_back(operand);
  was->form = Instr(variant.opcode, varied_, was->form.location);
  applyOperandConstraints(was->form, c_.description);
  firstOptional_ = std::ranges::any_of(varied_, &Operand::isTied) ? varied_.size() : variant.count;
}

void InstrMatch::applyCommuting(const Instr& made) {
  const OpcodeInfo& info = c_.description.info(was->form.opcode);
  const std::size_t first = info.commuteFirst, second = info.commuteSecond;
  if (first == second || std::max(first, second) >= was->form.numOperands)
    c_.fail(made, "has swapped operands that do not commute");
  commuted_.assign(was->form.operands().begin(), was->form.operands().end());
  std::swap(commuted_[first], commuted_[second]);
  std::swap(commuted_[first].tiedTo, commuted_[second].tiedTo);
  was->form.firstOperand = commuted_.data();
  if (was->isInMemory(first) != was->isInMemory(second))
    was->inMemory ^= (1U << first) | (1U << second);
}

View InstrMatch::unfold(const Instr& made, Opcode wanted) {
  std::optional<Unfolded> unfolded = c_.target.unfoldTo(c_.after, made, kStandIn, wanted);
  if (!unfolded)
    unfolded = c_.target.unfold(c_.after, made, kStandIn);
  if (!unfolded)
    c_.fail(made, "is not the folded form of any instruction");
  View view(made);
  view.form = unfolded->operation;
  view.inMemory = unfolded->operands;
  if (!unfolded->slot || !places_.isFollowed(unfolded->slot->object)) {
    if (unfolded->stores)
      c_.fail(made, "writes memory that is no spill slot");
    view.memory = places_.ofMemory(unfolded->address, unfolded->bytes);
    return view;
  }
  const SlotRef slot = *unfolded->slot;
  view.memory = places_.ofSlot(made, slot, unfolded->bytes);
  if (!made.has(InstrFlag::Folded))
    return view;

  // The target knows what alignment the folded form needs.
  const FrameObject& object = c_.after.frame.objects[slot.object];
  const auto misalignment = static_cast<std::uint32_t>(object.alignment | slot.offset | (1U << 12));
  const SlotShape shape{unfolded->stores ? unfolded->bytes
                                         : static_cast<std::uint32_t>(object.size - slot.offset),
                        misalignment & -misalignment};
  const auto formFor = [&](SlotShape memory) {
    return c_.target.foldForm(c_.after, view.form, view.inMemory, memory);
  };
  if (const auto form = formFor(shape); !form || form->opcode != made.opcode)
    if (const auto aligned = formFor({shape.size, 1U << 12}); aligned && aligned->opcode == made.opcode)
      c_.fail(made, "needs more alignment than " + c_.nameOf(slot.object) + " has");
  return view;
}

inline bool InstrMatch::mayBecome(std::size_t at, std::size_t partner) const {
  const Operand &old = was->form[at], &now = is->form[partner];
  if (!old.isReg())
    return blocks_.sameOperand(old, now);
  if (!now.isReg() || ((old.flags ^ now.flags) & (RegFlag::Def | RegFlag::Implicit)) != 0)
    return false;
  if (old.payload == now.payload && !is->isInMemory(partner))
    return true;
  if (old.reg().isNone() || now.reg().isNone())
    return false;
  // A physical register may be replaced only where the opcode offers a choice.
  return old.isVirtual() || was->isInMemory(at) ||
         (old.isTied() && old.isUse() && was->form[old.tiedTo].isVirtual()) ||
         (!old.isImplicit() && !c_.reserved.contains(old.phys()) &&
          c_.description.operandClass(was->form.opcode, at) != RegClassId::None);
}

void InstrMatch::pairOperands() {
  const std::size_t count = was->form.numOperands, available = is->form.numOperands;
  partners.clear();
  added.clear();
  std::size_t inStep = 0;
  for (; inStep < std::min(count, available) && mayBecome(inStep, inStep); ++inStep)
    partners.push_back(inStep);
  for (std::size_t at = inStep; at < available; ++at)
    added.push_back(at);
  for (std::size_t at = inStep; at < count; ++at) {
    const Operand& old = was->form[at];
    const auto partner =
        !old.isImplicit() && !old.isMask()
            ? added.end()
            : std::ranges::find_if(added, [&](std::uint32_t to) { return mayBecome(at, to); });
    if (partner == added.end() && at < firstOptional_)
      c_.fail(*is->real, "has changed or lost operand " + std::to_string(at) + " of its origin");
    partners.push_back(partner == added.end() ? kDropped : *partner);
    if (partner != added.end())
      added.erase(partner);
  }
  for (const std::uint32_t at : added) {
    if (!is->form[at].isImplicit() || !is->form[at].isReg())
      c_.fail(*is->real, "has gained operand " + std::to_string(at));
    checkAssigned(*is->real, is->form[at]);
  }

  for (std::size_t at = 0; at < count; ++at) {
    const Operand& old = was->form[at];
    if (!old.isReg() || partners[at] == kDropped)
      continue;
    if (isAllocated_ && (old.isVirtual() || old.payload != is->form[partners[at]].payload))
      checkChoice(at);
    if (old.isTied() && !old.isDef())
      checkTie(at);
    if (old.has(RegFlag::EarlyClobber))
      checkEarlyClobber(at);
  }
}

void InstrMatch::failOn(const Operand& operand, const std::string& what) const {
  c_.fail(*is->real, "has " + registerName(c_.after, c_.description, operand) + " " + what);
}

void InstrMatch::checkAssigned(const Instr& made, const Operand& operand) const {
  if (isAllocated_ && (operand.isVirtual() || operand.sub() != SubRegIdx::None))
    c_.fail(made, "still has a virtual register or a sub-register index");
}

void InstrMatch::checkChoice(std::size_t at) const {
  if (is->isInMemory(partners[at]))
    return;
  const Operand &old = was->form[at], &now = is->form[partners[at]];
  checkAssigned(*is->real, now);
  if (now.isDef() && c_.reserved.contains(now.phys()))
    failOn(now, "as a result, which is reserved");
  RegClassId regClass =
      old.isImplicit() ? RegClassId::None : c_.description.operandClass(was->form.opcode, at);
  bool fits = true;
  if (regClass != RegClassId::None) {
    fits = c_.description.contains(regClass, now.phys());
  } else if (old.isVirtual() && !(old.isUse() && old.isTied())) { // A tied source goes where the result does.
    regClass = c_.before.vregs[old.virt()].regClass;
    fits = old.sub() == SubRegIdx::None
               ? c_.description.contains(regClass, now.phys())
               : c_.description.superReg(now.phys(), old.sub(), regClass) != PhysReg::None;
  }
  if (!fits)
    failOn(now, "where it needs the class " + std::string(c_.description.nameOf(regClass)));
}

void InstrMatch::checkTie(std::size_t at) const {
  const std::uint32_t use = partners[at], def = partners[was->form[at].tiedTo];
  if (def == kDropped)
    return;
  if (is->isInMemory(use) != is->isInMemory(def) || !is->form[use].sameValue(is->form[def]))
    failOn(is->form[use], "tied to a result in another register");
}

void InstrMatch::checkEarlyClobber(std::size_t at) const {
  const auto overlap = [&](const Operand& a, const Operand& b) {
    if (a.isPhysical() && b.isPhysical())
      return c_.description.overlap(a.phys(), b.phys());
    return a.payload == b.payload &&
           (a.sub() == SubRegIdx::None || b.sub() == SubRegIdx::None ||
            (c_.description.info(a.sub()).lanes & c_.description.info(b.sub()).lanes) != 0);
  };
  const Operand &old = was->form[at], &now = is->form[partners[at]];
  if (!old.isDef() || is->isInMemory(partners[at]) || now.reg().isNone())
    return;
  for (std::size_t other = 0; other < was->form.numOperands; ++other) {
    const Operand& source = was->form[other];
    if (!source.isUse() || source.isUndef() || source.tiedTo == at || overlap(source, old) ||
        partners[other] == kDropped || is->isInMemory(partners[other]) || is->form[partners[other]].isUndef())
      continue;
    if (overlap(is->form[partners[other]], now))
      failOn(now, "both as a source and as a result that it writes early");
  }
}

void InstrMatch::checkRegisters(const Instr& made) const {
  for (std::size_t at = 0; at < made.numOperands; ++at) {
    const Operand& operand = made[at];
    if (!operand.isReg())
      continue;
    checkAssigned(made, operand);
    if (!operand.isPhysical() || operand.isImplicit() || c_.reserved.contains(operand.phys()))
      continue;
    const RegClassId regClass = c_.description.operandClass(made.opcode, at);
    if (regClass != RegClassId::None && !c_.description.contains(regClass, operand.phys()))
      c_.fail(made, "has " + c_.nameOf(operand.phys()) + " where it needs the class " +
                        std::string(c_.description.nameOf(regClass)));
  }
}

} // namespace mcr::check
