// An interval that finds no free register spills itself, unless it weighs more than the occupants of some
// register; then they are spilled, and the scan goes back for what is left of them. Spilling cuts an interval
// into one piece for each block that uses it, and a piece into its single references, which cannot be
// spilled.
#include "passes/spill/LinearScan.h"

#include "passes/spill/SpillCode.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <queue>

namespace mcr::spill {
namespace {

enum class IntervalId : std::uint32_t { Fixed = 0xffffffff };
constexpr float kUnspillable = 1e30F;
constexpr std::uint32_t kDeepest = 20;

struct Segment {
  Position first, last;
};

struct Use {
  RefId ref;
  BlockId block;
};

struct Interval {
  enum class Scope : std::uint8_t { Function, Block, Reference };

  VReg value;
  Scope scope;
  std::span<const Use> uses;
  std::vector<Segment> segments;
  float weight = 0;
  const Candidate* assigned = nullptr;
};

class LinearScan {
public:
  LinearScan(const Problem& problem, bool fold)
      : problem_(problem), fold_(fold), plan_(problem), homes_(problem.fn.vregs.size()),
        occupants_(Cells::kCapacity) {}

  Plan run() && {
    occupyFixedCells();
    buildIntervals();
    while (!waiting_.empty()) {
      const IntervalId id = waiting_.top().second;
      waiting_.pop();
      allocate(id);
    }
    writePlan();
    return std::move(plan_);
  }

private:
  struct Occupant {
    Position first;
    IntervalId interval;
  };

  void occupyFixedCells() {
    std::array<Position, Cells::kCapacity> since{};
    Cells previous;
    for (Position at = 0; at < problem_.fixed.size(); ++at) {
      const Cells& now = problem_.fixed[at];
      (now - previous).forEach([&](Cell cell) { since[index(cell)] = at; });
      (previous - now).forEach([&](Cell cell) {
        auto& occupants = occupants_[index(cell)];
        occupants.emplace_hint(occupants.end(), at - 1, Occupant{since[index(cell)], IntervalId::Fixed});
      });
      previous = now;
    }
  }

  static void extend(std::vector<Segment>& segments, Position first, Position last, bool continues) {
    if (!segments.empty() && (continues || segments.back().last + 1 >= first))
      segments.back().last = std::max(segments.back().last, last);
    else
      segments.push_back({first, last});
  }

  void buildIntervals() {
    IdVector<VReg, std::vector<Segment>> segments(homes_.size());
    std::vector<std::pair<VReg, Use>> uses;
    for (const BlockId block : problem_.flow.order()) {
      for (const VReg value : problem_.liveness.liveIn(block))
        extend(segments[value], problem_.entryOf(block), problem_.entryOf(block), false);
      for (Step step = problem_.stepsOf[block].first; step < problem_.stepsOf[block].exit; ++step) {
        for (const bool reading : {true, false}) {
          for (const Ref& ref : problem_.refsOf(step)) {
            if (ref.reads == reading) {
              extend(segments[ref.value], ref.first(), ref.last(), ref.reads);
              uses.emplace_back(ref.value, Use{problem_.idOf(ref), block});
            }
          }
        }
      }
      for (const VReg value : problem_.liveness.liveOut(block))
        segments[value].back().last = problem_.exitOf(block);
    }
    uses_ = {homes_.size(), uses};
    for (const VReg value : homes_.ids())
      if (!segments[value].empty())
        enqueue({value, Interval::Scope::Function, uses_[value], std::move(segments[value])});
  }

  void enqueue(Interval interval) {
    for (const Use& use : interval.segments.empty() ? interval.uses : std::span<const Use>{}) {
      const Ref& ref = problem_.refs[use.ref];
      extend(interval.segments, ref.first(), ref.last(), ref.reads);
    }
    float length = 0;
    for (const Segment& segment : interval.segments)
      length += static_cast<float>(segment.last - segment.first + 1);
    for (const Use& use : interval.uses) {
      const Ref& ref = problem_.refs[use.ref];
      const auto depth = static_cast<float>(std::min(problem_.flow.loopDepth(use.block), kDeepest));
      interval.weight += (ref.reads && ref.writes ? 2.F : 1.F) * std::pow(10.F, depth) / length;
    }
    if (interval.scope == Interval::Scope::Reference)
      interval.weight = kUnspillable;
    const Position start = interval.segments.front().first;
    waiting_.emplace(start, intervals_.add(std::move(interval)));
  }

  /// The total weight of the intervals in the way, which go into `conflicts_`; gives up at `limit`.
  float weighConflicts(const Interval& interval, const Candidate& candidate, float limit) {
    conflicts_.clear();
    float total = 0;
    candidate.cells.forEach([&](Cell cell) {
      const auto& occupants = occupants_[index(cell)];
      for (auto segment = interval.segments.begin(); segment != interval.segments.end() && total < limit;
           ++segment) {
        for (auto at = occupants.lower_bound(segment->first);
             at != occupants.end() && at->second.first <= segment->last && total < limit; ++at) {
          const IntervalId other = at->second.interval;
          if (other == IntervalId::Fixed) {
            total = kUnspillable;
          } else if (conflicts_.empty() || conflicts_.back() != other) {
            conflicts_.push_back(other);
            if (std::exchange(counted_[other], query_) != query_)
              total += std::max(intervals_[other].weight, kLightest);
          }
        }
      }
    });
    ++query_;
    return total;
  }

  /// The register of a copy's other end: of its source first, then of its destination.
  PhysReg preferred(const Interval& interval, bool ofSource) const {
    for (const Use& use : interval.uses) {
      const Ref& ref = problem_.refs[use.ref];
      const std::optional<Affinity> copy =
          ref.writes == ofSource ? affinityOf(problem_.instrAt(use.block, ref.step), problem_.target)
                                 : std::nullopt;
      if (!copy)
        continue;
      const Reg other = ofSource ? copy->from : copy->to;
      const PhysReg reg = other.isVirtual() ? homes_[other.virt()] : other.phys();
      if (reg != PhysReg::None)
        return matchingRegister(problem_.description, reg, ofSource ? copy->fromPart : copy->toPart,
                                ofSource ? copy->toPart : copy->fromPart,
                                problem_.classOf(interval.value).id);
    }
    return PhysReg::None;
  }

  void allocate(IntervalId id) {
    counted_.resize(intervals_.size());
    const Interval& interval = intervals_[id];
    const std::span<const Candidate> order = problem_.classOf(interval.value).order;
    const auto isFree = [&](const Candidate& candidate) {
      return weighConflicts(interval, candidate, kLightest) == 0;
    };
    for (const bool ofSource : {true, false})
      if (const auto hint = std::ranges::find(order, preferred(interval, ofSource), &Candidate::reg);
          hint != order.end() && isFree(*hint))
        return assign(id, *hint);
    if (const auto free = std::ranges::find_if(order, isFree); free != order.end())
      return assign(id, *free);

    const Candidate* cheapest = nullptr;
    float lightest = interval.weight;
    for (const Candidate& candidate : order) {
      if (const float weight = weighConflicts(interval, candidate, lightest); weight < lightest) {
        cheapest = &candidate;
        lightest = weight;
      }
    }
    if (cheapest == nullptr)
      return spill(id);
    weighConflicts(interval, *cheapest, kUnspillable);
    for (const IntervalId victim : conflicts_) {
      if (intervals_[victim].assigned != nullptr) {
        unassign(victim);
        spill(victim);
      }
    }
    assign(id, *cheapest);
  }

  void assign(IntervalId id, const Candidate& candidate) {
    Interval& interval = intervals_[id];
    interval.assigned = &candidate;
    homes_[interval.value] = candidate.reg;
    candidate.cells.forEach([&](Cell cell) {
      for (const Segment& segment : interval.segments)
        occupants_[index(cell)].emplace(segment.last, Occupant{segment.first, id});
    });
  }

  void unassign(IntervalId id) {
    Interval& interval = intervals_[id];
    std::exchange(interval.assigned, nullptr)->cells.forEach([&](Cell cell) {
      for (const Segment& segment : interval.segments)
        occupants_[index(cell)].erase(segment.last);
    });
    homes_[interval.value] = PhysReg::None;
  }

  /// A single reference that gets no register is left to the rewriter.
  void spill(IntervalId id) {
    const VReg value = intervals_[id].value;
    const std::span<const Use> uses = intervals_[id].uses;
    const Interval::Scope scope = intervals_[id].scope;
    const std::vector<Segment> segments = std::move(intervals_[id].segments);
    if (scope == Interval::Scope::Reference || uses.empty())
      return;
    const bool isInOneBlock = segments.front().first > problem_.entryOf(uses.front().block) &&
                              segments.back().last < problem_.exitOf(uses.front().block);
    for (std::size_t first = 0, end = 0; first < uses.size(); first = end) {
      end = first + 1;
      while (scope == Interval::Scope::Function && !isInOneBlock && end < uses.size() &&
             uses[end].block == uses[first].block)
        ++end;
      const Ref& ref = problem_.refs[uses[first].ref];
      if (end > first + 1)
        enqueue({value, Interval::Scope::Block, uses.subspan(first, end - first), {}});
      else if (!fold_ || !worksFromMemory(problem_, uses[first].block, ref))
        enqueue({value, Interval::Scope::Reference, uses.subspan(first, 1), {}});
    }
  }

  void writePlan() {
    std::ranges::fill(homes_, PhysReg::None);
    plan_.busy = problem_.fixed;
    for (const Interval& interval : intervals_) {
      if (interval.assigned == nullptr)
        continue;
      const bool isWhole = interval.scope == Interval::Scope::Function;
      for (const Use& use : interval.uses)
        plan_.refs[use.ref] = {interval.assigned->reg, isWhole || &use != &interval.uses.back()};
      if (isWhole)
        homes_[interval.value] = interval.assigned->reg;
      for (const Segment& segment : interval.segments)
        for (Position at = segment.first; at <= segment.last; ++at)
          plan_.busy[at] |= interval.assigned->cells;
    }
    for (const BlockId block : problem_.flow.order()) {
      std::uint32_t liveIn = problem_.liveness.liveInIndex(block);
      for (const VReg value : problem_.liveness.liveIn(block))
        plan_.entries[liveIn++] = homes_[value];
    }
  }

  static constexpr float kLightest = 1e-20F;
  using Start = std::pair<Position, IntervalId>;

  const Problem& problem_;
  bool fold_;
  Plan plan_;
  Buckets<VReg, Use> uses_;
  IdVector<IntervalId, Interval> intervals_;
  /// The register that each value was last given.
  IdVector<VReg, PhysReg> homes_;
  /// For each cell, its segments by their last positions.
  std::vector<std::map<Position, Occupant>> occupants_;
  std::priority_queue<Start, std::vector<Start>, std::greater<>> waiting_;
  std::vector<IntervalId> conflicts_;
  IdVector<IntervalId, std::uint32_t> counted_;
  std::uint32_t query_ = 1;
};

} // namespace

Plan planLinearScan(const Problem& problem, bool fold) { return LinearScan(problem, fold).run(); }

} // namespace mcr::spill
