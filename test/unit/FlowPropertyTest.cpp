// FlowGraph and ValueLiveness on seeded random functions, against slow and obvious references.
#include "analysis/ValueLiveness.h"
#include "utils/generate/Random.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace mcr {
namespace {

using generate::Random;
using Blocks = std::set<BlockId>;

constexpr std::uint64_t kSeeds = 2000;

/// Any edges at all: loops on the entry, repeated successors, unreachable blocks and dead ends.
Function randomFlow(Random& random) {
  Function fn;
  const std::size_t count = 1 + random.below(14);
  for (std::size_t at = 0; at < count; ++at)
    fn.layout.push_back(fn.addBlock());
  for (Block& block : fn.blocks)
    for (std::size_t edges = random.below(4); edges > 0; --edges)
      block.successors.push_back({random.oneOf(fn.layout), static_cast<std::uint32_t>(1 + random.below(8))});
  random.shuffle(fn.layout);
  return fn;
}

/// What one or more edges lead to from `from`, without leaving `within`.
Blocks reached(const Function& fn, BlockId from, const Blocks& within) {
  Blocks seen;
  for (std::vector<BlockId> work{from}; !work.empty();) {
    const BlockId block = work.back();
    work.pop_back();
    for (const Successor& successor : fn.blocks[block].successors)
      if (within.contains(successor.block) && seen.insert(successor.block).second)
        work.push_back(successor.block);
  }
  return seen;
}

Blocks reachable(const Function& fn, BlockId avoiding = BlockId::None) {
  Blocks all(fn.layout.begin(), fn.layout.end());
  all.erase(avoiding);
  if (avoiding == fn.entry())
    return {};
  Blocks seen = reached(fn, fn.entry(), all);
  seen.insert(fn.entry());
  return seen;
}

/// The strongly connected components that have a cycle.
std::set<Blocks> cyclesAmong(const Function& fn, const Blocks& within) {
  std::set<Blocks> cycles;
  for (const BlockId block : within) {
    Blocks component;
    for (const BlockId other : reached(fn, block, within))
      if (reached(fn, other, within).contains(block))
        component.insert(other);
    if (!component.empty())
      cycles.insert(component);
  }
  return cycles;
}

Blocks blocksOf(const FlowGraph& flow, const Loop& loop) {
  return {flow.order().begin() + loop.first, flow.order().begin() + loop.end};
}

std::set<Blocks> loopsInside(const FlowGraph& flow, LoopId parent) {
  std::set<Blocks> children;
  for (const Loop& loop : flow.loops())
    if (loop.parent == parent)
      children.insert(blocksOf(flow, loop));
  return children;
}

/// Whether each loop's header dominates it.
bool isReducible(const Function& fn, const FlowGraph& flow) {
  for (const Loop& loop : flow.loops())
    for (const BlockId block : reachable(fn, loop.header))
      if (blocksOf(flow, loop).contains(block))
        return false;
  return true;
}

/// The expected runs of each block, by following the probabilities step by step. None if too much is still
/// circling at the end.
std::optional<IdVector<BlockId, double>> expectedRuns(const Function& fn) {
  IdVector<BlockId, double> runs(fn.blocks.size()), now(fn.blocks.size());
  now[fn.entry()] = 1;
  for (int step = 0; step < 400; ++step) {
    IdVector<BlockId, double> next(fn.blocks.size());
    for (const BlockId block : fn.layout) {
      runs[block] += now[block];
      double total = 0;
      for (const Successor& successor : fn.blocks[block].successors)
        total += successor.probability;
      for (const Successor& successor : fn.blocks[block].successors)
        next[successor.block] += now[block] * successor.probability / total;
    }
    now = next;
  }
  return std::ranges::max(now) < 1e-9 ? std::optional(runs) : std::nullopt;
}

TEST(FlowProperty, OrderHasReachableBlocksFirstAndAfterTheirDominators) {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Function fn = randomFlow(random);
    const FlowGraph flow(fn);
    ASSERT_TRUE(std::ranges::is_permutation(flow.order(), fn.layout));
    const Blocks live = reachable(fn);
    for (const BlockId block : fn.layout) {
      ASSERT_EQ(flow.order()[flow.position(block)], block);
      ASSERT_EQ(flow.isReachable(block), live.contains(block));
      ASSERT_EQ(flow.position(block) < live.size(), live.contains(block));
      const Blocks undominated = reachable(fn, block);
      for (const BlockId other : live)
        ASSERT_TRUE(undominated.contains(other) || flow.position(block) <= flow.position(other));
    }
  }
}

TEST(FlowProperty, EdgesAreTheDistinctSuccessors) {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Function fn = randomFlow(random);
    const FlowGraph flow(fn);
    std::set<std::pair<BlockId, BlockId>> expected;
    std::vector<std::pair<BlockId, BlockId>> leaving, arriving;
    for (const BlockId block : fn.layout) {
      for (const Successor& successor : fn.blocks[block].successors)
        expected.emplace(block, successor.block);
      for (const EdgeId edge : flow.out(block))
        leaving.emplace_back(block, flow[edge].to);
      for (const EdgeId edge : flow.in(block))
        arriving.emplace_back(flow[edge].from, block);
    }
    ASSERT_TRUE(std::ranges::is_permutation(leaving, expected));
    ASSERT_TRUE(std::ranges::is_permutation(arriving, expected));
  }
}

TEST(FlowProperty, LoopsAreTheCyclesThatRemainWithoutTheOuterHeader) {
  std::size_t irreducible = 0, nested = 0;
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Function fn = randomFlow(random);
    const FlowGraph flow(fn);
    ASSERT_EQ(loopsInside(flow, LoopId::None), cyclesAmong(fn, reachable(fn)));
    IdVector<BlockId, std::uint32_t> depths(fn.blocks.size());
    for (const LoopId id : flow.loops().ids()) {
      const Loop& loop = flow.loops()[id];
      ASSERT_EQ(flow.order()[loop.first], loop.header);
      Blocks body = blocksOf(flow, loop);
      for (const BlockId block : body)
        ++depths[block];
      body.erase(loop.header);
      ASSERT_EQ(loopsInside(flow, id), cyclesAmong(fn, body));
      nested += loop.depth > 2 ? 1 : 0;
    }
    for (const BlockId block : fn.layout)
      ASSERT_EQ(flow.loopDepth(block), depths[block]);
    irreducible += isReducible(fn, flow) ? 0 : 1;
  }
  EXPECT_GT(irreducible, 50U);
  EXPECT_GT(nested, 50U);
}

TEST(FlowProperty, FrequenciesAreExactForReducibleFlowAndPositiveForAll) {
  std::size_t withLoops = 0;
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Function fn = randomFlow(random);
    const FlowGraph flow(fn);
    for (const BlockId block : fn.layout)
      ASSERT_TRUE(flow.frequency(block) > 0 && std::isfinite(flow.frequency(block)));
    const auto runs = isReducible(fn, flow) ? expectedRuns(fn) : std::nullopt;
    if (!runs)
      continue;
    withLoops += flow.loops().empty() ? 0 : 1;
    for (const BlockId block : fn.layout)
      ASSERT_NEAR(flow.frequency(block), (*runs)[block], 1e-3 * (1 + (*runs)[block]));
  }
  EXPECT_GT(withLoops, 200U);
}

void addRandomCode(Function& fn, Random& random) {
  constexpr RegFlags kFlags[] = {
      0, 0, RegFlag::Def, RegFlag::Def, RegFlag::Undef, RegFlag::Def | RegFlag::Undef};
  // Some have more than the 64 values that are followed at once.
  const bool isLarge = random.percent(1);
  for (int count = 0; count < (isLarge ? 150 : 6); ++count)
    fn.addVReg(RegClassId{});
  for (Block& block : fn.blocks) {
    for (std::size_t count = random.below(isLarge ? 120 : 4); count > 0; --count) {
      std::vector<Operand> operands(random.below(3));
      for (Operand& operand : operands) {
        operand.flags = random.oneOf(kFlags);
        const auto value = static_cast<VReg>(random.below(fn.vregs.size()));
        operand.setReg(value, random.percent(25) ? SubRegIdx{1} : SubRegIdx::None);
      }
      block.instrs.push_back(fn.makeInstr(op::KILL, operands, Location::unknown()));
    }
  }
}

/// Whether some path from the start of the block reads the value before it writes it.
bool isLiveIn(const Function& fn, BlockId block, VReg value, Blocks& visited) {
  if (!visited.insert(block).second)
    return false;
  for (const Instr& instr : fn.blocks[block].instrs) {
    bool reads = false, writes = false;
    for (const Operand& operand : instr.operands()) {
      const bool passesLanesOn = operand.isDef() && operand.sub() != SubRegIdx::None;
      reads |= operand.virt() == value && !operand.isUndef() && (!operand.isDef() || passesLanesOn);
      writes |= operand.virt() == value && operand.isDef();
    }
    if (reads || writes)
      return reads;
  }
  return std::ranges::any_of(fn.blocks[block].successors,
                             [&](const Successor& next) { return isLiveIn(fn, next.block, value, visited); });
}

TEST(LivenessProperty, ValuesAreLiveJustWhereAPathReadsThem) {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Function fn = randomFlow(random);
    addRandomCode(fn, random);
    const ValueLiveness liveness(fn, FlowGraph(fn));
    const auto isLive = [&](BlockId block, VReg value) {
      Blocks visited;
      return isLiveIn(fn, block, value, visited);
    };
    for (const BlockId block : fn.layout) {
      std::vector<VReg> in, out;
      for (const VReg value : fn.vregs.ids()) {
        if (isLive(block, value))
          in.push_back(value);
        if (std::ranges::any_of(fn.blocks[block].successors,
                                [&](const Successor& next) { return isLive(next.block, value); }))
          out.push_back(value);
      }
      ASSERT_TRUE(std::ranges::equal(liveness.liveIn(block), in));
      ASSERT_TRUE(std::ranges::equal(liveness.liveOut(block), out));
      for (std::uint32_t at = 0; at < in.size(); ++at)
        ASSERT_EQ(liveness.liveInIndex(block, in[at]), liveness.liveInIndex(block) + at);
    }
  }
}

} // namespace
} // namespace mcr
