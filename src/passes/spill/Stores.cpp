// For one value, the graph runs backward from its loads to its writes. The source's side is where the slot is
// stale, and each edge that the cut crosses is a store.
#include "passes/spill/Stores.h"

#include "ir/Error.h"

#include <algorithm>

namespace mcr::spill {
namespace {

/// A store in a new block costs a jump too.
constexpr float kNewBlockFactor = 1.3F;
/// Keeps one store from becoming many that together run as often.
constexpr float kSizeCost = 1e-3F;
/// Under a policy of storing after the write, other places serve only where that is impossible.
constexpr float kLastResort = 1e15F;

} // namespace

Stores::Stores(const Problem& problem, SpillCode& code, const Boundaries& boundaries, EdgeCode& edges)
    : problem_(problem), code_(code), boundaries_(boundaries), edges_(edges),
      lastWrite_(problem.fn.vregs.size(), kNone) {
  writes_.reserve(problem.steps.size());
}

void Stores::noteWrite(BlockId block, VReg value, Write kind, Site site) {
  if (const std::uint32_t last = lastWrite_[value]; last != kNone && writes_[last].block == block)
    writes_[last].isLastInBlock = false;
  lastWrite_[value] = writes_.size();
  writes_.push_back({site, value, block, kind});
}

void Stores::postpone(BlockId block, VReg value, Site site) {
  if (const std::uint32_t last = lastWrite_[value];
      last != kNone && writes_[last].block == block && !writes_[last].isStored)
    writes_[last].site = site;
}

void Stores::noteLoad(BlockId block, VReg value) {
  if (const std::uint32_t last = lastWrite_[value]; last != kNone && writes_[last].block == block)
    writes_[last].isStored = writes_[last].kind != Write::NeedingNoStore;
  else
    demands_.push_back({value, {block, false}});
}

void Stores::place(bool cheapest) {
  cheapest_ = cheapest;
  if (!demands_.empty()) {
    const Buckets<VReg, Demand> demands(lastWrite_.size(), demands_);
    std::vector<std::pair<VReg, std::uint32_t>> relevant;
    for (std::uint32_t at = 0; at < writes_.size(); ++at)
      if (writes_[at].isLastInBlock && !demands[writes_[at].value].empty())
        relevant.emplace_back(writes_[at].value, at);
    const Buckets<VReg, std::uint32_t> writes(lastWrite_.size(), relevant);
    nodes_.resize(problem_.fn.blocks.size());
    for (const VReg value : lastWrite_.ids())
      if (!demands[value].empty())
        placeFor(value, demands[value], writes[value]);
  }
  insertIntoBlocks();
}

Stores::BlockNodes& Stores::nodes(BlockId block) {
  if (nodes_[block].value != value_)
    nodes_[block] = {.value = value_};
  return nodes_[block];
}

MinCut::Node Stores::insideNode(BlockId block, bool needsSlot) {
  if (nodes(block).inside == kNone) {
    nodes(block).inside = needsSlot ? MinCut::kSink : cut_.addNode();
    unlinked_.push_back(block);
  }
  return nodes(block).inside;
}

MinCut::Node Stores::exitNode(BlockId block, bool needsSlot) {
  BlockNodes& own = nodes(block);
  if (own.write == kNone)
    return insideNode(block, needsSlot);
  const WriteSite& write = writes_[own.write];
  if (write.isStored || write.kind == Write::NeedingNoStore)
    return MinCut::kSink;
  if (own.exit == kNone) {
    own.exit = cut_.addNode();
    offer({MinCut::kSource, own.exit, Option::Kind::AfterWrite, write.site.reg, own.write},
          problem_.flow.frequency(block), write.kind != Write::ByTerminator);
  }
  return own.exit;
}

void Stores::linkEntry(BlockId block) {
  const FlowGraph& flow = problem_.flow;
  MinCut::Node entry = nodes(block).inside;
  // With one way in, a store on that edge is the same thing.
  if (const PhysReg reg =
          flow.isJoin(block) ? registerOf(boundaries_.at(block, Boundaries::Entry), value_) : PhysReg::None;
      reg != PhysReg::None) {
    entry = cut_.addNode();
    offer({entry, nodes(block).inside, Option::Kind::AtEntry, reg, index(block)}, flow.frequency(block),
          true);
  }
  for (const EdgeId id : flow.in(block)) {
    const Edge& edge = flow[id];
    const std::uint32_t write = nodes(edge.from).write;
    const bool skipsStore =
        write != kNone && writes_[write].kind == Write::AtEarlyExit && boundaries_.leavesEarly(edge);
    const PhysReg reg = registerOf(boundaries_.leaving(edge), value_);
    const EdgeSite site = edges_.site(id);
    const bool isPossible = reg != PhysReg::None && site != EdgeSite::Nowhere;
    offer({skipsStore ? MinCut::kSource : exitNode(edge.from, entry == MinCut::kSink && !isPossible), entry,
           Option::Kind::OnEdge, reg, index(id)},
          edge.frequency * (site == EdgeSite::NewBlock ? kNewBlockFactor : 1), isPossible);
  }
}

void Stores::offer(Option option, float frequency, bool isPossible) {
  if (option.before == MinCut::kSink)
    return;
  const bool isPreferred = cheapest_ || option.kind == Option::Kind::AfterWrite;
  cut_.addEdge(option.before, option.after,
               !isPossible   ? MinCut::kUncuttable
               : isPreferred ? frequency + kSizeCost
                             : kLastResort);
  if (isPossible)
    options_.push_back(option);
}

void Stores::placeFor(VReg value, std::span<const Demand> demands, std::span<const std::uint32_t> writes) {
  // A lone write whose value leaves its block in no register has only one place for the store.
  if (WriteSite* only = writes.size() == 1 ? &writes_[writes.front()] : nullptr;
      only != nullptr && (only->kind == Write::ToRegister || only->kind == Write::OnlyForStore) &&
      !boundaries_.has(only->block, Boundaries::EarlyExit) &&
      registerOf(boundaries_.at(only->block, Boundaries::Exit), value) == PhysReg::None) {
    only->isStored = true;
    return;
  }
  value_ = value;
  cut_.reset();
  options_.clear();
  for (const std::uint32_t write : writes)
    nodes(writes_[write].block).write = write;
  for (const Demand& demand : demands)
    cut_.addEdge(demand.atExit ? exitNode(demand.block, true) : insideNode(demand.block, true), MinCut::kSink,
                 MinCut::kUncuttable);
  while (!unlinked_.empty()) {
    const BlockId block = unlinked_.back();
    unlinked_.pop_back();
    linkEntry(block);
  }
  if (cut_.solve() >= MinCut::kUncuttable)
    refuse(writes_[writes.front()].site.where,
           "a result of this branch has to go to memory, on an edge that has no room for the store");
  for (const Option& option : options_)
    if (cut_.onSourceSide(option.before) && !cut_.onSourceSide(option.after))
      take(option);
}

void Stores::take(const Option& option) {
  Function& fn = problem_.fn;
  switch (option.kind) {
  case Option::Kind::AfterWrite: writes_[option.subject].isStored = true; return;
  case Option::Kind::AtEntry: {
    const BlockId block{option.subject};
    const Site site{static_cast<std::uint32_t>(firstInsertionPoint(fn.blocks[block])), option.reg,
                    fn.blocks[block].where};
    writes_.push_back({site, value_, block, Write::ToRegister, true});
    return;
  }
  case Option::Kind::OnEdge: {
    const EdgeId edge{option.subject};
    std::vector<Instr> store;
    Emitter emit(fn, problem_.description, store,
                 Location(fn.blocks[problem_.flow[edge].to].where, TextId::None));
    code_.store(emit, value_, option.reg);
    edges_.on(edge).insert(edges_.on(edge).begin(), store.begin(), store.end());
  }
  }
}

/// Stores with only debug instructions between them must come in the order that they have without.
bool Stores::moveAheadOfDebugInstrs() {
  bool anyMoved = false;
  BlockId block = BlockId::None;
  std::uint32_t lastFrom = 0, lastTo = 0;
  for (WriteSite& write : writes_) {
    if (std::exchange(block, write.block) != write.block)
      lastFrom = lastTo = 0;
    const std::vector<Instr>& instrs = problem_.fn.blocks[block].instrs;
    std::uint32_t to = write.site.position;
    while (to > lastFrom && instrs[to - 1].isDebug() && !instrs[to - 1].has(InstrFlag::Bundled))
      --to;
    lastTo = to == lastFrom ? lastTo : to;
    lastFrom = std::exchange(write.site.position, lastTo);
    anyMoved |= lastFrom != lastTo;
  }
  return anyMoved;
}

void Stores::insertIntoBlocks() {
  std::erase_if(writes_,
                [](const WriteSite& write) { return !write.isStored && write.kind != Write::OnlyForStore; });
  const auto order = [](const WriteSite& write) {
    return std::tuple(write.block, write.site.position, write.isStored, write.value);
  };
  std::ranges::sort(writes_, {}, order);
  if (moveAheadOfDebugInstrs())
    std::ranges::sort(writes_, {}, order);
  Function& fn = problem_.fn;
  std::vector<Instr> merged;
  for (auto write = writes_.begin(); write != writes_.end();) {
    const BlockId block = write->block;
    std::vector<Instr>& instrs = fn.blocks[block].instrs;
    auto copied = instrs.begin();
    merged.clear();
    for (; write != writes_.end() && write->block == block; ++write) {
      merged.insert(merged.end(), copied, instrs.begin() + write->site.position);
      copied = instrs.begin() + write->site.position;
      if (!write->isStored) {
        merged.pop_back();
        continue;
      }
      Emitter emit(fn, problem_.description, merged, Location(write->site.where, TextId::None));
      code_.store(emit, write->value, write->site.reg);
    }
    merged.insert(merged.end(), copied, instrs.end());
    instrs.assign(merged.begin(), merged.end());
  }
}

} // namespace mcr::spill
