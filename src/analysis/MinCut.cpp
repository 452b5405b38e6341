// Finds a maximum preflow in waves. Each wave ranks the nodes that can still reach the sink, and sweeps all
// their excess toward it, farthest first. What the many sources along a chain of blocks put in thus travels
// together, where augmenting paths would walk the chain once for each. Excess that is stuck stays where it
// is: the cut does not depend on it.
#include "analysis/MinCut.h"

#include <algorithm>

namespace mcr {
namespace {

constexpr int kMostWaves = 12;
/// A search from more places than this at once would leave the cache.
constexpr std::size_t kDrainsAtOnce = 512;
constexpr float kTolerance = 1e-4F;
/// Stands in for the flow of an uncuttable edge from the source, so that it saturates no other such edge.
constexpr float kFlood = 1e21F;
constexpr float kNearlyFlood = kFlood / 2;

} // namespace

void MinCut::reset(std::uint32_t extra) {
  arcs_.clear();
  order_.clear();
  vertices_.assign(2 + extra, {});
}

void MinCut::addArcs(Node from, Node to, float cost, float reverseCost) {
  const auto finite = [](float value) { return value < kNearlyFlood ? value : 0; };
  const float dust = kTolerance * std::max(finite(cost), finite(reverseCost));
  const auto at = static_cast<std::uint32_t>(arcs_.size());
  arcs_.push_back({to, vertices_[from].firstArc, cost, dust});
  vertices_[from].firstArc = at;
  arcs_.push_back({from, vertices_[to].firstArc, reverseCost, dust});
  vertices_[to].firstArc = at + 1;
}

void MinCut::drain(Vertex& vertex) {
  const float amount = std::min(vertex.excess, vertex.drain);
  total_ += amount;
  vertex.excess -= amount;
  vertex.drain = amount < vertex.drain * (1 - kTolerance) ? vertex.drain - amount : 0;
}

/// True if a node that it reaches has excess.
bool MinCut::rankFromSink() {
  std::size_t ranked = 0;
  for (const Node node : order_) {
    vertices_[node].rank = vertices_[node].drain > 0 ? ranked : kUnranked;
    if (vertices_[node].drain > 0)
      order_[ranked++] = node;
  }
  order_.resize(ranked);
  bool anyExcess = false;
  const auto rankNeighbours = [&](std::size_t rank) {
    const Vertex& vertex = vertices_[order_[rank]];
    anyExcess |= vertex.excess > 0;
    for (std::uint32_t at = vertex.firstArc; at != kNoArc; at = arcs_[at].next) {
      const Arc &away = arcs_[at], &toward = arcs_[at ^ 1];
      if ((vertices_[away.to].rank == kUnranked) & (toward.room > toward.dust)) {
        vertices_[away.to].rank = order_.size();
        order_.push_back(away.to);
      }
    }
  };
  for (std::size_t first = 0, next = ranked; first < ranked; first += kDrainsAtOnce) {
    for (std::size_t rank = first; rank < std::min(first + kDrainsAtOnce, ranked); ++rank)
      rankNeighbours(rank);
    while (next < order_.size())
      rankNeighbours(next++);
  }
  return anyExcess;
}

void MinCut::pushTowardSink() {
  for (std::size_t rank = order_.size(); rank-- > 0;) {
    Vertex& vertex = vertices_[order_[rank]];
    if (vertex.excess <= 0)
      continue;
    if (vertex.drain > 0)
      drain(vertex);
    for (std::uint32_t at = vertex.firstArc; at != kNoArc && vertex.excess > 0; at = arcs_[at].next) {
      Arc& arc = arcs_[at];
      Vertex& next = vertices_[arc.to];
      if (next.rank >= rank || arc.room <= arc.dust)
        continue;
      const float amount = std::min(vertex.excess, arc.room);
      arc.room -= amount;
      arcs_[at ^ 1].room += amount;
      vertex.excess -= amount;
      next.excess += amount;
    }
  }
}

/// Takes from the sink's side all that an uncuttable edge ties to the source. False if that ties the sink
/// too.
bool MinCut::retreatFromFloods() {
  std::vector<Node> work;
  for (Node node = kSink + 1; node < vertices_.size(); ++node) {
    vertices_[node].rank = vertices_[node].excess < kNearlyFlood ? vertices_[node].rank : kUnranked;
    if (onSourceSide(node))
      work.push_back(node);
  }
  while (!work.empty()) {
    const Vertex& vertex = vertices_[work.back()];
    work.pop_back();
    if (vertex.drain >= kNearlyFlood)
      return false;
    for (std::uint32_t at = vertex.firstArc; at != kNoArc; at = arcs_[at].next) {
      if (arcs_[at].room >= kNearlyFlood && !onSourceSide(arcs_[at].to)) {
        vertices_[arcs_[at].to].rank = kUnranked;
        work.push_back(arcs_[at].to);
      }
    }
  }
  return true;
}

float MinCut::solve() {
  total_ = vertices_[kSink].excess;
  vertices_[kSink].rank = 0;
  for (Node node = kSink + 1; node < vertices_.size(); ++node) {
    Vertex& vertex = vertices_[node];
    vertex.excess = std::min(vertex.excess, kFlood);
    if (vertex.drain > 0) {
      drain(vertex);
      order_.push_back(node);
    }
  }
  bool isOpen = rankFromSink();
  for (int wave = 0; isOpen && wave < kMostWaves; ++wave) {
    pushTowardSink();
    isOpen = rankFromSink();
  }
  return total_ >= kNearlyFlood || (isOpen && !retreatFromFloods()) ? kUncuttable : total_;
}

} // namespace mcr
