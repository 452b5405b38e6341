#include "check/Equations.h"

#include <algorithm>
#include <utility>

namespace mcr::check {
namespace {

constexpr std::uint32_t kEnd = 0xffffffff;
constexpr Side kSides[] = {Before, After};

/// The equations at one point, found by the place on either side.
class EquationSet {
public:
  explicit EquationSet(std::uint32_t numPlaces) : heads_(numPlaces, {kEnd, kEnd}) { entries_.reserve(128); }

  bool mentions(Place place) const { return (heads_[place][Before] & heads_[place][After]) != kEnd; }

  bool mentions(Side side, Place place) const { return heads_[place][side] != kEnd; }

  void insert(const Equation& equation) {
    if (find(equation) == kEnd)
      link(equation);
  }

  /// For an equation that is known to be new.
  void link(const Equation& equation) {
    const auto id = static_cast<std::uint32_t>(entries_.size());
    Entry& entry = entries_.emplace_back(equation);
    for (const Side side : kSides) {
      if (!isStorage(equation.place[side]))
        continue;
      entry.next[side] = std::exchange(heads_[equation.place[side]][side], id);
      if (entry.next[side] != kEnd)
        entries_[entry.next[side]].previous[side] = id;
    }
  }

  void erase(const Equation& equation) {
    if (const std::uint32_t id = find(equation); id != kEnd)
      unlink(id);
  }

  /// Takes out the parts of equations that name these bits.
  template <class Visit>
  void extract(Side side, Place place, std::uint32_t offset, std::uint32_t bits, Visit visit) {
    for (std::uint32_t id = heads_[place][side]; id != kEnd;) {
      const Equation whole = entries_[id].equation;
      const std::uint32_t here = std::exchange(id, entries_[id].next[side]);
      const std::uint32_t start = whole.offset[side], end = start + whole.bits;
      const std::uint32_t from = std::max(start, offset), to = std::min(end, offset + bits);
      if (from >= to)
        continue;
      unlink(here);
      if (start < from)
        insert(slice(whole, 0, from - start));
      if (to < end)
        insert(slice(whole, to - start, end - to));
      visit(slice(whole, from - start, to - from));
    }
  }

  void drainInto(std::vector<Equation>& out) {
    for (const Entry& entry : entries_) {
      if (entry.equation.bits == 0)
        continue;
      out.push_back(entry.equation);
      for (const Side side : kSides)
        if (isStorage(entry.equation.place[side]))
          heads_[entry.equation.place[side]][side] = kEnd;
    }
    entries_.clear();
  }

  bool isUntouched() const { return entries_.empty(); }

private:
  struct Entry {
    explicit Entry(const Equation& equation) : equation(equation) {}

    Equation equation; ///< Has no bits once it is taken out.
    std::array<std::uint32_t, 2> next{kEnd, kEnd}, previous{kEnd, kEnd};
  };

  static Equation slice(Equation equation, std::uint32_t skipped, std::uint32_t bits) {
    equation.offset[Before] += skipped;
    equation.offset[After] += skipped;
    equation.bits = bits;
    return equation;
  }

  /// A value that is lost is the same wherever it was lost.
  static bool same(const Equation& a, const Equation& b) {
    return a.place[Before] == b.place[Before] && a.offset[Before] == b.offset[Before] && a.bits == b.bits &&
           ((a.place[After] == b.place[After] && a.offset[After] == b.offset[After]) ||
            (a.place[After] & b.place[After] & kLost) != 0);
  }

  std::uint32_t find(const Equation& equation) const {
    const Side side = isStorage(equation.place[Before]) ? Before : After;
    std::uint32_t id = heads_[equation.place[side]][side];
    while (id != kEnd && !same(entries_[id].equation, equation))
      id = entries_[id].next[side];
    return id;
  }

  void unlink(std::uint32_t id) {
    Entry& entry = entries_[id];
    for (const Side side : kSides) {
      if (!isStorage(entry.equation.place[side]))
        continue;
      const std::uint32_t next = entry.next[side], previous = entry.previous[side];
      (previous == kEnd ? heads_[entry.equation.place[side]][side] : entries_[previous].next[side]) = next;
      if (next != kEnd)
        entries_[next].previous[side] = previous;
    }
    entry.equation.bits = 0;
  }

  std::vector<std::array<std::uint32_t, 2>> heads_;
  std::vector<Entry> entries_;
};

/// Sweeps over the nodes. Each visit carries through a node only what its successors have newly asked for.
class Solver {
public:
  Solver(const StepGraph& graph, EquationJudge& judge)
      : graph_(graph), judge_(judge), set_(graph.numPlaces), states_(graph.nodes.size()),
        waiting_((graph.nodes.size() + 63) / 64) {
    linkPredecessors();
    batches_.reserve(graph.nodes.size() * 2);
    asked_.reserve(graph.nodes.size() * 8);
  }

  std::vector<Equation> run() {
    for (std::uint32_t node = 0; node < states_.size(); ++node)
      wake(node);
    while (std::ranges::any_of(waiting_, [](std::uint64_t word) { return word != 0; }))
      sweep();
    std::vector<Equation> atStart;
    forEachAsked(states_.size() - 1, 0, [&](const Equation& equation) { atStart.push_back(equation); });
    return atStart;
  }

private:
  /// What one visit found to be needed at the start of its node.
  struct Batch {
    std::uint32_t first, end, older;
  };
  struct State {
    std::uint32_t newestBatch = kEnd;
    std::uint32_t batchesSeen = kEnd; ///< How many there were at the last visit, if any.
    std::uint32_t firstEdgeIn = kEnd;
  };
  struct EdgeIn {
    std::uint32_t from, next;
    bool isEarly;
  };

  std::span<const StepGraph::Edge> edgesOf(std::uint32_t node) const {
    const std::uint32_t first = node == 0 ? 0 : graph_.nodes[node - 1].endOfEdges;
    return {graph_.edges.data() + first, graph_.nodes[node].endOfEdges - first};
  }

  void linkPredecessors() {
    edgesIn_.reserve(graph_.edges.size());
    for (std::uint32_t node = 0; node < states_.size(); ++node)
      for (const StepGraph::Edge& edge : edgesOf(node)) {
        const auto id = static_cast<std::uint32_t>(edgesIn_.size());
        edgesIn_.push_back({node, std::exchange(states_[edge.to].firstEdgeIn, id), edge.isEarly});
      }
  }

  void wake(std::uint32_t node) { waiting_[node / 64] |= std::uint64_t{1} << (node % 64); }

  void sweep() {
    for (std::size_t word = 0; word < waiting_.size(); ++word)
      for (std::uint64_t ahead = ~std::uint64_t{0}; (waiting_[word] & ahead) != 0;) {
        const int bit = std::countr_zero(waiting_[word] & ahead);
        waiting_[word] &= ~(std::uint64_t{1} << bit);
        ahead = ~std::uint64_t{1} << bit;
        visit((word * 64) + bit);
      }
  }

  template <class Visit>
  void forEachAsked(std::uint32_t node, std::uint32_t sinceBatch, Visit visit) const {
    for (std::uint32_t at = states_[node].newestBatch; at != kEnd && at >= sinceBatch;
         at = batches_[at].older)
      for (std::uint32_t id = batches_[at].first; id < batches_[at].end; ++id)
        visit(asked_[id]);
  }

  void gather(std::uint32_t node, bool early, std::uint32_t sinceBatch) {
    for (const StepGraph::Edge& edge : edgesOf(node)) {
      if (edge.isEarly != early)
        continue;
      if (set_.isUntouched())
        forEachAsked(edge.to, sinceBatch, [&](const Equation& equation) { set_.link(equation); });
      else
        forEachAsked(edge.to, sinceBatch, [&](const Equation& equation) { set_.insert(equation); });
    }
  }

  void visit(std::uint32_t node) {
    State& state = states_[node];
    const bool isFirstVisit = state.batchesSeen == kEnd;
    const std::uint32_t sinceBatch = isFirstVisit ? 0 : state.batchesSeen;
    state.batchesSeen = batches_.size();
    gather(node, false, sinceBatch);
    const std::uint32_t end = graph_.nodes[node].endOfSteps;
    for (std::uint32_t at = node == 0 ? 0 : graph_.nodes[node - 1].endOfSteps; at < end; ++at) {
      const Step& step = graph_.steps[at];
      switch (step.kind) {
      case Step::Kind::Read:
        if (isFirstVisit)
          require({step.place, step.offset, step.bits, at});
        break;
      case Step::Kind::Define: define(step, at); break;
      case Step::Kind::ParallelMove: move(step, at); break;
      case Step::Kind::Move:
        move(step, at);
        finishMoves();
        break;
      case Step::Kind::Call: call(step, at); break;
      case Step::Kind::EarlyExit: gather(node, true, sinceBatch); break;
      }
    }
    publish(node);
  }

  /// Whether only the end of the next node leads here. That one is visited next, and can take the set as it
  /// is.
  bool continuesIntoNext(std::uint32_t node) const {
    const std::uint32_t edge = states_[node].firstEdgeIn;
    return edge != kEnd && edgesIn_[edge].next == kEnd && edgesIn_[edge].from == node + 1 &&
           !edgesIn_[edge].isEarly;
  }

  void publish(std::uint32_t node) {
    if (continuesIntoNext(node)) {
      if (!set_.isUntouched())
        wake(node + 1);
      return;
    }
    forEachAsked(node, 0, [&](const Equation& equation) { set_.erase(equation); });
    const auto first = static_cast<std::uint32_t>(asked_.size());
    set_.drainInto(asked_);
    if (asked_.size() == first)
      return;
    State& state = states_[node];
    batches_.push_back({first, static_cast<std::uint32_t>(asked_.size()), state.newestBatch});
    state.newestBatch = batches_.size() - 1;
    for (std::uint32_t edge = state.firstEdgeIn; edge != kEnd; edge = edgesIn_[edge].next)
      wake(edgesIn_[edge].from);
  }

  void require(const Equation& equation) {
    if ((equation.place[Before] & kLost) != 0)
      return;
    if (isStorage(equation.place[Before]) || isStorage(equation.place[After]))
      set_.insert(equation);
    else if ((equation.place[After] & kLost) != 0 || !judge_.sameConstant(equation))
      judge_.refute(equation, nullptr);
  }

  void define(const Step& step, std::uint32_t at) {
    if (!set_.mentions(Before, step.place[Before]) &&
        (!isStorage(step.place[After]) || !set_.mentions(After, step.place[After])))
      return;
    set_.extract(Before, step.place[Before], step.offset[Before], step.bits, [&](const Equation& equation) {
      if (equation.place[After] != step.place[After] ||
          equation.offset[After] - step.offset[After] != equation.offset[Before] - step.offset[Before])
        judge_.refute(equation, &step);
    });
    if (isStorage(step.place[After])) {
      substitute(After, {step.place[After], step.offset[After], 0, step.bits}, kLost | at, 0);
      finishMoves();
    }
  }

  void substitute(Side side, const Segment& to, Place from, std::uint32_t fromOffset) {
    set_.extract(side, to.place, to.offset, to.bits, [&](Equation equation) {
      equation.place[side] = from;
      equation.offset[side] += fromOffset - to.offset;
      moved_.push_back(equation);
    });
  }

  void move(const Step& step, std::uint32_t at) {
    substitute(step.side, {step.place[0], step.offset[0], 0, step.bits},
               step.place[1] == kLost ? kLost | at : step.place[1], step.offset[1]);
  }

  void finishMoves() {
    for (const Equation& equation : moved_)
      require(equation);
    moved_.clear();
  }

  void call(const Step& step, std::uint32_t at) {
    // The judge's list may grow meanwhile.
    for (std::size_t next = 0, count = judge_.containers().size(); next < count; ++next) {
      const PhysReg container = judge_.containers()[next];
      if (!set_.mentions(index(container)))
        continue;
      for (const Segment& lost : judge_.clobbered(container, static_cast<MaskId>(step.place[0]))) {
        substitute(Before, lost, kLost, 0);
        substitute(After, lost, kLost | at, 0);
        finishMoves();
      }
    }
  }

  const StepGraph& graph_;
  EquationJudge& judge_;
  EquationSet set_;
  std::vector<State> states_;
  std::vector<EdgeIn> edgesIn_;
  std::vector<std::uint64_t> waiting_;
  std::vector<Batch> batches_;
  std::vector<Equation> asked_, moved_;
};

} // namespace

std::vector<Equation> solveEquations(const StepGraph& graph, EquationJudge& judge) {
  return Solver(graph, judge).run();
}

} // namespace mcr::check
