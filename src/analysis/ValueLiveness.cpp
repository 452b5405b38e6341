// Values are followed backward from the blocks that read them before writing them, until blocks that write
// them. They travel 64 at a time, as the bits of a word.
#include "analysis/ValueLiveness.h"

namespace mcr {
namespace {

using ValueBits = std::uint64_t;
constexpr std::uint32_t kGroupSize = 64;

struct BlockAccess {
  BlockId block;
  VReg value;
};

struct BlockAccesses {
  std::vector<BlockAccess> reads, writes;
};

BlockAccesses findAccesses(const Function& fn, const FlowGraph& flow) {
  // Bundles are numbered from 1, so that a number tells both the block and the place in it.
  struct Seen {
    std::uint32_t read = 0, firstWritten = 0;
  };
  IdVector<VReg, Seen> seen(fn.vregs.size());
  BlockAccesses found;
  found.reads.reserve(fn.vregs.size());
  found.writes.reserve(2 * fn.vregs.size());
  std::uint32_t bundle = 0;
  for (const BlockId block : flow.order()) {
    const std::uint32_t earlier = bundle++;
    for (const Instr& instr : fn.blocks[block].instrs) {
      bundle += instr.has(InstrFlag::Bundled) ? 0 : 1;
      for (const Operand& operand : instr.operands()) {
        if (!operand.isVirtual())
          continue;
        Seen& value = seen[operand.virt()];
        if (value.firstWritten > earlier && value.firstWritten != bundle)
          continue;
        if (operand.readsReg() && std::exchange(value.read, bundle) <= earlier)
          found.reads.push_back({block, operand.virt()});
        if (operand.isDef() && std::exchange(value.firstWritten, bundle) <= earlier)
          found.writes.push_back({block, operand.virt()});
      }
    }
  }
  return found;
}

/// The members of one group that are live at the ends of one block.
struct LiveGroup {
  ValueBits in, out;
  std::uint32_t group;
};

class GroupFollower {
public:
  GroupFollower(const Function& fn, const FlowGraph& flow) : flow_(flow), states_(fn.blocks.size()) {
    const BlockAccesses accesses = findAccesses(fn, flow);
    constexpr std::uint32_t kLocal = 0xffffffff;
    IdVector<VReg, std::uint32_t> ranks(fn.vregs.size(), kLocal);
    for (const BlockAccess& read : accesses.reads)
      ranks[read.value] = 0;
    for (const VReg value : ranks.ids()) {
      if (ranks[value] != kLocal) {
        ranks[value] = values.size();
        values.push_back(value);
      }
    }
    std::vector<std::pair<std::uint32_t, Seed>> listed;
    listed.reserve(accesses.reads.size() + accesses.writes.size());
    for (const bool writes : {true, false})
      for (const BlockAccess& access : writes ? accesses.writes : accesses.reads)
        if (const std::uint32_t rank = ranks[access.value]; rank != kLocal)
          listed.emplace_back(rank / kGroupSize,
                              Seed{access.block, static_cast<std::uint8_t>(rank % kGroupSize), writes});
    const std::size_t groups = (values.size() + kGroupSize - 1) / kGroupSize;
    const Buckets<std::uint32_t, Seed> seeds(groups, listed);
    found.reserve(fn.blocks.size());
    for (std::uint32_t group = 0; group < groups; ++group)
      follow(group, seeds[group]);
  }

  /// Those that are live between blocks, in ascending order.
  std::vector<VReg> values;
  std::vector<std::pair<BlockId, LiveGroup>> found;

private:
  struct Seed {
    BlockId block;
    std::uint8_t bit;
    bool writes;
  };
  struct State {
    ValueBits in = 0, out = 0, written = 0, unannounced = 0;
  };

  void enter(BlockId block, ValueBits bits) {
    State& state = states_[block];
    if (bits != 0 && state.unannounced == 0)
      work_.push_back(block);
    state.in |= bits;
    state.unannounced |= bits;
  }

  State& touch(BlockId block) {
    State& state = states_[block];
    if ((state.in | state.out | state.written) == 0)
      touched_.push_back(block);
    return state;
  }

  void follow(std::uint32_t group, std::span<const Seed> seeds) {
    for (const Seed& seed : seeds) {
      State& state = touch(seed.block);
      if (seed.writes)
        state.written |= ValueBits{1} << seed.bit;
      else
        enter(seed.block, ValueBits{1} << seed.bit);
    }
    while (!work_.empty()) {
      const BlockId block = work_.back();
      work_.pop_back();
      const ValueBits news = std::exchange(states_[block].unannounced, 0);
      for (const EdgeId edge : flow_.in(block)) {
        State& from = touch(flow_[edge].from);
        from.out |= news;
        enter(flow_[edge].from, news & ~(from.written | from.in));
      }
    }
    for (const BlockId block : touched_) {
      found.emplace_back(block, LiveGroup{states_[block].in, states_[block].out, group});
      states_[block] = {};
    }
    touched_.clear();
  }

  const FlowGraph& flow_;
  IdVector<BlockId, State> states_;
  std::vector<BlockId> work_, touched_;
};

Buckets<BlockId, VReg> listValues(const Buckets<BlockId, LiveGroup>& groups, std::size_t blocks,
                                  std::span<const VReg> values, ValueBits LiveGroup::* end) {
  std::size_t count = 0;
  for (const LiveGroup& live : groups.all())
    count += countBits(live.*end);
  std::vector<VReg> items(count);
  std::vector<std::uint32_t> starts(blocks + 1);
  VReg* next = items.data();
  for (const BlockId block : IdRange<BlockId>(blocks)) {
    for (const LiveGroup& live : groups[block])
      for (ValueBits rest = live.*end; rest != 0; rest &= rest - 1)
        *next++ = values[(live.group * kGroupSize) + std::countr_zero(rest)];
    starts[index(block) + 1] = next - items.data();
  }
  return Buckets<BlockId, VReg>::fromStarts(std::move(starts), std::move(items));
}

} // namespace

ValueLiveness::ValueLiveness(const Function& fn, const FlowGraph& flow) {
  const GroupFollower follower(fn, flow);
  const Buckets<BlockId, LiveGroup> groups(fn.blocks.size(), follower.found);
  in_ = listValues(groups, fn.blocks.size(), follower.values, &LiveGroup::in);
  out_ = listValues(groups, fn.blocks.size(), follower.values, &LiveGroup::out);
}

} // namespace mcr
