#include "analysis/FlowGraph.h"

#include "analysis/Buckets.h"

#include <algorithm>
#include <cmath>

namespace mcr {
namespace {

constexpr std::uint32_t kUnvisited = 0xffffffff;
constexpr double kMostTrips = 4096;
constexpr double kRarest = 1e-9, kHottest = 1e12;

} // namespace

struct FlowGraph::Search {
  bool descendsFrom(BlockId block, BlockId ancestor) const {
    return entered[block] >= entered[ancestor] && entered[block] < left[ancestor];
  }

  std::vector<BlockId> preorder, postorder;
  IdVector<BlockId, std::uint32_t> entered, left;
};

FlowGraph::FlowGraph(const Function& fn) : nodes_(fn.blocks.size()) {
  if (fn.layout.empty())
    return;
  linkEdges(fn);
  const Search search = searchDepthFirst(fn.entry());
  findLoops(search);
  orderBlocks(fn, search);
  estimateFrequencies();
}

// Until frequencies are estimated, an edge's holds its probability.
void FlowGraph::linkEdges(const Function& fn) {
  IdVector<BlockId, std::uint32_t> latestInto(fn.blocks.size(), kUnvisited);
  edges_.reserve(2 * fn.layout.size());
  for (const BlockId from : fn.layout) {
    const std::span<const Successor> successors = fn.blocks[from].successors;
    const auto first = static_cast<std::uint32_t>(edges_.size());
    float total = 0;
    for (const Successor& successor : successors) {
      const std::size_t share = successor.probability == Successor::kUnknown
                                    ? Successor::kCertain / successors.size()
                                    : std::max(successor.probability, 1U);
      const auto weight = static_cast<float>(share);
      total += weight;
      std::uint32_t& latest = latestInto[successor.block];
      if (latest != kUnvisited && latest >= first) {
        edges_[EdgeId{latest}].frequency += weight;
        continue;
      }
      latest = index(edges_.add({from, successor.block, weight}));
      ++nodes_[successor.block].numIn;
    }
    nodes_[from].firstOut = first;
    nodes_[from].numOut = edges_.size() - first;
    for (std::uint32_t edge = first; edge < edges_.size(); ++edge)
      edges_[EdgeId{edge}].frequency /= total;
  }

  ends_.resize(2 * edges_.size());
  auto next = static_cast<std::uint32_t>(edges_.size());
  for (Node& node : nodes_) {
    node.firstIn = next;
    next += std::exchange(node.numIn, 0);
  }
  for (const EdgeId edge : edges_.ids()) {
    ends_[index(edge)] = edge;
    Node& to = nodes_[edges_[edge].to];
    ends_[to.firstIn + to.numIn++] = edge;
  }
  // The search takes the likeliest successor last, which puts it first in reverse postorder.
  for (const Node& node : nodes_)
    if (node.numOut > 1)
      std::sort(&ends_[node.firstOut], &ends_[node.firstOut] + node.numOut, [&](EdgeId a, EdgeId b) {
        return std::pair(edges_[a].frequency, a) < std::pair(edges_[b].frequency, b);
      });
}

FlowGraph::Search FlowGraph::searchDepthFirst(BlockId entry) const {
  Search search;
  search.entered.assign(nodes_.size(), kUnvisited);
  search.left.assign(nodes_.size(), 0);
  search.preorder.reserve(nodes_.size());
  search.postorder.reserve(nodes_.size());
  std::vector<std::pair<BlockId, std::uint32_t>> path;
  const auto enter = [&](BlockId block) {
    search.entered[block] = search.preorder.size();
    search.preorder.push_back(block);
    path.emplace_back(block, 0);
  };
  enter(entry);
  while (!path.empty()) {
    auto& [block, taken] = path.back();
    if (taken < out(block).size()) {
      const BlockId next = edges_[out(block)[taken++]].to;
      if (search.entered[next] == kUnvisited)
        enter(next);
      continue;
    }
    search.left[block] = search.preorder.size();
    search.postorder.push_back(block);
    path.pop_back();
  }
  return search;
}

// A block heads a loop if one of its descendants in the search leads back to it. Headers are taken innermost
// first, and each finished loop collapses into its header, so every edge is followed about once. An edge that
// enters a loop by the side is handed on as an edge into the header.
void FlowGraph::findLoops(const Search& search) {
  IdVector<BlockId, BlockId> collapsedInto(nodes_.size(), BlockId::None);
  const auto representative = [&](BlockId block) {
    BlockId root = block;
    while (collapsedInto[root] != BlockId::None)
      root = collapsedInto[root];
    while (block != root)
      block = std::exchange(collapsedInto[block], root);
    return root;
  };
  IdVector<LoopId, std::vector<BlockId>> sideEntries;
  std::vector<BlockId> work;
  for (auto at = search.preorder.rbegin(); at != search.preorder.rend(); ++at) {
    const BlockId header = *at;
    for (const EdgeId edge : in(header))
      if (search.descendsFrom(edges_[edge].from, header))
        work.push_back(edges_[edge].from);
    if (work.empty())
      continue;
    const LoopId loop = loops_.add({header, LoopId::None, 0});
    sideEntries.emplace_back();
    nodes_[header].loop = loop;
    while (!work.empty()) {
      const BlockId block = representative(work.back());
      work.pop_back();
      if (block == header || search.entered[block] == kUnvisited)
        continue;
      if (!search.descendsFrom(block, header)) {
        sideEntries[loop].push_back(block);
        continue;
      }
      collapsedInto[block] = header;
      for (const EdgeId edge : in(block))
        work.push_back(edges_[edge].from);
      if (const LoopId inner = nodes_[block].loop; inner != LoopId::None) {
        loops_[inner].parent = loop;
        const std::vector<BlockId> entries = std::move(sideEntries[inner]);
        work.insert(work.end(), entries.begin(), entries.end());
      } else {
        nodes_[block].loop = loop;
      }
    }
  }

  const auto outermostFirst = [&](LoopId& loop) {
    if (loop != LoopId::None)
      loop = static_cast<LoopId>(loops_.size() - 1 - index(loop));
  };
  std::ranges::reverse(loops_);
  for (Node& node : nodes_)
    outermostFirst(node.loop);
  for (Loop& loop : loops_) {
    outermostFirst(loop.parent);
    loop.depth = loop.parent == LoopId::None ? 1 : loops_[loop.parent].depth + 1;
  }
}

// A loop takes all the room that it needs when reverse postorder reaches its header.
void FlowGraph::orderBlocks(const Function& fn, const Search& search) {
  IdVector<LoopId, std::uint32_t> sizes(loops_.size());
  for (const BlockId block : search.preorder)
    if (loopOf(block) != LoopId::None)
      ++sizes[loopOf(block)];
  for (std::size_t at = loops_.size(); at-- > 0;)
    if (const auto loop = static_cast<LoopId>(at); loops_[loop].parent != LoopId::None)
      sizes[loops_[loop].parent] += sizes[loop];

  const auto nextFree = [&](LoopId loop) -> std::uint32_t& {
    return loop == LoopId::None ? reachable_ : loops_[loop].end;
  };
  order_.resize(search.postorder.size());
  for (auto at = search.postorder.rbegin(); at != search.postorder.rend(); ++at) {
    const LoopId loop = loopOf(*at);
    if (loop != LoopId::None && loops_[loop].header == *at) {
      std::uint32_t& outside = nextFree(loops_[loop].parent);
      loops_[loop].first = loops_[loop].end = outside;
      outside += sizes[loop];
    }
    nodes_[*at].position = nextFree(loop)++;
    order_[position(*at)] = *at;
  }
  for (Node& node : nodes_)
    if (search.entered[static_cast<BlockId>(&node - nodes_.data())] == kUnvisited)
      node.position = kUnvisited;
  for (const BlockId block : fn.layout) {
    if (search.entered[block] == kUnvisited) {
      nodes_[block].position = order_.size();
      order_.push_back(block);
    }
  }
}

/// The header of the outermost loop that the edge enters, or else its own target.
BlockId FlowGraph::effectiveTarget(const Edge& edge) const {
  BlockId target = edge.to;
  for (LoopId loop = loopOf(edge.to); loop != LoopId::None && !contains(loop, edge.from);
       loop = loops_[loop].parent)
    target = loops_[loop].header;
  return target;
}

// Where LLVM knows nothing it takes a loop to run 32 times. Most run fewer, and with that guess too much is
// spilled around them.
void FlowGraph::temperLoopGuesses() {
  constexpr float kGuessedExit = 1.F / 32, kUsualExit = 1.F / 9;
  for (const BlockId block : order_) {
    const LoopId loop = loopOf(block);
    if (loop == LoopId::None)
      continue;
    float exits = 0;
    for (const EdgeId edge : out(block))
      exits += contains(loop, edges_[edge].to) ? 0 : edges_[edge].frequency;
    if (std::abs(exits - kGuessedExit) > kGuessedExit / 100)
      continue;
    for (const EdgeId edge : out(block))
      edges_[edge].frequency *=
          contains(loop, edges_[edge].to) ? (1 - kUsualExit) / (1 - exits) : kUsualExit / exits;
  }
}

// One sweep gives each block its frequency per run of its innermost loop's header. The share that comes back
// to a header gives the loop's trip count, and a second sweep multiplies these out.
void FlowGraph::estimateFrequencies() {
  temperLoopGuesses();
  std::vector<std::pair<BlockId, EdgeId>> arrivals;
  arrivals.reserve(edges_.size());
  for (const EdgeId edge : edges_.ids())
    if (isReachable(edges_[edge].from))
      arrivals.emplace_back(effectiveTarget(edges_[edge]), edge);
  const Buckets<BlockId, EdgeId> into(nodes_.size(), arrivals);

  IdVector<BlockId, double> local(nodes_.size());
  IdVector<LoopId, double> headerRuns(loops_.size());
  const auto inflow = [&](BlockId block, LoopId within, bool backward) {
    double total = 0;
    for (const EdgeId id : into[block]) {
      const Edge& edge = edges_[id];
      if ((position(edge.from) >= position(block)) != backward)
        continue;
      double flow = local[edge.from] * edge.frequency;
      for (LoopId left = loopOf(edge.from); left != within && left != LoopId::None;
           left = loops_[left].parent)
        flow = std::min(flow * headerRuns[left], kHottest);
      total += flow;
    }
    return total;
  };
  for (std::uint32_t at = 0; at < reachable_; ++at) {
    const BlockId block = order_[at];
    LoopId loop = loopOf(block);
    if (loop != LoopId::None && loops_[loop].header == block) {
      headerRuns[loop] = at == 0 ? 1 : inflow(block, loops_[loop].parent, false);
      loops_[loop].entries = static_cast<float>(headerRuns[loop]);
      local[block] = 1;
    } else {
      local[block] = at == 0 ? 1 : inflow(block, loop, false);
    }
    for (; loop != LoopId::None && loops_[loop].end == at + 1; loop = loops_[loop].parent)
      headerRuns[loop] /= std::max(1 - inflow(loops_[loop].header, loop, true), 1 / kMostTrips);
  }

  for (const LoopId loop : loops_.ids()) {
    const double outer = loops_[loop].parent == LoopId::None ? 1 : headerRuns[loops_[loop].parent];
    loops_[loop].entries = static_cast<float>(std::min(loops_[loop].entries * outer, kHottest));
    headerRuns[loop] = std::min(headerRuns[loop] * outer, kHottest);
  }
  for (const BlockId block : order_) {
    const double runs = local[block] * (loopOf(block) == LoopId::None ? 1 : headerRuns[loopOf(block)]);
    nodes_[block].frequency = static_cast<float>(std::clamp(runs, kRarest, kHottest));
  }
  for (Edge& edge : edges_)
    edge.frequency *= frequency(edge.from);
}

} // namespace mcr
