// A binding holds until its variable is described anew, or one of its values is overwritten or dies. It holds
// at the start of a block if it does at the end of every predecessor.
#include "passes/spill/DebugBindings.h"

#include "passes/spill/DebugOperands.h"

#include <llvm/ADT/StringMap.h>

#include <algorithm>

namespace mcr::spill {
namespace {

/// Keeps the work and the output linear. Beyond it the oldest variable is no longer followed.
constexpr std::size_t kMostActive = 128;

bool names(const Instr& instr, VReg value) {
  return std::ranges::any_of(instr.operands(), [&](const Operand& operand) {
    return operand.isVirtual() && operand.virt() == value;
  });
}

} // namespace

class DebugBindings::Scanner {
public:
  Scanner(const Problem& problem, IdVector<BindingId, Binding>& bindings)
      : problem_(problem), fn_(problem.fn), bindings_(bindings), liveIn_(fn_.vregs.size(), BlockId::None),
        isNamed_(fn_.vregs.size()) {}

  std::vector<std::pair<BlockId, DebugEvent>> run() {
    for (const Block& block : fn_.blocks)
      for (const Instr& instr : block.instrs)
        for (const Operand& operand : instr.operands().first(instr.isDebug() ? instr.numOperands : 0))
          if (operand.isVirtual())
            isNamed_[operand.virt()] = 1;
    for (const BlockId block : problem_.flow.order())
      scan(block);
    return std::move(events_);
  }

private:
  void scan(BlockId block) {
    block_ = block;
    for (const VReg value : problem_.liveness.liveIn(block))
      liveIn_[value] = block;
    std::size_t next = 0;
    for (step_ = problem_.stepsOf[block].first; step_ <= problem_.stepsOf[block].exit; ++step_) {
      const StepInfo& step = problem_.steps[step_];
      for (; next < step.endInstr; ++next)
        if (Instr& instr = fn_.blocks[block].instrs[next]; instr.isDebug())
          scanDebug(instr, next < step.firstInstr);
      for (const bool writes : {false, true})
        for (const Ref& ref : problem_.refsOf(step_))
          if (ref.writes == writes && isNamed_[ref.value] != 0)
            scanRef(ref);
    }
  }

  void scanRef(const Ref& ref) {
    liveIn_[ref.value] = ref.livesOn() ? block_ : BlockId::None;
    if (ref.writes || !ref.livesOn())
      events_.push_back({block_, {step_, false, ref.value, {}, BindingId::None}});
  }

  void scanDebug(Instr& instr, bool precedesStep) {
    const bool isLive = std::ranges::all_of(instr.operands(), [&](const Operand& operand) {
      return !operand.isVirtual() || liveIn_[operand.virt()] == block_;
    });
    if (!isLive)
      withdraw(instr);
    if (!describesVariable(instr))
      return;
    const auto [firstBit, endBit] = fragmentOf(fn_, instr);
    const Subject subject{variables_.try_emplace(variableOf(fn_, instr), variables_.size()).first->second,
                          firstBit, endBit};
    // Nothing says how long a physical register keeps its value, so such a description is not repeated.
    const bool binds = precedesStep && std::ranges::any_of(instr.operands(), &Operand::isVirtual) &&
                       std::ranges::none_of(instr.operands(), &Operand::isPhysical);
    events_.push_back(
        {block_,
         {step_, precedesStep, VReg::None, subject, binds ? bindingFor(instr, subject) : BindingId::None}});
  }

  /// Equal instructions share a binding, so that it survives where their paths meet.
  BindingId bindingFor(const Instr& instr, const Subject& subject) {
    key_ = fn_.texts[instr.location.debug];
    for (const Operand& operand : instr.operands()) {
      key_.push_back(static_cast<char>(operand.kind));
      key_.push_back(static_cast<char>(operand.qualifier));
      if (operand.hasText())
        key_ += fn_.textOf(operand);
      else
        key_ += std::to_string(operand.payload);
    }
    const auto [entry, isNew] = known_.try_emplace(key_, BindingId::None);
    if (isNew)
      entry->second = bindings_.add({fn_.clone(instr), subject});
    return entry->second;
  }

  const Problem& problem_;
  Function& fn_;
  IdVector<BindingId, Binding>& bindings_;
  /// The current block for the values that are live at the current point.
  IdVector<VReg, BlockId> liveIn_;
  IdVector<VReg, std::uint8_t> isNamed_;
  llvm::StringMap<std::uint32_t> variables_;
  llvm::StringMap<BindingId> known_;
  std::string key_;
  std::vector<std::pair<BlockId, DebugEvent>> events_;
  BlockId block_ = BlockId::None;
  Step step_ = 0;
};

DebugBindings::DebugBindings(const Problem& problem) : entries_(problem.fn.blocks.size()) {
  events_ = {problem.fn.blocks.size(), Scanner(problem, bindings_).run()};
  if (!bindings_.empty())
    propagate(problem);
}

void DebugBindings::apply(const DebugEvent& event, std::vector<BindingId>& active,
                          std::vector<BindingId>& ended) const {
  std::erase_if(active, [&](BindingId binding) {
    const bool ends = event.value == VReg::None ? bindings_[binding].subject.overlaps(event.subject)
                                                : names(bindings_[binding].instr, event.value);
    if (ends)
      ended.push_back(binding);
    return ends;
  });
  if (event.starts == BindingId::None)
    return;
  if (active.size() == kMostActive) {
    ended.push_back(active.front());
    active.erase(active.begin());
  }
  active.push_back(event.starts);
}

bool DebugBindings::isLiveInto(const Problem& problem, BlockId block, BindingId binding) const {
  return std::ranges::all_of(bindings_[binding].instr.operands(), [&](const Operand& operand) {
    return !operand.isVirtual() || std::ranges::binary_search(problem.liveness.liveIn(block), operand.virt());
  });
}

// A block's set starts as what its first predecessor leaves and only shrinks, which bounds the rounds.
void DebugBindings::propagate(const Problem& problem) {
  const FlowGraph& flow = problem.flow;
  enum class Visit : std::uint8_t { Unreached, Due, Done };
  IdVector<BlockId, Visit> visits(problem.fn.blocks.size(), Visit::Unreached);
  visits[problem.fn.entry()] = Visit::Due;
  std::vector<BindingId> active;
  std::vector<BindingId> ended;
  for (std::uint32_t at = 0; at < flow.order().size();) {
    const BlockId block = flow.order()[at++];
    if (visits[block] != Visit::Due)
      continue;
    visits[block] = Visit::Done;
    active = entries_[block];
    ended.clear();
    for (const DebugEvent& event : events_[block])
      apply(event, active, ended);
    for (const EdgeId edge : flow.out(block)) {
      const BlockId to = flow[edge].to;
      std::vector<BindingId>& entry = entries_[to];
      if (visits[to] == Visit::Unreached)
        std::ranges::copy_if(active, std::back_inserter(entry),
                             [&](BindingId binding) { return isLiveInto(problem, to, binding); });
      else if (std::erase_if(entry, [&](BindingId binding) {
                 return std::ranges::find(active, binding) == active.end();
               }) == 0)
        continue;
      visits[to] = Visit::Due;
      at = std::min(at, flow.position(to));
    }
  }
}

} // namespace mcr::spill
