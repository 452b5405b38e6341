// The places at which more values are live than there are registers for.
#pragma once

#include "passes/spill/Problem.h"

#include <algorithm>

namespace mcr::spill {

/// How many cells a value, or a callee-saved register's incoming value, takes from each pool. A pool is the
/// cells of one class; values of that class and of the classes inside it draw from it.
using Footprint = const std::uint8_t*;

struct PointRange {
  bool empty() const { return first >= end; }
  std::uint32_t first = 0, end = 0;
};

/// A point is a position and a pool that is overdrawn there while everything is in registers.
class Pressure {
public:
  /// The `closed` registers count as taken until they are released.
  Pressure(const Problem& problem, std::span<const Candidate> closed);

  bool empty() const { return points_.empty(); }
  Footprint footprint(VReg value) const {
    return row(&problem_.classOf(value) - problem_.registers.classes().data());
  }
  Footprint footprintOfClosed(std::size_t which) const {
    return row(problem_.registers.classes().size() + which);
  }
  /// Whether releasing the closed register could relieve a point, once those before it are released.
  bool couldNeedClosed(std::size_t which) const;

  PointRange between(Position first, Position last) const {
    return {firstPoint_[first], firstPoint_[last + 1]};
  }
  PointRange in(BlockId block) const { return between(problem_.entryOf(block), problem_.exitOf(block)); }
  int excess(std::uint32_t point) const { return points_[point].excess; }
  std::uint32_t poolOf(std::uint32_t point) const { return points_[point].pool; }
  std::size_t pointCount() const { return points_.size(); }
  std::size_t pools() const { return pools_.size(); }
  int worstExcess(PointRange range) const;

  /// By how much releasing the footprint over the range would reduce the excess.
  int relief(PointRange range, Footprint footprint) const {
    int total = 0;
    for (std::uint32_t at = range.first; at < range.end; ++at)
      total += std::clamp<int>(points_[at].excess, 0, footprint[points_[at].pool]);
    return total;
  }
  bool hasRoom(PointRange range, Footprint footprint) const {
    for (std::uint32_t at = range.first; at < range.end; ++at)
      if (const int cells = footprint[points_[at].pool]; cells != 0 && points_[at].excess + cells > 0)
        return false;
    return true;
  }
  /// Takes the footprint's cells over the range, or with a negative `times` releases them.
  void draw(PointRange range, Footprint footprint, int times) {
    for (std::uint32_t at = range.first; at < range.end; ++at)
      points_[at].excess += times * footprint[points_[at].pool];
  }
  void release(std::uint32_t point, int cells) { points_[point].excess -= cells; }

private:
  struct Point {
    std::int32_t excess;
    std::uint32_t pool;
  };

  Footprint row(std::size_t which) const { return footprints_.data() + (which * pools_.size()); }
  void findPoints(const Cells& closed);

  const Problem& problem_;
  std::vector<Cells> pools_;
  std::vector<std::uint8_t> footprints_;
  std::vector<std::int32_t> peaks_;
  std::vector<Point> points_;
  std::vector<std::uint32_t> firstPoint_;
};

} // namespace mcr::spill
