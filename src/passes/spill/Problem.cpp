#include "passes/spill/Problem.h"

#include "analysis/UnitLiveness.h"
#include "ir/Error.h"
#include "passes/spill/Ties.h"

#include <algorithm>

namespace mcr::spill {
namespace {

constexpr std::size_t kFoldableOperands = 28;
constexpr Step kLongestShare = 32;

ValueLiveness laneExactLiveness(Function& fn, const Description& description, const FlowGraph& flow) {
  refineUndefFlags(fn, description, flow);
  return {fn, flow};
}

/// Whether what one instruction of a step writes could get in the way of a value that another reads.
bool precedesValues(const Instr& writer, std::span<const Instr> step) {
  return std::ranges::any_of(step, [&](const Instr& other) {
    return other.has(InstrFlag::Bundled) ||
           (&other > &writer && std::ranges::any_of(other.operands(), &Operand::isVirtual));
  });
}

} // namespace

Problem::Problem(Function& fn, const Target& target, bool rematerialize)
    : fn(fn), target(target), description(target.description), flow(fn),
      registers(fn, target, satisfyTies(fn, description)), liveness(laneExactLiveness(fn, description, flow)),
      edges(fn, target, flow), stepsOf(fn.blocks.size()), classes_(fn.vregs.size()),
      recipeIndex_(fn.vregs.size(), kNoRecipe) {
  for (const VReg value : fn.vregs.ids())
    if (const RegClassId regClass = fn.vregs[value].regClass; regClass != RegClassId::None)
      classes_[value] = registers.classes().data() + registers.slotOf(regClass);
  cutIntoSteps();
  foldable.resize(refs.size());
  linkReads();
  if (rematerialize)
    findRecipes();
  if (!fn.tracksRegLiveness || !findFixedCells()) {
    fn.tracksRegLiveness = false;
    deriveLiveness(fn, target);
    findFixedCells();
  }
  requireEarlyEdgesIntact();
  findShares();
}

void Problem::cutIntoSteps() {
  std::size_t total = 1;
  for (const Block& block : fn.blocks)
    total += block.instrs.size() + 1;
  steps.reserve(total);
  refs.reserve(total + (total / 2));
  IdVector<VReg, Step> lastSeen(fn.vregs.size(), Ref::kNever);
  const auto startStep = [&](std::size_t first, std::size_t end) {
    steps.push_back({static_cast<std::uint32_t>(refs.size()), static_cast<std::uint32_t>(first),
                     static_cast<std::uint32_t>(end)});
  };
  for (const BlockId block : flow.order()) {
    const std::span<const Instr> instrs = fn.blocks[block].instrs;
    const std::size_t terminators = firstTerminator(fn.blocks[block], description);
    std::size_t lastReal = instrs.size();
    while (lastReal > 0 && instrs[lastReal - 1].isDebug())
      --lastReal;
    stepsOf[block].first = steps.size();
    for (std::size_t first = 0, end = 0; first < instrs.size(); first = end) {
      end = first == terminators ? lastReal : endOfBundle(instrs, first);
      if (end == first + 1 && instrs[first].isDebug())
        continue;
      startStep(first, end);
      addRefs(instrs.subspan(first, end - first), lastSeen);
    }
    stepsOf[block].exit = steps.size();
    startStep(instrs.size(), instrs.size());
  }
  startStep(0, 0);
}

void Problem::addRefs(std::span<const Instr> instrs, IdVector<VReg, Step>& lastSeen) {
  const auto step = static_cast<Step>(steps.size() - 1);
  const std::size_t firstRef = refs.size();
  const bool isPlain = instrs.size() == 1 && instrs[0].numOperands <= kFoldableOperands;
  // Among several instructions a write may come before a read, so all writes count as early.
  const auto writesEarly = [&](const Operand& operand) {
    return operand.isDef() && (instrs.size() > 1 || operand.has(RegFlag::EarlyClobber));
  };
  const auto find = [&](VReg value, bool written) -> Ref* {
    for (Ref& ref : std::span(refs).subspan(firstRef))
      if (ref.value == value && (written ? ref.writes : ref.reads))
        return &ref;
    return nullptr;
  };
  for (std::size_t first = 0, end = 0; first < instrs.size(); first = end) {
    end = endOfBundle(instrs, first);
    const std::size_t firstOfBundle = refs.size();
    for (const Instr& instr : instrs.subspan(first, end - first)) {
      for (std::size_t at = 0; at < instr.numOperands; ++at) {
        const Operand& operand = instr[at];
        if (!operand.isVirtual() || (!operand.isDef() && !operand.readsReg()))
          continue;
        const VReg value = operand.virt();
        if (std::exchange(lastSeen[value], step) != step) {
          refs.push_back({.value = value,
                          .step = step,
                          .operands = isPlain ? 1U << at : 0,
                          .reads = operand.readsReg(),
                          .writes = operand.isDef(),
                          .isEarly = writesEarly(operand)});
          continue;
        }
        const bool isEarly = writesEarly(operand);
        Ref* ref = find(value, operand.isDef());
        if (Ref* other = find(value, !operand.isDef());
            other != nullptr && ref != other &&
            (isEarly || other->isEarly || operand.isTied() || operand.isImplicit() ||
             (operand.isDef() && operand.readsReg()) || (other->reads && other->writes))) {
          if (ref != nullptr) { // An earlier operand made a reference of its own, which turns out to be tied.
            other->operands |= ref->operands;
            other->reads |= ref->reads;
            other->writes |= ref->writes;
            other -= other > ref ? 1 : 0;
            refs.erase(refs.begin() + (ref - refs.data()));
          }
          ref = other;
        }
        if (ref == nullptr)
          ref = &refs.emplace_back(Ref{.value = value, .step = step});
        const bool writtenByEarlierTerminator = ref->writes && index(idOf(*ref)) < firstOfBundle;
        ref->reads |= operand.readsReg() && !writtenByEarlierTerminator;
        ref->writes |= operand.isDef();
        ref->isEarly |= isEarly;
        ref->operands |= isPlain ? 1U << at : 0;
      }
    }
  }
}

void Problem::linkReads() {
  IdVector<VReg, Step> nextRead(fn.vregs.size(), Ref::kNever);
  for (const BlockId block : flow.order()) {
    for (const VReg value : liveness.liveOut(block))
      nextRead[value] = Ref::kInLaterBlock;
    for (Step step = stepsOf[block].exit; step-- > stepsOf[block].first;) {
      const std::span<Ref> here(refs.data() + steps[step].firstRef, refs.data() + steps[step + 1].firstRef);
      for (Ref& ref : here)
        if (ref.writes)
          ref.nextRead = std::exchange(nextRead[ref.value], ref.reads ? step : Ref::kNever);
      for (Ref& ref : here)
        if (!ref.writes)
          ref.nextRead = std::exchange(nextRead[ref.value], step);
    }
    for (const VReg value : liveness.liveIn(block))
      nextRead[value] = Ref::kNever;
  }
}

/// Liveness takes every edge to leave at the end of its block, as llc does. That is wrong for a value which
/// is overwritten after the call or the assembly at which the edge really leaves.
void Problem::requireEarlyEdgesIntact() const {
  IdVector<VReg, std::uint32_t> writes;
  for (const BlockId block : flow.order()) {
    const std::optional<std::size_t> exit = earlyExit(fn, fn.blocks[block], description);
    if (!exit)
      continue;
    if (writes.empty()) {
      writes.resize(fn.vregs.size());
      for (const BlockId other : flow.order())
        for (const Ref& ref : refsOf(other))
          writes[ref.value] += ref.writes && instrAt(other, ref.step).opcode != op::IMPLICIT_DEF ? 1 : 0;
    }
    const std::span<const Instr> instrs = fn.blocks[block].instrs;
    for (const Successor& successor : fn.blocks[block].successors) {
      const Block& to = fn.blocks[successor.block];
      if (!to.isLandingPad && !to.isAsmGotoTarget)
        continue;
      LiveUnits wanted(fn, description, registers.reserved), given = wanted;
      wanted.addLiveIns(to);
      given.accumulate(instrs[*exit]);
      wanted.units -= given.units;
      const auto overwrites = [&](const Operand& operand) {
        if (!operand.isDef() || !operand.isVirtual())
          return operand.isDef() && !wanted.isFree(operand.phys());
        return writes[operand.virt()] > 1 &&
               std::ranges::binary_search(liveness.liveIn(successor.block), operand.virt());
      };
      for (const Instr& instr : instrs.subspan(*exit + 1))
        if (std::ranges::any_of(instr.operands(), overwrites))
          refuse(instr.where(),
                 "a value that a landing pad or an 'asm goto' target reads is overwritten after the jump to "
                 "it; start a new block before this instruction");
    }
  }
}

void Problem::findRecipes() {
  IdVector<VReg, std::uint8_t> writes(fn.vregs.size());
  for (const Ref& ref : refs)
    if (ref.writes)
      writes[ref.value] = std::min(writes[ref.value] + (ref.reads ? 2 : 1), 2);

  // A value that some path leaves undefined might outlive the one that it was computed from.
  const auto isStrict = [&](VReg value) {
    return writes[value] == 1 && !std::ranges::binary_search(liveness.liveIn(fn.entry()), value);
  };

  for (const BlockId block : flow.order()) {
    for (const Ref& ref : refsOf(block)) {
      const std::span<const Ref> all = refsOf(ref.step);
      if (!ref.writes || writes[ref.value] != 1 || ref.operands != 1 || all.size() > 2)
        continue;
      const VReg base = all.size() == 2 ? all[1].value : VReg::None;
      if (base != VReg::None && (!all[1].livesOn() || !isStrict(base) || !isStrict(ref.value)))
        continue;
      const Instr& instr = instrAt(block, ref.step);
      if (!target.isRematerializable(fn, instr))
        continue;
      Recipe recipe{
          .instr = fn.clone(instr), .loads = description.is(instr, OpcodeFlag::MayLoad), .base = base};
      bool isQuiet = true;
      for (const Operand& operand : instr.operands().subspan(1)) {
        if (operand.isDef() && operand.isPhysical()) {
          isQuiet = false;
          recipe.clobbersCells |= !registers.cells(operand.phys()).empty();
          clobberedByRecipes_.insertAll(description.units(operand.phys()));
        }
      }
      recipe.quiet = isQuiet ? recipe.instr : target.withoutClobbers(fn, recipe.instr);
      if (!recipe.quiet && recipe.clobbersCells)
        continue;
      recipeIndex_[ref.value] = recipes_.size();
      recipes_.push_back(recipe);
    }
  }
  if (std::ranges::any_of(recipes_, [](const Recipe& recipe) { return recipe.base != VReg::None; }))
    dropRecipesWithoutBase();
}

/// Keeps a recipe if its base is live at most of the reads, by frequency.
void Problem::dropRecipesWithoutBase() {
  std::vector<float> balance(recipes_.size());
  IdVector<VReg, Step> liveUntil(fn.vregs.size());
  for (const BlockId block : flow.order()) {
    for (const Ref& ref : refsOf(block))
      liveUntil[ref.value] = ref.nextRead == Ref::kInLaterBlock ? stepsOf[block].exit : ref.step;
    for (const Ref& ref : refsOf(block)) {
      const Recipe* recipe = recipeOf(ref.value);
      if (!ref.reads || recipe == nullptr || recipe->base == VReg::None)
        continue;
      const bool isLive = liveUntil[recipe->base] > ref.step ||
                          std::ranges::binary_search(liveness.liveOut(block), recipe->base);
      balance[recipeIndex_[ref.value]] += (isLive ? 1.F : -3.F) * flow.frequency(block);
    }
  }
  for (std::uint32_t& at : recipeIndex_)
    if (at != kNoRecipe && balance[at] < 0)
      at = kNoRecipe;
}

/// False if some block reads a register that its live-ins lack.
bool Problem::findFixedCells() {
  fixed.resize(2 * steps.size());
  bool liveInsAreComplete = true;
  const bool hasLoudRecipes = !clobberedByRecipes_.empty();
  const Cells lostOnEdges = registers.cells(clobberedByJump(fn, target));
  for (const BlockId id : flow.order()) {
    const Block& block = fn.blocks[id];
    LiveUnits live(fn, description, registers.reserved);
    live.addLiveOuts(block);
    Cells liveCells = registers.cells(live.units);
    Cells untilExit = lostOnEdges;
    bool needsQuietCode = live.units.intersects(clobberedByRecipes_);
    for (Step step = stepsOf[id].exit + 1; step-- > stepsOf[id].first;) {
      const auto instrs = std::span(block.instrs)
                              .subspan(steps[step].firstInstr, steps[step].endInstr - steps[step].firstInstr);
      Cells written, early;
      bool changesCells = false, changesUnits = false, readsPhysical = false;
      for (const Instr& instr : instrs) {
        for (const Operand& operand : instr.operands()) {
          if (operand.isMask()) {
            written |= registers.clobberedBy(operand.mask());
            live.units -= fn.masks[operand.mask()].clobberedUnits;
            changesCells = changesUnits = true;
          } else if (operand.isPhysical() && !registers.reserved.contains(operand.phys())) {
            const Cells cells = registers.cells(operand.phys());
            changesCells |= !cells.empty();
            changesUnits = true;
            readsPhysical |= operand.readsReg();
            if (!operand.isDef())
              continue;
            live.units.eraseAll(description.units(operand.phys()));
            (operand.has(RegFlag::EarlyClobber) || (instrs.size() > 1 && precedesValues(instr, instrs))
                 ? early
                 : written) |= cells;
          }
        }
      }
      fixed[writesAt(step)] = liveCells | written | early;
      // The results of an `asm goto` stay in their registers to the end of the block.
      untilExit |= fixed[writesAt(step)];
      if (instrs.size() == 1 && instrs[0].opcode == op::INLINEASM_BR && !refsOf(step).empty())
        fixed[writesAt(step)] = untilExit;
      // A bundle's later members may read what its earlier ones overwrite.
      for (const Instr& instr : instrs.first(readsPhysical ? instrs.size() : 0))
        live.addReads(instr);
      if (changesCells)
        liveCells = registers.cells(live.units);
      if (changesUnits && hasLoudRecipes)
        needsQuietCode = live.units.intersects(clobberedByRecipes_);
      fixed[readsAt(step)] = liveCells | early;
      // The epilogue restores the callee-saved registers before a return reads its operands.
      if (!instrs.empty() && description.is(instrs.back(), OpcodeFlag::Return))
        for (const Ref& ref : refsOf(step))
          for (const Candidate& saved : registers.calleeSaved())
            fixed[readsAt(step)] |= saved.cells & classOf(ref.value).cells;
      steps[step].needsQuietCode = needsQuietCode;
    }
    fixed[entryOf(id)] |= lostOnEdges;
    fixed[exitOf(id)] |= lostOnEdges;
    if (!live.units.empty()) {
      LiveUnits declared(fn, description, registers.reserved);
      declared.addLiveIns(block);
      liveInsAreComplete &= (live.units - declared.units).empty();
    }
  }
  return liveInsAreComplete;
}

void Problem::findShares() {
  for (const BlockId block : flow.order()) {
    for (const Ref& ref : refsOf(block)) {
      if (ref.operands != 2 || !ref.livesOn())
        continue;
      const Instr& instr = instrAt(block, ref.step);
      if (!instr.isCopy() || instr.numOperands != 2 || !instr[0].isPhysical())
        continue;
      const ClassInfo& info = classOf(ref.value);
      const PhysReg whole = instr[1].sub() == SubRegIdx::None
                                ? instr[0].phys()
                                : description.superReg(instr[0].phys(), instr[1].sub(), info.id);
      if (const Cells cells = registers.cells(instr[0].phys());
          info.usable.contains(whole) && registers.cells(whole) == cells)
        shares_.push_back({writesAt(ref.step), endOfShare(block, ref, cells), ref.value, whole});
    }
  }
}

Position Problem::endOfShare(BlockId block, const Ref& source, const Cells& cells) const {
  const Step limit = std::min(stepsOf[block].exit, source.step + kLongestShare);
  for (Step step = source.step + 1; step < limit; ++step) {
    if (!fixed[readsAt(step)].intersects(cells) || steps[step].endInstr != steps[step].firstInstr + 1)
      return readsAt(step) - 1;
    // Assembly may jump, and the other end must not expect the value in a fixed register.
    bool isRewritten =
        instrAt(block, step).isInlineAsm() || std::ranges::any_of(refsOf(step), [&](const Ref& ref) {
          return ref.writes && ref.value == source.value;
        });
    for (const Operand& operand : instrAt(block, step).operands()) {
      if (operand.has(RegFlag::EarlyClobber))
        return readsAt(step) - 1;
      isRewritten |= operand.isMask() || (operand.isDef() && operand.isPhysical() &&
                                          registers.cells(operand.phys()).intersects(cells));
    }
    if (isRewritten)
      return readsAt(step);
  }
  return readsAt(limit) - 1;
}

std::span<const Share> Problem::sharesFrom(Position position) const {
  return {std::ranges::lower_bound(shares_, position, {}, &Share::first), shares_.end()};
}

} // namespace mcr::spill
