#include "analysis/ValueLiveness.h"

namespace mcr {

// Each value is followed backward from the blocks that read it before writing it, until blocks that write it.
ValueLiveness::ValueLiveness(const Function& fn, const FlowGraph& flow) {
  struct Seen {
    BlockId read = BlockId::None, written = BlockId::None;
    const Instr* firstWriter = nullptr; ///< The start of its bundle, in the block `written`.
  };
  IdVector<VReg, Seen> seen(fn.vregs.size());
  std::vector<std::pair<VReg, BlockId>> reads, writes;
  writes.reserve(fn.vregs.size());
  for (const BlockId block : flow.order()) {
    const Instr* bundle = nullptr;
    for (const Instr& instr : fn.blocks[block].instrs) {
      bundle = instr.has(InstrFlag::Bundled) ? bundle : &instr;
      for (const Operand& operand : instr.operands()) {
        if (!operand.isVirtual())
          continue;
        Seen& value = seen[operand.virt()];
        if ((value.written != block || value.firstWriter == bundle) && operand.readsReg() &&
            std::exchange(value.read, block) != block)
          reads.emplace_back(operand.virt(), block);
        if (operand.isDef() && std::exchange(value.written, block) != block) {
          value.firstWriter = bundle;
          writes.emplace_back(operand.virt(), block);
        }
      }
    }
  }
  const Buckets<VReg, BlockId> readers(fn.vregs.size(), reads), writers(fn.vregs.size(), writes);

  struct Marks {
    VReg in = VReg::None, out = VReg::None, written = VReg::None;
  };
  IdVector<BlockId, Marks> marks(fn.blocks.size());
  std::vector<std::pair<BlockId, VReg>> ins, outs;
  for (const VReg value : fn.vregs.ids()) {
    if (readers[value].empty())
      continue;
    for (const BlockId block : writers[value])
      marks[block].written = value;
    std::size_t next = ins.size();
    for (const BlockId block : readers[value]) {
      marks[block].in = value;
      ins.emplace_back(block, value);
    }
    for (; next < ins.size(); ++next) {
      for (const EdgeId edge : flow.in(ins[next].first)) {
        const BlockId from = flow[edge].from;
        if (std::exchange(marks[from].out, value) == value)
          continue;
        outs.emplace_back(from, value);
        if (marks[from].written != value && std::exchange(marks[from].in, value) != value)
          ins.emplace_back(from, value);
      }
    }
  }
  in_ = {fn.blocks.size(), ins};
  out_ = {fn.blocks.size(), outs};
}

} // namespace mcr
