// A group keeps a few sorted runs, each at least twice the size of the next, like the digits of a binary
// counter. Uniting fuses runs of like size, so an entry is copied a logarithmic number of times, and
// comparing looks up the smaller group's entries in the larger one's runs.

#include "passes/ssa/Timelines.h"

#include <algorithm>

namespace mcr::ssa {
namespace {

constexpr std::int64_t kStepsPerEntry = 256;
constexpr std::int64_t kStepsAlwaysAllowed = 256;
/// Runs that differ by less are fused whatever their ratio.
constexpr std::uint32_t kSmallRun = 12;

} // namespace

Timelines::Timelines(const Lifetimes& lifetimes, std::size_t count)
    : groups_(count), segments_(lifetimes.segments.all().begin(), lifetimes.segments.all().end()),
      writes_(lifetimes.writes.all().begin(), lifetimes.writes.all().end()),
      budget_(kStepsPerEntry * std::ssize(segments_) + kStepsPerEntry * std::ssize(writes_)) {
  runs_.reserve(count);
  for (const VReg reg : groups_.ids()) {
    const Run run{lifetimes.segments.start(reg), static_cast<std::uint32_t>(lifetimes.segments[reg].size()),
                  lifetimes.writes.start(reg), static_cast<std::uint32_t>(lifetimes.writes[reg].size())};
    if (run.size() == 0)
      continue;
    groups_[reg] = {runs_.add(run), run.size()};
    for (const Segment& segment : lifetimes.segments[reg])
      groups_[reg].extent += segment.end - segment.start;
  }
}

LaneMask Timelines::lanesAt(const Run& run, Time time) const {
  const std::span<const Segment> segments = segmentsOf(run);
  const auto found = std::ranges::upper_bound(segments, time, {}, &Segment::end);
  return found != segments.end() && found->start <= time ? found->lanes : 0;
}

LaneMask Timelines::liveLanes(VReg group, Time time) const {
  LaneMask lanes = 0;
  for (RunId run = groups_[group].runs; run != RunId::None; run = runs_[run].next)
    lanes |= lanesAt(runs_[run], time);
  return lanes;
}

bool Timelines::conflict(VReg wide, VReg narrow, LaneMap toWide, IsHarmless isHarmless) {
  const bool narrowIsSmall = groups_[narrow].size <= groups_[wide].size;
  const auto clash = [&](LaneMask small, LaneMask large, CopyId copy) {
    const LaneMask shared = narrowIsSmall ? toWide(small) & large : small & toWide(large);
    return shared != 0 && (copy == CopyId::None || !isHarmless(copy));
  };
  budget_ = std::max(budget_, kStepsAlwaysAllowed);
  for (RunId small = groups_[narrowIsSmall ? narrow : wide].runs; small != RunId::None;
       small = runs_[small].next)
    for (RunId large = groups_[narrowIsSmall ? wide : narrow].runs; large != RunId::None;
         large = runs_[large].next)
      if (runsClash(runs_[small], runs_[large], clash))
        return true;
  return false;
}

bool Timelines::runsClash(const Run& small, const Run& large, Clash clash) {
  for (const Write& write : writesOf(small)) {
    const LaneMask live = lanesAt(large, write.at);
    if (--budget_ < 0 || (live != 0 && clash(write.lanes, live, write.copy)))
      return true;
  }
  const std::span<const Write> writes = writesOf(large);
  auto write = writes.begin();
  for (const Segment& segment : segmentsOf(small)) {
    --budget_;
    write = std::ranges::lower_bound(write, writes.end(), segment.start, {}, &Write::at);
    for (; write != writes.end() && write->at < segment.end; ++write)
      if (--budget_ < 0 || clash(segment.lanes, write->lanes, write->copy))
        return true;
  }
  return budget_ < 0;
}

void Timelines::unite(VReg wide, VReg narrow, LaneMap toWide) {
  pending_.clear();
  for (RunId run = groups_[narrow].runs; run != RunId::None; run = runs_[run].next) {
    pending_.push_back(run);
    if (!toWide)
      continue;
    for (Segment& segment : std::span(segments_).subspan(runs_[run].firstSegment, runs_[run].numSegments))
      segment.lanes = toWide(segment.lanes);
    for (Write& write : std::span(writes_).subspan(runs_[run].firstWrite, runs_[run].numWrites))
      write.lanes = toWide(write.lanes);
  }
  Group& group = groups_[wide];
  for (RunId run = group.runs; run != RunId::None; run = runs_[run].next)
    pending_.push_back(run);
  std::ranges::sort(pending_, std::greater{}, [&](RunId run) { return std::pair(runs_[run].size(), run); });

  group.runs = RunId::None;
  for (const RunId id : pending_) {
    while (group.runs != RunId::None && runs_[group.runs].size() <= (2 * runs_[id].size()) + kSmallRun) {
      runs_[id] = fuse(runs_[group.runs], runs_[id]);
      group.runs = runs_[group.runs].next;
    }
    runs_[id].next = std::exchange(group.runs, id);
  }
  group.size += groups_[narrow].size;
  group.extent += groups_[narrow].extent;
}

Timelines::Run Timelines::fuse(const Run& a, const Run& b) {
  fuseSegments(segmentsOf(a), segmentsOf(b));
  const Run result{static_cast<std::uint32_t>(segments_.size()), static_cast<std::uint32_t>(fused_.size()),
                   static_cast<std::uint32_t>(writes_.size()), a.numWrites + b.numWrites};
  segments_.insert(segments_.end(), fused_.begin(), fused_.end());
  writes_.resize(writes_.size() + result.numWrites);
  std::ranges::merge(writesOf(a), writesOf(b), writes_.begin() + result.firstWrite, {}, &Write::at,
                     &Write::at);
  return result;
}

void Timelines::fuseSegments(std::span<const Segment> a, std::span<const Segment> b) {
  fused_.clear();
  for (Time now = 0; !a.empty() || !b.empty();) {
    Segment piece{now, ~Time{0}, 0};
    for (const std::span<const Segment>* side : {&a, &b}) {
      if (side->empty())
        continue;
      const Segment& next = side->front();
      piece.lanes |= next.start <= now ? next.lanes : 0;
      piece.end = std::min(piece.end, next.start <= now ? next.end : next.start);
    }
    if (!fused_.empty() && fused_.back().end == now && fused_.back().lanes == piece.lanes)
      fused_.back().end = piece.end;
    else if (piece.lanes != 0)
      fused_.push_back(piece);
    now = piece.end;
    for (std::span<const Segment>* side : {&a, &b})
      if (!side->empty() && side->front().end <= now)
        *side = side->subspan(1);
  }
}

} // namespace mcr::ssa
