#include "passes/spill/SpillCode.h"

#include "ir/Error.h"
#include "passes/spill/Substitution.h"

#include <algorithm>

namespace mcr::spill {
namespace {

struct FoldChoice {
  FoldForm form;
  OperandMask operands;
  std::int32_t offset;
  bool commutes;
};

Instr commuted(const Problem& problem, const Instr& instr) {
  const OpcodeInfo& info = problem.description.info(instr.opcode);
  Instr copy = problem.fn.clone(instr);
  std::swap(copy[info.commuteFirst], copy[info.commuteSecond]);
  copy.flags ^= InstrFlag::Commuted;
  return copy;
}

std::optional<FoldChoice> chooseFold(const Problem& problem, const Instr& instr, const Ref& ref) {
  if (ref.operands == 0 || instr.isCopy() || instr.isInlineAsm())
    return std::nullopt;
  const Target& target = problem.target;
  const SubRegIdx part = instr[std::countr_zero(OperandMask{ref.operands})].sub();
  for (OperandMask rest = ref.operands; rest != 0; rest &= rest - 1) {
    const Operand& operand = instr[std::countr_zero(rest)];
    // Writing a part of a register may clear the rest of it, which a store to that part would not.
    if (operand.sub() != part || operand.isImplicit() || (operand.isDef() && part != SubRegIdx::None))
      return std::nullopt;
  }

  const RegClassId regClass = problem.classOf(ref.value).id;
  const Recipe* recipe = problem.recipeOf(ref.value);
  std::optional<SlotShape> shape = target.slotShape(problem.fn, regClass);
  if (recipe != nullptr) {
    if (ref.writes || !recipe->loads || recipe->instr[0].sub() != SubRegIdx::None)
      return std::nullopt;
    shape = target.foldableLoad(problem.fn, recipe->instr);
  }
  const std::optional<std::int32_t> offset = part == SubRegIdx::None ? 0 : target.partOffset(regClass, part);
  if (!shape || !offset || (recipe != nullptr && *offset != 0))
    return std::nullopt;
  if (part != SubRegIdx::None) {
    const std::uint32_t misalignment = shape->alignment | static_cast<std::uint32_t>(*offset);
    shape = {std::min<std::uint32_t>(shape->size, problem.description.info(part).bitSize / 8),
             misalignment & -misalignment};
  }

  if (const auto form = target.foldForm(problem.fn, instr, ref.operands, *shape))
    return FoldChoice{*form, ref.operands, *offset, false};
  const OpcodeInfo& info = problem.description.info(instr.opcode);
  const OperandMask pair = (1U << info.commuteFirst) ^ (1U << info.commuteSecond);
  const OperandMask other = pair ^ ref.operands;
  if (pair == 0 || !std::has_single_bit(other) || (other & pair) == 0 || instr[info.commuteFirst].isTied() ||
      instr[info.commuteSecond].isTied())
    return std::nullopt;
  if (const auto form = target.foldForm(problem.fn, commuted(problem, instr), other, *shape))
    return FoldChoice{*form, other, *offset, true};
  return std::nullopt;
}

/// A folded form may accept fewer registers than the form that the classes were chosen for.
bool acceptsClasses(const Problem& problem, const Instr& instr) {
  const Description& description = problem.description;
  for (std::size_t at = 0; at < instr.numOperands; ++at) {
    const Operand& operand = instr[at];
    const RegClassId wanted = description.operandClass(instr.opcode, at);
    if (!operand.isVirtual() || operand.isImplicit() || wanted == RegClassId::None)
      continue;
    const ClassInfo& given = problem.classOf(operand.virt());
    if (given.id != wanted && !std::ranges::all_of(given.order, [&](const Candidate& candidate) {
          return description.contains(wanted, description.subReg(candidate.reg, operand.sub()));
        }))
      return false;
  }
  return true;
}

/// Lets llc's later passes forward copies into spill code.
void markRenamable(Emitter& emit, std::size_t since, PhysReg reg) {
  if (emit.out.size() != since + 1)
    return;
  for (Operand& operand : emit.out.back().operands())
    if (operand.isPhysical() && operand.phys() == reg && !operand.isImplicit())
      operand.set(RegFlag::Renamable);
}

[[noreturn]] void refuseClass(const Emitter& emit, RegClassId regClass) {
  refuse(emit.location.source, "a value of class '" + std::string(emit.description.nameOf(regClass)) +
                                   "' has to leave its register here, but that class cannot be spilled");
}

} // namespace

void SpillCode::store(Emitter& emit, VReg value, PhysReg from) {
  const RegClassId regClass = problem_.classOf(value).id;
  const std::size_t since = emit.out.size();
  if (!problem_.target.storeToSlot(emit, from, false, regClass, {slotOf(value)}))
    refuseClass(emit, regClass);
  markRenamable(emit, since, from);
}

void SpillCode::load(Emitter& emit, VReg value, PhysReg to) {
  const RegClassId regClass = problem_.classOf(value).id;
  const std::size_t since = emit.out.size();
  if (!problem_.target.loadFromSlot(emit, to, regClass, {slotOf(value)}))
    refuseClass(emit, regClass);
  markRenamable(emit, since, to);
}

bool SpillCode::restore(Emitter& emit, VReg value, PhysReg to, Step step, PhysReg base) {
  const Recipe* recipe = problem_.recipeOf(value);
  const bool quietly = recipe != nullptr && (recipe->clobbersCells || problem_.steps[step].needsQuietCode);
  if (recipe == nullptr || (quietly && !recipe->quiet) ||
      (recipe->base != VReg::None && base == PhysReg::None)) {
    load(emit, value, to);
    return true;
  }
  Function& fn = problem_.fn;
  Instr& instr = emit.out.emplace_back(fn.clone(quietly ? *recipe->quiet : recipe->instr));
  instr.flags |= InstrFlag::Rematerialized;
  instr.origin = recipe->instr.origin;
  instr.location = emit.location;
  const SubRegIdx part = recipe->instr[0].sub();
  instr[0] = Operand::def(problem_.description.subReg(to, part), RegFlag::Renamable);
  for (Operand& operand : instr.operands()) {
    if (operand.isVirtual()) {
      operand.setReg(problem_.description.subReg(base, operand.sub()));
      operand.set(RegFlag::Renamable);
    }
  }
  if (part != SubRegIdx::None && namesWholeWithPart(problem_.target, to))
    fn.appendOperands(instr, {Operand::implicitDef(to)});
  return false;
}

std::optional<SpillCode::Folded> SpillCode::fold(const Instr& instr, const Ref& ref) {
  const std::optional<FoldChoice> choice = chooseFold(problem_, instr, ref);
  if (!choice)
    return std::nullopt;
  const Instr source = choice->commutes ? commuted(problem_, instr) : instr;
  const Recipe* recipe = problem_.recipeOf(ref.value);
  const Target& target = problem_.target;
  Instr folded = recipe != nullptr
                     ? target.foldLoad(problem_.fn, source, choice->operands, choice->form, recipe->instr)
                     : target.foldSlot(problem_.fn, source, choice->operands, choice->form,
                                       {slotOf(ref.value), choice->offset});
  if (!acceptsClasses(problem_, folded))
    return std::nullopt;
  folded.flags |= InstrFlag::Folded;
  return Folded{folded, recipe == nullptr && ref.reads};
}

std::optional<Instr> SpillCode::foldIntoOtherSource(const Instr& instr, const Ref& ref, PhysReg reg) {
  const OpcodeInfo& info = problem_.description.info(instr.opcode);
  const std::size_t first = info.commuteFirst, second = info.commuteSecond;
  if (first == second || ref.operands != (1U | (1U << first)) || !instr[first].isTied() ||
      !instr[second].isVirtual() || instr[second].isUndef() || instr[0].sub() != SubRegIdx::None ||
      instr[first].sub() != SubRegIdx::None || instr[second].sub() != SubRegIdx::None ||
      std::ranges::count_if(instr.operands(), &Operand::isVirtual) != 3)
    return std::nullopt;
  Instr swapped = commuted(problem_, instr);
  std::swap(swapped[first].tiedTo, swapped[second].tiedTo);
  for (Operand* operand : {&swapped[0], &swapped[first]}) {
    operand->setReg(reg);
    operand->set(RegFlag::Renamable);
  }
  const std::optional<Folded> folded =
      fold(swapped, {.value = ref.value, .step = ref.step, .operands = 1U << second, .reads = true});
  return folded ? std::optional(folded->instr) : std::nullopt;
}

// Values share a slot if one's last position comes before the other's first. After `longjmp`, a value that
// looked dead is read again, so functions that call `setjmp` share none.
FrameId SpillCode::slotOf(VReg value) {
  if (slots_[value] != FrameId::None)
    return slots_[value];
  if (extents_.empty())
    findExtents();
  Function& fn = problem_.fn;
  const SlotShape shape = problem_.target.slotShape(fn, problem_.classOf(value).id);
  auto pool = std::ranges::find_if(pools_, [&](const Pool& other) {
    return other.shape.size == shape.size && other.shape.alignment == shape.alignment;
  });
  if (pool == pools_.end())
    pool = pools_.insert(pool, {shape, {}});

  auto& heap = pool->slots;
  if (fn.exposesReturnsTwice || heap.empty() || heap.front().first >= extents_[value].first)
    heap.emplace_back(0, fn.frame.addSpillSlot(shape.size, shape.alignment));
  else
    std::ranges::pop_heap(heap, std::greater{});
  heap.back().first = extents_[value].last;
  slots_[value] = heap.back().second;
  std::ranges::push_heap(heap, std::greater{});
  return slots_[value];
}

void SpillCode::findExtents() {
  extents_.resize(slots_.size());
  const auto cover = [&](VReg value, Position position) {
    extents_[value].first = std::min(extents_[value].first, position);
    extents_[value].last = std::max(extents_[value].last, position);
  };
  for (const Ref& ref : problem_.refs) {
    cover(ref.value, ref.first());
    cover(ref.value, ref.last());
  }
  for (const BlockId block : problem_.flow.order()) {
    for (const VReg value : problem_.liveness.liveIn(block))
      cover(value, problem_.entryOf(block));
    for (const VReg value : problem_.liveness.liveOut(block))
      cover(value, problem_.exitOf(block));
  }
}

static bool canWorkFromMemory(const Problem& problem, BlockId block, const Ref& ref) {
  if (ref.operands == 0)
    return false;
  const Instr& instr = problem.instrAt(block, ref.step);
  if (ref.writes && problem.isAlwaysRecomputable(ref.value))
    return true;
  if (!instr.isCopy())
    return chooseFold(problem, instr, ref).has_value();
  // The other end lends its register, so it must be one that this value could have.
  const Operand& other = instr[ref.writes ? 1 : 0];
  if (ref.reads == ref.writes || instr[ref.writes ? 0 : 1].sub() != SubRegIdx::None || other.reg().isNone())
    return false;
  const ClassInfo& own = problem.classOf(ref.value);
  return other.isPhysical() ? own.usable.contains(other.phys())
                            : own.cells.intersects(problem.classOf(other.virt()).cells);
}

bool worksFromMemory(const Problem& problem, BlockId block, const Ref& ref) {
  std::optional<bool>& known = problem.foldable[problem.idOf(ref)];
  if (!known)
    known = canWorkFromMemory(problem, block, ref);
  return *known;
}

std::optional<Affinity> affinityOf(const Instr& instr, const Target& target) {
  if (instr.opcode == op::SUBREG_TO_REG && instr[0].sub() == SubRegIdx::None)
    return Affinity{instr[0].reg(), instr[2].reg(), static_cast<SubRegIdx>(instr[3].payload), instr[2].sub()};
  const std::optional<CopyOperands> copy = target.copyOperands(instr);
  if (!copy || instr[copy->from].reg().isNone())
    return std::nullopt;
  return Affinity{instr[copy->to].reg(), instr[copy->from].reg(), instr[copy->to].sub(),
                  instr[copy->from].sub()};
}

} // namespace mcr::spill
