// The cheapest way to part sources from sinks in a directed graph.
#pragma once

#include <cstdint>
#include <vector>

namespace mcr {

/// Keeps its storage across `reset`, as callers solve many small graphs.
class MinCut {
public:
  using Node = std::uint32_t;
  static constexpr Node kSource = 0, kSink = 1;
  static constexpr float kUncuttable = 1e30F;

  /// Leaves the source, the sink and `extra` more nodes, numbered from 2.
  void reset(std::uint32_t extra = 0);
  Node addNode() {
    vertices_.emplace_back();
    return vertices_.size() - 1;
  }
  /// `cost` is paid if `from` ends on the source's side and `to` on the sink's; `reverseCost` if the
  /// opposite.
  void addEdge(Node from, Node to, float cost, float reverseCost = 0) {
    if (from == to)
      return;
    if (from > kSink && to > kSink) {
      addArcs(from, to, cost, reverseCost);
      return;
    }
    addTerminal(from, to, cost);
    addTerminal(to, from, reverseCost);
  }
  /// Of the cheapest cuts, finds the one nearest the sink, and returns its cost: `kUncuttable` if there is
  /// none. Work is capped in proportion to the graph; past the cap the cut avoids uncuttable edges but may
  /// not be the cheapest.
  float solve();
  bool onSourceSide(Node node) const { return vertices_[node].rank == kUnranked; }

private:
  static constexpr std::uint32_t kNoArc = 0xffffffff, kUnranked = 0xffffffff;

  /// Edges to and from the terminals, which are most, need no arcs.
  struct Vertex {
    float excess = 0, drain = 0;
    std::uint32_t firstArc = kNoArc;
    std::uint32_t rank = kUnranked; ///< Its place in `order_`.
  };
  /// Its twin is the one whose index differs in the lowest bit.
  struct Arc {
    Node to;
    std::uint32_t next;
    float room;
    float dust; ///< Less room than this is rounding error.
  };

  void addTerminal(Node from, Node to, float cost) {
    if (from == kSource && to != kSource)
      vertices_[to].excess += cost;
    else if (to == kSink && from != kSink)
      vertices_[from].drain += cost;
  }
  void addArcs(Node from, Node to, float cost, float reverseCost);
  void drain(Vertex& vertex);
  bool rankFromSink();
  void pushTowardSink();
  bool retreatFromFloods();

  std::vector<Vertex> vertices_;
  std::vector<Arc> arcs_;
  /// The nodes that can still reach the sink, nearest first.
  std::vector<Node> order_;
  float total_ = 0;
};

} // namespace mcr
