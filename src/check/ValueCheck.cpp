// Lines each block up with its input at the instructions that both must have, and hands the resulting graph
// of steps to the solver.
#include "check/ValueCheck.h"

#include "check/StepWriter.h"
#include "ir/BlockWalk.h"

#include <algorithm>
#include <utility>

namespace mcr::check {
namespace {

bool names(const Instr& instr, BlockId block) {
  return std::ranges::any_of(instr.operands(), [&](const Operand& operand) {
    return operand.isBlock() && operand.block() == block;
  });
}

class ValueCheck final : EquationJudge {
public:
  ValueCheck(const Comparison& comparison, const BlockMatch& blocks, bool isAllocated)
      : c_(comparison), blocks_(blocks), places_(comparison),
        writer_(comparison, blocks, places_, graph_, isAllocated), nodeOf_(c_.after.blocks.size()) {}

  void run() {
    findPhiInputs();
    numberNodes();
    for (const BlockId block : prefetching(c_.after, blocks_.postorder()))
      writeBlock(block);
    graph_.edges.push_back({nodeOf_[c_.after.entry()], false});
    graph_.closeNode();
    graph_.numPlaces = places_.count();
    for (const Equation& equation : solveEquations(graph_, *this))
      if (!holdsOnEntry(equation))
        refute(equation, nullptr);
  }

private:
  struct PhiInput {
    std::pair<BlockId, BlockId> edge;
    const Instr* phi;
    std::size_t operand;
  };

  void findPhiInputs() {
    for (const BlockId block : c_.before.layout)
      for (const Instr& instr : c_.before.blocks[block].instrs) {
        if (instr.opcode != op::PHI && !instr.isDebug())
          break;
        for (std::size_t at = 1; instr.opcode == op::PHI && at + 1 < instr.numOperands; at += 2)
          phiInputs_.push_back({{instr[at + 1].block(), block}, &instr, at});
      }
    std::ranges::sort(phiInputs_, {}, [](const PhiInput& input) {
      return std::tuple(input.edge, input.phi->origin, input.operand);
    });
  }

  std::span<const PhiInput> phiInputs(BlockId from, BlockId to) const {
    if (phiInputs_.empty())
      return {};
    return std::ranges::equal_range(phiInputs_, std::pair(blocks_.source(from), blocks_.destination(to)), {},
                                    &PhiInput::edge);
  }

  /// An edge with PHIs gets a node of its own, just before that of the block that it leaves.
  void numberNodes() {
    std::uint32_t count = 0;
    for (const BlockId block : blocks_.postorder()) {
      for (const Successor& successor : c_.after.blocks[block].successors)
        count += phiInputs(block, successor.block).empty() ? 0 : 1;
      nodeOf_[block] = count++;
    }
    graph_.nodes.reserve(count + 1);
    graph_.edges.reserve(std::size_t{count} * 2);
  }

  void writeBlock(BlockId block) {
    const Block& made = c_.after.blocks[block];
    const Instr* exit = earlyExit(made);
    edges_.clear();
    for (const Successor& successor : made.successors) {
      const std::uint32_t to = writeEdge(block, successor.block);
      const bool isPad = c_.after.blocks[successor.block].isLandingPad;
      const bool isEarly = exit != nullptr && (isPad || mayJumpTo(*exit, successor.block));
      edges_.push_back({to, isEarly});
      if (isEarly && !isPad && alsoEndsIn(block, *exit, successor.block))
        edges_.push_back({to, false});
    }
    graph_.edges.insert(graph_.edges.end(), edges_.begin(), edges_.end());
    writeInstructions(block, exit);
    if (made.isLandingPad)
      writeLanding(block);
    graph_.closeNode();
  }

  std::uint32_t writeEdge(BlockId from, BlockId to) {
    const std::span<const PhiInput> inputs = phiInputs(from, to);
    if (inputs.empty())
      return nodeOf_[to];
    for (const PhiInput& input : inputs)
      writer_.writePhiInput(*input.phi, input.operand);
    writer_.endMoves();
    graph_.edges.push_back({nodeOf_[to], false});
    graph_.closeNode();
    return graph_.nodes.size() - 1;
  }

  /// The call that may unwind to a landing pad, or the assembly that may jump.
  const Instr* earlyExit(const Block& block) const {
    bool hasPad = false, hasAsmTarget = false;
    for (const Successor& successor : block.successors) {
      hasPad |= c_.after.blocks[successor.block].isLandingPad;
      hasAsmTarget |= c_.after.blocks[successor.block].isAsmGotoTarget;
    }
    if (!hasPad && !hasAsmTarget)
      return nullptr;
    const auto exit = std::find_if(block.instrs.rbegin(), block.instrs.rend(), [&](const Instr& instr) {
      return instr.opcode == op::INLINEASM_BR ||
             (hasPad && (instr.isInlineAsm() || c_.description.is(instr, OpcodeFlag::Call)));
    });
    return exit == block.instrs.rend() ? nullptr : &*exit;
  }

  /// Assembly names a target as a block, or by the address of its block in the IR.
  bool mayJumpTo(const Instr& exit, BlockId target) const {
    return names(exit, target) ||
           (c_.after.blocks[target].isAsmGotoTarget &&
            std::ranges::count(exit.operands(), OperandKind::BlockAddress, &Operand::kind) != 0);
  }

  /// Whether a target of `asm goto` is also where the block goes at its end.
  bool alsoEndsIn(BlockId block, const Instr& exit, BlockId target) const {
    const std::vector<Instr>& instrs = c_.after.blocks[block].instrs;
    const std::span<const Instr> rest(&exit + 1, instrs.data() + instrs.size());
    const auto isBarrier = [&](const Instr& instr) { return c_.description.is(instr, OpcodeFlag::Barrier); };
    return std::ranges::any_of(rest, [&](const Instr& instr) { return names(instr, target); }) ||
           (blocks_.nextInLayout(block) == target && std::ranges::none_of(rest, isBarrier));
  }

  void writeInstructions(BlockId block, const Instr* exit) {
    const std::vector<Instr>& output = c_.after.blocks[block].instrs;
    std::span<const Instr> input = blocks_.input(block);
    const Instr* added = nullptr;
    bool nextIsBundled = false;
    for (auto at = output.rbegin(); at != output.rend(); ++at) {
      const Instr& made = *at;
      const bool isInBundle = std::exchange(nextIsBundled, made.has(InstrFlag::Bundled));
      const Instr* original = c_.originOf(made);
      if (original != nullptr && writer_.roleOf(*original) == Role::Anchor) {
        if (added != nullptr && c_.description.is(made, OpcodeFlag::Terminator))
          c_.fail(*added, "comes after a terminator");
        writeOriginalsAfter(original, made, input);
        if (&made == exit)
          graph_.steps.push_back({.kind = Step::Kind::EarlyExit});
        writer_.writeAnchor(*original, made);
      } else if (!made.isDebug() && made.opcode != op::BUNDLE) {
        if (isInBundle || nextIsBundled)
          c_.fail(made, "has been put into a bundle");
        if (!blocks_.isAddedJump(made) || at != output.rbegin()) {
          writer_.writeMade(made);
          added = &made;
        }
      }
      if (!nextIsBundled)
        writer_.endBundle();
    }
    for (; !input.empty(); input = input.first(input.size() - 1))
      writeVanishing(input.back());
  }

  /// Takes `anchor` and all that follows it off the end of `input`.
  void writeOriginalsAfter(const Instr* anchor, const Instr& made, std::span<const Instr>& input) {
    if (input.empty() || anchor->origin < input.front().origin || anchor->origin > input.back().origin)
      c_.fail(made, made.has(InstrFlag::Rematerialized)
                        ? "repeats an instruction that cannot be rematerialised"
                        : "has been repeated, reordered or moved to another block");
    for (; &input.back() != anchor; input = input.first(input.size() - 1))
      writeVanishing(input.back());
    input = input.first(input.size() - 1);
  }

  void writeVanishing(const Instr& original) {
    if (writer_.roleOf(original) == Role::Anchor)
      c_.fail(original, "has been lost or reordered");
    writer_.writeOriginal(original);
  }

  /// The unwinder enters at the label, with the exception in the live-ins that the input declared.
  void writeLanding(BlockId block) {
    const auto firstCode = [](std::span<const Instr> instrs) {
      const auto first = std::ranges::find_if(
          instrs, [](const Instr& instr) { return !instr.isDebug() && instr.opcode != op::PHI; });
      return first == instrs.end() ? op::PHI : first->opcode;
    };
    if (firstCode(blocks_.input(block)) == op::EH_LABEL &&
        firstCode(c_.after.blocks[block].instrs) != op::EH_LABEL)
      c_.fail(block, "has code before the label at which the unwinder enters it");
    if (!c_.before.vregs.empty() && blocks_.source(block) != BlockId::None)
      for (const LiveIn& liveIn : c_.before.blocks[blocks_.source(block)].liveIns)
        writer_.writeArrival(liveIn.reg);
  }

  bool holdsOnEntry(const Equation& equation) {
    const Place place = equation.place[Before];
    if (!isStorage(place))
      return false;
    if (!places_.isPhysical(place) ||
        (place == equation.place[After] && equation.offset[Before] == equation.offset[After]))
      return true;
    if (!c_.before.tracksRegLiveness || c_.reserved.contains(static_cast<PhysReg>(place)))
      return false;
    bool isGiven = false;
    const auto note = [&](PhysReg reg) {
      Piece(places_.layout.of(reg)).forEach([&](const Segment& given) {
        isGiven |= given.place == place && given.offset < equation.offset[Before] + equation.bits &&
                   equation.offset[Before] < given.offset + given.bits;
      });
    };
    for (const LiveIn& liveIn : c_.before.blocks[c_.before.entry()].liveIns)
      note(liveIn.reg);
    for (const FunctionLiveIn& liveIn : c_.before.liveIns)
      note(liveIn.reg);
    return !isGiven;
  }

  bool sameConstant(const Equation& equation) override { return places_.sameConstant(equation); }
  std::span<const PhysReg> containers() override { return places_.layout.containers(); }
  std::span<const Segment> clobbered(PhysReg container, MaskId mask) override {
    return places_.layout.clobbered(container, c_.before.masks[mask], c_.reserved);
  }

  [[noreturn]] void refute(const Equation& equation, const Step* definition) override {
    const Step& reader = graph_.steps[equation.reader];
    const Place place = equation.place[After];
    std::string why;
    if (place == kNowhere)
      why = "the operand is marked undefined";
    else if ((place & kLost) == 0)
      why = "it gets " + std::string(isStorage(place) ? "an earlier value of " : "") +
            places_.nameOf(After, place);
    else if (const Instr* culprit = graph_.steps[place & ~kLost].instr)
      why = "it gets what " + c_.nameOf(*culprit) + " leaves behind";
    else
      why = "it gets what the unwinder leaves behind";
    if (definition != nullptr && definition->instr != nullptr)
      why += ", not the result of " + c_.nameOf(*definition->instr);
    const std::string where = place == kNowhere ? "" : " in " + places_.nameOf(After, reader.place[After]);
    c_.fail(*reader.instr,
            "does not find the input's " + places_.nameOf(Before, reader.place[Before]) + where + ": " + why);
  }

  const Comparison& c_;
  const BlockMatch& blocks_;
  Places places_;
  StepGraph graph_;
  StepWriter writer_;
  IdVector<BlockId, std::uint32_t> nodeOf_;
  std::vector<PhiInput> phiInputs_;
  std::vector<StepGraph::Edge> edges_;
};

} // namespace

void checkValues(const Comparison& comparison, const BlockMatch& blocks, bool isAllocated) {
  ValueCheck(comparison, blocks, isAllocated).run();
}

} // namespace mcr::check
