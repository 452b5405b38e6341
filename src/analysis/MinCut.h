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
  /// Which of several equally cheap cuts to take.
  enum class Tie : std::uint8_t { NearSource, NearSink };

  /// Leaves the source, the sink and `extra` more nodes, numbered from 2.
  void reset(std::uint32_t extra = 0);
  Node addNode();
  /// `cost` is paid if `from` ends on the source's side and `to` on the sink's; `reverseCost` if the
  /// opposite.
  void addEdge(Node from, Node to, float cost, float reverseCost = 0);
  /// The cut's cost, which is at least `kUncuttable` if there is none. Work is capped in proportion to the
  /// graph; past the cap the cut avoids uncuttable edges but may not be the cheapest.
  float solve(Tie tie);
  bool onSourceSide(Node node) const { return sourceSide_[node] != 0; }

private:
  struct Arc {
    bool isOpen() const;

    Node to;
    std::uint32_t next;
    float room, scale;
  };
  struct Visit {
    Node node;
    float offered, pushed;
  };

  float pushFlow();
  void send(std::uint32_t arc, float amount);
  void markSides(Tie tie, bool onlyUncuttable);

  std::vector<Arc> arcs_;
  std::vector<std::uint32_t> firstArc_, nextArc_;
  std::vector<Visit> path_;
  std::vector<Node> work_;
  std::vector<std::uint8_t> sourceSide_, onPath_;
  std::int64_t budget_ = 0;
  float direct_ = 0;
};

} // namespace mcr
