// Forms that instruction selection never makes and that the passes make no promise about. Most do no harm,
// and hand-written tests rely on some, so they are refused only once the checker has rejected a result.
#include "check/Check.h"
#include "check/Comparison.h"
#include "check/FlagCheck.h"
#include "check/FrameMatch.h"
#include "ir/Error.h"

#include <algorithm>

namespace mcr {
namespace {

/// No calling convention fixes the place of anything this far below the caller's frame.
constexpr std::int64_t kDeepestSaveArea = 1024;

class OdditySearch {
public:
  OdditySearch(const Function& fn, const Target& target)
      : fn_(fn), target_(target), description_(target.description), reserved_(target.reservedRegisters(fn)) {}

  void run() {
    if (fn_.layout.empty())
      return;
    findGiven();
    for (const BlockId block : fn_.layout)
      for (const Instr& instr : fn_.blocks[block].instrs)
        if (!instr.isDebug())
          checkInstr(instr);
    check::refuseFalseFlags(fn_, description_, reserved_, false);
    if (fn_.tracksRegLiveness) {
      check::refuseFalseLiveIns(fn_, description_, reserved_);
      check::refuseFalseFlags(fn_, description_, reserved_, true);
    }
    for (const BlockId block : fn_.layout) {
      checkCallSequences(fn_.blocks[block]);
      checkTerminators(fn_.blocks[block]);
      checkPromises(fn_.blocks[block]);
      checkPad(fn_.blocks[block]);
    }
    for (const FrameObject& object : fn_.frame.objects)
      if (object.isFixed)
        checkFixed(object);
  }

private:
  void checkCallSequences(const Block& block) const {
    std::int64_t bytes = block.callFrameSize;
    for (const Instr& instr : block.instrs) {
      if (description_.is(instr, check::kCallFrame))
        bytes = description_.is(instr, OpcodeFlag::CallFrameSetup) && instr[0].isImm() ? instr[0].imm() : 0;
      else if (bytes != 0 && description_.is(instr, OpcodeFlag::Return))
        refuse(instr.where(), "the function returns inside a call sequence");
    }
    for (const Successor& successor : block.successors)
      if (const Block& to = fn_.blocks[successor.block]; !to.isLandingPad && to.callFrameSize != bytes)
        refuse(to.where, "bb." + std::to_string(block.number) + " leads here with a call frame of " +
                             std::to_string(bytes) +
                             " bytes, which 'call-frame-size' must say on every way in");
  }

  void checkTerminators(const Block& block) const {
    bool hasJumped = false, mayHaveLeft = false;
    for (const Instr& instr : block.instrs) {
      if (mayHaveLeft && description_.is(instr, OpcodeFlag::Call))
        refuse(instr.where(), "a call after 'asm goto' needs a block of its own");
      mayHaveLeft |= instr.opcode == op::INLINEASM_BR;
      if (hasJumped && !instr.isDebug() && !instr.has(InstrFlag::Bundled))
        refuse(instr.where(),
               std::string(description_.nameOf(instr.opcode)) + " follows a jump, so it can never run");
      hasJumped |= description_.is(instr, OpcodeFlag::Terminator) &&
                   description_.is(instr, OpcodeFlag::Barrier) && !target_.isPredicated(instr);
    }
  }

  /// A bundle's header and a pseudo with a frame index claim results that other instructions must make.
  void checkPromises(const Block& block) const {
    UnitSet promised;
    for (const Instr& instr : block.instrs) {
      for (const Operand& operand : instr.operands())
        if (operand.isPhysical() && operand.readsReg() && !instr.isDebug() &&
            !instr.has(InstrFlag::Bundled) && promised.containsAny(description_.units(operand.phys())))
          refuse(instr.where(), nameOf(operand.phys()) + " is read, but nothing gives it a value");
      for (const Operand& operand : instr.operands()) {
        if (!operand.isPhysical() || !operand.isDef() || reserved_.contains(operand.phys()))
          continue;
        if (operand.isImplicit() && (instr.opcode == op::BUNDLE || isReplaced(instr)))
          promised.insertAll(description_.units(operand.phys()));
        else
          promised.eraseAll(description_.units(operand.phys()));
      }
    }
  }

  void checkPad(const Block& block) const {
    if (block.isLandingPad && !fn_.vregs.empty())
      for (const LiveIn& liveIn : block.liveIns)
        if (isPreserved(liveIn.reg) && !reserved_.contains(liveIn.reg))
          refuse(block.where, "the unwinder passes nothing in " + nameOf(liveIn.reg));
  }

  void checkFixed(const FrameObject& object) const {
    if (object.offset < 0 && object.size > -static_cast<std::uint64_t>(object.offset))
      refuse(object.where, "the fixed object lies partly in the caller's frame and partly in this one");
    if (object.offset < -kDeepestSaveArea)
      refuse(object.where, "the fixed object lies where this frame's own objects go");
  }

  [[noreturn]] void fail(const Instr& instr, const std::string& what) const {
    refuse(instr.where(),
           "cannot rewrite " + std::string(description_.nameOf(instr.opcode)) + " with " + what);
  }

  std::string nameOf(PhysReg reg) const { return "'$" + std::string(description_.nameOf(reg)) + "'"; }

  bool overlapsAny(PhysReg reg, std::span<const PhysReg> others) const {
    return std::ranges::any_of(others, [&](PhysReg other) { return description_.overlap(other, reg); });
  }

  bool isPreserved(PhysReg reg) const { return overlapsAny(reg, target_.calleeSaved(fn_)); }

  /// The code that replaces a pseudo with a frame index need not leave what that claims to.
  bool isReplaced(const Instr& instr) const {
    return description_.is(instr, OpcodeFlag::Pseudo) && check::hasFrameIndex(instr);
  }

  void findGiven() {
    for (const Block& block : fn_.blocks) {
      for (const LiveIn& liveIn : block.liveIns)
        given_.insertAll(description_.units(liveIn.reg));
      for (const Instr& instr : block.instrs)
        for (const Operand& operand : instr.operands())
          if (operand.isPhysical() && operand.isDef() && !(isReplaced(instr) && operand.isImplicit()) &&
              !operand.isDead())
            given_.insertAll(description_.units(operand.phys()));
    }
  }

  void checkInstr(const Instr& instr) const {
    if (description_.is(instr, check::kCallFrame) && target_.isPredicated(instr))
      fail(instr, "a condition");
    const bool hasFrameIndex = check::hasFrameIndex(instr);
    for (std::size_t at = 0; at < instr.numOperands; ++at) {
      if (instr[at].isPhysical() && reserved_.contains(instr[at].phys()))
        checkReserved(instr, instr[at]);
      else if (instr[at].isPhysical())
        checkPhysical(instr, instr[at]);
      if (hasFrameIndex)
        checkBesideFrameIndex(instr, at);
      checkOperand(instr, at);
    }
  }

  void checkReserved(const Instr& instr, const Operand& operand) const {
    const PhysReg reg = operand.phys();
    if (operand.isDef() && description_.is(instr, OpcodeFlag::Call | OpcodeFlag::MayLoad) &&
        !description_.is(instr, OpcodeFlag::Return) && isPreserved(reg) &&
        !overlapsAny(reg, description_.implicitDefs(instr.opcode)))
      fail(instr, "a result in " + nameOf(reg) + ", which is reserved and must be preserved");
  }

  void checkBesideFrameIndex(const Instr& instr, std::size_t at) const {
    const Operand& operand = instr[at];
    if (at >= description_.operands(instr.opcode).size() || instr.isInlineAsm() ||
        description_.is(instr, OpcodeFlag::Meta))
      return;
    const RegClassId regClass = description_.operandClass(instr.opcode, at);
    const bool followsIndex = at > 0 && instr[at - 1].isFrame();
    if (followsIndex && (operand.isFrame() || (operand.isUse() && regClass == RegClassId::None)))
      fail(instr, "no offset after its frame index");
    if (operand.isPhysical() && regClass != RegClassId::None &&
        !description_.contains(regClass, operand.phys()))
      fail(instr, nameOf(operand.phys()) + " as operand " + std::to_string(at));
  }

  void checkPhysical(const Instr& instr, const Operand& operand) const {
    const PhysReg reg = operand.phys();
    const std::string name = nameOf(reg);
    if (description_.is(instr, OpcodeFlag::Return)) {
      const bool readsPart = operand.isUse() && !description_.is(instr, OpcodeFlag::Call) &&
                             std::ranges::count(target_.calleeSaved(fn_), reg) == 0;
      if ((readsPart || (operand.isDef() && operand.isImplicit())) && isPreserved(reg))
        fail(instr, "a result in " + name + ", which the function must preserve");
      if (operand.isUndef() && operand.isUse() && overlapsAny(reg, description_.implicitUses(instr.opcode)))
        fail(instr, "no value in " + name);
    }
    if (operand.readsReg() && !description_.info(reg).isAllocatable &&
        !given_.containsAny(description_.units(reg)))
      refuse(instr.where(), name + " is read, but nothing gives it a value");
  }

  void checkOperand(const Instr& instr, std::size_t at) const {
    const Operand& operand = instr[at];
    const std::span<const OperandInfo> infos = description_.operands(instr.opcode);
    const std::string position = "operand " + std::to_string(at);
    const auto repeatsIt = [&](const Operand& other) { return other.isDef() && other.sameValue(operand); };
    if (operand.isVirtual() && operand.isDef() && std::ranges::any_of(instr.operands().first(at), repeatsIt))
      fail(instr, "two results in '" + check::registerName(fn_, description_, operand) + "'");
    if (instr.isInlineAsm()) {
      if (operand.isBlock() && instr.opcode == op::INLINEASM_BR &&
          !fn_.blocks[operand.block()].isAsmGotoTarget)
        fail(instr, "a target that is not marked 'inlineasm-br-indirect-target'");
      return;
    }
    if (operand.isDef() && operand.isImplicit() && operand.reg().isNone())
      fail(instr, "an implicit result in '$noreg'");
    if (operand.isMask() && preservesWholeWithoutParts(fn_.masks[operand.mask()]))
      fail(instr, "a mask that lists a register but not its parts");
    if (operand.isMask() && !description_.is(instr, OpcodeFlag::Call))
      fail(instr, "a call's register mask");
    if (operand.isUse() && operand.isImplicit() && instr[0].isDef() && operand.sameValue(instr[0]) &&
        check::hasFrameIndex(instr) && !target_.isPredicated(instr))
      fail(instr, "its own result as an implicit operand");
    if (operand.isFrame() && at < infos.size() && !isBase(instr, at))
      fail(instr, "a frame index as " + position + ", which is not the base of an address");
    if (operand.isBlock() && instr.opcode != op::PHI && !description_.is(instr, OpcodeFlag::Terminator) &&
        description_.is(instr, OpcodeFlag::Variadic))
      fail(instr, "a block as " + position);
    if (operand.has(RegFlag::EarlyClobber) && description_.is(instr, OpcodeFlag::Pseudo) &&
        !description_.is(instr, OpcodeFlag::Call) &&
        (operand.isImplicit() || at >= infos.size() || !infos[at].isEarlyClobber))
      fail(instr, "'early-clobber' on " + position);
    if (operand.isImplicit() && check::namesRegister(operand) && isStray(instr, operand))
      fail(instr, "the implicit operand '" + check::registerName(fn_, description_, operand) + "'");
  }

  bool preservesWholeWithoutParts(const CallMask& mask) const {
    bool found = false;
    mask.preserved.forEach(
        [&](PhysReg reg) { found |= mask.clobberedUnits.containsAny(description_.units(reg)); });
    return found && mask.name.empty();
  }

  bool isBase(const Instr& instr, std::size_t at) const {
    const std::span<const OperandInfo> infos = description_.operands(instr.opcode);
    const auto isMemory = [](const OperandInfo& info) { return info.type == OperandType::Memory; };
    const bool followsBase = at > 0 && !instr[at - 1].isDef() &&
                             description_.operandClass(instr.opcode, at - 1) != RegClassId::None;
    return !instr[at].isTied() && infos[at].tiedTo == Operand::kNotTied &&
           (isMemory(infos[at]) || std::ranges::none_of(infos, isMemory)) &&
           (!followsBase || description_.operandClass(instr.opcode, at) != RegClassId::None);
  }

  /// Neither the opcode's own, nor the whole of a register whose part the instruction names.
  bool isStray(const Instr& instr, const Operand& operand) const {
    if (description_.is(instr, OpcodeFlag::Call | OpcodeFlag::Return | OpcodeFlag::Meta) ||
        instr.opcode == op::BUNDLE)
      return false;
    if (operand.isPhysical() &&
        overlapsAny(operand.phys(), operand.isDef() ? description_.implicitDefs(instr.opcode)
                                                    : description_.implicitUses(instr.opcode)))
      return false;
    const auto isPart = [&](const Operand& other) {
      return !other.isImplicit() &&
             (other.isVirtual()
                  ? other.reg() == operand.reg() && (other.sub() != SubRegIdx::None || !instr.isCopy())
                  : other.isPhysical() && operand.isPhysical() &&
                        description_.overlap(other.phys(), operand.phys()));
    };
    // Tests keep values alive by adding them to instructions, which matters only where those are replaced.
    const bool isPseudo = description_.is(instr, OpcodeFlag::Pseudo);
    const bool matters = operand.isVirtual() ? isPseudo
                                             : operand.isDef() && (reserved_.contains(operand.phys()) ||
                                                                   (isPseudo && !instr.isCopy()));
    return matters && std::ranges::none_of(instr.operands(), isPart);
  }

  const Function& fn_;
  const Target& target_;
  const Description& description_;
  RegSet reserved_;
  UnitSet given_;
};

} // namespace

void refuseOddities(const Function& fn, const Target& target) { OdditySearch(fn, target).run(); }

} // namespace mcr
