// llc ends a variable's location when its register is overwritten, and carries locations into successors
// whose predecessors agree. It does not know where the value went, nor that a slot has passed to another
// value. So a binding is stated again whenever its value moves and at the start of each block, and one that
// is in memory is retracted when it ends. Instruction references need none of this: llc follows them through
// the copies, stores and loads by itself.
//
// Asking for a slot early would change which values share one, so operands in memory stay virtual until the
// end.
#include "passes/spill/DebugValues.h"

#include "passes/spill/DebugOperands.h"

#include <algorithm>

namespace mcr::spill {

bool hasVirtualDebugOperands(const Function& fn) {
  for (const Block& block : fn.blocks)
    for (const Instr& instr : block.instrs)
      if (instr.isDebug() && std::ranges::any_of(instr.operands(), &Operand::isVirtual))
        return true;
  return false;
}

DebugValues::DebugValues(const Problem& problem, const RegisterState& state, std::vector<Instr>& out)
    : problem_(problem), fn_(problem.fn), state_(state), out_(out), bindings_(problem),
      statements_(bindings_.size()), leftInMemory_(fn_.blocks.size()) {
  for (const BindingId binding : statements_.ids()) {
    statements_[binding].firstPlace = static_cast<std::uint32_t>(places_.size());
    places_.resize(places_.size() + bindings_[binding].instr.numOperands);
  }
}

std::span<PhysReg> DebugValues::placesOf(BindingId binding) {
  return std::span(places_).subspan(statements_[binding].firstPlace, bindings_[binding].instr.numOperands);
}

bool DebugValues::mayBeInMemory(BindingId binding) {
  const Instr& instr = bindings_[binding].instr;
  bool inMemory = !statements_[binding].isCurrent;
  for (std::size_t at = 0; at < instr.numOperands; ++at)
    inMemory |= instr[at].isVirtual() && placesOf(binding)[at] == PhysReg::None;
  return inMemory;
}

bool DebugValues::hasMoved(BindingId binding) {
  const Instr& instr = bindings_[binding].instr;
  bool moved = !statements_[binding].isCurrent;
  for (std::size_t at = 0; at < instr.numOperands; ++at) {
    if (!instr[at].isVirtual())
      continue;
    // A slot stays right when it is loaded, but a value that is recomputed may have none.
    const PhysReg stated = placesOf(binding)[at];
    moved |= stated != state_.where(instr[at].virt()) &&
             (stated != PhysReg::None || problem_.recipeOf(instr[at].virt()) != nullptr);
  }
  return moved;
}

void DebugValues::state(BindingId binding) {
  Instr& instr = out_.emplace_back(fn_.clone(bindings_[binding].instr));
  for (std::size_t at = 0; at < instr.numOperands; ++at) {
    if (!instr[at].isVirtual())
      continue;
    const PhysReg place = placesOf(binding)[at] = state_.where(instr[at].virt());
    if (place != PhysReg::None)
      instr[at].setReg(problem_.description.subReg(place, instr[at].sub()));
  }
  statements_[binding].isCurrent = true;
}

void DebugValues::retract(BindingId binding) {
  withdraw(out_.emplace_back(fn_.clone(bindings_[binding].instr)));
}

void DebugValues::nameRegisters(Instr& instr) const {
  for (Operand& operand : instr.operands())
    if (operand.isVirtual())
      operand.setReg(problem_.description.subReg(state_.where(operand.virt()), operand.sub()));
}

void DebugValues::enterBlock(BlockId block) {
  block_ = block;
  events_ = bindings_.eventsIn(block);
  active_.assign(bindings_.onEntry(block).begin(), bindings_.onEntry(block).end());
  // A location survives a join only if every predecessor has it, so one that is already rewritten will do.
  const FlowGraph& flow = problem_.flow;
  const auto earlier = std::ranges::find_if(
      flow.in(block), [&](EdgeId edge) { return flow.position(flow[edge].from) < flow.position(block); });
  if (earlier != flow.in(block).end())
    for (const BindingId binding : leftInMemory_[flow[*earlier].from])
      if (std::ranges::find(active_, binding) == active_.end())
        retract(binding);
  for (const BindingId binding : active_) {
    statements_[binding].isCurrent = false;
    // The code of the edge into a landing pad will follow the pad's label.
    if (!fn_.blocks[block].isLandingPad)
      state(binding);
  }
}

void DebugValues::pass(Instr instr) {
  BindingId starts = BindingId::None;
  if (describesVariable(instr)) {
    const DebugEvent& event = events_.front();
    events_ = events_.subspan(1);
    starts = event.starts;
    ended_.clear();
    bindings_.apply(event, active_, ended_);
    // What ends may belong to another inlined instance of the variable, which this instruction leaves alone.
    for (const BindingId binding : ended_) {
      const Binding& old = bindings_[binding];
      const bool isReplaced = old.subject.overlaps(event.subject) &&
                              fn_.texts[old.instr.location.debug] == fn_.texts[instr.location.debug];
      if (!isReplaced && mayBeInMemory(binding))
        retract(binding);
    }
  }
  if (starts != BindingId::None) {
    state(starts);
    return;
  }
  const bool isInMemory =
      instr.numOperands > 0 && instr[0].isVirtual() && state_.where(instr[0].virt()) == PhysReg::None;
  if (instr.opcode != op::DBG_PHI || !isInMemory)
    nameRegisters(instr);
  out_.push_back(instr);
}

bool DebugValues::endsAt(Step step, BindingId binding) const {
  for (const Ref& ref : problem_.refsOf(step))
    if (ref.writes || !ref.livesOn())
      for (const Operand& operand : bindings_[binding].instr.operands())
        if (operand.isVirtual() && operand.virt() == ref.value)
          return true;
  return false;
}

void DebugValues::beforeStep(Step step, const Instr& first) {
  if (first.opcode != op::EH_LABEL)
    for (const BindingId binding : active_)
      if (hasMoved(binding) && !endsAt(step, binding))
        state(binding);
}

void DebugValues::afterStep(Step step, bool canAppend) {
  ended_.clear();
  for (; !events_.empty() && events_.front().step == step; events_ = events_.subspan(1))
    bindings_.apply(events_.front(), active_, ended_);
  const auto isInMemory = [&](BindingId binding) { return mayBeInMemory(binding); };
  if (canAppend) {
    for (const BindingId binding : ended_)
      if (isInMemory(binding))
        retract(binding);
  } else {
    std::ranges::copy_if(ended_, std::back_inserter(leftInMemory_[block_]), isInMemory);
  }
  if (step == problem_.stepsOf[block_].exit)
    std::ranges::copy_if(active_, std::back_inserter(leftInMemory_[block_]), isInMemory);
}

std::optional<SlotRef> DebugValues::homeOf(VReg value, const SpillCode& code) const {
  if (const Recipe* recipe = problem_.recipeOf(value)) {
    const std::optional<SlotAccess> access = problem_.target.slotAccess(fn_, recipe->instr);
    return access && recipe->instr[0].sub() == SubRegIdx::None ? std::optional(access->slot) : std::nullopt;
  }
  return code.givenSlot(value) == FrameId::None ? std::nullopt
                                                : std::optional(SlotRef{code.givenSlot(value)});
}

void DebugValues::nameSlots(Instr& instr, const SpillCode& code) const {
  const Description& description = problem_.description;
  for (std::size_t at = 0; at < instr.numOperands; ++at) {
    if (!instr[at].isVirtual())
      continue;
    const RegClassId regClass = fn_.vregs[instr[at].virt()].regClass;
    const SubRegIdx part = instr[at].sub();
    std::optional<SlotRef> home = homeOf(instr[at].virt(), code);
    const std::optional<std::int32_t> offset =
        part == SubRegIdx::None ? 0 : problem_.target.partOffset(regClass, part);
    const std::uint32_t bytes =
        part == SubRegIdx::None ? description.info(regClass).spillSize : description.info(part).bitSize / 8;
    if (!home || !offset || !pointAtSlot(fn_, instr, at, {home->object, home->offset + *offset}, bytes))
      withdraw(instr);
  }
}

void DebugValues::nameSlots(const SpillCode& code) {
  for (Block& block : fn_.blocks) {
    for (Instr& instr : block.instrs)
      if (instr.isDebug())
        nameSlots(instr, code);
    std::erase_if(block.instrs, [](const Instr& instr) {
      return instr.opcode == op::DBG_PHI && !instr.has(InstrFlag::Bundled) && instr.numOperands > 0 &&
             instr[0].sameValue(Operand::noReg());
    });
  }
}

} // namespace mcr::spill
