// Walks the blocks in flow order, knowing which value each register holds. At each step it chooses registers,
// moves or drops the values that are in the way, and loads those that are missing. Dropping a value emits
// nothing: stores are placed at the end, when all loads are known.
#include "passes/spill/Rewriter.h"

#include "analysis/DebugNumbers.h"
#include "ir/Error.h"
#include "passes/spill/DebugValues.h"
#include "passes/spill/Joins.h"
#include "passes/spill/Substitution.h"

#include <algorithm>

namespace mcr::spill {
namespace {

using Choice = StepChoice::Choice;

class Rewriter {
public:
  Rewriter(Problem& problem, const Plan& plan)
      : problem_(problem), plan_(plan), policy_(plan.policy), fn_(problem.fn), registers_(problem.registers),
        edges_(problem.edges), code_(problem), boundaries_(problem), state_(problem),
        chosen_(problem, plan, state_), moves_(problem, code_), stores_(problem, code_, boundaries_, edges_),
        joins_(problem, plan, boundaries_, edges_), nextMove_(plan.moves.begin()), debugNumbers_(fn_) {
    if (hasVirtualDebugOperands(fn_))
      debug_.emplace(problem, state_, out_);
  }

  void run() {
    for (const BlockId block : problem_.flow.order())
      rewriteBlock(block);
    joins_.connect(moves_, stores_);
    stores_.place(policy_.stores == Policy::Stores::Cheapest);
    edges_.insert();
    if (debug_)
      debug_->nameSlots(code_);
    removeRepeatedDebugNumbers(fn_, problem_.flow);
  }

private:
  void rewriteBlock(BlockId block) {
    block_ = block;
    out_.clear();
    pinned_ = {};
    hasLeftEarly_ = false;
    joins_.chooseEntry(block, placements_);
    boundaries_.set(block, Boundaries::Entry, placements_);
    for (const Placement& placement : placements_) {
      state_.place(placement.value, placement.reg);
      state_.setSpare(placement.value, placement.isSpare);
    }
    chosen_.enterBlock(block);
    if (debug_)
      debug_->enterBlock(block);

    const std::span<Instr> instrs = fn_.blocks[block].instrs;
    const StepRange steps = problem_.stepsOf[block];
    const std::size_t terminators = firstTerminator(fn_.blocks[block], problem_.description);
    const std::optional<std::size_t> exit = earlyExit(fn_, fn_.blocks[block], problem_.description);
    std::size_t next = 0;
    for (step_ = steps.first; step_ <= steps.exit; ++step_) {
      const StepInfo& step = problem_.steps[step_];
      for (; next < step.firstInstr; ++next)
        debug_ ? debug_->pass(instrs[next]) : out_.push_back(instrs[next]);
      next = step.endInstr;
      where_ = step_ == steps.exit ? fn_.blocks[block].where : instrs[step.firstInstr].where();
      isTerminator_ = step.firstInstr >= terminators;
      isEarlyExit_ = exit && *exit >= step.firstInstr && *exit < step.endInstr;
      makePlannedMoves(step_ == steps.exit && terminators < instrs.size());
      if (step.firstInstr == terminators)
        prepareToLeave();
      if (step_ < steps.exit)
        rewriteStep(instrs.subspan(step.firstInstr, step.endInstr - step.firstInstr));
      if (isEarlyExit_)
        noteEarlyExit();
      if (debug_)
        debug_->afterStep(step_, !isTerminator_);
    }
    leaveBlock();
  }

  Emitter emitter() { return {fn_, problem_.description, out_, Location(where_, TextId::None)}; }
  Stores::Site siteHere(PhysReg reg) const { return {static_cast<std::uint32_t>(out_.size()), reg, where_}; }

  // Leaving the block

  void prepareToLeave() {
    state_.forEachIn(state_.occupied(), [&](const Placement& placement) { noteEviction(placement); });
    joins_.findAgreedExit(block_, placements_);
    const std::span<const Placement> entry = placements_;
    if (entry.empty())
      return;
    for (const Placement& placement : entry) {
      moves_.add(placement.value, state_.where(placement.value), placement.reg);
      pinned_ |= registers_.cells(placement.reg);
    }
    for (const Placement& placement : entry)
      state_.remove(placement.value);
    vacate(pinned_);
    for (const Placement& placement : entry)
      state_.place(placement.value, placement.reg);
    const Cells fixed = problem_.fixed[readsAt(step_)] | problem_.fixed[writesAt(step_)];
    relocateDisplaced(fixed);
    emitMoves(fixed);
  }

  /// The results of an `asm goto` reach its targets only in registers, so they must stay there.
  void noteEarlyExit() {
    hasLeftEarly_ = true;
    atEarlyExit_.clear();
    state_.forEachIn(state_.occupied(),
                     [&](const Placement& placement) { atEarlyExit_.push_back(placement); });
    for (const Ref& ref : problem_.refsOf(step_))
      if (ref.writes && ref.livesOn())
        pinned_ |= registers_.cells(state_.where(ref.value));
  }

  void leaveBlock() {
    // llc takes every edge to leave at the end of its block, so a register must be right at both points.
    if (hasLeftEarly_) {
      std::erase_if(atEarlyExit_, [&](const Placement& placement) {
        return state_.where(placement.value) != placement.reg;
      });
      boundaries_.set(block_, Boundaries::EarlyExit, atEarlyExit_);
    }
    placements_.clear();
    state_.forEachIn(state_.occupied(), [&](const Placement& placement) {
      if (policy_.stores != Policy::Stores::OnEviction || isNeededInRegister(placement))
        placements_.push_back(placement);
      state_.remove(placement.value);
    });
    boundaries_.set(block_, Boundaries::Exit, placements_);
    fn_.blocks[block_].instrs.assign(out_.begin(), out_.end());
  }

  /// Allocators that flush at the end of a block keep only what cannot be stored before that.
  bool isNeededInRegister(const Placement& placement) const {
    const StepRange steps = problem_.stepsOf[block_];
    return steps.first < steps.exit &&
           std::ranges::any_of(
               problem_.refsOf(steps.exit - 1),
               [&](const Ref& ref) { return ref.writes && ref.value == placement.value; });
  }

  // Moving values

  void noteEviction(const Placement& placement) {
    if (policy_.stores == Policy::Stores::OnEviction && !hasLeftEarly_ && !hasBranched())
      stores_.postpone(block_, placement.value, siteHere(placement.reg));
  }
  bool hasBranched() const {
    return !out_.empty() && problem_.description.is(out_.back(), OpcodeFlag::Terminator);
  }

  /// Empties the cells, and remembers the values that wanted to keep them.
  void vacate(const Cells& cells) {
    if (!cells.intersects(state_.occupied()))
      return;
    state_.forEachIn(cells, [&](const Placement& placement) {
      PhysReg source = placement.reg;
      for (const Move& move : moves_.pending())
        if (move.value == placement.value && move.to == placement.reg)
          source = move.from;
      if (source != PhysReg::None) {
        noteEviction({placement.value, source});
        if (policy_.relocates)
          displaced_.push_back({placement.value, source, placement.isSpare});
      }
      state_.remove(placement.value);
    });
  }

  void relocateDisplaced(const Cells& taken) {
    for (std::size_t at = 0; at < displaced_.size(); ++at) {
      const Placement old = displaced_[at];
      const Cells avoid = taken | state_.held() | plan_.closed[block_];
      const PhysReg reg = old.isSpare
                              ? chosen_.findRefuge(old.value, step_, avoid | state_.spare())
                              : chosen_.findFree(old.value, readsAt(step_), Ref::kInLaterBlock, avoid);
      if (reg == PhysReg::None)
        continue;
      vacate(registers_.cells(reg));
      state_.place(old.value, reg);
      state_.setSpare(old.value, old.isSpare);
      moves_.add(old.value, old.reg, reg);
    }
    displaced_.clear();
  }

  void emitMoves(const Cells& taken) {
    if (moves_.empty())
      return;
    Emitter emit = emitter();
    vacate(moves_.emit(emit, step_, taken | state_.held() | plan_.closed[block_],
                       [&](VReg value) { return state_.where(value); }));
    displaced_.clear();
    for (const VReg value : moves_.reloaded())
      stores_.noteLoad(block_, value);
  }

  /// Leaves out the moves whose destination some value that stays has taken.
  void makePlannedMoves(bool isTooLate) {
    if (nextMove_ == plan_.moves.end() || nextMove_->before != step_)
      return;
    placements_.clear();
    for (; nextMove_ != plan_.moves.end() && nextMove_->before == step_; ++nextMove_)
      if (const Cells from = registers_.cells(state_.where(nextMove_->value));
          !isTooLate && !from.empty() && !from.intersects(pinned_))
        placements_.push_back({nextMove_->value, nextMove_->to});
    for (bool changed = true; changed;) {
      Cells staying = state_.held();
      for (const Placement& move : placements_)
        staying -= registers_.cells(state_.where(move.value));
      changed = std::erase_if(placements_, [&](const Placement& move) {
                  return registers_.cells(move.reg).intersects(staying);
                }) != 0;
    }
    for (const Placement& move : placements_) {
      moves_.add(move.value, state_.where(move.value), move.reg);
      state_.remove(move.value);
    }
    for (const Placement& move : placements_) {
      vacate(registers_.cells(move.reg));
      state_.place(move.value, move.reg);
    }
    emitMoves(problem_.fixed[readsAt(step_)]);
  }

  // One step

  void rewriteStep(std::span<Instr> instrs) {
    const std::span<const Ref> refs = problem_.refsOf(step_);
    if (isEarlyExit_)
      state_.forEachIn(state_.occupied(), [&](const Placement& placement) { noteEviction(placement); });
    if (refs.size() == 1 && refs[0].writes && !keeps(refs[0]) && problem_.isAlwaysRecomputable(refs[0].value))
      return;
    if (pinned_.empty() && chosen_.chooseAsPlanned(step_, instrs[0])) {
      for (const Ref& ref : refs)
        if (ref.reads && (ref.writes || !ref.livesOn()))
          state_.remove(ref.value);
      return emitStep(instrs, nullptr);
    }
    if (instrs.size() == 1 && lendsRegister(instrs[0], refs))
      return;

    const Ref* folded = instrs.size() == 1 && policy_.folding != Policy::Folding::Never
                            ? tryToFold(instrs[0], refs, false)
                            : nullptr;
    if (folded == nullptr && instrs.size() == 1 && updatesOtherSource(instrs[0], refs))
      return;
    if (!chosen_.choose(step_, instrs[0], folded, pinned_)) {
      if (folded == nullptr && instrs.size() == 1 && policy_.folding != Policy::Folding::Never)
        folded = tryToFold(instrs[0], refs, true);
      if (folded == nullptr || !chosen_.choose(step_, instrs[0], folded, pinned_))
        refuse(where_, "the instruction needs more registers at once than its operands' classes have free");
    }
    if (pinned_.intersects(problem_.fixed[writesAt(step_)]))
      refuse(where_,
             "the instruction overwrites a register that an 'asm goto' before it has returned a result in");
    makeRoom();
    emitStep(instrs, folded);
  }

  void emitStep(std::span<Instr> instrs, const Ref* folded) {
    if (debug_)
      debug_->beforeStep(step_, instrs[0]);
    for (Instr& instr : instrs) {
      substitute(instr, problem_, chosen_);
      if (debug_ && instr.isDebug())
        debug_->nameRegisters(instr);
      if (instrs.size() > 1 || isNeeded(instr, problem_))
        out_.push_back(instr);
    }
    noteResults(instrs, folded);
  }

  bool keeps(const Ref& ref) const { return ref.livesOn() && plan_.refs[problem_.idOf(ref)].keep; }

  /// A copy whose result is bound for memory needs no register: its source can be stored in its name.
  bool lendsRegister(const Instr& instr, std::span<const Ref> refs) {
    if (!instr.isCopy() || instr.numOperands != 2 || !instr[0].isVirtual() ||
        instr[0].sub() != SubRegIdx::None || instr[1].isUndef() || instr[0].reg() == instr[1].reg() ||
        policy_.folding != Policy::Folding::Always)
      return false;
    const Ref& result = refs.front();
    const Ref* source = instr[1].isVirtual() ? &refs.back() : nullptr;
    // A source that ends here passes its register on, which is better still.
    if (keeps(result) || !result.livesOn() ||
        (source != nullptr ? !keeps(*source)
                           : !registers_.cells(instr[1].phys()).intersects(problem_.fixed[writesAt(step_)])))
      return false;
    const PhysReg whole = source != nullptr ? state_.where(source->value) : instr[1].phys();
    const PhysReg reg = problem_.description.subReg(whole, instr[1].sub());
    if (!problem_.classOf(result.value).usable.contains(reg) ||
        registers_.cells(reg).intersects(state_.spare()))
      return false;
    state_.remove(result.value);
    stores_.noteWrite(block_, result.value, Stores::Write::ToRegister, siteHere(reg));
    return true;
  }

  /// An update of a value that stays in memory can be done in the register of a second source that ends here.
  bool updatesOtherSource(const Instr& instr, std::span<const Ref> refs) {
    if (refs.size() != 2 || policy_.folding != Policy::Folding::Always || isTerminator_ || hasLeftEarly_)
      return false;
    const Ref &updated = refs[0], &other = refs[1];
    const PhysReg reg = state_.where(other.value);
    if (!updated.reads || !updated.writes || updated.isEarly || !updated.livesOn() || keeps(updated) ||
        other.writes || other.livesOn() || state_.where(updated.value) != PhysReg::None ||
        !problem_.classOf(updated.value).usable.contains(reg) ||
        state_.occupied().intersects(problem_.fixed[writesAt(step_)]))
      return false;
    const std::optional<Instr> folded = code_.foldIntoOtherSource(instr, updated, reg);
    if (!folded)
      return false;
    debugNumbers_.follow(instr, out_.emplace_back(*folded));
    state_.remove(other.value);
    stores_.noteLoad(block_, updated.value);
    stores_.noteWrite(block_, updated.value, Stores::Write::ToRegister, siteHere(reg));
    return true;
  }

  bool wantsToFold(const Ref& ref) const {
    if (ref.reads ? state_.where(ref.value) != PhysReg::None : !ref.livesOn())
      return false;
    if (policy_.folding == Policy::Folding::Always)
      return !keeps(ref) && plan_.refs[problem_.idOf(ref)].reg == PhysReg::None;
    return !ref.writes && chosen_.findFree(ref.value, readsAt(step_), step_,
                                           state_.held() | problem_.fixed[readsAt(step_)]) == PhysReg::None;
  }

  const Ref* tryToFold(Instr& instr, std::span<const Ref> refs, bool isLastResort) {
    // Reads first: a folded read saves as much, and leaves the result to be stored where that is cheapest.
    for (auto ref = refs.rbegin(); ref != refs.rend(); ++ref) {
      if (isLastResort ? registers_.cells(state_.where(ref->value)).intersects(pinned_) : !wantsToFold(*ref))
        continue;
      if (ref->writes && (isTerminator_ || isEarlyExit_ || hasOtherRef(*ref, refs)))
        continue;
      const std::optional<SpillCode::Folded> folded = code_.fold(instr, *ref);
      if (!folded)
        continue;
      debugNumbers_.follow(std::exchange(instr, folded->instr), instr);
      if (folded->readsSlot)
        stores_.noteLoad(block_, ref->value);
      state_.remove(ref->value);
      return &*ref;
    }
    return nullptr;
  }

  static bool hasOtherRef(const Ref& ref, std::span<const Ref> refs) {
    return std::ranges::count(refs, ref.value, &Ref::value) > 1;
  }

  /// Brings the state from before the step to after it, and emits the moves that must come first.
  void makeRoom() {
    const std::span<const Choice> choices = chosen_.choices();
    bool anyMoves = false;
    for (const Choice& choice : choices) {
      const VReg value = choice.ref->value;
      if (choice.ref->reads && state_.where(value) != choice.reg) {
        moves_.add(value, state_.where(value), choice.reg);
        state_.remove(value);
        anyMoves = true;
      }
    }
    for (const Choice& choice : anyMoves ? choices : choices.first(0)) {
      if (choice.ref->reads && state_.where(choice.ref->value) == PhysReg::None) {
        vacate(choice.cells);
        state_.place(choice.ref->value, choice.reg);
      }
    }
    for (const Choice& choice : choices) {
      const Ref& ref = *choice.ref;
      if (ref.writes || !ref.livesOn() || (!choice.keep && !policy_.reusesRegisters))
        state_.remove(ref.value);
      else
        state_.setSpare(ref.value, !choice.keep);
    }
    if (const Share* share =
            choices.size() == 1 && choices[0].ref->operands == 2 ? problem_.shareAt(step_) : nullptr;
        share != nullptr && share->reg == choices[0].reg)
      state_.beginShare(*share);
    Cells results;
    for (const Choice& choice : choices)
      results |= choice.ref->writes ? choice.cells : Cells{};
    vacate((problem_.fixed[readsAt(step_)] - state_.shared(readsAt(step_))) |
           (problem_.fixed[writesAt(step_)] - state_.shared(writesAt(step_))) | results);
    state_.endSharesBefore(readsAt(step_ + 1));
    const Cells taken = chosen_.takenAtRead() | chosen_.takenAtWrite();
    relocateDisplaced(taken);
    emitMoves(chosen_.takenAtRead());
  }

  void noteResults(std::span<const Instr> instrs, const Ref* folded) {
    if (folded != nullptr && folded->writes)
      stores_.noteWrite(block_, folded->value, Stores::Write::NeedingNoStore, siteHere(PhysReg::None));
    for (const Choice& choice : chosen_.choices()) {
      const Ref& ref = *choice.ref;
      if (!ref.writes || !ref.livesOn())
        continue;
      if (!choice.keep && problem_.recipeOf(ref.value) != nullptr) {
        stores_.noteWrite(block_, ref.value, Stores::Write::OnlyForStore, siteHere(choice.reg));
        continue;
      }
      const bool isUndefined = instrs[0].opcode == op::IMPLICIT_DEF && !ref.reads;
      stores_.noteWrite(block_, ref.value,
                        isUndefined     ? Stores::Write::NeedingNoStore
                        : isTerminator_ ? Stores::Write::ByTerminator
                        : isEarlyExit_  ? Stores::Write::AtEarlyExit
                                        : Stores::Write::ToRegister,
                        siteHere(choice.reg));
      const bool mustStay = choice.keep || isTerminator_ || isEarlyExit_;
      if (mustStay || policy_.reusesRegisters) {
        state_.place(ref.value, choice.reg);
        state_.setSpare(ref.value, !mustStay);
      }
    }
  }

  const Problem& problem_;
  const Plan& plan_;
  const Policy policy_;
  Function& fn_;
  const RegisterFile& registers_;
  EdgeCode& edges_;
  SpillCode code_;
  Boundaries boundaries_;
  RegisterState state_;
  StepChoice chosen_;
  ParallelMove moves_;
  Stores stores_;
  Joins joins_;
  std::vector<PlannedMove>::const_iterator nextMove_;
  DebugNumbers debugNumbers_;
  std::optional<DebugValues> debug_;

  BlockId block_ = BlockId::None;
  Step step_ = 0;
  SourcePos where_ = SourcePos::Unknown;
  bool isTerminator_ = false, isEarlyExit_ = false, hasLeftEarly_ = false;
  /// Cells whose values must stay until the block ends.
  Cells pinned_;
  std::vector<Instr> out_;
  std::vector<Placement> placements_, displaced_, atEarlyExit_;
};

} // namespace

void rewrite(Problem& problem, const Plan& plan) { Rewriter(problem, plan).run(); }

} // namespace mcr::spill
