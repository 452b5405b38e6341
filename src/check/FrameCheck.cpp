// Runs the output on symbolic values until the states at the starts of blocks settle. The input's own
// instructions are opaque: they only need their sources not to have been displaced. Added and changed ones
// are run as the back end describes them, which follows the stack pointer, the addresses formed from it, and
// registers into their save slots and back. States only lose knowledge, so a fault seen on the way is real.
#include "check/FrameCheck.h"

#include "check/FrameMatch.h"
#include "check/StackMap.h"
#include "ir/BlockWalk.h"
#include "ir/Error.h"

#include <algorithm>
#include <utility>

namespace mcr::check {
namespace {

bool isRead(const Operand& operand) { return operand.isPhysical() && operand.readsReg(); }

class FrameCheck {
public:
  FrameCheck(const Comparison& comparison, const BlockMatch& blocks)
      : c_(comparison), description_(c_.description), blocks_(blocks), semantics_(*c_.target.semantics()),
        rules_(semantics_.stackRules(c_.after)), match_(c_, blocks, rules_), state_(c_, rules_, calleeSaved_),
        map_(c_, rules_), starts_(c_.after.blocks.size()),
        stackMoves_(c_.before.frame.hasVariableSizedObjects() || c_.before.frame.hasOpaqueSPAdjustment) {
    for (const PhysReg reg : c_.target.calleeSaved(c_.before))
      calleeSaved_.insertAll(description_.units(reg));
    calleeSaved_.eraseAll(description_.units(rules_.pointer));
    for (std::size_t unit = 0; unit < description_.unitRoots.size(); ++unit)
      if (!c_.reserved.contains(description_.unitRoots[unit]) &&
          !description_.info(description_.unitRoots[unit]).isArtificial)
        allocatable_.insert(static_cast<RegUnit>(unit));
  }

  void run() {
    try {
      runBlocks();
    } catch (const InternalError&) {
      if (suspect_)
        throw InputError(*suspect_);
      throw;
    }
  }

private:
  void runBlocks() {
    leave(c_.after.entry(), saveFacts());
    for (bool again = true; std::exchange(again, false);)
      for (const BlockId block : prefetching(c_.after, std::views::reverse(blocks_.postorder()))) {
        if (!std::exchange(starts_[block].isWaiting, false))
          continue;
        again = true;
        enter(block);
        runBlock(block);
        const std::uint32_t facts = saveFacts();
        if (!hasReturned_)
          for (const Successor& successor : c_.after.blocks[block].successors)
            leave(successor.block, facts);
      }
    map_.checkOverlaps();
  }

  /// The input breaks a rule on which the frame relies. That may be harmless, but if the check fails, it is
  /// the cause.
  void suspect(const Instr& original, const char* message) { suspect_ = {original.where(), message}; }
  void suspectOwnStep(const Instr& original) {
    suspect(original, "the function moves the stack pointer itself, and would not return with the stack as "
                      "it found it; if it has its frame, set 'isCalleeSavedInfoValid: true'");
  }

  static constexpr std::uint32_t kUnreached = 0xffffffff;
  /// Few blocks change the facts, so they share lists.
  struct Start {
    UnitSet displaced, overwritten;
    std::uint32_t facts = kUnreached;
    bool isWaiting = false;
  };

  // The flow between blocks

  void enter(BlockId block) {
    const Start& start = starts_[block];
    state_.displaced = start.displaced;
    state_.overwritten = start.overwritten;
    if (std::exchange(loadedFacts_, start.facts) != start.facts)
      state_.setFacts(factLists_[start.facts]);
    state_.defined = {};
    map_.enter(block);
    const Block& input = c_.before.blocks[blocks_.destination(block)];
    for (const LiveIn& liveIn : input.liveIns)
      state_.defined.insertAll(description_.units(match_.renamed(liveIn.reg)));
    if (input.isLandingPad)
      state_.displaced &= calleeSaved_;
    argumentBytes_ =
        input.callFrameSize != 0 ? std::optional<std::int64_t>(input.callFrameSize) : std::nullopt;
  }

  std::uint32_t saveFacts() {
    if (std::exchange(state_.factsChanged, false) &&
        (loadedFacts_ == kUnreached ||
         !std::ranges::is_permutation(state_.facts(), factLists_[loadedFacts_]))) {
      loadedFacts_ = factLists_.size();
      factLists_.emplace_back(state_.facts().begin(), state_.facts().end());
    }
    return loadedFacts_;
  }

  void leave(BlockId to, std::uint32_t facts) {
    Start& start = starts_[to];
    if (start.facts == kUnreached) {
      start = {state_.displaced, state_.overwritten, facts, true};
      return;
    }
    if (!((state_.displaced - start.displaced) | (state_.overwritten - start.overwritten)).empty()) {
      start.displaced |= state_.displaced;
      start.overwritten |= state_.overwritten;
      start.isWaiting = true;
    }
    const auto isLost = [&](const Fact& fact) { return std::ranges::count(factLists_[facts], fact) == 0; };
    if (start.facts != facts && std::ranges::any_of(factLists_[start.facts], isLost)) {
      std::vector<Fact> common = factLists_[start.facts];
      std::erase_if(common, isLost);
      start.facts = factLists_.size();
      factLists_.push_back(std::move(common));
      start.isWaiting = true;
    }
  }

  /// For a block whose frame is gone by its end.
  void leaveForPads(BlockId block) {
    for (const Successor& successor : c_.after.blocks[block].successors)
      if (c_.after.blocks[successor.block].isLandingPad)
        leave(successor.block, saveFacts());
  }

  // Lining a block up with its input

  void runBlock(BlockId block) {
    const std::span<const Instr> output = c_.after.blocks[block].instrs;
    input_ = blocks_.input(block);
    bool hasEnded = false, hasBranched = false;
    hasReturned_ = false;
    const bool returns = !output.empty() && description_.is(output.back(), OpcodeFlag::Return);
    for (std::size_t at = 0; at < output.size(); ++at) {
      const Instr& made = output[at];
      if (made.isDebug())
        continue;
      const Instr* original = c_.originOf(made);
      if (original == nullptr || original->isDebug()) {
        if (hasEnded && !blocks_.isAddedJump(made) && !description_.is(made, OpcodeFlag::Meta))
          c_.fail(made, "comes after a terminator");
        runMade(made);
        continue;
      }
      advanceTo(*original, made);
      std::size_t last = at;
      if (match_.isUnchanged(*original, made)) {
        runUnchanged(*original, made);
      } else {
        for (std::size_t next = at + 1; next < output.size(); ++next) {
          if (output[next].origin == made.origin)
            last = next;
          else if (output[next].origin != OriginId::None && !output[next].isDebug())
            break;
        }
        runReplacement(*original, output.subspan(at, last + 1 - at));
      }
      at = last;
      if (!description_.is(output[at], OpcodeFlag::Terminator | OpcodeFlag::Return) && !returns)
        continue;
      if (returns && (made.isInlineAsm() || description_.is(made, OpcodeFlag::Call)) &&
          !description_.is(made, OpcodeFlag::Return))
        leaveForPads(block);
      hasReturned_ |= !hasBranched && description_.is(output[at], OpcodeFlag::Return) &&
                      description_.is(output[at], OpcodeFlag::Barrier) && !c_.target.isPredicated(output[at]);
      hasBranched |= description_.is(output[at], OpcodeFlag::Terminator);
      hasEnded |= description_.is(output[at], OpcodeFlag::Terminator) && !c_.target.isPredicated(output[at]);
    }
    for (const Instr& original : input_)
      passOver(original);
  }

  void advanceTo(const Instr& original, const Instr& made) {
    if (input_.empty() || original.origin < input_.front().origin || original.origin > input_.back().origin)
      c_.fail(made, "has been repeated, reordered or moved to another block");
    for (; &input_.front() != &original; input_ = input_.subspan(1))
      passOver(input_.front());
    input_ = input_.subspan(1);
    noteCallFrame(original);
  }

  void suspectReservedResults(const Instr& original) {
    for (const Operand& operand : original.operands()) {
      if (!operand.isDef() || operand.isImplicit() || !c_.reserved.contains(operand.physIfAny()))
        continue;
      const bool isStackPointer = description_.overlap(operand.phys(), rules_.pointer);
      if (isStackPointer && (hasFrameIndex(original) || (!stackMoves_ && !original.isCopy())))
        suspectOwnStep(original);
      else if (!isStackPointer && state_.addressOf({match_.renamed(operand.phys())}))
        suspect(original, "the instruction overwrites a register that points to this function's frame");
    }
  }

  void passOver(const Instr& original) {
    noteCallFrame(original);
    match_.checkMayVanish(original);
  }

  void noteCallFrame(const Instr& original) {
    if (description_.is(original, OpcodeFlag::CallFrameSetup))
      argumentBytes_ = original[0].imm();
    else if (description_.is(original, OpcodeFlag::CallFrameDestroy))
      argumentBytes_.reset();
  }

  // Instructions

  void requireIntact(const Instr& instr, PhysReg reg, const UnitSet& except = {}) const {
    if (state_.displaced.containsAny(description_.units(reg)) &&
        (state_.displaced - except).containsAny(description_.units(reg)) && !c_.reserved.contains(reg))
      c_.fail(instr, "reads " + c_.nameOf(reg) + ", which code for the frame has overwritten");
  }

  std::span<const Effect> describe(const Instr& instr) {
    effects_.clear();
    if (instr.isCopy() && instr[1].isPhysical())
      effects_.push_back(Effect::set(instr[0].phys(), {instr[1].phys()}));
    else
      semantics_.describe(c_.after, instr, effects_);
    return effects_;
  }

  void runUnchanged(const Instr& original, const Instr& instr) {
    if (description_.is(instr, OpcodeFlag::Return)) {
      runReturn(original, instr);
      return;
    }
    if (!state_.displaced.empty())
      for (const Operand& operand : instr.operands())
        if (isRead(operand))
          requireIntact(instr, operand.phys());
    const bool isCall = description_.is(instr, OpcodeFlag::Call);
    if (isCall)
      runCall(instr);
    bool movesStack = false;
    for (const Operand& operand : instr.operands()) {
      if (!operand.isDef() || !operand.isPhysical())
        continue;
      const bool isReserved = c_.reserved.contains(operand.phys());
      if (isReserved && !operand.isImplicit())
        suspectReservedResults(original);
      if (isReserved && description_.overlap(operand.phys(), rules_.pointer))
        movesStack = true;
      else if (isReserved && isCall && state_.addressOf({operand.phys()}))
        refuse(instr.where(), "the call overwrites " + c_.nameOf(operand.phys()) +
                                  ", which points to this function's frame");
      // Of the reserved registers, only the link register that a call writes is the function's to restore.
      else if (!isReserved || isCall)
        state_.define(description_.units(operand.phys()), !operand.isDead());
    }
    if (movesStack && !isCall && !instr.isInlineAsm() && !description_.is(instr, kCallFrame)) {
      moveStack(instr, !instr.isCopy());
      if (!effects_.empty() && !argumentBytes_ && !stackMoves_)
        suspectOwnStep(instr);
    }
  }

  /// Without variable-sized objects, what the back end does not describe puts the stack pointer back where it
  /// was.
  void moveStack(const Instr& instr, bool isDescribed) {
    effects_.clear();
    if (isDescribed)
      semantics_.describe(c_.after, instr, effects_);
    std::erase_if(effects_, [&](const Effect& effect) {
      return effect.kind == Effect::Kind::Store || !description_.overlap(effect.reg, rules_.pointer);
    });
    if (!effects_.empty())
      state_.run(Instr(instr.opcode, {}, instr.location), effects_);
    else if (stackMoves_ && !description_.is(instr, kCallFrame))
      state_.loseStackPointer();
  }

  void runCall(const Instr& call) {
    state_.loseMovingCells();
    if (!description_.is(call, OpcodeFlag::Pseudo))
      for (const PhysReg link : description_.implicitDefs(call.opcode))
        links_.insertAll(description_.units(link));
    if (const std::optional<StackAddress> top = state_.stackPointer(); top && argumentBytes_) {
      if (top->offset % rules_.alignment != 0 && !c_.before.declaration.has("naked"))
        c_.fail(call, "is made with a misaligned stack pointer");
      const std::int64_t bytes = std::max<std::int64_t>(*argumentBytes_, rules_.calleeArea);
      map_.noteCall(call, *top + bytes);
      state_.loseCellsBelow(*top + bytes);
    }
    for (const Operand& operand : call.operands())
      if (operand.isMask())
        state_.clobber(c_.after.masks[operand.mask()].clobberedUnits & allocatable_);
    // The pseudo that ends the sequence tells what the callee has popped.
    const auto end = std::ranges::find_if(
        input_, [&](const Instr& next) { return description_.is(next, kCallFrame | OpcodeFlag::Call); });
    if (end != input_.end() && description_.is(*end, OpcodeFlag::CallFrameDestroy))
      moveStack(*end, true);
  }

  void runMade(const Instr& made) {
    if (made.opcode == op::CFI_INSTRUCTION)
      return;
    for (const Operand& operand : made.operands())
      if (operand.isFrame() || operand.isVirtual())
        c_.fail(made, "still has a frame index or a virtual register");
    if (!semantics_.isEncodable(c_.after, made))
      failToEncode(made);
    saves_.clear();
    const bool isOwn = made.origin == OriginId::None || !hasFrameIndex(*c_.originOf(made));
    state_.run(made, describe(made), isOwn ? &saves_ : nullptr);
    for (const Fact& save : saves_)
      map_.noteSave(made, save);
  }

  /// The input is at fault if its numbers stand unchanged.
  [[noreturn]] void failToEncode(const Instr& made) {
    const Instr* original = c_.originOf(made);
    const auto isKept = [&](const Operand& old, const Operand& now) {
      return old.isFrame() || c_.sameOperand(old, now);
    };
    if (original != nullptr && original->opcode == made.opcode &&
        std::ranges::equal(original->operands(), made.operands(), isKept))
      suspect(*original, "an operand does not fit its field");
    c_.fail(made, "has an operand that does not fit its field");
  }

  void runReturn(const Instr& original, const Instr& made) {
    // A return's own loads come after its reads.
    UnitSet results;
    for (const Operand& operand : original.operands()) {
      if (!isRead(operand) || c_.reserved.contains(operand.phys()))
        continue;
      const PhysReg reg = match_.renamed(operand.phys());
      const UnitList units = description_.units(reg);
      const bool mayBeLink = operand.isImplicit() || !description_.is(original, OpcodeFlag::Call);
      if (!mayBeLink || !calleeSaved_.containsAny(units) || state_.overwritten.containsAny(units))
        requireIntact(made, reg);
      results.insertAll(units);
    }
    results &= state_.defined - links_;
    const FrameState taken = [&] {
      FrameState state = state_;
      state.run(Instr(made.opcode, {}, made.location), describe(made));
      return state;
    }();
    if (c_.before.callsEhReturn || c_.before.declaration.has("naked"))
      return;
    if (taken.stackPointer() != StackAddress{.offset = rules_.entryOffset})
      c_.fail(made, "leaves the function without restoring the stack pointer");
    if (const UnitSet lost = taken.overwritten - results; !lost.empty())
      for (const PhysReg reg : c_.target.calleeSaved(c_.before))
        if (lost.containsAny(description_.units(reg)))
          c_.fail(made, "leaves the function without restoring " + c_.nameOf(reg));
  }

  // Instructions that have been replaced

  struct Reference {
    std::size_t operand;
    std::int64_t displacement;
    const Instr* instr = nullptr;
    std::optional<StackAddress> address = {}, top = {};
  };

  /// `code` starts and ends with an instruction that stands for `original`.
  void runReplacement(const Instr& original, std::span<const Instr> code) {
    suspectReservedResults(original);
    match_.checkReplacement(original, code);
    references_.clear();
    for (std::size_t at = 0; at < original.numOperands; ++at)
      if (original[at].isFrame() && !description_.is(original, OpcodeFlag::Meta) &&
          c_.before.frame.objects[original[at].frame()].kind != FrameObjectKind::VariableSized)
        if (const auto displacement = semantics_.displacement(c_.before, original, at))
          references_.push_back({at, *displacement});

    UnitSet written;
    for (const Instr& made : code) {
      if (made.isDebug())
        continue;
      if (made.origin != original.origin) {
        runMade(made);
        continue;
      }
      followReferences(original, made);
      if (description_.is(made, OpcodeFlag::Return)) {
        if (!semantics_.isEncodable(c_.after, made))
          failToEncode(made);
        runReturn(original, made);
      } else {
        runPart(original, made, written);
      }
    }
    for (const Reference& reference : references_)
      checkReference(original, code.back(), reference);
    for (const Operand& operand : original.operands())
      if (operand.isDef() && operand.isPhysical() && !c_.reserved.contains(operand.phys()))
        state_.adopt(match_.renamed(operand.phys()));
  }

  /// Writing a part of a register comes with an implicit read of the whole, which only keeps the rest alive.
  UnitSet readInNameOnly(const Instr& original) const {
    UnitSet units;
    if (original.numOperands == 0 || !original[0].isPhysical() || !original[0].isDef() ||
        c_.target.isPredicated(original))
      return units;
    const PhysReg result = original[0].phys();
    for (const Operand& operand : original.operands())
      if (isRead(operand) && description_.overlap(operand.phys(), result) &&
          (!operand.isImplicit() || description_.covers(result, operand.phys())))
        return units;
    units.insertAll(description_.units(match_.renamed(result)));
    return units;
  }

  /// An expansion may use a source as a temporary, and `written` collects those.
  void runPart(const Instr& original, const Instr& made, UnitSet& written) {
    for (const Operand& operand : made.operands()) {
      if (!isRead(operand) ||
          (made.opcode != original.opcode && written.containsAny(description_.units(operand.phys()))))
        continue;
      if (std::ranges::any_of(original.operands(), [&](const Operand& old) {
            return isRead(old) && description_.overlap(match_.renamed(old.phys()), operand.phys());
          }))
        requireIntact(made, operand.phys(), readInNameOnly(original));
    }
    for (const Operand& operand : made.operands())
      if (operand.isDef() && operand.isPhysical())
        written.insertAll(description_.units(operand.phys()));
    if (made.opcode == original.opcode && !hasFrameIndex(made) &&
        (made.isInlineAsm() || description_.is(made, OpcodeFlag::Call | kCallFrame)))
      runUnchanged(original, made);
    else
      runMade(made);
  }

  void followReferences(const Instr& original, const Instr& made) {
    for (Reference& reference : references_) {
      std::optional<Sum> sum;
      if (!made.isCopy())
        sum = semantics_.address(c_.after, made, original, reference.operand);
      else if (made[1].isPhysical() && !description_.is(original, kAccesses))
        sum = Sum{made[1].phys()};
      if (sum) {
        reference.instr = &made;
        reference.address = state_.addressOf(*sum);
        reference.top = state_.stackPointer();
      }
    }
  }

  void checkReference(const Instr& original, const Instr& last, const Reference& reference) {
    const FrameId object = original[reference.operand].frame();
    if (!reference.address)
      c_.fail(reference.instr != nullptr ? *reference.instr : last,
              "reaches for " + c_.nameOf(object) +
                  " through a register that is not known to point into the frame");
    const FrameObject& info = c_.before.frame.objects[object];
    if (info.isFixed && state_.moved({}, info.offset).offset != info.offset)
      suspect(original, "the offset from the frame does not fit in a pointer");
    const StackAddress start =
        state_.moved(*reference.address, -static_cast<std::uint64_t>(reference.displacement));
    map_.noteObject(*reference.instr, object, start, !description_.is(original, kAccesses));
    // A store that the back end does not describe, such as a conditional one, writes at least a byte.
    std::uint64_t bytes = 1;
    for (const Effect& effect : effects_)
      if (effect.kind == Effect::Kind::Store)
        bytes = std::max<std::uint64_t>(bytes, effect.bytes);
    if (description_.is(original, OpcodeFlag::MayStore) &&
        (reference.displacement < 0 ||
         static_cast<std::uint64_t>(reference.displacement) + bytes > info.size))
      suspect(original,
              "the instruction writes outside its frame object, over something that the frame needs");
    if (info.isFixed && description_.is(original, OpcodeFlag::MayStore) && map_.holdsSave(start, info.size))
      suspect(original, "the instruction writes a fixed object that lies where a register is saved");
    if (reference.top && description_.is(original, kAccesses) && info.size != 0)
      map_.checkAccess(*reference.instr, object, start, *reference.top);
    if (info.isFixed && description_.is(original, OpcodeFlag::MayStore) &&
        !description_.is(original, OpcodeFlag::SideEffects))
      state_.overwrite(*reference.address, 1);
  }

  const Comparison& c_;
  const Description& description_;
  const BlockMatch& blocks_;
  const Semantics& semantics_;
  const StackRules rules_;
  const FrameMatch match_;
  UnitSet calleeSaved_, allocatable_;
  UnitSet links_; ///< Where calls leave their return address. A return may read these, but not as results.
  FrameState state_;
  StackMap map_;
  IdVector<BlockId, Start> starts_;
  std::vector<std::vector<Fact>> factLists_;
  std::uint32_t loadedFacts_ = kUnreached;
  const bool stackMoves_;
  std::optional<InputError> suspect_;

  std::span<const Instr> input_; ///< What is left of the block.
  bool hasReturned_ = false;     ///< The block always does, whatever successors it lists.
  std::optional<std::int64_t> argumentBytes_;
  std::vector<Effect> effects_;
  std::vector<Fact> saves_;
  std::vector<Reference> references_;
};

} // namespace

void checkFrame(Comparison& comparison, const BlockMatch& blocks) {
  comparison.reserved |= comparison.target.reservedRegisters(comparison.after);
  if (comparison.target.semantics() != nullptr)
    FrameCheck(comparison, blocks).run();
}

} // namespace mcr::check
