#include "passes/frame/Survey.h"

#include "ir/BlockWalk.h"
#include "ir/Error.h"

#include <algorithm>
#include <utility>

namespace mcr::frame {
namespace {

constexpr std::int32_t kSmallestWord = 4;

bool asksForAlignedStack(const Instr& assembly) {
  constexpr std::int32_t kAlignStack = 2;
  return assembly.numOperands > 1 && assembly[1].isImm() && (assembly[1].imm() & kAlignStack) != 0;
}

class Surveyor {
public:
  Surveyor(Function& fn, const Description& description, const RegSet& reserved, const FlowGraph& flow)
      : fn_(fn), description_(description), reserved_(reserved), flow_(flow) {
    result_.usage.weights.resize(fn.frame.objects.size());
    result_.blocks.resize(fn.blocks.size());
  }

  Survey run() {
    for (const BlockId block : prefetching(fn_, flow_.order()))
      visit(block);
    fn_.frame.maxCallFrameSize = largestCallFrame_;
    // Assembly in a function that calls may count on the stack below it being free.
    if (fn_.frame.hasCalls || fn_.frame.adjustsStack)
      for (const BlockId block : withAssembly_)
        result_.blocks[block].needsAlignedStack = true;
    return std::move(result_);
  }

private:
  void visit(BlockId block) {
    BlockFacts& facts = result_.blocks[block];
    if (!flow_.isReachable(block) && fn_.blocks[block].callFrameSize != 0)
      facts.startsInCallSequence = true;
    inCallSequence_ = facts.needsAlignedStack = facts.needsLowering = facts.startsInCallSequence;
    followsCall_ = false;
    openedWith_.reset();
    for (const Instr& instr : fn_.blocks[block].instrs) {
      if (instr.isDebug()) {
        facts.needsLowering |= std::ranges::any_of(instr.operands(), &Operand::isFrame);
        continue;
      }
      noteOpcode(instr, block, facts);
      noteOperands(instr, block, facts);
    }
    result_.usage.written |= facts.written;
    for (const EdgeId edge : flow_.out(block))
      if (inCallSequence_ && !fn_.blocks[flow_[edge].to].isLandingPad)
        result_.blocks[flow_[edge].to].startsInCallSequence = true;
  }

  void noteOpcode(const Instr& instr, BlockId block, BlockFacts& facts) {
    using namespace OpcodeFlag;
    const OpcodeInfo& info = description_.info(instr.opcode);
    facts.needsLowering |=
        info.has(Pseudo | Call | Return | CallFrameSetup | CallFrameDestroy) && !instr.isCopy();
    if (info.has(Return)) {
      if (inCallSequence_ && !info.has(Call))
        refuse(instr.where(), "the function returns inside a call sequence");
      facts.returns = true;
      // A tail call leaves after the frame has gone, and locals with it.
      return;
    }
    facts.touchesMemory |= info.has(MayLoad | MayStore | Call | SideEffects) || instr.isInlineAsm();
    if (info.has(Call)) {
      facts.needsAlignedStack = fn_.frame.hasCalls = followsCall_ = true;
    } else if (info.has(CallFrameSetup | CallFrameDestroy)) {
      noteCallFrame(instr, info.has(CallFrameSetup));
      facts.needsAlignedStack = fn_.frame.adjustsStack = true;
    } else if (instr.isInlineAsm()) {
      withAssembly_.push_back(block);
      fn_.frame.adjustsStack |= asksForAlignedStack(instr);
    }
  }

  void noteCallFrame(const Instr& pseudo, bool opens) {
    const auto isCount = [](const Operand& operand) {
      return operand.isReg() || (operand.isImm() && operand.imm() >= -1);
    };
    if (pseudo.numOperands < 2 || !pseudo[0].isImm() || pseudo[0].imm() < 0 ||
        !std::ranges::all_of(pseudo.operands(), isCount))
      refuse(pseudo.where(), "the size of a call frame must be a number from 0 to 2^31 - 1");
    if (std::exchange(inCallSequence_, opens) == opens)
      refuse(pseudo.where(),
             opens ? "a call sequence opens inside another" : "no call sequence is open here");
    if (!std::exchange(followsCall_, false) && !opens && pseudo[1].isImm() && pseudo[1].imm() > 0)
      refuse(pseudo.where(), "the callee is said to pop bytes, but no call comes before this in the block");
    if (!opens && pseudo[1].isImm() && pseudo[1].imm() > 0 &&
        (pseudo[1].imm() > pseudo[0].imm() || pseudo[1].imm() % kSmallestWord != 0))
      refuse(pseudo.where(), "the callee can only pop whole words that it was passed");
    if (!opens && openedWith_ && *openedWith_ != pseudo[0].imm())
      refuse(pseudo.where(), "the call sequence was opened with " + std::to_string(*openedWith_) +
                                 " bytes, not " + std::to_string(pseudo[0].imm()));
    openedWith_ = opens ? std::optional(pseudo[0].imm()) : std::nullopt;
    for (const Operand& operand : pseudo.operands())
      result_.readsCallFrameResult |=
          operand.isPhysical() && operand.isDef() && !operand.isDead() && !reserved_.contains(operand.phys());
    largestCallFrame_ = std::max<std::uint32_t>(largestCallFrame_, pseudo[0].imm());
  }

  void noteOperands(const Instr& instr, BlockId block, BlockFacts& facts) {
    for (const Operand& operand : instr.operands()) {
      if (operand.isPhysical()) {
        if (operand.isDef() && !description_.is(instr, OpcodeFlag::Return))
          facts.written.insertAll(description_.units(operand.phys()));
        if (!inCallSequence_ && !operand.isImplicit() && reserved_.contains(operand.phys()))
          facts.namedReserved.insertAll(description_.units(operand.phys()));
      } else if (operand.isMask()) {
        if (!description_.is(instr, OpcodeFlag::Return))
          facts.written |= fn_.masks[operand.mask()].clobberedUnits;
      } else if (operand.isFrame()) {
        const FrameObject& object = fn_.frame.objects[operand.frame()];
        result_.usage.weights[operand.frame()] += flow_.frequency(block);
        facts.needsLowering = true;
        facts.namesLocal |= !object.isFixed;
        facts.exposesLocal |= !object.isFixed && object.kind != FrameObjectKind::SpillSlot;
      }
    }
  }

  Function& fn_;
  const Description& description_;
  const RegSet& reserved_;
  const FlowGraph& flow_;
  Survey result_;
  std::vector<BlockId> withAssembly_;
  std::uint32_t largestCallFrame_ = 0;
  std::optional<std::int32_t> openedWith_; ///< The size of a sequence that this block has opened.
  bool inCallSequence_ = false, followsCall_ = false;
};

} // namespace

Survey survey(Function& fn, const Description& description, const RegSet& reserved, const FlowGraph& flow) {
  return Surveyor(fn, description, reserved, flow).run();
}

} // namespace mcr::frame
