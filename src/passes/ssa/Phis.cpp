// A PHI is a move on each edge into its block. Some edges cannot hold code, and a block on a loop's back edge
// would cost a jump in every turn. A PHI with such an edge is isolated: it defines a fresh register, which
// those predecessors write before they leave and which is copied to the real result on arrival. No other path
// reads the fresh register, so writing it early loses nothing.

#include "passes/ssa/Phis.h"

#include "ir/Error.h"

#include <algorithm>

namespace mcr::ssa {
namespace {

class PhiExtractor {
public:
  PhiExtractor(Function& fn, const Description& description, const FlowGraph& flow, const EdgeCode& edges)
      : fn_(fn), description_(description), flow_(flow), edges_(edges), inputs_(fn.blocks.size()),
        phiBlock_(fn.vregs.size(), BlockId::None) {}

  std::vector<EdgeMove> run() {
    for (const BlockId block : flow_.order())
      extractFrom(block);
    insertCopies();
    return std::move(moves_);
  }

private:
  /// Copies at one place run in this order, so that a result is read before its next value is written.
  enum class Turn : std::uint8_t { Arrival, ReadsResult, Other };
  struct Insertion {
    BlockId block;
    std::size_t position;
    Turn turn;
    Instr instr;
  };
  struct Input {
    const Instr* phi = nullptr;
    Operand value;
  };

  void extractFrom(BlockId id) {
    Block& block = fn_.blocks[id];
    const std::size_t arrival = firstInsertionPoint(block);
    const std::span<Instr> opening = std::span(block.instrs).first(arrival);
    for (const Instr& instr : opening)
      if (instr.opcode == op::PHI)
        phiBlock_[instr[0].virt()] = id;
    const bool isolates =
        arrival > 0 && std::ranges::any_of(flow_.in(id), [&](EdgeId edge) { return isAvoided(edge); });
    for (Instr& phi : opening) {
      if (phi.opcode != op::PHI)
        continue;
      if (isolates) {
        const VReg fresh = fn_.addVReg(fn_.vregs[phi[0].virt()].regClass);
        insertions_.push_back({id, arrival, Turn::Arrival,
                               makeCopy(fn_, phi[0], Operand::use(fresh), phi.location.withoutDebug())});
        phi[0].setReg(fresh);
      }
      for (std::size_t at = phi.numOperands; at > 1; at -= 2)
        inputs_[phi[at - 1].block()] = {&phi, phi[at - 2]};
      for (const EdgeId edge : flow_.in(id))
        addMove(phi, edge);
      phi.numOperands = 1;
    }
  }

  bool isAvoided(EdgeId edge) const {
    const bool goesBack = flow_.position(flow_[edge].to) <= flow_.position(flow_[edge].from);
    return edges_.site(edge) == EdgeSite::Nowhere || (edges_.site(edge) == EdgeSite::NewBlock && goesBack);
  }

  void addMove(const Instr& phi, EdgeId edge) {
    const BlockId from = flow_[edge].from;
    const Input& input = inputs_[from];
    if (input.phi != &phi && flow_.isReachable(from))
      refuse(phi.where(), "the PHI has no input for %bb." + std::to_string(fn_.blocks[from].number));
    const VReg result = phi[0].virt();
    EdgeMove move{edge, result, {result}, phi.location.withoutDebug()};

    if (input.phi != &phi || input.value.isUndef()) {
      if (!isAvoided(edge))
        move.from = {fn_.addVReg(fn_.vregs[result].regClass)};
      const Instr undefined =
          fn_.makeInstr(op::IMPLICIT_DEF, std::array{Operand::def(move.from.reg)}, move.location);
      insertions_.push_back({from, departure(edge), Turn::Other, undefined});
    } else if (isAvoided(edge) && !isWrittenOnDeparture(input.value.virt(), edge)) {
      const Turn turn = phiBlock_[input.value.virt()] == flow_[edge].to ? Turn::ReadsResult : Turn::Other;
      insertions_.push_back(
          {from, departure(edge), turn, makeCopy(fn_, Operand::def(result), input.value, move.location)});
    } else {
      move.from = Part::of(input.value);
    }
    moves_.push_back(move);
  }

  /// The last position in the edge's source that runs whenever the edge is taken.
  std::size_t departure(EdgeId edge) const {
    const Block& from = fn_.blocks[flow_[edge].from];
    const Block& to = fn_.blocks[flow_[edge].to];
    std::size_t position = firstTerminator(from, description_);
    if (to.isLandingPad || to.isAsmGotoTarget)
      position = std::min(position, earlyExit(fn_, from, description_).value_or(position));
    while (position > 0 && position < from.instrs.size() && from.instrs[position].has(InstrFlag::Bundled))
      --position;
    // Once the arguments of a call are in their registers, a copy might find none left.
    while (to.isLandingPad && position > 0 && isPlainCopy(from.instrs[position - 1]) &&
           from.instrs[position - 1][0].isPhysical() && !isInBundle(from.instrs, position - 1))
      --position;
    return position;
  }

  bool isWrittenOnDeparture(VReg reg, EdgeId edge) const {
    for (const Instr& instr : std::span(fn_.blocks[flow_[edge].from].instrs).subspan(departure(edge)))
      for (const Operand& operand : instr.operands())
        if (operand.isDef() && operand.reg() == reg)
          return true;
    return false;
  }

  void insertCopies() {
    std::ranges::sort(insertions_, {}, [](const Insertion& insertion) {
      return std::tuple(insertion.block, insertion.position, insertion.turn, insertion.instr[0].payload);
    });
    std::vector<Instr> result;
    for (auto next = insertions_.begin(); next != insertions_.end();) {
      const BlockId block = next->block;
      std::vector<Instr>& instrs = fn_.blocks[block].instrs;
      result.clear();
      for (std::size_t at = 0; at <= instrs.size(); ++at) {
        for (; next != insertions_.end() && next->block == block && next->position == at; ++next)
          result.push_back(next->instr);
        if (at < instrs.size())
          result.push_back(instrs[at]);
      }
      instrs = result;
    }
  }

  Function& fn_;
  const Description& description_;
  const FlowGraph& flow_;
  const EdgeCode& edges_;
  IdVector<BlockId, Input> inputs_;
  IdVector<VReg, BlockId> phiBlock_;
  std::vector<Insertion> insertions_;
  std::vector<EdgeMove> moves_;
};

} // namespace

std::vector<EdgeMove> extractPhiInputs(Function& fn, const Description& description, const FlowGraph& flow,
                                       const EdgeCode& edges) {
  return PhiExtractor(fn, description, flow, edges).run();
}

} // namespace mcr::ssa
