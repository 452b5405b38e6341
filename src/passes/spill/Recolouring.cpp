// For each copy that is left, hottest first, one end tries the other's register. It takes along the ranges
// that it is bound to by comparably hot bonds. Whatever is in the way takes a free register, or else the one
// just given up, and so on down the chain. The change stays if copies then run less often.
#include "passes/spill/Recolouring.h"

#include <algorithm>

namespace mcr::spill {
namespace {

constexpr Position kTile = 16;
/// Bonds lighter than this share of the copy at stake may break.
constexpr float kLightBond = 0.3F;
/// Longer chains seldom succeed.
constexpr std::size_t kMostChanges = 12, kMostChangesIfThorough = 32;
/// Runs per call below which a copy is left alone.
constexpr float kNegligible = 0.25F;

class Recolourer {
public:
  Recolourer(const Problem& problem, Palette& palette, unsigned effort)
      : problem_(problem), registers_(problem.registers), palette_(palette), ranges_(palette.ranges),
        isThorough_(effort > 2), mostChanges_(isThorough_ ? kMostChangesIfThorough : kMostChanges),
        budget_(static_cast<std::int64_t>(effort) * static_cast<std::int64_t>(ranges_.all.size() + 32)) {}

  void run() {
    findCopies();
    for (bool improved = true; improved && budget_ > 0;) {
      improved = false;
      for (const Copy& copy : copies_)
        improved |= budget_ > 0 && tryToRemove(copy);
      if (improved && isThorough_)
        findCopies();
    }
  }

private:
  struct Copy {
    RangeId range;
    const Bond* bond;
    std::uint64_t rank;
  };
  struct Change {
    RangeId range;
    PhysReg before;
  };

  bool isMet(RangeId range, const Bond& bond) const {
    const PhysReg reg = ranges_.all[range].reg;
    return reg ==
           (bond.isLink() ? ranges_.all[bond.other].reg : palette_.wantedBy(bond, palette_.classOf(range)));
  }

  void findCopies() {
    copies_.clear();
    ranges_.forEachBond([&](RangeId range, const Bond& bond) {
      if (!isMet(range, bond) && bond.weight >= kNegligible && ranges_.all[range].reg != PhysReg::None)
        copies_.push_back({range, &bond, heaviestFirst(bond.weight, copies_.size())});
    });
    budget_ -= static_cast<std::int64_t>(ranges_.all.size() / 8);
    std::ranges::sort(copies_, {}, &Copy::rank);
  }

  void indexRanges() {
    inTile_ = {(problem_.fixed.size() / kTile) + 1, [&](auto add) {
                 for (const RangeId range : ranges_.all.ids())
                   for (Position tile = ranges_.all[range].first / kTile;
                        tile <= ranges_.all[range].last / kTile; ++tile)
                     add(tile, range);
               }};
    changedIn_.resize(ranges_.all.size());
  }

  const Candidate* candidateAt(RangeId range, const Cells& cells) const {
    const std::vector<Candidate>& order = palette_.classOf(range).order;
    const auto found = std::ranges::find(order, cells, &Candidate::cells);
    return found == order.end() ? nullptr : &*found;
  }
  bool canTake(RangeId range, const Cells& cells) const {
    return !palette_.barred(range).intersects(cells) && candidateAt(range, cells) != nullptr;
  }

  bool tryToRemove(const Copy& copy) {
    const PhysReg wanted = palette_.wantedBy(*copy.bond, palette_.classOf(copy.range));
    source_ = registers_.cells(ranges_.all[copy.range].reg);
    destination_ = registers_.cells(wanted);
    if (source_ == destination_ || destination_.empty() || !canTake(copy.range, destination_))
      return false;
    if (changedIn_.empty())
      indexRanges();
    ++attempt_;
    heavy_ = copy.bond->weight * kLightBond;
    changes_.clear();
    groups_.clear();
    costBefore_ = 0;

    lift(copy.range, destination_);
    bool isPossible = put(groups_.front(), destination_);
    for (std::size_t next = 1; isPossible && next < groups_.size(); ++next)
      isPossible = settle(groups_[next]);
    budget_ -= static_cast<std::int64_t>(changes_.size());
    if (isPossible && costAfter() < costBefore_ - (copy.bond->weight / 100))
      return true;
    for (const Change& change : changes_)
      palette_.unassign(change.range);
    for (const Change& change : changes_)
      palette_.assign(change.range, {registers_.cells(change.before), change.before});
    return false;
  }

  /// A stretch of `changes_` that had one register and gets one.
  struct Group {
    std::size_t first, end;
  };
  std::span<const Change> members(Group group) const {
    return std::span(changes_).subspan(group.first, group.end - group.first);
  }

  /// Takes the register from the range and from those bound to it that could follow it to `goal`, if given.
  void lift(RangeId seed, const Cells& goal) {
    const Cells cells = registers_.cells(ranges_.all[seed].reg);
    const std::size_t first = changes_.size();
    const auto add = [&](RangeId range) {
      changedIn_[range] = attempt_;
      changes_.push_back({range, ranges_.all[range].reg});
    };
    add(seed);
    for (std::size_t next = first; next < changes_.size() && changes_.size() < mostChanges_; ++next) {
      const RangeId range = changes_[next].range;
      ranges_.forEachBond(range, [&](const Bond& bond) {
        if (bond.weight >= heavy_ && bond.other != RangeId::None && changedIn_[bond.other] != attempt_ &&
            registers_.cells(ranges_.all[bond.other].reg) == cells &&
            (goal.empty() || canTake(bond.other, goal)))
          add(bond.other);
      });
    }
    groups_.push_back({first, changes_.size()});
    for (const Change& change : members(groups_.back()))
      ranges_.forEachBond(change.range,
                          [&](const Bond& bond) { costBefore_ += formerCost(change, bond, first); });
    for (const Change& change : members(groups_.back()))
      palette_.unassign(change.range);
  }

  /// A bond between two changed ranges is seen from both ends, and counts half each time.
  float formerCost(const Change& change, const Bond& bond, std::size_t groupStart) const {
    const ClassInfo& info = palette_.classOf(change.range);
    if (bond.other == RangeId::None || changedIn_[bond.other] != attempt_)
      return palette_.wantedBy(bond, info) == change.before ? 0 : bond.weight;
    // A bond to an earlier group was counted in full from there.
    const auto earlier = std::span(changes_).first(groupStart);
    if (std::ranges::find(earlier, bond.other, &Change::range) != earlier.end())
      return 0;
    return palette_.wantedBy(bond, info) == change.before ? 0 : bond.weight / 2;
  }

  float costAfter() const {
    float cost = 0;
    for (const Change& change : changes_) {
      ranges_.forEachBond(change.range, [&](const Bond& bond) {
        if (!isMet(change.range, bond))
          cost += bond.other != RangeId::None && changedIn_[bond.other] == attempt_ ? bond.weight / 2
                                                                                    : bond.weight;
      });
    }
    return cost;
  }

  /// Gives the group the cells, lifting what has them. False if that has moved already.
  bool put(Group group, const Cells& cells) {
    for (std::size_t at = group.first; at < group.end; ++at) {
      const RangeId id = changes_[at].range;
      const Range& range = ranges_.all[id];
      for (Position tile = range.first / kTile;
           tile <= range.last / kTile && palette_.blocked(id).intersects(cells); ++tile) {
        for (const RangeId otherId : inTile_[tile]) {
          const Range& other = ranges_.all[otherId];
          if (other.first > range.last || other.last < range.first ||
              !registers_.cells(other.reg).intersects(cells))
            continue;
          if (changedIn_[otherId] == attempt_ || changes_.size() >= mostChanges_)
            return false;
          lift(otherId, {});
        }
      }
      palette_.assign(id, *candidateAt(id, cells));
    }
    return true;
  }

  bool settle(Group group) {
    Cells blocked, barred;
    for (const Change& change : members(group)) {
      const Cells foreign =
          palette_.classOf(changes_[group.first].range).cells - palette_.classOf(change.range).cells;
      blocked |= palette_.blocked(change.range) | foreign;
      barred |= palette_.barred(change.range) | foreign;
    }
    const auto suits = [&](const Cells& cells) {
      return std::ranges::all_of(
          members(group), [&](const Change& change) { return candidateAt(change.range, cells) != nullptr; });
    };
    const Candidate* best = nullptr;
    float bestGain = -1;
    for (const Candidate& candidate : palette_.classOf(changes_[group.first].range).order) {
      if (candidate.cells.intersects(blocked))
        continue;
      if (const float gain = gainAt(group, candidate.cells); gain > bestGain && suits(candidate.cells)) {
        best = &candidate;
        bestGain = gain;
      }
    }
    if (best != nullptr)
      return put(group, best->cells);
    const Cells swapped =
        registers_.cells(changes_[group.first].before).intersects(destination_) ? source_ : destination_;
    return !swapped.intersects(barred) && suits(swapped) && put(group, swapped);
  }

  float gainAt(Group group, const Cells& cells) const {
    float gain = 0;
    for (const Change& change : members(group)) {
      ranges_.forEachBond(change.range, [&](const Bond& bond) {
        if (const PhysReg wanted = palette_.wantedBy(bond, palette_.classOf(change.range));
            wanted != PhysReg::None && registers_.cells(wanted) == cells)
          gain += bond.weight;
      });
    }
    return gain;
  }

  const Problem& problem_;
  const RegisterFile& registers_;
  Palette& palette_;
  const Ranges& ranges_;
  /// Also goes after the copies that its own changes bring.
  bool isThorough_;
  std::size_t mostChanges_;
  std::int64_t budget_;
  std::vector<Copy> copies_;
  Buckets<Position, RangeId> inTile_;

  IdVector<RangeId, std::uint32_t> changedIn_;
  std::uint32_t attempt_ = 0;
  Cells source_, destination_;
  float heavy_ = 0, costBefore_ = 0;
  std::vector<Change> changes_;
  std::vector<Group> groups_;
};

} // namespace

void recolour(const Problem& problem, Palette& palette, unsigned effort) {
  if (effort > 0)
    Recolourer(problem, palette, effort).run();
}

} // namespace mcr::spill
