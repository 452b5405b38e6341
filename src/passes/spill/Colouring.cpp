// The values fit by number everywhere, so no choice made here costs a spill, only copies. Webs of ranges that
// span blocks choose first, the hottest first. A web that finds no register free throughout is covered by
// regions, each grown from its hottest open range and ended where copies are cheapest. Ranges within one
// block then fill the holes in program order.
#include "passes/spill/Colouring.h"

#include "analysis/MinCut.h"
#include "passes/spill/Recolouring.h"

namespace mcr::spill {
namespace {

/// What it costs, against a copy, to take a register that an overlapping range would like.
constexpr float kTrespass = 0.4F;
/// And to take half of an empty register where whole ones are short.
constexpr float kWaste = 2;
/// What a copy's undecided other end adds to a register that it would like in turn.
constexpr float kSecondHand = 0.6F;
/// Values that few registers suit choose before all that are not this much hotter.
constexpr float kNarrowFirst = 8;
constexpr Position kFitLookahead = 40;
constexpr std::size_t kNeighbourhood = 96;

class Colourer {
public:
  Colourer(const Problem& problem, const Residency& residency, bool fold)
      : problem_(problem), registers_(problem.registers), residency_(residency),
        palette_(problem, residency, fold), ranges_(palette_.ranges), plan_(problem),
        wished_(problem, std::vector<Cells>(problem.fixed.size())), hasWishes_(problem.fn.blocks.size()) {
    plan_.policy.folding = fold ? Policy::Folding::Always : Policy::Folding::Never;
    plan_.policy.stores = Policy::Stores::Cheapest;
    plan_.closed = residency.closed;
  }

  Plan run(unsigned effort) && {
    const std::size_t unsplit = ranges_.all.size();
    for (const RangeId range : ranges_.all.ids())
      if (ranges_.all[range].hasCopies)
        noteWishes(range);
    if (registers_.sharesFootprints())
      findCrowds();
    colourWebs();
    for (const RangeId range : IdRange<RangeId>(unsplit))
      if (!ranges_.all[range].isDecided)
        colourLocal(range);
    recolour(problem_, palette_, effort);
    writePlan();
    plan_.busy = std::move(palette_.busy).byPosition();
    return std::move(plan_);
  }

private:
  struct Desire {
    PhysReg reg;
    float weight;
  };

  static bool anyFree(const ClassInfo& info, const Cells& blocked) {
    return info.hasSingleCells ? !(info.cells - blocked).empty()
                               : std::ranges::any_of(info.order, [&](const Candidate& candidate) {
                                   return !candidate.cells.intersects(blocked);
                                 });
  }

  // Preferences

  void noteWishes(RangeId id) {
    ranges_.forEachBond(id, [&](const Bond& bond) {
      if (bond.other == RangeId::None) {
        const Range& range = ranges_.all[id];
        if (const Cells cells = registers_.cells(bond.fixed); !cells.intersects(palette_.blocked(id))) {
          wished_.mark(range, cells);
          hasWishes_[range.block] = 1;
        }
      }
    });
  }

  Cells footprintOf(const Candidate& candidate) const {
    return registers_.cells(problem_.target.footprint(candidate.reg));
  }

  /// Finds the positions with more ranges than whole registers.
  void findCrowds() {
    Cells halves;
    for (const ClassInfo& info : registers_.classes())
      for (const Candidate& candidate : info.order)
        if (count(footprintOf(candidate)) == 2)
          halves |= footprintOf(candidate);
    crowds_.resize(problem_.fixed.size() + 1);
    for (const Range& range : ranges_.all) {
      if (problem_.classOf(range.value).cells.intersects(halves)) {
        ++crowds_[range.first];
        --crowds_[range.last + 1];
      }
    }
    int live = 0;
    for (const BlockId block : problem_.flow.order()) {
      for (Position at = problem_.entryOf(block); at <= problem_.exitOf(block); ++at) {
        live += crowds_[at];
        crowds_[at] = (2 * live) - count(halves - palette_.busy.at(block, at));
      }
    }
  }

  /// In a crowd, a narrow range does best beside another. Elsewhere it does best alone.
  void tallyNeighbours(RangeId id, const ClassInfo& info) {
    const Range& range = ranges_.all[id];
    Cells crowded, anywhere;
    bool isCrowded = false;
    for (Position at = range.first; at <= range.last; ++at) {
      anywhere |= palette_.busy.at(range.block, at);
      if (crowds_[at] > 0) {
        crowded |= palette_.busy.at(range.block, at);
        isCrowded = true;
      }
    }
    for (const Candidate& candidate : info.order) {
      const Cells rest = footprintOf(candidate) - candidate.cells;
      if (!rest.empty() && (isCrowded ? !rest.intersects(crowded) : rest.intersects(anywhere)))
        penalise(candidate.cells, (isCrowded ? kWaste : kTrespass) * palette_.frequency(id));
    }
  }

  void penalise(const Cells& cells, float weight) {
    penalised_ |= cells;
    cells.forEach([&](Cell cell) { penalties_[index(cell)] += weight; });
  }

  void addDesire(PhysReg reg, float weight) {
    if (reg == PhysReg::None)
      return;
    const auto known = std::ranges::find(desires_, reg, &Desire::reg);
    if (known == desires_.end())
      desires_.push_back({reg, weight});
    else
      known->weight += weight;
  }

  /// Adds the range's preferences to the tallies, for registers outside `blocked`.
  void tally(RangeId id, const Cells& blocked) {
    const ClassInfo& info = palette_.classOf(id);
    if (!crowds_.empty() && info.width == 1)
      tallyNeighbours(id, info);
    Cells own;
    ranges_.forEachBond(id, [&](const Bond& bond) {
      if (bond.other == RangeId::None)
        own |= registers_.cells(bond.fixed);
      if (const PhysReg reg = palette_.wantedBy(bond, info);
          reg != PhysReg::None || bond.isLink() || bond.other == RangeId::None) {
        if (reg != PhysReg::None && !registers_.cells(reg).intersects(blocked))
          addDesire(reg, bond.weight);
        return;
      }
      if (ranges_.all[bond.other].isDecided)
        return;
      const Cells theirs = palette_.blocked(bond.other);
      penalise((theirs - blocked) & info.cells, kSecondHand * bond.weight);
      ranges_.forEachBond(bond.other, [&](const Bond& onward) {
        const PhysReg far = palette_.wantedBy(onward, palette_.classOf(bond.other));
        if (far != PhysReg::None && !registers_.cells(far).intersects(theirs | blocked))
          addDesire(palette_.matching(bond, far, info), kSecondHand * std::min(bond.weight, onward.weight));
      });
    });
    if (hasWishes_[ranges_.all[id].block] != 0)
      penalise((wished_.gather(ranges_.all[id]) - own - blocked) & info.cells,
               kTrespass * palette_.frequency(id));
  }

  void clearTallies(const ClassInfo& info) {
    desires_.clear();
    (info.cells & penalised_).forEach([&](Cell cell) { penalties_[index(cell)] = 0; });
    penalised_ -= info.cells;
  }

  /// The candidates outside `blocked` that the tallies like best.
  void findBest(const ClassInfo& info, const Cells& blocked) {
    best_.clear();
    float bestScore = 0;
    for (const Candidate& candidate : info.order) {
      if (candidate.cells.intersects(blocked))
        continue;
      float score = 0;
      (candidate.cells & penalised_).forEach([&](Cell cell) { score -= penalties_[index(cell)]; });
      for (const Desire& desire : desires_)
        score += desire.reg == candidate.reg ? desire.weight : 0;
      if (best_.empty() || score > bestScore) {
        best_.clear();
        bestScore = score;
      }
      if (score == bestScore)
        best_.push_back(&candidate);
    }
  }

  // Webs

  bool isNarrow(RangeId range) const { return palette_.classOf(range).isNarrow; }

  void colourWebs() {
    struct Web {
      RangeId first;
      float weight = 0;
    };
    std::vector<Web> webs;
    IdVector<RangeId, std::uint32_t> webOf(ranges_.all.size());
    const IdVector<RangeId, RangeId> leaders = ranges_.findLinkedLeaders();
    const auto isInWeb = [&](RangeId range) { return ranges_.all[range].hasLinks || isNarrow(range); };
    for (const RangeId range : ranges_.all.ids()) {
      if (!isInWeb(range))
        continue;
      webOf[range] = leaders[range] == range ? webs.size() : webOf[leaders[range]];
      if (leaders[range] == range)
        webs.push_back({range, ranges_.all[range].hasLinks ? 0 : palette_.frequency(range)});
      float& weight = webs[webOf[range]].weight;
      weight = std::max(weight, ranges_.all[range].heaviestBond);
    }
    const Buckets<std::uint32_t, RangeId> members(webs.size(), [&](auto add) {
      for (const RangeId range : ranges_.all.ids())
        if (isInWeb(range))
          add(webOf[range], range);
    });
    for (Web& web : webs) {
      web.weight *= static_cast<float>(palette_.classOf(web.first).width) *
                    (1 + (static_cast<float>(members[webOf[web.first]].size()) * 0.02F));
      if (isNarrow(web.first))
        web.weight *= kNarrowFirst;
    }
    std::ranges::sort(webs, {}, [](const Web& web) { return heaviestFirst(web.weight, index(web.first)); });
    for (const Web& web : webs) {
      const std::span<const RangeId> ranges = members[webOf[web.first]];
      web_.assign(ranges.begin(), ranges.end());
      colourWeb();
    }
  }

  void colourWeb() {
    const ClassInfo& info = palette_.classOf(web_.front());
    blocked_.resize(ranges_.all.size());
    Cells anywhere;
    for (const RangeId range : web_)
      anywhere |= blocked_[range] = palette_.blocked(range);
    if (anyFree(info, anywhere)) {
      clearTallies(info);
      for (const RangeId range : web_)
        if (!crowds_.empty() || ranges_.all[range].hasCopies || hasWishes_[ranges_.all[range].block] != 0)
          tally(range, anywhere);
      findBest(info, anywhere);
      for (const RangeId range : web_)
        palette_.assign(range, *best_.front());
      return;
    }

    for (std::size_t at = 0; at < web_.size(); ++at) {
      if (anyFree(info, blocked_[web_[at]]))
        continue;
      if (const RangeId rest = shorten(web_[at]); rest != RangeId::None) {
        web_.push_back(rest);
        blocked_.push_back(palette_.blocked(rest));
      }
      blocked_[web_[at]] = palette_.blocked(web_[at]);
    }
    nodes_.resize(ranges_.all.size(), kOutside);
    seeds_.clear();
    for (const RangeId range : web_)
      seeds_.emplace_back(heaviestFirst(palette_.frequency(range), Cells::kCapacity - count(blocked_[range])),
                          range);
    std::ranges::sort(seeds_);
    budget_ = 8 * static_cast<std::int64_t>(web_.size());
    for (const auto& [urgency, seed] : seeds_)
      if (!ranges_.all[seed].isDecided)
        grow(seed, chooseFor(seed));
  }

  /// Cuts off what no one register is free for, and returns that rest. If not even the first step has one, it
  /// gives that step up to the rewriter.
  RangeId shorten(RangeId id) {
    const Range range = ranges_.all[id];
    const ClassInfo& info = palette_.classOf(id);
    Cells blocked;
    Position at = range.first;
    while (anyFree(info, blocked |= palette_.busy.at(range.block, at)))
      ++at;
    const Step step = std::max(stepAt(at), stepAt(range.first) + 1);
    ranges_.all[id].isDecided = step > stepAt(at);
    return readsAt(step) > range.last ? RangeId::None : ranges_.split(id, step);
  }

  /// Lists the undecided ranges that links connect to the seed, if `admits` them, nearest first.
  template <class Admits>
  void flood(RangeId seed, std::size_t limit, Admits admits) {
    region_.assign(1, seed);
    nodes_[seed] = MinCut::kSource;
    for (std::size_t next = 0; next < region_.size() && region_.size() < limit; ++next) {
      ranges_.forEachBond(region_[next], [&](const Bond& bond) {
        if (bond.isLink() && nodes_[bond.other] == kOutside && !ranges_.all[bond.other].isDecided &&
            admits(bond.other)) {
          nodes_[bond.other] = region_.size() + 1;
          region_.push_back(bond.other);
        }
      });
    }
  }
  void forgetRegion() {
    for (const RangeId range : region_)
      nodes_[range] = kOutside;
  }

  /// The seed's free register that its surroundings object to least.
  const Candidate& chooseFor(RangeId seed) {
    const ClassInfo& info = palette_.classOf(seed);
    const Cells options = info.cells - blocked_[seed];
    flood(seed, kNeighbourhood, [&](RangeId range) { return !(options - blocked_[range]).empty(); });
    clearTallies(info);
    for (const RangeId range : region_) {
      tally(range, blocked_[range] | blocked_[seed]);
      ranges_.forEachBond(range, [&](const Bond& bond) {
        if (bond.isLink() && !ranges_.all[bond.other].isDecided)
          penalise((blocked_[bond.other] - blocked_[range]) & options, bond.weight);
      });
    }
    forgetRegion();
    findBest(info, blocked_[seed]);
    return *best_.front();
  }

  void grow(RangeId seed, const Candidate& candidate) {
    flood(seed, web_.size(), [&](RangeId range) { return !blocked_[range].intersects(candidate.cells); });
    budget_ -= static_cast<std::int64_t>(region_.size());
    cut_.reset(region_.size() - 1);
    const ClassInfo& info = palette_.classOf(seed);
    for (const RangeId range : budget_ >= 0 ? region_ : std::span<const RangeId>{}) {
      ranges_.forEachBond(range, [&](const Bond& bond) {
        const PhysReg wanted = palette_.wantedBy(bond, info);
        if (bond.isLink() && nodes_[bond.other] != kOutside)
          cut_.addEdge(nodes_[range], nodes_[bond.other], bond.weight);
        else if (wanted == candidate.reg)
          cut_.addEdge(MinCut::kSource, nodes_[range], bond.weight);
        else if (wanted != PhysReg::None ? !registers_.cells(wanted).intersects(blocked_[range])
                                         : bond.isLink())
          cut_.addEdge(nodes_[range], MinCut::kSink, bond.weight);
      });
    }
    cut_.solve();
    for (const RangeId range : region_)
      if (cut_.onSourceSide(nodes_[range]))
        palette_.assign(range, candidate);
    forgetRegion();
  }

  // Ranges within a block

  void colourLocal(RangeId id) {
    const ClassInfo& info = palette_.classOf(id);
    for (; id != RangeId::None; id = ranges_.all[id].next) {
      Cells blocked = palette_.blocked(id);
      if (!anyFree(info, blocked)) {
        shorten(id);
        if (ranges_.all[id].isDecided)
          continue;
        blocked = palette_.blocked(id);
      }
      clearTallies(info);
      tally(id, blocked);
      findBest(info, blocked);
      palette_.assign(id, tightestFit(ranges_.all[id]));
    }
  }

  /// Of the best candidates, the one that is taken again soonest: the others stay free for longer ranges.
  const Candidate& tightestFit(const Range& range) const {
    Cells options;
    for (const Candidate* candidate : best_)
      options |= candidate->cells;
    const Position end = std::min(problem_.exitOf(range.block), range.last + kFitLookahead);
    for (Position at = range.last + 1; best_.size() > 1 && at <= end; ++at)
      if (palette_.busy.at(range.block, at).intersects(options))
        return **std::ranges::find_if(best_, [&](const Candidate* candidate) {
          return candidate->cells.intersects(palette_.busy.at(range.block, at));
        });
    return *best_.front();
  }

  void writePlan() {
    IdVector<VReg, std::pair<RangeId, RangeId>> reached(problem_.fn.vregs.size(),
                                                        {RangeId::None, RangeId::None});
    for (const RefId id : problem_.allRefs()) {
      const Ref& ref = problem_.refs[id];
      plan_.refs[id].keep = residency_.keeps[id] != 0;
      if (ranges_.ofRef[id] == RangeId::None)
        continue;
      auto& [whole, part] = reached[ref.value];
      if (whole != ranges_.ofRef[id])
        whole = part = ranges_.ofRef[id];
      while (ranges_.all[part].last < ref.first())
        part = ranges_.all[part].next;
      plan_.refs[id].reg = ranges_.all[part].reg;
    }
    for (std::size_t at = 0; at < plan_.entries.size(); ++at)
      if (ranges_.ofLiveIn[at] != RangeId::None)
        plan_.entries[at] = ranges_.all[ranges_.ofLiveIn[at]].reg;
    for (const Range& range : ranges_.all)
      if (range.next != RangeId::None)
        if (const Range& rest = ranges_.all[range.next]; rest.reg != PhysReg::None)
          plan_.moves.push_back({stepAt(rest.first), range.value, rest.reg});
    std::ranges::sort(plan_.moves, {},
                      [](const PlannedMove& move) { return std::pair(move.before, move.value); });
  }

  static constexpr MinCut::Node kOutside = 0xffffffff;

  const Problem& problem_;
  const RegisterFile& registers_;
  const Residency& residency_;
  Palette palette_;
  Ranges& ranges_;
  Plan plan_;
  /// For each position, the physical registers that ranges there are copied to or from.
  CellTable wished_;
  IdVector<BlockId, std::uint8_t> hasWishes_;

  /// For each position, by how many cells the ranges would not fit if each took a whole register. May be
  /// empty.
  std::vector<int> crowds_;

  std::vector<Desire> desires_;
  std::array<float, Cells::kCapacity> penalties_{};
  Cells penalised_;
  std::vector<const Candidate*> best_;
  std::vector<RangeId> web_, region_;
  std::vector<std::pair<std::uint64_t, RangeId>> seeds_;
  IdVector<RangeId, Cells> blocked_;
  IdVector<RangeId, MinCut::Node> nodes_;
  MinCut cut_;
  std::int64_t budget_ = 0;
};

} // namespace

Plan colour(const Problem& problem, const Residency& residency, bool fold, unsigned effort) {
  return Colourer(problem, residency, fold).run(effort);
}

} // namespace mcr::spill
