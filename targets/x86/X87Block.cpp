// Puts one block on the x87 stack. The stack holds exactly the live registers. An instruction that consumes
// an operand takes the operand itself if it dies there and a copy if not; what dies in place is removed
// afterwards.
#include "x86/X87Block.h"

#include "ir/Error.h"
#include "target/SlotCode.h"
#include "x86/Operands.h"
#include "x86/X87Forms.h"
#include "x86/X87Stack.h"

#include <algorithm>
#include <utility>

namespace mcr::x86 {
namespace {

bool readsStatus(const Instr& instr) {
  return std::ranges::any_of(
      instr.operands(), [](const Operand& operand) { return operand.isUse() && names(operand, reg::FPSW); });
}

class BlockStackifier {
public:
  BlockStackifier(Function& fn, const Description& description, const BlockBounds& bounds, EdgeStack* exit)
      : fn_(fn), description_(description), bounds_(bounds), exit_(exit),
        emit_(fn, description, result_.instrs, Location::unknown()), stack_(emit_, bounds.entry) {}

  StackedBlock run(const Block& block) {
    std::vector<FlatSet> live(block.instrs.size() + 1, bounds_.liveOut);
    for (std::size_t at = block.instrs.size(); at > 0; --at)
      live[at - 1] = liveBefore(description_, block.instrs[at - 1], live[at], bounds_.liveOut);

    emit_.location = {block.where, TextId::None};
    stack_.keepOnly(bounds_.liveIn);
    bool hasLeft = false;
    for (at_ = 0; at_ < block.instrs.size(); ++at_) {
      const Instr& instr = block.instrs[at_];
      if (instr.isDebug()) {
        keepDebugInstr(instr);
        continue;
      }
      emit_.location = instr.location;
      if (!hasLeft && description_.is(instr, OpcodeFlag::Branch) &&
          description_.is(instr, OpcodeFlag::Terminator)) {
        leave();
        hasLeft = true;
      }
      if (hasLeft && std::ranges::none_of(instr.operands(), isFlat))
        keep(instr);
      else
        step(instr, live[at_], live[at_ + 1]);
    }
    if (!hasLeft)
      leave();
    result_.sources.resize(result_.instrs.size(), StackedBlock::kInserted);
    return std::move(result_);
  }

private:
  void step(const Instr& instr, FlatSet before, FlatSet after) {
    const FlatAccess access = flatAccess(description_, instr);
    const bool hasFlat = std::ranges::any_of(instr.operands(), isFlat);
    if (!hasFlat && access.writes == 0 && instr.opcode != op::INLINEASM_BR) {
      keep(instr);
      if (readsStatus(instr))
        stack_.keepOnly(after);
      return;
    }
    stack_.keepOnly(before);
    survivors_ = after & ~access.writes;
    supplyOperands(instr);
    if (hasFlat && instr.has(InstrFlag::Bundled))
      refuse(instr.where(), "x87 instructions in bundles are not supported");
    rewrite(instr);
    // A pop would spoil a comparison's result in the status word, so it waits for the reader of that.
    const X87Shape shape = shapeOf(description_, instr.opcode);
    const bool setsStatus =
        (shape == X87Shape::Read && !description_.is(instr, OpcodeFlag::MayStore)) ||
        (shape == X87Shape::Compare && description_.implicitDefs(instr.opcode).size() == 1);
    if (!setsStatus)
      stack_.keepOnly(after);
  }

  /// An undefined operand still needs an entry.
  void supplyOperands(const Instr& instr) {
    for (const Operand& operand : instr.operands()) {
      if (!isFlat(operand) || operand.isDef() || stack_.holds(flatOf(operand)))
        continue;
      if (!operand.isUndef())
        refuse(instr.where(), "$fp" + std::to_string(flatOf(operand)) + " is read but holds no value");
      stack_.pushZero(flatOf(operand));
    }
  }

  void rewrite(const Instr& instr) {
    switch (shapeOf(description_, instr.opcode)) {
    case X87Shape::Load: return rewriteLoad(instr);
    case X87Shape::Read: return rewriteRead(instr);
    case X87Shape::Update:
    case X87Shape::ConditionalMove: return rewriteUpdate(instr);
    case X87Shape::Binary: return rewriteBinary(instr);
    case X87Shape::Compare: return rewriteCompare(instr);
    case X87Shape::None: break;
    }
    if (instr.isCopy() || instr.opcode == op::KILL || instr.opcode == op::ARITH_FENCE)
      rewriteCopy(instr);
    else if (instr.opcode == op::IMPLICIT_DEF)
      stack_.pushZero(vacate(flatAt(instr, 0)));
    else if (instr.isInlineAsm() || description_.is(instr, OpcodeFlag::Call | OpcodeFlag::Return))
      rewriteByContract(instr);
    else if (wipesStack(description_, instr.opcode))
      keep(instr);
    else if (instr.opcode != op::FAKE_USE)
      refuseOperands(instr);
  }

  void rewriteCopy(const Instr& instr) { define(claim(flatAt(instr, 1)), instr); }

  void rewriteLoad(const Instr& instr) {
    replace(instr, formOf(instr, false));
    stack_.pushed(vacate(flatAt(instr, 0)));
  }

  void rewriteRead(const Instr& instr) {
    const FlatReg value = flatAt(instr, description_.operands(instr.opcode).size() - 1);
    const bool canPop = stackForm(description_, instr.opcode, true).has_value();
    const bool pops = canPop && (dies(value) || !stackForm(description_, instr.opcode, false));
    stack_.raise(pops ? claim(value) : value);
    replace(instr, formOf(instr, pops));
    if (pops)
      stack_.popped();
  }

  void rewriteUpdate(const Instr& instr) {
    const FlatReg value = claim(flatAt(instr, 1));
    stack_.raise(value);
    if (shapeOf(description_, instr.opcode) == X87Shape::ConditionalMove)
      replace(instr, formOf(instr, false), stack_.operandFor(flatAt(instr, 2)));
    else
      replace(instr, formOf(instr, false));
    define(value, instr);
  }

  void rewriteCompare(const Instr& instr) {
    const FlatReg left = flatAt(instr, 0);
    stack_.raise(left);
    replace(instr, formOf(instr, dies(left)), stack_.operandFor(flatAt(instr, 1)));
    if (dies(left))
      stack_.popped();
  }

  // One source must be on top, and one must be free to overwrite.
  void rewriteBinary(const Instr& instr) {
    FlatReg left = flatAt(instr, 1);
    const FlatReg right = flatAt(instr, 2);
    if (!dies(left) && !dies(right))
      left = stack_.duplicate(left);
    if (stack_.depthOf(left) != 0 && stack_.depthOf(right) != 0)
      stack_.raise(dies(left) ? left : right);
    const FlatReg top = stack_.contents().front();
    const FlatReg other = top == left ? right : left;
    BinaryResult result = BinaryResult::OnTop;
    if (other != top && dies(other))
      result = dies(top) ? BinaryResult::InOtherAndPop : BinaryResult::InOther;
    const FlatReg overwritten = result == BinaryResult::OnTop ? top : other;
    replace(instr, binaryForm(description_, instr.opcode, result, overwritten == left),
            stack_.operandFor(other));
    if (result == BinaryResult::InOtherAndPop)
      stack_.popped();
    define(overwritten, instr);
  }

  void rewriteByContract(const Instr& instr) {
    const StackContract contract = contractOf(description_, fn_, instr);
    FlatList inputs;
    for (const FlatReg input : contract.inputs)
      inputs.push_back(std::ranges::count(inputs, input) != 0 ? stack_.duplicate(input) : input);
    stack_.arrange(inputs);
    if (instr.opcode == op::INLINEASM_BR) {
      if (std::ranges::any_of(instr.operands(),
                              [](const Operand& use) { return isFlat(use) && !use.isDead(); }))
        refuse(instr.where(), "x87 operands of 'asm goto' are not supported");
      leave();
    }
    keep(instr.isInlineAsm() ? withStackOperands(instr) : withoutFlatOperands(instr));
    for (unsigned count = 0; count < contract.popped; ++count)
      stack_.popped();
    // A dead input that was left in place may share its name with a result.
    for (const FlatReg result : contract.results)
      if (stack_.holds(result))
        stack_.rename(result, static_cast<FlatReg>(kX87Depth + result));
    for (auto result = contract.results.rbegin(); result != contract.results.rend(); ++result)
      stack_.pushed(*result);
  }

  /// Brings the stack into the form that the successors expect. What they hold but this block does not supply
  /// is never read.
  void leave() {
    if (exit_ == nullptr)
      return;
    stack_.keepOnly(exit_->members);
    for (FlatReg reg = 0; reg < kX87Depth; ++reg)
      if ((exit_->members & bitOf(reg)) != 0 && !stack_.holds(reg))
        stack_.pushZero(reg);
    if (exit_->order)
      stack_.arrange(*exit_->order);
    else
      exit_->order = stack_.contents();
  }

  bool dies(FlatReg name) const { return name >= kX87Depth || (survivors_ & bitOf(name)) == 0; }
  /// An entry with this value that the instruction may destroy.
  FlatReg claim(FlatReg name) { return dies(name) ? name : stack_.duplicate(name); }

  /// A source with a result's name is dead but may remain.
  FlatReg vacate(FlatReg result) {
    if (stack_.holds(result))
      stack_.rename(result, 2 * kX87Depth);
    return result;
  }

  /// The entry now holds the instruction's result.
  void define(FlatReg entry, const Instr& instr) {
    if (const FlatReg result = flatAt(instr, 0); entry != result)
      stack_.rename(entry, vacate(result));
  }

  [[noreturn]] void refuseOperands(const Instr& instr) const {
    refuse(instr.where(),
           "this " + std::string(description_.nameOf(instr.opcode)) + " cannot be put on the x87 stack");
  }

  FlatReg flatAt(const Instr& instr, std::size_t at) const {
    if (at >= instr.numOperands || !isFlat(instr[at]))
      refuseOperands(instr);
    return flatOf(instr[at]);
  }

  Opcode formOf(const Instr& instr, bool pops) const {
    const std::optional<Opcode> form = stackForm(description_, instr.opcode, pops);
    if (!form)
      refuseOperands(instr);
    return *form;
  }

  void keep(const Instr& instr) {
    result_.instrs.push_back(instr);
    recordSource();
  }

  void recordSource() {
    result_.sources.resize(result_.instrs.size(), StackedBlock::kInserted);
    result_.sources.back() = at_;
  }

  /// Emits `form` with the memory operand of `instr`, or with a stack register.
  void replace(const Instr& instr, Opcode form, std::optional<Operand> named = std::nullopt) {
    llvm::SmallVector<Operand, 8> operands;
    if (named)
      operands.push_back(*named);
    std::ranges::copy_if(instr.operands(), std::back_inserter(operands),
                         [](const Operand& operand) { return !isFlat(operand) && !operand.isImplicit(); });
    Instr& made = emit_(form, operands);
    for (Operand& operand : made.operands())
      for (const Operand& old : instr.operands())
        if (operand.isImplicit() && old.isImplicit() && old.sameValue(operand) &&
            old.isDef() == operand.isDef())
          operand.flags = old.flags;
    // Some real forms do not declare that they read the flags.
    for (const Operand& old : instr.operands())
      if (old.isImplicit() && !isFlat(old) &&
          std::ranges::none_of(made.operands(), [&](const Operand& has) { return has.sameValue(old); }))
        fn_.appendOperands(made, {old});
    inherit(made, instr);
    dropDebugNumber(made);
    recordSource();
  }

  /// The results that a variable could refer to are no longer operands.
  void dropDebugNumber(Instr& instr) {
    InstrNotes notes = fn_.notes[instr.notes];
    if (std::exchange(notes.debugNumber, 0) != 0)
      instr.notes = fn_.notes.add(notes);
  }

  Instr withoutFlatOperands(const Instr& instr) {
    if (wipesStack(description_, instr.opcode) || std::ranges::none_of(instr.operands(), isFlat))
      return instr;
    Instr made = fn_.clone(instr);
    const auto removed = std::ranges::remove_if(made.operands(), isFlat);
    made.numOperands -= static_cast<std::uint16_t>(removed.size());
    dropDebugNumber(made);
    return made;
  }

  Instr withStackOperands(const Instr& instr) {
    Instr made = fn_.clone(instr);
    for (Operand& operand : made.operands())
      if (isFlat(operand)) {
        operand.setReg(stackReg(operand.isDef() ? flatOf(operand) : stack_.depthOf(flatOf(operand))));
        operand.set(RegFlag::Renamable, false);
      }
    return made;
  }

  /// A place on the stack changes with every push, so a variable that lives there has no location.
  void keepDebugInstr(const Instr& instr) {
    Instr made = fn_.clone(instr);
    for (Operand& operand : made.operands())
      if (isFlat(operand))
        operand.setReg(Reg());
    if (instr.opcode != op::DBG_PHI || std::ranges::none_of(instr.operands(), isFlat))
      keep(made);
  }

  Function& fn_;
  const Description& description_;
  const BlockBounds& bounds_;
  EdgeStack* exit_;
  StackedBlock result_;
  Emitter emit_;
  X87Stack stack_;
  std::uint32_t at_ = 0;
  FlatSet survivors_ = 0; ///< The registers that keep their values past the current instruction.
};

} // namespace

FlatSet liveBefore(const Description& description, const Instr& instr, FlatSet liveAfter, FlatSet liveOut) {
  const FlatAccess access = flatAccess(description, instr);
  const FlatSet wanted = instr.opcode == op::INLINEASM_BR ? liveAfter | liveOut : liveAfter;
  return (wanted & ~access.writes) | access.reads;
}

StackedBlock stackifyBlock(Function& fn, const Description& description, const Block& block,
                           const BlockBounds& bounds, EdgeStack* exit) {
  return BlockStackifier(fn, description, bounds, exit).run(block);
}

} // namespace mcr::x86
