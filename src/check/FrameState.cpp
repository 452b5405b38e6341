#include "check/FrameState.h"

#include <algorithm>

namespace mcr::check {

/// No real address has this alignment.
constexpr StackAddress kMovingTop{.alignment = 0};

using Kind = FrameValue::Kind;

FrameState::FrameState(const Comparison& comparison, const StackRules& rules, const UnitSet& calleeSaved)
    : c_(comparison), rules_(rules), calleeSaved_(calleeSaved) {
  const RegClassId pointers = c_.description.info(rules.pointer).minimalClass;
  unusedBits_ = pointers != RegClassId::None && c_.description.info(pointers).spillSize == 4 ? 32 : 0;
  record({rules.pointer, 0, {}, {Kind::Address, 0, {.offset = rules.entryOffset}}});
}

// Sub- and super-registers with the same low end hold the same number.
const FrameValue* FrameState::numberIn(PhysReg reg) const {
  static constexpr FrameValue kZero{Kind::Number};
  if (reg == PhysReg::None)
    return &kZero;
  for (const Fact& fact : facts_)
    if (fact.value.kind <= Kind::Shifted && fact.reg != PhysReg::None &&
        (fact.reg == reg || c_.description.units(fact.reg).front() == c_.description.units(reg).front()))
      return &fact.value;
  return nullptr;
}

inline std::optional<FrameValue> FrameState::sum(const Sum& sum) const {
  const FrameValue *base = numberIn(sum.base), *index = numberIn(sum.index);
  if (base == nullptr || index == nullptr)
    return std::nullopt;
  if (base->kind == Kind::Address && base->address.alignment == 1 && index->kind == Kind::Distance)
    return FrameValue{Kind::Address, 0, index->address + base->address.offset + sum.offset};
  if (index->kind != Kind::Number)
    std::swap(base, index);
  if (index->kind != Kind::Number || base->kind == Kind::Shifted)
    return std::nullopt;
  return FrameValue{base->kind, base->detail,
                    moved(base->address, std::uint64_t{0} + index->address.offset + sum.offset)};
}

[[gnu::flatten]] std::optional<StackAddress> FrameState::addressOf(const Sum& address) const {
  const std::optional<FrameValue> value = sum(address);
  return value && value->kind == Kind::Address ? std::optional(value->address) : std::nullopt;
}

std::optional<FrameValue> FrameState::alignDown(const StackAddress& address, std::int64_t mask) const {
  // An address may be rounded in steps, each clearing the next few bits.
  const bool isRounded = address.alignment != 1 && address.offset == 0;
  if (isRounded)
    mask &= -address.alignment;
  if (mask >= 0 || !std::has_single_bit(-static_cast<std::uint64_t>(mask)) || mask == INT64_MIN)
    return std::nullopt;
  if (-mask <= std::max<std::int64_t>(address.alignment, rules_.alignment))
    return FrameValue{Kind::Address, 0, {address.alignment, address.anchor, address.offset & mask}};
  if (address.alignment != 1 && !isRounded)
    return std::nullopt;
  const std::int64_t anchor = isRounded ? address.anchor : address.offset & -std::int64_t{rules_.alignment};
  return FrameValue{Kind::Address, 0, {-mask, anchor, 0}};
}

std::optional<FrameValue> FrameState::shift(const FrameValue& value, std::int64_t count) const {
  const auto bits = static_cast<std::uint64_t>(value.address.offset);
  if (count <= -64 || count >= 64)
    return std::nullopt;
  if (value.kind == Kind::Number)
    return number(count >= 0 ? bits << count : (bits << unusedBits_ >> unusedBits_) >> -count);
  if (value.kind == Kind::Address && count < 0)
    return FrameValue{Kind::Shifted, static_cast<std::uint32_t>(-count), value.address};
  if (value.kind == Kind::Shifted && count == value.detail)
    return alignDown(value.address, static_cast<std::int64_t>(~std::uint64_t{0} << count));
  return std::nullopt;
}

std::optional<FrameValue> FrameState::compute(const Effect& effect) const {
  const Sum& operands = effect.operands;
  if (effect.kind == Effect::Kind::Set)
    return sum(operands);
  const FrameValue* left = numberIn(operands.base);
  const std::optional<FrameValue> right = sum({operands.index, operands.offset});
  if (left == nullptr || !right)
    return std::nullopt;
  if (effect.kind == Effect::Kind::Subtract && left->kind == Kind::Address && right->kind == Kind::Address &&
      right->address.alignment == 1)
    return FrameValue{Kind::Distance, 0, left->address + -right->address.offset};
  if (right->kind != Kind::Number)
    return std::nullopt;
  const std::int64_t amount = right->address.offset;
  switch (effect.kind) {
  case Effect::Kind::Subtract:
    return sum({operands.base, static_cast<std::int64_t>(-static_cast<std::uint64_t>(amount))});
  case Effect::Kind::ShiftLeft: return shift(*left, amount);
  case Effect::Kind::And:
    if (left->kind == Kind::Address)
      return alignDown(left->address, amount);
    return left->kind == Kind::Number ? std::optional(number(left->address.offset & amount)) : std::nullopt;
  case Effect::Kind::Or:
    return left->kind == Kind::Number ? std::optional(number(left->address.offset | amount)) : std::nullopt;
  default: return std::nullopt;
  }
}

/// All that `reg` holds is about to arrive in `place`.
void FrameState::gatherContents(PhysReg reg, Fact place) {
  const auto arrive = [&](const FrameValue& value) {
    place.value = value;
    arriving_.push_back(place);
  };
  const UnitList units = c_.description.units(reg);
  if (calleeSaved_.containsAny(units) && !overwritten.containsAny(units))
    arrive({Kind::OnEntry, index(reg)});
  if (defined.containsAny(units) && !displaced.containsAny(units))
    arrive({Kind::Current, index(reg)});
  for (const Fact& fact : facts_)
    if (fact.reg != PhysReg::None && c_.description.units(fact.reg).front() == units.front())
      arrive(fact.value);
}

/// After a variable-sized allocation, the words that a callee may write are known by their distance from the
/// stack pointer, until that moves or a call is made.
std::optional<StackAddress> FrameState::cellAt(const Sum& sum, std::uint32_t bytes) const {
  if (sum.base == rules_.pointer && sum.index == PhysReg::None && sum.offset >= 0 &&
      sum.offset + bytes <= rules_.calleeArea && !stackPointer())
    return kMovingTop + sum.offset;
  return addressOf(sum);
}

void FrameState::gather(const Effect& effect) {
  const Sum& operands = effect.operands;
  if (effect.kind == Effect::Kind::Store) {
    if (const std::optional<StackAddress> cell = cellAt(operands, effect.bytes)) {
      stores_.emplace_back(*cell, effect.bytes);
      if (effect.reg != PhysReg::None)
        gatherContents(effect.reg, {PhysReg::None, effect.bytes, *cell, {}});
    }
  } else if (effect.kind == Effect::Kind::Load) {
    const std::optional<StackAddress> cell = cellAt(operands, effect.bytes);
    for (const Fact& fact : facts_)
      if (fact.reg == PhysReg::None && fact.cell == cell && fact.bytes == effect.bytes)
        arriving_.push_back({effect.reg, 0, {}, fact.value});
  } else if (effect.kind == Effect::Kind::Set && operands.base != PhysReg::None && operands.offset == 0 &&
             operands.index == PhysReg::None) {
    gatherContents(operands.base, {effect.reg, 0, {}, {}});
  } else if (const std::optional<FrameValue> value = compute(effect)) {
    arriving_.push_back({effect.reg, 0, {}, *value});
  }
}

void FrameState::run(const Instr& instr, std::span<const Effect> effects, std::vector<Fact>* saves) {
  arriving_.clear();
  stores_.clear();
  for (const Effect& effect : effects)
    gather(effect);

  for (const auto& [cell, bytes] : stores_)
    overwrite(cell, bytes);
  for (const Effect& effect : effects)
    if (effect.kind != Effect::Kind::Store && effect.reg != PhysReg::None)
      wipe(effect.reg);
  // Calls and the like name the stack pointer among their results, and leave it as it was.
  for (const Operand& operand : instr.operands())
    if (operand.isDef() && operand.isPhysical() &&
        !(operand.isImplicit() && c_.description.overlap(operand.phys(), rules_.pointer)))
      wipe(operand.phys());

  for (const Fact& fact : arriving_) {
    const bool isSave = fact.reg == PhysReg::None && fact.value.kind >= Kind::OnEntry;
    if (isSave && saves != nullptr)
      saves->push_back(fact);
    if (!isSave || saves != nullptr || fact.value.kind == Kind::OnEntry)
      record(fact);
  }
  if (const std::optional<StackAddress> top = stackPointer())
    loseCellsBelow(*top + -std::int64_t{rules_.redZone});
}

void FrameState::wipe(PhysReg reg) {
  if (reg == rules_.pointer)
    loseMovingCells();
  displaced.insertCommon(c_.description.units(reg), defined);
  noteWrite(c_.description.units(reg), false);
}

void FrameState::record(const Fact& fact) {
  if (fact.reg != PhysReg::None && fact.value.kind >= Kind::OnEntry) {
    const auto owner = static_cast<PhysReg>(fact.value.detail);
    if (c_.description.overlap(owner, fact.reg)) {
      for (const RegUnit unit : c_.description.units(fact.reg))
        if (c_.description.units(owner).contains(unit))
          (fact.value.kind == Kind::OnEntry ? overwritten : displaced).erase(unit);
      return;
    }
  }
  if (std::ranges::find(facts_, fact) != facts_.end())
    return;
  // One register may be stored to any number of places. To forget the oldest only makes the check stricter.
  constexpr std::size_t kManyFacts = 128;
  if (facts_.size() >= kManyFacts)
    if (const auto oldest =
            std::ranges::find(facts_, Kind::Current, [](const Fact& old) { return old.value.kind; });
        oldest != facts_.end())
      facts_.erase(oldest);
  facts_.push_back(fact);
  factsChanged = true;
  mention(fact);
}

void FrameState::mention(const Fact& fact) {
  if (fact.reg != PhysReg::None)
    mentioned_.insertAll(c_.description.units(fact.reg));
  if (fact.value.kind == Kind::Current)
    mentioned_.insertAll(c_.description.units(static_cast<PhysReg>(fact.value.detail)));
}

void FrameState::setFacts(std::span<const Fact> facts) {
  facts_.assign(facts.begin(), facts.end());
  mentioned_ = {};
  for (const Fact& fact : facts_)
    mention(fact);
}

void FrameState::forget(const UnitList& units, bool alsoCopies) {
  UnitSet set;
  set.insertAll(units);
  forget(set, alsoCopies);
}

void FrameState::forget(const UnitSet& units, bool alsoCopies) {
  const auto holds = [&](PhysReg reg) {
    return reg != PhysReg::None && units.containsAny(c_.description.units(reg));
  };
  dropFacts([&](const Fact& fact) {
    return holds(fact.reg) ||
           (alsoCopies && fact.value.kind == Kind::Current && holds(static_cast<PhysReg>(fact.value.detail)));
  });
  if (alsoCopies)
    mentioned_ -= units;
}

void FrameState::clobber(const UnitSet& units) {
  defined -= units;
  displaced -= units;
  overwritten |= units & calleeSaved_;
  if (mentioned_.intersects(units))
    forget(units, true);
}

void FrameState::adopt(PhysReg reg) {
  displaced.eraseAll(c_.description.units(reg));
  defined.insertAll(c_.description.units(reg));
  dropFacts([&](const Fact& fact) {
    return fact.value.kind == Kind::Current &&
           c_.description.overlap(reg, static_cast<PhysReg>(fact.value.detail));
  });
}

void FrameState::loseMovingCells() { overwrite(kMovingTop, rules_.calleeArea); }

void FrameState::loseStackPointer() {
  loseMovingCells();
  forget(UnitList::of(c_.description.units(rules_.pointer).first(1)), false);
}

void FrameState::overwrite(const StackAddress& start, std::int64_t bytes) {
  dropFacts([&](const Fact& fact) {
    return fact.reg == PhysReg::None && fact.cell.sharesBase(start) &&
           fact.cell.offset < start.offset + bytes && start.offset < fact.cell.offset + fact.bytes;
  });
}

void FrameState::loseCellsBelow(const StackAddress& limit) {
  dropFacts([&](const Fact& fact) {
    return fact.reg == PhysReg::None && fact.cell.sharesBase(limit) && fact.cell.offset < limit.offset;
  });
}

} // namespace mcr::check
