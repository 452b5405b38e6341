// One walk backward through the code. Between blocks a register is live as a whole; inside one its lanes are
// followed apart, so that a part can be written while the rest of the register is still wanted.

#include "passes/ssa/Lifetimes.h"

#include "analysis/EdgeCode.h"
#include "analysis/ValueLiveness.h"

#include <algorithm>

namespace mcr::ssa {
namespace {

/// Liveness in which each move's source is read at the end of the block that its edge leaves.
ValueLiveness livenessWithMoves(Function& fn, const FlowGraph& flow, std::span<const EdgeMove> moves) {
  for (const EdgeMove& move : moves)
    fn.blocks[flow[move.edge].from].instrs.push_back(
        fn.makeInstr(op::KILL, std::array{move.from.operand()}, move.location));
  ValueLiveness liveness(fn, flow);
  for (const EdgeMove& move : moves)
    fn.blocks[flow[move.edge].from].instrs.pop_back();
  return liveness;
}

class Walker {
public:
  Walker(Function& fn, const Description& description, const FlowGraph& flow, std::span<const EdgeMove> moves,
         Lifetimes& result)
      : fn_(fn), description_(description), flow_(flow), moves_(moves), result_(result),
        liveness_(livenessWithMoves(fn, flow, moves)), states_(fn.vregs.size()) {}

  void run() {
    std::vector<std::pair<EdgeId, CopyId>> byEdge;
    Time time = survey();
    for (const EdgeMove& move : moves_) {
      const Edge& edge = flow_[move.edge];
      byEdge.emplace_back(
          move.edge, result_.copies.add({{move.to}, move.from, result_.blockStart[edge.to], edge.frequency}));
      states_[move.to].isFollowed = states_[move.from.reg].isFollowed = true;
    }
    movesOn_ = {flow_.edges().size(), byEdge};

    for (auto block = flow_.order().rbegin(); block != flow_.order().rend(); ++block) {
      walk(*block, time);
      time = result_.blockStart[*block];
    }
    std::ranges::reverse(segments_);
    std::ranges::reverse(writes_);
    result_.segments = {fn_.vregs.size(), segments_};
    result_.writes = {fn_.vregs.size(), writes_};
  }

private:
  static constexpr std::uint32_t kNoSegment = 0xffffffff;
  struct State {
    LaneMask lanes = 0; ///< Live from the current point until `end`.
    Time end = 0;
    std::uint32_t earliest = kNoSegment;
    bool isFollowed = false;
  };

  /// Times the blocks and picks the registers worth following. Returns the time after the last block.
  Time survey() {
    Time time = 0;
    for (const BlockId block : flow_.order()) {
      result_.blockStart[block] = time;
      time += kStep;
      const std::vector<Instr>& instrs = fn_.blocks[block].instrs;
      for (std::size_t at = 0; at < instrs.size(); ++at) {
        const Instr& instr = instrs[at];
        if (!takesTime(instr))
          continue;
        time += kStep;
        const bool bundled = isInBundle(instrs, at);
        if (!bundled && !isVirtualCopy(instr) && (instr.numOperands == 0 || !instr[0].isTied()))
          continue;
        for (const Operand& operand : instr.operands()) {
          if (operand.isVirtual()) {
            states_[operand.virt()].isFollowed = true;
            result_.isBundled[operand.virt()] |= bundled ? 1 : 0;
          }
        }
      }
    }
    return time;
  }

  void walk(BlockId id, Time end) {
    const Block& block = fn_.blocks[id];
    for (const VReg reg : liveness_.liveOut(id))
      read(reg, kAllLanes, end);
    for (const EdgeId edge : flow_.out(id))
      readSourcesOn(edge, end);

    const std::optional<std::size_t> exit = earlyExit(fn_, block, description_);
    Time time = end;
    for (std::size_t at = block.instrs.size(); at-- > 0;) {
      if (!takesTime(block.instrs[at]))
        continue;
      if (at == exit)
        readWhatEarlyExitsNeed(id, time);
      time -= kStep;
      step(block.instrs[at], time, flow_.frequency(id));
    }

    const Time start = result_.blockStart[id];
    for (const EdgeId edge : flow_.in(id))
      for (const CopyId copy : movesOn_[edge])
        writes_.push_back({result_.copies[copy].to.reg, {start, copy, kAllLanes}});
    for (const Instr& phi : std::span(block.instrs).first(firstInsertionPoint(block)))
      if (phi.opcode == op::PHI)
        read(phi[0].virt(), kAllLanes, start + 1);
    for (const VReg reg : opened_)
      setLanes(reg, 0, start);
    opened_.clear();
  }

  void readSourcesOn(EdgeId edge, Time time) {
    for (const CopyId copy : movesOn_[edge])
      read(result_.copies[copy].from.reg, lanesOf(description_, result_.copies[copy].from.sub), time);
  }

  void readWhatEarlyExitsNeed(BlockId block, Time time) {
    for (const EdgeId edge : flow_.out(block)) {
      const Block& to = fn_.blocks[flow_[edge].to];
      if (to.isLandingPad || to.isAsmGotoTarget) {
        for (const VReg reg : liveness_.liveIn(flow_[edge].to))
          read(reg, kAllLanes, time);
        readSourcesOn(edge, time);
      }
    }
  }

  void step(const Instr& instr, Time time, float frequency) {
    if (isVirtualCopy(instr)) {
      const LaneMask wanted = lanesCopied(instr);
      write(instr[0], time, result_.copies.add({Part::of(instr[0]), Part::of(instr[1]), time, frequency}),
            true);
      read(instr[1].virt(), wanted, time + kWrite);
      return;
    }
    for (const bool early : {false, true})
      for (const Operand& operand : instr.operands())
        if (operand.isDef() && operand.isVirtual() && operand.has(RegFlag::EarlyClobber) == early)
          write(operand, time, CopyId::None, !isVirtualImplicitDef(instr));
    for (const Operand& operand : instr.operands())
      if (operand.isVirtual() && !operand.isDef() && !operand.isUndef())
        read(operand.virt(), lanesOf(description_, operand.sub()), time + kWrite);
  }

  /// A copy between like registers needs only the lanes that are read from its result.
  LaneMask lanesCopied(const Instr& copy) const {
    const LaneMask wanted = states_[copy[0].virt()].lanes;
    if (wanted != 0 && wanted != kAllLanes && copy[0].qualifier == 0 && copy[1].qualifier == 0 &&
        description_.commonSubClass(classOf(copy[0]), classOf(copy[1])) != RegClassId::None)
      return wanted;
    return lanesOf(description_, copy[1].sub());
  }

  RegClassId classOf(const Operand& operand) const { return fn_.vregs[operand.virt()].regClass; }

  void write(const Operand& def, Time time, CopyId copy, bool changesBits) {
    const VReg reg = def.virt();
    if (!states_[reg].isFollowed)
      return;
    const Time at = time + (def.has(RegFlag::EarlyClobber) ? kEarlyWrite : kWrite);
    const LaneMask written = lanesOf(description_, def.sub());
    if ((states_[reg].lanes & written) == 0)
      read(reg, written, time + kWrite + 1);
    if (changesBits)
      writes_.push_back({reg, {at, copy, written}});
    LaneMask kept = 0;
    if (def.readsReg()) {
      // A part that has every lane may still leave bits that have none.
      const LaneMask others = description_.info(classOf(def)).lanes & ~written;
      kept = others == 0 ? kAllLanes : states_[reg].lanes & others;
    }
    setLanes(reg, kept, at);
  }

  void read(VReg reg, LaneMask lanes, Time until) {
    State& state = states_[reg];
    if (!state.isFollowed || (lanes & ~state.lanes) == 0)
      return;
    if (state.lanes == 0)
      opened_.push_back(reg);
    setLanes(reg, state.lanes | lanes, until);
  }

  /// Makes `lanes` the ones that are live before `time`.
  void setLanes(VReg reg, LaneMask lanes, Time time) {
    State& state = states_[reg];
    Segment* next = state.earliest == kNoSegment ? nullptr : &segments_[state.earliest].second;
    if (state.lanes != 0 && time < state.end) {
      if (next != nullptr && next->start == state.end && next->lanes == state.lanes) {
        next->start = time;
      } else {
        state.earliest = static_cast<std::uint32_t>(segments_.size());
        next = &segments_.emplace_back(reg, Segment{time, state.end, state.lanes}).second;
      }
    }
    state.lanes = lanes;
    state.end = next == nullptr ? time : std::min(time, next->start);
  }

  const Function& fn_;
  const Description& description_;
  const FlowGraph& flow_;
  std::span<const EdgeMove> moves_;
  Lifetimes& result_;
  const ValueLiveness liveness_;
  Buckets<EdgeId, CopyId> movesOn_;
  IdVector<VReg, State> states_;
  std::vector<VReg> opened_;
  std::vector<std::pair<VReg, Segment>> segments_;
  std::vector<std::pair<VReg, Write>> writes_;
};

} // namespace

Lifetimes::Lifetimes(Function& fn, const Description& description, const FlowGraph& flow,
                     std::span<const EdgeMove> moves)
    : blockStart(fn.blocks.size()), isBundled(fn.vregs.size()) {
  Walker(fn, description, flow, moves, *this).run();
}

} // namespace mcr::ssa
