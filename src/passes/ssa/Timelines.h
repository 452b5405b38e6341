// The segments and writes of groups of registers, kept so that groups are cheap to compare and to unite.
#pragma once

#include "passes/ssa/Lifetimes.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace mcr::ssa {

class Timelines {
public:
  /// Turns the lanes of one group into those of another.
  using LaneMap = llvm::function_ref<LaneMask(LaneMask)>;
  using IsHarmless = llvm::function_ref<bool(CopyId)>;

  /// Each of the first `count` registers starts as a group of its own.
  Timelines(const Lifetimes& lifetimes, std::size_t count);
  void addEmptyGroup() { groups_.push_back({}); }

  /// Whether either group writes a lane that the other still needs, harmless copies aside. Once the work
  /// allowed for the function is spent, a long comparison answers yes.
  bool conflict(VReg wide, VReg narrow, LaneMap toWide, IsHarmless isHarmless);
  /// Moves all of `narrow` into `wide`. A null map keeps the lanes.
  void unite(VReg wide, VReg narrow, LaneMap toWide);

  LaneMask liveLanes(VReg group, Time time) const;
  /// How long the group's members are live, summed.
  std::uint64_t extent(VReg group) const { return groups_[group].extent; }

private:
  enum class RunId : std::uint32_t { None = 0xffffffff };
  /// Sorted stretches of the two pools. Its segments do not overlap.
  struct Run {
    std::uint32_t size() const { return numSegments + numWrites; }

    std::uint32_t firstSegment, numSegments, firstWrite, numWrites;
    RunId next = RunId::None;
  };
  struct Group {
    RunId runs = RunId::None;
    std::uint32_t size = 0;
    std::uint64_t extent = 0;
  };
  using Clash = llvm::function_ref<bool(LaneMask small, LaneMask large, CopyId)>;

  std::span<const Segment> segmentsOf(const Run& run) const {
    return std::span(segments_).subspan(run.firstSegment, run.numSegments);
  }
  std::span<const Write> writesOf(const Run& run) const {
    return std::span(writes_).subspan(run.firstWrite, run.numWrites);
  }
  LaneMask lanesAt(const Run& run, Time time) const;
  bool runsClash(const Run& small, const Run& large, Clash clash);
  Run fuse(const Run& a, const Run& b);
  void fuseSegments(std::span<const Segment> a, std::span<const Segment> b);

  IdVector<VReg, Group> groups_;
  IdVector<RunId, Run> runs_;
  std::vector<Segment> segments_, fused_;
  std::vector<Write> writes_;
  std::vector<RunId> pending_;
  std::int64_t budget_;
};

} // namespace mcr::ssa
