// Relieving every point at the least cost is a covering problem, solved greedily: the hottest blocks first,
// and among them always the bargain that relieves most for its price.
//
// A bargain is a connected set of one holder's gaps, cut where it enters a loop that uses the value, so that
// a value can be given up around one loop and kept in another. Its price is that of the cheapest reloads
// after its overdrawn gaps, which is a minimum cut, plus an estimate for the stores. A callee-saved register
// is a holder like any other, so saving it competes with spilling the values that would use it.
#include "passes/spill/Eviction.h"

#include "analysis/MinCut.h"

#include <queue>

namespace mcr::spill {
namespace {

enum class BargainId : std::uint32_t { None = 0xffffffff };
enum class AccountId : std::uint32_t {};

/// Past this excess, gaps go by length alone, which keeps the work on huge live sets linear.
constexpr int kOverflow = 160;
/// A bargain is taken if it is nearly as good as the best may still be, which bounds the repricing.
constexpr float kGoodEnough = 0.75F;
/// So many neighbouring bargains compete at a time, which keeps the work on huge functions within the cache.
constexpr std::size_t kBatch = 8192;
/// A price stands until the relief has fallen to this share.
constexpr float kSamePrice = 0.6F;
/// Pricing looks this many gaps ahead for cheaper places to reload.
constexpr std::size_t kReach = 256, kReachPerSource = 3;
/// Blocks that run this seldom per call are not worth many rounds.
constexpr float kRare = 0.1F, kRareTierWidth = 1e4F;

struct Bargain {
  HolderId holder;
  AccountId account;
  /// The most that its stores can run.
  float storeRuns;
  /// Its gaps that may still relieve something, hottest first, in `open_`.
  std::uint32_t firstOpen = 0, endOpen = 0;
  float reloadsPaid = 0, reloads = 0, storesNeeded = 0;
  float relief = 0, reliefWhenPriced = 0;
  std::uint32_t tier = 0, version = 0;
};

/// Bargains that one store serves.
struct Account {
  float paid = 0;
};

struct Offer {
  bool operator<(const Offer& other) const {
    return heaviestFirst(worth, index(bargain)) > heaviestFirst(other.worth, index(other.bargain));
  }

  float worth;
  BargainId bargain;
  std::uint32_t version;
};

class Evictor {
public:
  Evictor(const Problem& problem, const Costs& costs, const Tactic& tactic, Pressure& pressure, Gaps& gaps)
      : problem_(problem), flow_(problem.flow), costs_(costs), tactic_(tactic), pressure_(pressure),
        gaps_(gaps), bargainOf_(gaps.all.size(), BargainId::None), nodeOf_(gaps.all.size()),
        reloadsBefore_(gaps.all.size()), storeRuns_(gaps.all.size()), lastTurn_(gaps.holders.size()),
        usedIn_(flow_.loops().size()), writtenIn_(flow_.loops().size()),
        isRelieved_(problem.fn.blocks.size()) {}

  std::vector<HolderId> run() {
    tightGaps_ = {problem_.fn.blocks.size(), [&](auto add) {
                    for (const Gap& gap : gaps_.all)
                      if (!gap.points.empty())
                        add(gap.block, gaps_.idOf(gap));
                  }};

    std::vector<BlockId> blocks;
    for (const BlockId block : flow_.order()) {
      if (tightGaps_[block].empty())
        continue;
      blocks.push_back(block);
      if (pressure_.worstExcess(pressure_.in(block)) > kOverflow)
        trimOverflow(block);
    }
    std::ranges::sort(blocks, {},
                      [&](BlockId block) { return heaviestFirst(flow_.frequency(block), index(block)); });
    formBargains();
    listOpenGaps(blocks);
    std::ranges::fill(nodeOf_, MinCut::kSink);
    for (auto next = blocks.begin(); next != blocks.end();)
      next = relieveTier(next, blocks.end());

    std::vector<HolderId> losers;
    for (const HolderId holder : gaps_.holders.ids())
      if (lastTurn_[holder] != 0)
        losers.push_back(holder);
    std::ranges::sort(losers, std::greater{}, [&](HolderId holder) { return lastTurn_[holder]; });
    return losers;
  }

private:
  // Forming bargains

  void formBargains() {
    bargains_.reserve(gaps_.all.size());
    for (const HolderId id : gaps_.holders.ids()) {
      const Holder& holder = gaps_.holders[id];
      const float writes = markLoops(id);
      joinGaps(id);
      const AccountId shared = accounts_.add({});
      AccountId current = shared;
      for (const Gap& gap : gaps_.of(holder)) {
        // With several writes, each one that is followed by a gap in its block needs a store of its own.
        const bool followsWrite = gap.before != RefId::None && problem_.refs[gap.before].writes;
        if (gap.before == RefId::None)
          current = shared;
        else if (followsWrite && writes > flow_.frequency(gap.block))
          current = accounts_.add({});
        if (!gap.points.empty())
          storeRuns_[gaps_.idOf(gap)] = hoistedStoreRuns(id, gap.block);
        const GapId root = rootOf(gaps_.idOf(gap));
        if (gap.points.empty() && root == gaps_.idOf(gap) && gap.isInner())
          continue;
        if (bargainOf_[root] == BargainId::None) {
          const bool isOwn = gap.isInner() && current != shared;
          bargainOf_[root] =
              bargains_.add({id, isOwn ? current : shared, isOwn ? flow_.frequency(gap.block) : writes});
        }
        bargainOf_[gaps_.idOf(gap)] = bargainOf_[root];
        bargains_[bargainOf_[root]].endOpen += gap.points.empty() ? 0 : 1;
      }
    }
  }

  void listOpenGaps(std::span<const BlockId> hottestFirst) {
    std::vector<std::pair<AccountId, BargainId>> served;
    std::uint32_t total = 0;
    for (const BargainId id : bargains_.ids()) {
      Bargain& bargain = bargains_[id];
      if (bargain.endOpen != 0)
        served.emplace_back(bargain.account, id);
      bargain.firstOpen = total;
      total += std::exchange(bargain.endOpen, total);
    }
    served_ = {accounts_.size(), served};
    open_.resize(total);
    for (const BlockId block : hottestFirst)
      for (const GapId gap : tightGaps_[block])
        open_[bargains_[bargainOf_[gap]].endOpen++] = gap;
  }

  static std::uint32_t stamp(HolderId id) { return index(id) + 1; }

  /// Marks the loops that use or write the holder's value, and returns how often it is written.
  float markLoops(HolderId id) {
    const Holder& holder = gaps_.holders[id];
    const auto mark = [&](IdVector<LoopId, std::uint32_t>& marks, BlockId block) {
      for (LoopId loop = flow_.loopOf(block); loop != LoopId::None && marks[loop] != stamp(id);
           loop = flow_.loops()[loop].parent)
        marks[loop] = stamp(id);
    };
    float writes = holder.isCalleeSaved() ? 1 : 0;
    for (const Gap& gap : gaps_.of(holder)) {
      if (gap.before != RefId::None || gap.after != RefId::None)
        mark(usedIn_, gap.block);
      if (gap.before != RefId::None && problem_.refs[gap.before].writes) {
        mark(writtenIn_, gap.block);
        writes += flow_.frequency(gap.block);
      }
    }
    return writes;
  }

  LoopId innermostUsing(HolderId id, BlockId block) const {
    LoopId loop = flow_.loopOf(block);
    while (loop != LoopId::None && usedIn_[loop] != stamp(id))
      loop = flow_.loops()[loop].parent;
    return loop;
  }

  /// How often a store for a gap in the block runs, if it stands before the loops that do not write the
  /// value.
  float hoistedStoreRuns(HolderId id, BlockId block) const {
    LoopId outermost = LoopId::None;
    for (LoopId loop = flow_.loopOf(block); loop != LoopId::None && writtenIn_[loop] != stamp(id);
         loop = flow_.loops()[loop].parent)
      outermost = loop;
    return std::min(flow_.frequency(block),
                    outermost == LoopId::None ? MinCut::kUncuttable : flow_.loops()[outermost].entries);
  }

  GapId rootOf(GapId gap) {
    // Most gaps are a root or the child of one, and that takes no branch to tell apart.
    gap = GapId{nodeOf_[gap]};
    while (nodeOf_[gap] != index(gap))
      gap = GapId{nodeOf_[gap] = nodeOf_[GapId{nodeOf_[gap]}]};
    return gap;
  }

  void joinGaps(HolderId id) {
    const Holder& holder = gaps_.holders[id];
    for (const Gap& gap : gaps_.of(holder))
      nodeOf_[gaps_.idOf(gap)] = holder.isCalleeSaved() ? holder.firstGap : index(gaps_.idOf(gap));
    if (holder.isCalleeSaved())
      return;
    for (const Gap& gap : gaps_.of(holder)) {
      GapId root = rootOf(gaps_.idOf(gap));
      for (const GapLink& link : gaps_.linksOf(gap)) {
        const BlockId to = gaps_.all[link.to].block;
        if (flow_.loopOf(gap.block) != flow_.loopOf(to) &&
            innermostUsing(id, gap.block) != innermostUsing(id, to))
          continue;
        const GapId other = rootOf(link.to);
        nodeOf_[std::max(root, other)] = index(std::min(root, other));
        root = std::min(root, other);
      }
    }
  }

  // Choosing

  /// Sweeps the block, and wherever the excess overflows evicts the gaps that reach furthest.
  void trimOverflow(BlockId block) {
    std::vector<GapId> waiting(tightGaps_[block].begin(), tightGaps_[block].end());
    std::erase_if(waiting, [&](GapId gap) { return gaps_.holders[gaps_.holderOf(gap)].isCalleeSaved(); });
    std::ranges::sort(waiting, std::greater{},
                      [&](GapId gap) { return std::pair(gaps_.all[gap].points.first, gap); });
    using Reach = std::pair<std::uint32_t, GapId>;
    std::vector<std::priority_queue<Reach>> resident(pressure_.pools());
    std::priority_queue<Reach, std::vector<Reach>, std::greater<>> evicted;
    std::vector<int> released(pressure_.pools());
    const auto footprint = [&](GapId gap) { return gaps_.holders[gaps_.holderOf(gap)].footprint; };
    const auto addReleased = [&](GapId gap, int times) {
      for (std::size_t pool = 0; pool < released.size(); ++pool)
        released[pool] += times * footprint(gap)[pool];
    };

    const PointRange points = pressure_.in(block);
    for (std::uint32_t point = points.first; point < points.end; ++point) {
      for (; !evicted.empty() && evicted.top().first <= point; evicted.pop())
        addReleased(evicted.top().second, -1);
      for (; !waiting.empty() && gaps_.all[waiting.back()].points.first <= point; waiting.pop_back())
        for (std::size_t pool = 0; pool < resident.size(); ++pool)
          if (footprint(waiting.back())[pool] != 0)
            resident[pool].emplace(gaps_.all[waiting.back()].points.end, waiting.back());
      const std::uint32_t pool = pressure_.poolOf(point);
      for (auto& heap = resident[pool]; pressure_.excess(point) - released[pool] > kOverflow && !heap.empty();
           heap.pop()) {
        Gap& gap = gaps_.all[heap.top().second];
        if (gap.isEvicted || gap.points.end <= point)
          continue;
        // What it would release before this point stays counted, which errs on the safe side.
        gap.isEvicted = gap.isEvictedForGood = true;
        lastTurn_[gaps_.holderOf(heap.top().second)] = ++turn_;
        addReleased(heap.top().second, 1);
        evicted.push(heap.top());
      }
      pressure_.release(point, released[pool]);
    }
  }

  using BlockIterator = std::vector<BlockId>::iterator;

  BlockIterator relieveTier(BlockIterator next, BlockIterator end) {
    ++tier_;
    floor_ = 0;
    std::vector<BargainId> candidates;
    for (; next != end && flow_.frequency(*next) >= floor_; ++next) {
      if (pressure_.worstExcess(pressure_.in(*next)) <= 0) {
        isRelieved_[*next] = 1;
        continue;
      }
      if (floor_ == 0)
        floor_ =
            flow_.frequency(*next) / (flow_.frequency(*next) < kRare ? kRareTierWidth : tactic_.tierWidth);
      for (const GapId gap : tightGaps_[*next])
        if (!gaps_.all[gap].isEvicted && std::exchange(bargains_[bargainOf_[gap]].tier, tier_) != tier_)
          candidates.push_back(bargainOf_[gap]);
    }
    if (candidates.size() <= kBatch) {
      takeBest(candidates);
      return next;
    }
    // Ordered by the stretch of points in which they first relieve something.
    const std::size_t stretch = (pressure_.pointCount() / candidates.size()) + 1;
    std::vector<std::pair<std::uint32_t, BargainId>> places;
    places.reserve(candidates.size());
    for (const BargainId id : candidates) {
      Bargain& bargain = bargains_[id];
      bargain.relief = 0;
      if (bargain.firstOpen < bargain.endOpen)
        places.emplace_back(gaps_.all[open_[bargain.firstOpen]].points.first / stretch, id);
    }
    const Buckets<std::uint32_t, BargainId> byPlace(candidates.size(), places);
    for (std::size_t first = 0; first < places.size(); first += kBatch)
      takeBest(byPlace.all().subspan(first, std::min(kBatch, places.size() - first)));
    return next;
  }

  void takeBest(std::span<const BargainId> candidates) {
    for (const BargainId id : candidates) {
      bargains_[id].reliefWhenPriced = MinCut::kUncuttable;
      if (reprice(id))
        offer(id);
    }
    while (!offers_.empty()) {
      const Offer best = offers_.top();
      offers_.pop();
      if (best.version != bargains_[best.bargain].version || !reprice(best.bargain))
        continue;
      if (offers_.empty() || worth(best.bargain) >= kGoodEnough * offers_.top().worth)
        take(best.bargain);
      else
        offer(best.bargain);
    }
  }

  void offer(BargainId id) { offers_.push({worth(id), id, ++bargains_[id].version}); }

  float worth(BargainId id) const {
    const Bargain& bargain = bargains_[id];
    const Holder& holder = gaps_.holders[bargain.holder];
    const float share = served_[bargain.account].size() > 1 ? tactic_.sharedStoreShare : 1;
    const float price =
        bargain.reloads + (share * costs_.store(holder) *
                           std::max(bargain.storesNeeded - accounts_[bargain.account].paid, 0.F));
    // For one block alone, a callee-saved register is no better than a spill, and needs copies.
    const float bias = !holder.isCalleeSaved()                   ? 1
                       : bargain.endOpen - bargain.firstOpen > 1 ? tactic_.calleeSavedBias
                                                                 : 1.05F;
    return bargain.relief / ((price * bias) + (floor_ * 1e-3F));
  }

  /// Brings the bargain's figures up to date. False if it would relieve nothing in this tier.
  bool reprice(BargainId id) {
    Bargain& bargain = bargains_[id];
    const Holder& holder = gaps_.holders[bargain.holder];
    float relief = 0, hottest = 0;
    sources_.clear();
    std::uint32_t at = bargain.firstOpen;
    for (; at < bargain.endOpen; ++at) {
      const Gap& gap = gaps_.all[open_[at]];
      const float frequency = flow_.frequency(gap.block);
      if (frequency < floor_)
        break;
      if (const int points = gap.isEvicted || isRelieved_[gap.block] != 0
                                 ? 0
                                 : pressure_.relief(gap.points, holder.footprint);
          points > 0) {
        hottest = std::max(hottest, storeRuns_[open_[at]]);
        relief += frequency * static_cast<float>(points);
        sources_.push_back(open_[at]);
      }
    }
    // Pressure only falls, so a gap that relieves nothing now never will.
    const bool hasShrunk = at - bargain.firstOpen != sources_.size();
    bargain.firstOpen = at - sources_.size();
    std::ranges::copy(sources_, open_.begin() + bargain.firstOpen);
    bargain.relief = relief;
    solved_ = BargainId::None;
    if (relief > 0 && (bargain.reliefWhenPriced == MinCut::kUncuttable ||
                       (hasShrunk && relief < kSamePrice * bargain.reliefWhenPriced))) {
      bargain.reliefWhenPriced = relief;
      bargain.reloads =
          holder.isCalleeSaved() && lastTurn_[bargain.holder] == 0 ? priceFirstSave(id) : cutReloads(id);
      // One store can serve all the reloads of a loop that does not write the value.
      const bool isHoisted = hottest < floor_;
      const float runs = (bargain.reloadsPaid + bargain.reloads) / costs_.restore(holder);
      bargain.storesNeeded = std::min(bargain.storeRuns, isHoisted ? hottest : std::max(hottest, runs));
    }
    return relief > 0;
  }

  /// Callee-saved registers that are not saved anywhere yet cost the same, if they would relieve the same
  /// blocks.
  float priceFirstSave(BargainId id) {
    const auto blockOf = [&](GapId gap) { return gaps_.all[gap].block; };
    if (!std::ranges::equal(sources_, firstSaveSources_, {}, blockOf, blockOf)) {
      firstSaveSources_ = sources_;
      firstSavePrice_ = cutReloads(id);
    }
    return firstSavePrice_;
  }

  /// What evicting `sources_` adds to the reloads, at least. Leaves the gaps that it looked at in `reached_`.
  float cutReloads(BargainId id) {
    const Holder& holder = gaps_.holders[bargains_[id].holder];
    const float restore = costs_.restore(holder);
    solved_ = id;
    cut_.reset();
    for (const GapId earlier : reached_)
      nodeOf_[earlier] = MinCut::kSink;
    for (const GapId source : sources_)
      nodeOf_[source] = MinCut::kSource;
    reached_ = sources_;
    const std::size_t farthest = kReach + (kReachPerSource * sources_.size());
    float refund = 0;
    for (std::size_t next = 0; next < reached_.size(); ++next) {
      const Gap& gap = gaps_.all[reached_[next]];
      const MinCut::Node node = nodeOf_[reached_[next]];
      refund += reloadsBefore_[reached_[next]];
      cut_.addEdge(MinCut::kSource, node, reloadsBefore_[reached_[next]]);
      const std::span<const GapLink> links = gaps_.linksOf(gap);
      if (links.empty())
        cut_.addEdge(node, MinCut::kSink, costs_.arriveEvicted(holder, gap));
      for (const GapLink& link : links) {
        if (gaps_.all[link.to].isEvicted)
          continue;
        if (nodeOf_[link.to] == MinCut::kSink && bargainOf_[link.to] == id && reached_.size() < farthest) {
          // Without a join, it never pays to reload early.
          nodeOf_[link.to] = gaps_.all[link.to].hasOneWayIn ? node : cut_.addNode();
          reached_.push_back(link.to);
        }
        cut_.addEdge(node, nodeOf_[link.to], restore * link.runs);
      }
    }
    return std::max(cut_.solve() - refund, 0.F);
  }

  void take(BargainId id) {
    Bargain& bargain = bargains_[id];
    const Holder& holder = gaps_.holders[bargain.holder];
    if (solved_ != id)
      bargain.reloads = cutReloads(id);
    const float restore = costs_.restore(holder);
    for (const GapId member : reached_) {
      if (!cut_.onSourceSide(nodeOf_[member]))
        continue;
      Gap& gap = gaps_.all[member];
      gap.isEvicted = true;
      pressure_.draw(gap.points, holder.footprint, -1);
      for (const GapLink& link : gaps_.linksOf(gap))
        reloadsBefore_[link.to] += restore * link.runs;
    }
    bargain.reloadsPaid += bargain.reloads;
    bargain.relief = 0;
    lastTurn_[bargain.holder] = ++turn_;

    float& paid = accounts_[bargain.account].paid;
    const bool isNews = bargain.storesNeeded > 1.5F * paid;
    paid = std::max(paid, bargain.storesNeeded);
    if (isNews)
      for (const BargainId other : served_[bargain.account])
        if (other != id && bargains_[other].tier == tier_ && bargains_[other].relief > 0)
          offer(other);
  }

  const Problem& problem_;
  const FlowGraph& flow_;
  const Costs& costs_;
  const Tactic& tactic_;
  Pressure& pressure_;
  Gaps& gaps_;

  IdVector<BargainId, Bargain> bargains_;
  IdVector<AccountId, Account> accounts_;
  IdVector<GapId, BargainId> bargainOf_;
  /// A gap's parent while bargains are formed, then its node in the latest cut.
  IdVector<GapId, std::uint32_t> nodeOf_;
  /// What the reloads cost that lead into a gap from evicted ones.
  IdVector<GapId, float> reloadsBefore_;
  IdVector<GapId, float> storeRuns_;
  IdVector<HolderId, std::uint32_t> lastTurn_;
  IdVector<LoopId, std::uint32_t> usedIn_, writtenIn_;
  Buckets<BlockId, GapId> tightGaps_;
  std::vector<GapId> open_;
  IdVector<BlockId, std::uint8_t> isRelieved_;
  Buckets<AccountId, BargainId> served_;

  std::uint32_t tier_ = 0, turn_ = 0;
  float floor_ = 0;
  std::priority_queue<Offer> offers_;
  MinCut cut_;
  BargainId solved_ = BargainId::None;
  std::vector<GapId> sources_, reached_, firstSaveSources_;
  float firstSavePrice_ = 0;
};

} // namespace

std::vector<HolderId> evict(const Problem& problem, const Costs& costs, const Tactic& tactic,
                            Pressure& pressure, Gaps& gaps) {
  return Evictor(problem, costs, tactic, pressure, gaps).run();
}

} // namespace mcr::spill
