// Allocation treats the x87 as seven ordinary registers; this pass maps them onto its stack. Edges that share
// a block at either end form a group with one stack layout, so no edge needs code of its own or has to be
// split: a block rearranges the stack before its branches, and each successor first drops what it does not
// need. Blocks are visited in the order of the flow, so that the first block to reach a group can leave the
// stack as it is.
#include "x86/X87.h"

#include "analysis/FlowGraph.h"
#include "target/AnyInstr.h"
#include "x86/Scrubbing.h"
#include "x86/X87Block.h"

#include <llvm/ADT/IntEqClasses.h>

#include <algorithm>
#include <utility>

namespace mcr::x86 {
namespace {

bool isFlatReg(PhysReg reg) { return isFlat(Operand::use(reg)); }

bool usesX87(const Function& fn) {
  return std::ranges::any_of(fn.blocks[fn.entry()].liveIns, isFlatReg, &LiveIn::reg) ||
         anyInstr(fn, [](const Instr& instr) { return std::ranges::any_of(instr.operands(), isFlat); });
}

class Stackifier {
public:
  Stackifier(Function& fn, const Description& description)
      : fn_(fn), description_(description), flow_(fn), bounds_(fn.blocks.size()),
        groups_(static_cast<unsigned>(2 * fn.blocks.size())) {}

  void run() {
    findLiveness();
    groupEdges();
    IdVector<BlockId, StackedBlock> stacked(fn_.blocks.size());
    for (const BlockId block : flow_.order()) {
      bounds_[block].entry = orderOf(stacks_[groups_[entryOf(block)]]);
      EdgeStack* exit = flow_.out(block).empty() ? nullptr : &stacks_[groups_[exitOf(block)]];
      stacked[block] = stackifyBlock(fn_, description_, fn_.blocks[block], bounds_[block], exit);
    }
    for (const BlockId block : flow_.order()) {
      checkStackedBlock(fn_, description_, block, stacked[block], bounds_);
      fn_.blocks[block].instrs = std::move(stacked[block].instrs);
      std::erase_if(fn_.blocks[block].liveIns, [](const LiveIn& liveIn) { return isFlatReg(liveIn.reg); });
    }
    std::erase_if(fn_.liveIns, [](const FunctionLiveIn& liveIn) { return isFlatReg(liveIn.reg); });
  }

private:
  static unsigned entryOf(BlockId block) { return 2 * index(block); }
  static unsigned exitOf(BlockId block) { return (2 * index(block)) + 1; }

  /// The unwinder leaves the stack empty.
  bool carriesStack(const Edge& edge) const { return !fn_.blocks[edge.to].isLandingPad; }

  // A block is revisited only when its live-outs grow, so at most eight more times.
  void findLiveness() {
    std::vector<BlockId> pending(flow_.order().begin(), flow_.order().end());
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      BlockBounds& bounds = bounds_[block];
      FlatSet live = bounds.liveOut;
      const std::vector<Instr>& instrs = fn_.blocks[block].instrs;
      for (auto instr = instrs.rbegin(); instr != instrs.rend(); ++instr)
        live = liveBefore(description_, *instr, live, bounds.liveOut);
      if (std::exchange(bounds.liveIn, live) == live)
        continue;
      for (const EdgeId id : flow_.in(block))
        if (FlatSet& out = bounds_[flow_[id].from].liveOut; carriesStack(flow_[id]) && (live & ~out) != 0) {
          out |= live;
          pending.push_back(flow_[id].from);
        }
    }
  }

  void groupEdges() {
    for (const Edge& edge : flow_.edges())
      if (carriesStack(edge))
        groups_.join(exitOf(edge.from), entryOf(edge.to));
    groups_.compress();
    stacks_.resize(groups_.getNumClasses());
    for (const BlockId block : flow_.order())
      if (!fn_.blocks[block].isLandingPad)
        stacks_[groups_[entryOf(block)]].members |= bounds_[block].liveIn;
    // The caller decides what is there on entry: its arguments, the first on top.
    EdgeStack& arguments = stacks_[groups_[entryOf(fn_.entry())]];
    arguments.members = 0;
    for (const LiveIn& liveIn : fn_.blocks[fn_.entry()].liveIns)
      if (isFlatReg(liveIn.reg))
        arguments.members |= bitOf(flatOf(Operand::use(liveIn.reg)));
  }

  static const FlatList& orderOf(EdgeStack& stack) {
    if (!stack.order) {
      stack.order.emplace();
      for (FlatReg reg = 0; reg < kX87Depth; ++reg)
        if ((stack.members & bitOf(reg)) != 0)
          stack.order->push_back(reg);
    }
    return *stack.order;
  }

  Function& fn_;
  const Description& description_;
  FlowGraph flow_;
  IdVector<BlockId, BlockBounds> bounds_;
  llvm::IntEqClasses groups_;
  std::vector<EdgeStack> stacks_;
};

} // namespace

void stackifyX87(Function& fn, const Target& target) {
  if (!usesX87(fn))
    return;
  // The frame pass must know how much of the stack holds results, if it is to clear the rest.
  std::vector<std::pair<BlockId, std::ptrdiff_t>> results;
  const auto isFlat = [&](const Operand& operand) {
    return operand.isPhysical() && target.description.contains(rc::RFP80, operand.phys());
  };
  for (const BlockId block : fn.layout)
    if (const std::vector<Instr>& instrs = fn.blocks[block].instrs;
        asksForScrubbing(fn) && !instrs.empty() && target.description.is(instrs.back(), OpcodeFlag::Return))
      results.emplace_back(block, std::ranges::count_if(instrs.back().operands(), isFlat));
  Stackifier(fn, target.description).run();
  for (const auto& [block, count] : results)
    for (std::ptrdiff_t at = 0; at < count; ++at)
      fn.appendOperands(fn.blocks[block].instrs.back(),
                        {Operand::implicitUse(at == 0 ? reg::ST0 : reg::ST1)});
}

} // namespace mcr::x86
