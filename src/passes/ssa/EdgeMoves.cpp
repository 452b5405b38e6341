// The moves of an edge are parallel. One may run once no other still reads the group that it writes; when
// none may, the rest form cycles, and one source is set aside in a fresh register.

#include "ir/Error.h"
#include "passes/ssa/Rewrite.h"

namespace mcr::ssa {
namespace {

class Sequencer {
public:
  explicit Sequencer(const Context& context)
      : context_(context), fn_(context.fn), groups_(context.groups), tallies_(fn_.vregs.size()) {}

  void emit(EdgeId edge, std::span<const EdgeMove* const> moves) {
    if (context_.edges.site(edge) == EdgeSite::Nowhere)
      refuse(moves.front()->location.source, "the PHI needs a copy after the instruction that leaves %bb." +
                                                 std::to_string(fn_.blocks[context_.flow[edge].from].number) +
                                                 ", on an edge that cannot be split");
    out_ = &context_.edges.on(edge);
    arrival_ = context_.lifetimes.blockStart[context_.flow[edge].to];
    pending_.clear();
    for (const EdgeMove* move : moves)
      enqueue(*move);
    for (std::uint32_t at = 0; at < pending_.size(); ++at)
      if (tallies_[pending_[at].to.reg].readers == 0)
        ready_.push_back(at);
    for (Pending& move : pending_) {
      drain();
      if (move.blocks != VReg::None)
        setAside(move);
    }
    drain();
    for (const Pending& move : pending_)
      tallies_[move.to.reg] = {};
  }

private:
  static constexpr std::uint32_t kNone = 0xffffffff;
  struct Pending {
    EdgeMove move;
    Part to;
    VReg blocks; ///< The group that must not be written while this move has yet to read it.
    std::uint32_t nextWriter;
  };
  struct Tally {
    std::uint32_t readers = 0;
    std::uint32_t firstWriter = kNone;
    LaneMask unwritten = 0;
  };

  void enqueue(const EdgeMove& move) {
    const Part to = groups_.locate({move.to});
    Tally& tally = tallies_[to.reg];
    const VReg from = groups_.locate(move.from).reg;
    ++tallies_[from].readers;
    tally.unwritten |= lanesOf(context_.target.description, to.sub);
    pending_.push_back(
        {move, to, from, std::exchange(tally.firstWriter, static_cast<std::uint32_t>(pending_.size()))});
  }

  void release(Pending& move) {
    if (move.blocks == VReg::None)
      return;
    Tally& tally = tallies_[std::exchange(move.blocks, VReg::None)];
    if (--tally.readers == 0)
      for (std::uint32_t at = tally.firstWriter; at != kNone; at = pending_[at].nextWriter)
        ready_.push_back(at);
  }

  void setAside(Pending& pending) {
    EdgeMove& move = pending.move;
    const Part spare{fn_.addVReg(fn_.vregs[move.to].regClass)};
    out_->push_back(makeCopy(fn_, spare.operand(), move.from.operand(), move.location));
    move.from = spare;
    release(pending);
  }

  void drain() {
    const Description& description = context_.target.description;
    for (std::size_t next = 0; next < ready_.size(); ++next) {
      Pending& pending = pending_[ready_[next]];
      const EdgeMove& move = pending.move;
      LaneMask& unwritten = tallies_[pending.to.reg].unwritten;
      const LaneMask kept = groups_.liveLanes(move.to, arrival_) & ~unwritten &
                            description.info(fn_.vregs[pending.to.reg].regClass).lanes;
      unwritten &= ~lanesOf(description, pending.to.sub);
      out_->push_back(makeCopy(fn_, Operand::def(move.to, kept == 0 ? RegFlag::Undef : 0),
                               move.from.operand(), move.location));
      release(pending);
    }
    ready_.clear();
  }

  const Context& context_;
  Function& fn_;
  const Groups& groups_;
  IdVector<VReg, Tally> tallies_;
  std::vector<Pending> pending_;
  std::vector<std::uint32_t> ready_;
  std::vector<Instr>* out_ = nullptr;
  Time arrival_ = 0;
};

} // namespace

void settleEdges(const Context& context) {
  std::vector<std::pair<EdgeId, const EdgeMove*>> needed;
  for (const EdgeMove& move : context.moves)
    if (!context.groups.together({move.to}, move.from))
      needed.emplace_back(move.edge, &move);
  if (needed.empty())
    return;
  const Buckets<EdgeId, const EdgeMove*> byEdge(context.flow.edges().size(), needed);
  Sequencer sequencer(context);
  for (const EdgeId edge : context.flow.edges().ids())
    if (!byEdge[edge].empty())
      sequencer.emit(edge, byEdge[edge]);
  context.edges.insert();
}

} // namespace mcr::ssa
