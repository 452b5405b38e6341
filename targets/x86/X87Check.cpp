// The input runs on flat registers and the output on a stack, both holding numbered values. What a real
// instruction does to the stack is read from its name, not from the code that chose it.
#include "ir/Error.h"
#include "x86/X87Block.h"

#include <algorithm>

namespace mcr::x86 {
namespace {

using Value = std::uint32_t;
using Values = llvm::SmallVector<Value, kX87Depth>;
/// What the input never defined; any entry will do for it.
constexpr Value kUndefined = 0;

bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

class BlockCheck {
public:
  BlockCheck(const Function& fn, const Description& description, BlockId block,
             const IdVector<BlockId, BlockBounds>& bounds)
      : fn_(fn), description_(description), block_(fn.blocks[block]), bounds_(bounds), where_(block_.where) {
    // A register that is claimed to be dead gets a value that is nowhere on the stack.
    for (FlatReg reg = 0; reg < kX87Depth; ++reg)
      flat_.at(reg) = block == fn.entry() || block_.isLandingPad ? kUndefined : fresh();
    for (const FlatReg reg : bounds[block].entry)
      stack_.push_back((bounds[block].liveIn & bitOf(reg)) != 0 ? flat_.at(reg) = fresh() : fresh());
  }

  void run(const StackedBlock& stacked) {
    for (std::size_t at = 0; at < stacked.instrs.size(); ++at) {
      const Instr& made = stacked.instrs[at];
      where_ = made.where();
      if (stacked.sources[at] == StackedBlock::kInserted) {
        runInserted(made);
        continue;
      }
      runVanished(stacked.sources[at]);
      runPair(block_.instrs[next_++], made);
    }
    runVanished(block_.instrs.size());
    if (!hasReturned_)
      checkSuccessors(false);
  }

private:
  Value fresh() { return ++lastValue_; }

  void require(bool condition, std::string_view otherwise) const {
    if (!condition)
      bug(where_, "the x87 stack " + std::string(otherwise));
  }

  Value& entry(std::size_t depth) {
    require(depth < stack_.size(), "is read below its bottom");
    return stack_[depth];
  }
  Value& entry(const Operand& operand) { return entry(operand.payload - index(reg::ST0)); }
  void push(Value value) {
    require(stack_.size() < kX87Depth, "overflows");
    stack_.insert(stack_.begin(), value);
  }
  void pop() { stack_.erase(&entry(0)); }

  Value valueOf(const Operand& use) const { return use.isUndef() ? kUndefined : flat_.at(flatOf(use)); }
  static bool satisfies(Value wanted, Value found) { return wanted == kUndefined || wanted == found; }
  void expect(Value wanted, Value found) const { require(satisfies(wanted, found), "holds a wrong operand"); }

  void runInserted(const Instr& made) {
    if (made.opcode == op::LD_F0) {
      push(fresh());
    } else if (made.opcode == op::LD_Frr) {
      push(entry(made[0]));
    } else if (made.opcode == op::XCH_F) {
      std::swap(entry(0), entry(made[0]));
    } else {
      require(made.opcode == op::ST_FPrr, "is changed by an unknown instruction");
      entry(made[0]) = entry(0);
      pop();
    }
  }

  void runVanished(std::size_t end) {
    for (; next_ < end; ++next_) {
      const Instr& old = block_.instrs[next_];
      if (old.isCopy() || old.opcode == op::KILL || old.opcode == op::ARITH_FENCE)
        flat_.at(flatOf(old[0])) = valueOf(old[1]);
      else if (old.opcode == op::IMPLICIT_DEF)
        flat_.at(flatOf(old[0])) = kUndefined;
      else
        require(old.isDebug() || old.opcode == op::FAKE_USE, "has lost an instruction");
    }
  }

  void runPair(const Instr& old, const Instr& made) {
    if (shapeOf(description_, old.opcode) != X87Shape::None) {
      runOperation(old, made);
    } else if (old.isInlineAsm() || description_.is(old, OpcodeFlag::Call | OpcodeFlag::Return)) {
      runContract(old, made);
    } else if (wipesStack(description_, old.opcode)) {
      require(stack_.empty(), "is in use where it is destroyed");
      flat_.fill(kUndefined);
    }
  }

  void runOperation(const Instr& old, const Instr& made) {
    const std::string_view name = description_.nameOf(made.opcode);
    require(name.substr(0, 3) == description_.nameOf(old.opcode).substr(0, 3), "gets another operation");
    Values wanted;
    for (const Operand& operand : old.operands())
      if (isFlat(operand) && operand.isUse() && !operand.isImplicit())
        wanted.push_back(valueOf(operand));

    const bool writesNamed = name.ends_with("rST0");
    if (wanted.size() == 1)
      expect(wanted[0], entry(0));
    if (wanted.size() == 2) {
      const bool namedIsLeft = writesNamed != (name.starts_with("SUBR") || name.starts_with("DIVR"));
      const bool commutes = name.starts_with("ADD") || name.starts_with("MUL");
      const auto matches = [&](bool swapped) {
        return satisfies(wanted[swapped ? 1 : 0], entry(0)) &&
               satisfies(wanted[swapped ? 0 : 1], entry(made[0]));
      };
      require(matches(namedIsLeft) || (commutes && matches(!namedIsLeft)), "holds a wrong operand");
    }
    if (isFlat(old[0]) && old[0].isDef()) {
      const Value result = flat_.at(flatOf(old[0])) = fresh();
      if (wanted.empty())
        push(result);
      else
        (writesNamed ? entry(made[0]) : entry(0)) = result;
    }
    if (mentions(name, "_FP") || mentions(name, "_FIP") || name.starts_with("COMP"))
      pop();
  }

  void runContract(const Instr& old, const Instr& made) {
    const StackContract contract = contractOf(description_, fn_, old);
    std::size_t position = 0;
    for (std::size_t at = 0; at < old.numOperands; ++at) {
      if (!isFlat(old[at]) || old[at].isDef())
        continue;
      const std::size_t depth = description_.is(old, OpcodeFlag::Call) ? flatOf(old[at]) : position++;
      expect(valueOf(old[at]), old.isInlineAsm() ? entry(made[at]) : entry(depth));
    }
    if (old.isInlineAsm())
      for (const FlatReg input : contract.inputs)
        expect((flatAccess(description_, old).reads & bitOf(input)) != 0 ? flat_.at(input) : kUndefined,
               entry(input));
    else
      require(stack_.size() == contract.inputs.size(), "holds other values at a call or a return");
    if (old.opcode == op::INLINEASM_BR)
      checkSuccessors(true);
    hasReturned_ = description_.is(old, OpcodeFlag::Return);

    for (unsigned count = 0; count < contract.popped; ++count)
      pop();
    const FlatSet written = flatAccess(description_, old).writes;
    for (FlatReg reg = 0; reg < kX87Depth; ++reg)
      if ((written & bitOf(reg)) != 0)
        flat_.at(reg) = kUndefined;
    for (auto result = contract.results.rbegin(); result != contract.results.rend(); ++result)
      push(flat_.at(*result) = fresh());
  }

  void checkSuccessors(bool onlyAsmTargets) {
    for (const Successor& successor : block_.successors) {
      const Block& block = fn_.blocks[successor.block];
      if (block.isLandingPad || (onlyAsmTargets && !block.isAsmGotoTarget))
        continue;
      const BlockBounds& bounds = bounds_[successor.block];
      require(stack_.size() == bounds.entry.size(), "has the wrong depth at the end of a block");
      for (std::size_t depth = 0; depth < stack_.size(); ++depth)
        if ((bounds.liveIn & bitOf(bounds.entry[depth])) != 0)
          expect(flat_.at(bounds.entry[depth]), stack_[depth]);
    }
  }

  const Function& fn_;
  const Description& description_;
  const Block& block_;
  const IdVector<BlockId, BlockBounds>& bounds_;
  SourcePos where_;
  std::array<Value, kX87Depth> flat_{};
  Values stack_; ///< From the top down.
  Value lastValue_ = kUndefined;
  std::size_t next_ = 0;
  bool hasReturned_ = false;
};

} // namespace

void checkStackedBlock(const Function& fn, const Description& description, BlockId block,
                       const StackedBlock& stacked, const IdVector<BlockId, BlockBounds>& bounds) {
  BlockCheck(fn, description, block, bounds).run(stacked);
}

} // namespace mcr::x86
