// Values stay where they are, and the others take the plan's register, a copy's other end, a free register or
// a victim's, in that order. Pairs, narrow classes and early clobbers can defeat that; then a search over all
// assignments takes over.
#include "passes/spill/StepChoice.h"

#include <algorithm>

namespace mcr::spill {
namespace {

constexpr Position kLookahead = 48;
constexpr int kSearchBudget = 50000;

} // namespace

StepChoice::StepChoice(const Problem& problem, const Plan& plan, const RegisterState& state)
    : problem_(problem), plan_(plan), state_(state), nextRead_(problem.fn.vregs.size(), Ref::kInLaterBlock),
      lastUse_(problem.fn.vregs.size()) {}

void StepChoice::enterBlock(BlockId block) {
  block_ = block;
  const std::span<const Ref> refs = problem_.refsOf(block);
  for (auto ref = refs.rbegin(); ref != refs.rend(); ++ref)
    if (ref->reads)
      nextRead_[ref->value] = ref->step;
}

void StepChoice::begin(Step step, const Ref* skipped) {
  choices_.clear();
  for (const Ref& ref : problem_.refsOf(step)) {
    if (ref.livesOn())
      nextRead_[ref.value] = ref.nextRead;
    lastUse_[ref.value] = step;
    if (&ref != skipped)
      choices_.emplace_back() = {
          &ref, PhysReg::None, static_cast<bool>(ref.livesOn() & plan_.refs[problem_.idOf(ref)].keep), {}};
  }
  reset(step);
}

bool StepChoice::chooseAsPlanned(Step step, const Instr& instr) {
  Cells staying = state_.occupied();
  if (staying.intersects(problem_.fixed[readsAt(step)]))
    return false;
  for (const Ref& ref : problem_.refsOf(step)) {
    const RefPlan planned = plan_.refs[problem_.idOf(ref)];
    if (planned.reg == PhysReg::None || (ref.livesOn() && !planned.keep) || ref.isEarly ||
        (ref.reads && state_.where(ref.value) != planned.reg))
      return false;
  }
  begin(step, nullptr);
  for (Choice& choice : choices_) {
    const Ref& ref = *choice.ref;
    const Cells written = takenAtWrite_;
    take(choice, plan_.refs[problem_.idOf(ref)].reg);
    if (choice.cells.intersects(ref.writes ? written | state_.spare() : state_.spare()))
      return false;
    if (ref.reads && (ref.writes || !ref.livesOn()))
      staying -= choice.cells;
  }
  return !staying.intersects(takenAtWrite_) && leavesRoomForUndefined(instr);
}

bool StepChoice::choose(Step step, const Instr& instr, const Ref* skipped, const Cells& pinned) {
  pinned_ = pinned;
  begin(step, skipped);
  if (chooseGreedily(instr) && leavesRoomForUndefined(instr))
    return true;

  // Wide registers pack best if they go first, but may then take all that a small class has.
  for (const bool widestFirst : {true, false}) {
    reset(step);
    std::ranges::sort(choices_, {}, [&](const Choice& choice) {
      const ClassInfo& info = problem_.classOf(choice.ref->value);
      return std::tuple(widestFirst ? -info.width : 0, info.order.size(), info.id, choice.ref);
    });
    if (int budget = kSearchBudget; search(instr, 0, budget))
      return true;
  }
  return false;
}

void StepChoice::reset(Step step) {
  step_ = step;
  takenAtRead_ = problem_.fixed[readsAt(step)];
  takenAtWrite_ = problem_.fixed[writesAt(step)];
}

Cells StepChoice::forbidden(const Choice& choice) const {
  const Ref& ref = *choice.ref;
  Cells cells = ref.first() == readsAt(step_) ? takenAtRead_ : Cells{};
  if (ref.writes)
    cells |= takenAtWrite_;
  if (!pinned_.empty())
    cells |= ref.reads ? pinned_ - problem_.registers.cells(state_.where(ref.value)) : pinned_;
  return cells;
}

void StepChoice::take(Choice& choice, PhysReg reg) {
  choice.reg = reg;
  choice.cells = problem_.registers.cells(reg);
  if (choice.ref->first() == readsAt(step_))
    takenAtRead_ |= choice.cells;
  if (choice.ref->writes)
    takenAtWrite_ |= choice.cells;
}

bool StepChoice::chooseGreedily(const Instr& instr) {
  const RegisterFile& registers = problem_.registers;
  Cells held = state_.held();
  for (Choice& choice : choices_) {
    const PhysReg current = choice.ref->reads ? state_.where(choice.ref->value) : PhysReg::None;
    if (current == PhysReg::None)
      continue;
    const Cells cells = registers.cells(current);
    // A spare register may be promised to another value.
    const PhysReg planned = plan_.refs[problem_.idOf(*choice.ref)].reg;
    const bool isBorrowed =
        choice.keep && planned != PhysReg::None && planned != current && cells.intersects(state_.spare());
    const bool isShared = !choice.ref->writes && cells.intersects(state_.shared(readsAt(step_)));
    if (!isBorrowed && (isShared || !cells.intersects(forbidden(choice))))
      take(choice, current);
    else
      held -= cells;
  }
  for (Choice& choice : choices_)
    if (choice.reg == PhysReg::None && choice.ref->first() == readsAt(step_) && !pick(choice, instr, held))
      return false;
  for (const Choice& choice : choices_) {
    if (choice.keep)
      held |= choice.cells;
    else
      held -= choice.cells;
  }
  for (Choice& choice : choices_)
    if (choice.reg == PhysReg::None && !pick(choice, instr, held))
      return false;
  return true;
}

bool StepChoice::pick(Choice& choice, const Instr& instr, const Cells& held) {
  const Ref& ref = *choice.ref;
  const ClassInfo& info = problem_.classOf(ref.value);
  const Cells avoid = forbidden(choice);
  const auto isFree = [&](PhysReg reg, const Cells& taken) {
    return reg != PhysReg::None && info.usable.contains(reg) &&
           !problem_.registers.cells(reg).intersects(taken);
  };
  PhysReg reg = plan_.refs[problem_.idOf(ref)].reg;
  if (!isFree(reg, avoid | held)) {
    const Cells outlasting = choice.keep ? takenAtWrite_ : Cells{};
    const Cells unwelcome = avoid | held | plan_.closed[block_];
    reg = hint(choice, instr);
    if (!isFree(reg, unwelcome | outlasting))
      reg = findFree(ref.value, ref.last(), choice.keep ? ref.nextRead : step_, unwelcome | outlasting);
    if (reg == PhysReg::None)
      reg = findFree(ref.value, ref.last(), step_, unwelcome);
    if (reg == PhysReg::None)
      reg = cheapestVictim(info, avoid | plan_.closed[block_], held);
    if (reg == PhysReg::None)
      reg = cheapestVictim(info, avoid, held);
    if (reg == PhysReg::None)
      return false;
  }
  take(choice, reg);
  return true;
}

PhysReg StepChoice::hint(const Choice& choice, const Instr& instr) const {
  const std::optional<Affinity> copy = affinityOf(instr, problem_.target);
  const bool isResult = choice.ref->writes;
  if (!copy || (isResult ? copy->to : copy->from) != Reg(choice.ref->value))
    return PhysReg::None;
  Reg other = isResult ? copy->from : copy->to;
  for (const Choice& partner : choices_)
    if (&partner != &choice && other == Reg(partner.ref->value))
      other = partner.reg != PhysReg::None ? partner.reg : plan_.refs[problem_.idOf(*partner.ref)].reg;
  if (!other.isPhysical())
    return PhysReg::None;
  return matchingRegister(problem_.description, other.phys(), isResult ? copy->fromPart : copy->toPart,
                          isResult ? copy->toPart : copy->fromPart, problem_.classOf(choice.ref->value).id);
}

// Prefers the register that the plan leaves free for longest, then one that holds no spare value.
PhysReg StepChoice::findFree(VReg value, Position from, Step until, const Cells& avoid) const {
  const std::span<const Candidate> order = problem_.classOf(value).order;
  const auto firstOutside = [&](const Cells& taken) {
    const auto found =
        std::ranges::find_if(order, [&](const Candidate& other) { return !other.cells.intersects(taken); });
    return found == order.end() ? PhysReg::None : found->reg;
  };
  PhysReg best = firstOutside(avoid);
  if (best == PhysReg::None)
    return best;
  Cells taken = avoid;
  const auto tryAlsoAvoiding = [&](const Cells& more) {
    const PhysReg reg = problem_.registers.cells(best).intersects(more) ? firstOutside(taken | more) : best;
    if (reg == PhysReg::None)
      return false;
    best = reg;
    taken |= more;
    return true;
  };
  if (!plan_.busy.empty()) {
    const Position end = std::min(readsAt(std::min(until, problem_.stepsOf[block_].exit)), from + kLookahead);
    for (Position at = from; at <= end && tryAlsoAvoiding(plan_.busy[at]);)
      ++at;
  }
  tryAlsoAvoiding(state_.spare());
  return best;
}

PhysReg StepChoice::findRefuge(VReg value, Step from, Cells avoid) const {
  const Step read = nextRead_[value];
  if (plan_.busy.empty() || read <= from || read - from > kLookahead ||
      read >= problem_.stepsOf[block_].exit || problem_.recipeOf(value) != nullptr)
    return PhysReg::None;
  for (Position at = readsAt(from); at < readsAt(read); ++at)
    avoid |= plan_.busy[at];
  for (const Candidate& candidate : problem_.classOf(value).order)
    if (!candidate.cells.intersects(avoid))
      return candidate.reg;
  return PhysReg::None;
}

PhysReg StepChoice::cheapestVictim(const ClassInfo& info, const Cells& avoid, const Cells& held) const {
  PhysReg best = PhysReg::None;
  std::int64_t bestDistance = -1;
  for (const Candidate& candidate : info.order) {
    if (candidate.cells.intersects(avoid))
      continue;
    std::int64_t distance = Ref::kNever;
    (candidate.cells & held).forEach([&](Cell cell) {
      if (!state_.held().contains(cell)) {
        distance = 0; // This very step loads it.
        return;
      }
      const VReg owner = state_.owner(cell);
      const Step next = std::min(nextRead_[owner] < step_ ? Ref::kInLaterBlock : nextRead_[owner],
                                 problem_.stepsOf[block_].exit);
      distance = std::min<std::int64_t>(distance, plan_.policy.victim == Policy::Victim::FarthestRead
                                                      ? next - step_
                                                      : step_ - lastUse_[owner]);
    });
    if (distance > bestDistance) {
      best = candidate.reg;
      bestDistance = distance;
    }
  }
  return best;
}

/// An undefined operand takes any register of its class but an early clobber's.
bool StepChoice::leavesRoomForUndefined(const Instr& instr) const {
  Cells early;
  for (const Choice& choice : choices_)
    if (choice.ref->isEarly)
      early |= choice.cells;
  if (early.empty())
    return true;
  for (const Operand& operand : instr.operands())
    if (operand.isPhysical() && operand.has(RegFlag::EarlyClobber))
      early |= problem_.registers.cells(operand.phys());
  return std::ranges::all_of(instr.operands(), [&](const Operand& operand) {
    return !operand.isVirtual() || operand.isDef() || !operand.isUndef() || operand.isTied() ||
           std::ranges::any_of(problem_.classOf(operand.virt()).order, [&](const Candidate& candidate) {
             return !candidate.cells.intersects(early);
           });
  });
}

bool StepChoice::search(const Instr& instr, std::size_t next, int& budget) {
  if (next == choices_.size())
    return leavesRoomForUndefined(instr);
  Choice& choice = choices_[next];
  const Cells avoid = forbidden(choice), atRead = takenAtRead_, atWrite = takenAtWrite_;
  const auto succeedsWith = [&](PhysReg reg) {
    if (reg == PhysReg::None || problem_.registers.cells(reg).intersects(avoid) || --budget < 0)
      return false;
    take(choice, reg);
    if (search(instr, next + 1, budget))
      return true;
    takenAtRead_ = atRead;
    takenAtWrite_ = atWrite;
    return false;
  };
  // Only a pinned value has to stay; leaving the others in place could make the search long.
  const PhysReg current = choice.ref->reads ? state_.where(choice.ref->value) : PhysReg::None;
  if (problem_.registers.cells(current).intersects(pinned_))
    return succeedsWith(current);
  // References that ask the same can trade registers, so one order among them is enough.
  const auto demand = [&](const Ref& ref) {
    return std::tuple(problem_.classOf(ref.value).id, ref.first(), ref.last());
  };
  std::span<const Candidate> order = problem_.classOf(choice.ref->value).order;
  if (next > 0 && pinned_.empty() && demand(*choices_[next - 1].ref) == demand(*choice.ref))
    order = {std::ranges::find(order, choices_[next - 1].reg, &Candidate::reg), order.end()};
  return std::ranges::any_of(order, [&](const Candidate& candidate) { return succeedsWith(candidate.reg); });
}

} // namespace mcr::spill
