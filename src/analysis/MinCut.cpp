// Finds a maximum flow by rounds of depth-first search. Unlike a search for shortest paths, one round serves
// all the sinks that hang off a long chain of blocks, so control-flow graphs need only a few.
#include "analysis/MinCut.h"

#include <algorithm>

namespace mcr {
namespace {

constexpr std::uint32_t kNoArc = 0xffffffff;
constexpr std::int64_t kStepsPerArc = 64;
/// Less room than this share of an edge's cost is rounding error.
constexpr float kTolerance = 1e-4F;
constexpr float kNearlyUncuttable = MinCut::kUncuttable / 2;

} // namespace

bool MinCut::Arc::isOpen() const { return room > scale * kTolerance; }

void MinCut::reset(std::uint32_t extra) {
  arcs_.clear();
  firstArc_.assign(2 + extra, kNoArc);
  direct_ = 0;
}

MinCut::Node MinCut::addNode() {
  firstArc_.push_back(kNoArc);
  return firstArc_.size() - 1;
}

void MinCut::addEdge(Node from, Node to, float cost, float reverseCost) {
  if (from == to)
    return;
  if (from <= kSink && to <= kSink) {
    direct_ += from == kSource ? cost : reverseCost;
    return;
  }
  const auto finite = [](float value) { return value < kNearlyUncuttable ? value : 0; };
  const float scale = std::max(finite(cost), finite(reverseCost));
  arcs_.push_back({to, firstArc_[from], cost, scale});
  firstArc_[from] = arcs_.size() - 1;
  arcs_.push_back({from, firstArc_[to], reverseCost, scale});
  firstArc_[to] = arcs_.size() - 1;
}

void MinCut::send(std::uint32_t arc, float amount) {
  arcs_[arc].room -= amount;
  arcs_[arc ^ 1].room += amount;
}

float MinCut::pushFlow() {
  nextArc_ = firstArc_;
  onPath_.assign(firstArc_.size(), 0);
  onPath_[kSource] = 1;
  path_.assign(1, {kSource, kUncuttable, 0});
  for (;; --budget_) {
    Visit& visit = path_.back();
    std::uint32_t& at = nextArc_[visit.node];
    const float left = visit.offered - visit.pushed;
    const bool spent = left <= visit.offered * 1e-6F;
    if (spent || at == kNoArc || budget_ < 0) {
      const float pushed = spent ? visit.offered : visit.pushed;
      onPath_[visit.node] = 0;
      path_.pop_back();
      if (path_.empty())
        return pushed;
      send(nextArc_[path_.back().node], pushed);
      path_.back().pushed += pushed;
      continue;
    }
    const Arc& arc = arcs_[at];
    const float amount = std::min(left, arc.room);
    if (!arc.isOpen() || onPath_[arc.to] != 0 || (arc.to != kSink && nextArc_[arc.to] == kNoArc)) {
      at = arc.next;
    } else if (arc.to == kSink) {
      send(at, amount);
      visit.pushed += amount;
    } else {
      onPath_[arc.to] = 1;
      path_.push_back({arc.to, amount, 0});
    }
  }
}

void MinCut::markSides(Tie tie, bool onlyUncuttable) {
  const bool forward = tie == Tie::NearSource;
  const std::uint8_t reached = forward ? 1 : 0;
  sourceSide_.assign(firstArc_.size(), 1 - reached);
  sourceSide_[kSource] = sourceSide_[kSink] = reached;
  work_.assign(1, forward ? kSource : kSink);
  while (!work_.empty()) {
    const Node node = work_.back();
    work_.pop_back();
    for (std::uint32_t at = firstArc_[node]; at != kNoArc; at = arcs_[at].next) {
      const Arc& along = arcs_[forward ? at : at ^ 1];
      const Node next = arcs_[at].to;
      if (sourceSide_[next] != reached &&
          (onlyUncuttable ? along.room >= kNearlyUncuttable : along.isOpen())) {
        sourceSide_[next] = reached;
        work_.push_back(next);
      }
    }
  }
  sourceSide_[kSource] = 1;
  sourceSide_[kSink] = 0;
}

float MinCut::solve(Tie tie) {
  budget_ = 1024 + (kStepsPerArc * static_cast<std::int64_t>(arcs_.size()));
  float total = direct_;
  for (float pushed = arcs_.empty() ? 0 : 1; pushed > 0 && budget_ >= 0 && total < kNearlyUncuttable;
       total += pushed)
    pushed = pushFlow();
  const bool impossible = total >= kNearlyUncuttable;
  markSides(tie, budget_ < 0 && !impossible);
  return impossible ? kUncuttable : total;
}

} // namespace mcr
