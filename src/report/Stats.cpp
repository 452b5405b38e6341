#include "report/Stats.h"

#include "analysis/FlowGraph.h"

#include <algorithm>

namespace mcr {
namespace {

bool isMove(const Target& target, const Instr& instr) {
  return target.copyOperands(instr) || target.description.is(instr, OpcodeFlag::MoveRegister);
}

/// Whether an instruction that touches a spill slot does more than move a register.
bool isFolded(Function& fn, const Target& target, const Instr& instr) {
  if (target.slotAccess(fn, instr))
    return false;
  if (const std::optional<Unfolded> parts = target.unfold(fn, instr, Reg()))
    return !isMove(target, parts->operation);
  return std::ranges::any_of(instr.operands(), [](const Operand& operand) { return operand.isTied(); });
}

/// The length of the register list that ends a variadic instruction; one for any other.
unsigned registersMoved(const Description& description, const Instr& instr) {
  const std::size_t fixed = description.operands(instr.opcode).size();
  if (!description.is(instr, OpcodeFlag::Variadic) || fixed > instr.numOperands)
    return 1;
  return 1 + std::ranges::count_if(instr.operands().subspan(fixed), [](const Operand& operand) {
           return operand.isPhysical() && !operand.isImplicit();
         });
}

std::optional<SpillCode> classifySlotAccess(Function& fn, const Target& target, const Instr& instr) {
  for (const MemOperand& access : fn.memoryOf(instr)) {
    if (access.base != MemBase::Frame)
      continue;
    const FrameObject& slot = fn.frame.objects[access.frame];
    if (slot.calleeSaved != PhysReg::None)
      return SpillCode{access.stores ? Counter::Saves : Counter::Restores,
                       registersMoved(target.description, instr)};
    if (slot.kind != FrameObjectKind::SpillSlot)
      continue;
    if ((access.loads && access.stores) || isFolded(fn, target, instr))
      return SpillCode{Counter::Folds, 1};
    return SpillCode{access.stores ? Counter::Spills : Counter::Reloads, 1};
  }
  return std::nullopt;
}

/// Until the frame is lowered, the sum of its objects stands in for its size.
std::uint64_t frameBytes(const Frame& frame) {
  if (frame.isCalleeSavedInfoValid)
    return frame.stackSize;
  std::uint64_t bytes = 0;
  for (const FrameObject& object : frame.objects)
    if (!object.isFixed && !object.isRemoved)
      bytes += object.size;
  return bytes;
}

} // namespace

Stats& Stats::operator+=(const Stats& other) {
  for (std::size_t at = 0; at < counts.size(); ++at)
    counts[at] += other.counts[at];
  frameBytes += other.frameBytes;
  return *this;
}

Count Stats::traffic() const {
  Count sum;
  for (const Counter kind :
       {Counter::Spills, Counter::Reloads, Counter::Folds, Counter::Saves, Counter::Restores})
    sum += (*this)[kind];
  return sum;
}

std::optional<SpillCode> classify(Function& fn, const Target& target, const Instr& instr) {
  const Description& description = target.description;
  if (const std::optional<SpillCode> access = classifySlotAccess(fn, target, instr))
    return access;
  // Pushes and pops have no memory operands. A pop that also returns need not be marked.
  if (instr.has(InstrFlag::FrameSetup) && description.is(instr, OpcodeFlag::MayStore))
    return SpillCode{Counter::Saves, registersMoved(description, instr)};
  const bool popsAndReturns =
      description.is(instr, OpcodeFlag::Return) && !description.is(instr, OpcodeFlag::Call);
  if ((instr.has(InstrFlag::FrameDestroy) || popsAndReturns) && description.is(instr, OpcodeFlag::MayLoad))
    return SpillCode{Counter::Restores, registersMoved(description, instr)};
  if (instr.has(InstrFlag::Rematerialized))
    return SpillCode{Counter::Remats, 1};
  if (isMove(target, instr) && !instr.has(InstrFlag::FrameSetup | InstrFlag::FrameDestroy))
    return SpillCode{Counter::Copies, 1};
  return std::nullopt;
}

Stats countSpillCode(Function& fn, const Target& target) {
  Stats stats{.frameBytes = frameBytes(fn.frame)};
  if (fn.layout.empty())
    return stats;
  const FlowGraph graph(fn);
  for (const BlockId block : fn.layout) {
    const double frequency = graph.frequency(block);
    for (const Instr& instr : fn.blocks[block].instrs) {
      if (instr.opcode == op::BUNDLE || target.description.is(instr, OpcodeFlag::Meta))
        continue;
      stats[Counter::Instructions] += {1, frequency};
      if (const std::optional<SpillCode> code = classify(fn, target, instr))
        stats[code->kind] += {code->count, code->count * frequency};
    }
  }
  return stats;
}

} // namespace mcr
