// What to save, and where everything goes.
#include "ArmFrame.h"

#include "Arithmetic.h"
#include "Operands.h"
#include "analysis/UnitLiveness.h"
#include "ir/Error.h"
#include "target/FramePlanning.h"
#include "target/FrameRequests.h"

#include <algorithm>

namespace mcr::arm {
namespace {

constexpr std::uint32_t kLinkBit = 1U << 14;
constexpr std::uint32_t kLowBits = 0xff;
constexpr std::uint32_t kLowCalleeSavedBits = 0xf0;
constexpr std::uint32_t kHighBits = 0x1f00;
constexpr std::int64_t kDoubleBytes = 8;

constexpr std::uint32_t bitOf(PhysReg core) {
  return core == reg::LR ? kLinkBit : 1U << (index(core) - index(reg::R0));
}

constexpr PhysReg coreRegister(unsigned number) {
  return 1U << number == kLinkBit ? reg::LR : static_cast<PhysReg>(index(reg::R0) + number);
}

/// At least the bytes that a Thumb-1 instruction will take, with its constants.
std::int64_t thumb1Bytes(const Function& fn, const Description& description, const Instr& instr) {
  constexpr std::int64_t kPlain = 2;
  constexpr std::int64_t kExpanded = 12;
  if (instr.isInlineAsm() && instr.numOperands != 0 && instr[0].hasText()) {
    // A statement takes at least two characters and gives at most four bytes, unless it is a directive.
    const std::string_view text = fn.textOf(instr[0]);
    return text.find('.') != std::string_view::npos ? 1 << 12 : 2 * std::ssize(text);
  }
  if (instr.opcode == op::SPACE && instr[1].isImm())
    return std::max(instr[1].imm(), 0);
  if (description.is(instr, OpcodeFlag::Meta | OpcodeFlag::CallFrameSetup | OpcodeFlag::CallFrameDestroy))
    return 0;
  const bool expands = description.is(instr, OpcodeFlag::Pseudo | OpcodeFlag::Call) ||
                       description.nameOf(instr.opcode).starts_with("t2") || instr.opcode == op::tLDRpci;
  return expands && !instr.isCopy() ? kExpanded : kPlain;
}

/// Once one exit pops into the program counter, the link register no longer counts as restored. The exits
/// that do need it must then say so.
void keepLinkForOtherExits(Function& fn, const Description& description) {
  for (Block& block : fn.blocks)
    for (Instr& instr : block.instrs)
      if (description.is(instr, OpcodeFlag::Return) && instr.opcode != op::LDMIA_RET &&
          instr.opcode != op::t2LDMIA_RET && instr.opcode != op::tPOP_RET)
        fn.appendOperands(instr, {Operand::implicitUse(reg::LR)});
}

void setTargetInfo(Function& fn, std::string_view key, std::string_view value) {
  const auto known = std::ranges::find(fn.targetInfo, key, &KeyValue::key);
  if (known != fn.targetInfo.end())
    known->value = value;
  else
    fn.targetInfo.push_back({key, value});
}

} // namespace

ArmFrame::ArmFrame(Function& fn, const ArmTarget& target)
    : FrameLowering(fn, target, target.subtarget.stackAlignment), arm_(target), subtarget_(target.subtarget),
      rules_(fn, subtarget_), hasAlloca_(fn.frame.hasVariableSizedObjects()),
      argumentBytes_(argumentSaveArea(fn)) {}

void ArmFrame::plan(const FrameUsage& usage) {
  placeSaves(fn.declaration.has("naked") ? SaveSet{} : chooseSaves(usage));
  placeBody(usage);
  if (anyReferenceNeedsScratch()) {
    addEmergencySlot(rc::tGPR);
    if (Arithmetic::maySaveFlags(subtarget_))
      addEmergencySlot(rc::tGPR);
    placeBody(usage);
  }
  requireLowerable();
  fn.frame.stackSize = depth_;
  if (rules_.hasFramePointer)
    fn.frame.offsetAdjustment = framePointerDepth_ - depth_;
  // The one way to tell llc that there is a frame pointer.
  fn.frame.isFrameAddressTaken |= rules_.addsFramePointer;
}

ArmFrame::SaveSet ArmFrame::chooseSaves(const FrameUsage& usage) {
  SaveSet set;
  for (const PhysReg reg : writtenCalleeSaved(usage)) {
    if (isGeneral(reg))
      set.core |= bitOf(reg);
    else if (description.contains(rc::DPR, reg) && !subtarget_.isThumb1())
      set.doubles |= 1U << description.info(reg).encoding;
    else
      refuse(fn.where, "cannot save the callee-saved register $" + std::string(description.nameOf(reg)));
  }
  if (rules_.hasFramePointer)
    set.core |= bitOf(subtarget_.framePointer) | kLinkBit;
  if (rules_.hasBasePointer)
    set.core |= bitOf(kBasePointer);
  if (subtarget_.isThumb1() && (set.core & kLinkBit) == 0 && mayBranchFar())
    set.core |= kLinkBit;

  const std::uint32_t usable =
      kLowCalleeSavedBits & ~(rules_.reservesFramePointer ? bitOf(subtarget_.framePointer) : 0);
  if ((set.core & usable) == 0 && needsTemporary(set))
    set.core |= bitOf(reg::R4);
  set.core |= paddingRegister(set);
  if ((set.core & usable) != 0)
    temporary_ = coreRegister(std::countr_zero(set.core & usable));
  return set;
}

bool ArmFrame::needsTemporary(SaveSet set) const {
  if (subtarget_.instrSet == InstrSet::Arm)
    return false;
  // Otherwise the frame pointer's own slot is the last save, and one move restores the stack pointer.
  const bool savesBelowFramePointer =
      (set.core & ~(kLinkBit | bitOf(subtarget_.framePointer))) != 0 || set.doubles != 0;
  if (rules_.realigns || (hasAlloca_ && savesBelowFramePointer))
    return true;
  if (!subtarget_.isThumb1())
    return false;
  // Only low registers and the program counter can be popped.
  const auto endsOtherwise = [&](const Block& block) {
    return std::ranges::any_of(block.instrs, [&](const Instr& instr) {
      return description.is(instr, OpcodeFlag::Return) && !canPopIntoPc(instr);
    });
  };
  constexpr std::int64_t kSlack = 24; // Emergency slots and padding
  const std::int64_t body = estimateLocals() + fn.frame.maxCallFrameSize.value_or(0) + kSlack;
  return (set.core & kHighBits) != 0 || Arithmetic::stepNeedsTemporary(subtarget_, body) ||
         ((set.core & kLinkBit) != 0 && std::ranges::any_of(fn.blocks, endsOtherwise));
}

/// Beyond 2 KiB, llc turns a Thumb-1 branch into a call, and gives up if the link register is not saved.
/// Half of that leaves room for what it duplicates and aligns, and for far frame offsets.
bool ArmFrame::mayBranchFar() const {
  constexpr std::int64_t kBranchReach = 2048;
  constexpr std::int64_t kFarAccessBytes = 8;
  const bool hasFarObjects = estimateLocals() > kLowBaseField.highest;
  std::int64_t bytes = 0;
  for (const JumpTable& table : fn.jumpTables)
    bytes += kWordBytes * std::ssize(table.blocks);
  for (const Block& block : fn.blocks) {
    bytes += kWordBytes;
    for (const Instr& instr : block.instrs)
      bytes += thumb1Bytes(fn, description, instr) +
               (hasFarObjects && instr.numOperands > 1 && instr[1].isFrame() ? kFarAccessBytes : 0);
  }
  return bytes >= kBranchReach / 2;
}

/// Where the stack pointer would move only to stay aligned, one more register in the push does as well.
std::uint32_t ArmFrame::paddingRegister(SaveSet set) const {
  const std::int64_t pushed = argumentBytes_ + (kWordBytes * std::int64_t{std::popcount(set.core)});
  const bool hasBody = estimateLocals() != 0 || fn.frame.maxCallFrameSize.value_or(0) != 0;
  if (set.core == 0 || hasBody || restoresFromFramePointer() || alignment() != 8 || pushed % 8 == 0)
    return 0;
  const RegSet reserved = target.reservedRegisters(fn);
  const std::uint32_t allowed =
      subtarget_.isThumb1() || rules_.chainsFrames ? kLowBits : kLowBits | kHighBits;
  std::uint32_t spare = 0;
  for (const PhysReg reg : target.calleeSaved(fn))
    if (isGeneral(reg) && !reserved.contains(reg))
      spare |= bitOf(reg) & allowed & ~set.core;
  return spare & -spare;
}

void ArmFrame::placeSaves(SaveSet set) {
  savesDepth_ = argumentBytes_;
  const auto addPush = [&](std::uint32_t numbers, PhysReg (*toRegister)(unsigned), std::int64_t bytes) {
    if (numbers == 0)
      return;
    std::vector<PhysReg> regs;
    for (; numbers != 0; numbers &= numbers - 1)
      regs.push_back(toRegister(std::countr_zero(numbers)));
    for (auto reg = regs.rbegin(); reg != regs.rend(); ++reg) {
      savesDepth_ += bytes;
      addSave(*reg, -savesDepth_, bytes);
      if (*reg == subtarget_.framePointer)
        framePointerDepth_ = savesDepth_;
    }
    pushes_.push_back({std::move(regs), savesDepth_});
  };

  const bool splits = subtarget_.isThumb1() ||
                      (rules_.chainsFrames && rules_.hasFramePointer && subtarget_.framePointer == reg::R7);
  const std::uint32_t later = splits ? set.core & kHighBits : 0;
  addPush(set.core & ~later, coreRegister, kWordBytes);
  if (subtarget_.isThumb1()) {
    for (std::uint32_t rest = later; rest != 0; rest -= std::bit_floor(rest))
      addPush(std::bit_floor(rest), coreRegister, kWordBytes);
  } else {
    addPush(later, coreRegister, kWordBytes);
  }
  constexpr int kLongestRun = 16;
  for (std::uint32_t rest = set.doubles; rest != 0;) {
    const int above = std::countl_zero(rest);
    const int length = std::min(std::countl_one(rest << above), kLongestRun);
    const std::uint32_t run = ((1U << length) - 1) << (32 - above - length);
    addPush(run, doubleRegister, kDoubleBytes);
    rest -= run;
  }
}

/// What the depth of the whole frame is a multiple of.
std::uint64_t ArmFrame::alignment() const {
  if (!rules_.realigns)
    return fn.frame.hasCalls || fn.frame.adjustsStack || hasAlloca_ ? stackAlignment : kWordBytes;
  return realignment(fn, stackAlignment);
}

void ArmFrame::placeBody(const FrameUsage& usage) {
  const bool fromFramePointer = rules_.hasFramePointer && !rules_.reservesCallFrame && !rules_.hasBasePointer;
  const std::int64_t outgoing =
      rules_.reservesCallFrame ? alignUp(fn.frame.maxCallFrameSize.value_or(0), kWordBytes) : 0;
  depth_ = placeLocals(savesDepth_, usage, fromFramePointer ? Base::Above : Base::Below);
  depth_ = alignUp(depth_ + outgoing, alignment());
  if (!fromFramePointer && rules_.realigns)
    placeEmergencySlots(*this, outgoing - depth_);
}

void ArmFrame::requireLowerable() const {
  requireFrameUnder2GiB(fn, depth_);
  if (subtarget_.isWindows && depth_ != 0)
    refuse(fn.where, "Windows frames are not supported on ARM");
  if (subtarget_.isThumb1() && rules_.hasFramePointer && !isLow(subtarget_.framePointer))
    refuse(fn.where, "the AAPCS frame chain is not supported in Thumb-1");
  if (rules_.hasFramePointer)
    requireIntactPointer(fn, description, subtarget_.framePointer);
  if (rules_.hasBasePointer)
    requireIntactPointer(fn, description, kBasePointer);
}

void ArmFrame::stepStackPointer(Emitter& emit, std::int64_t bytes) {
  Arithmetic(emit, subtarget_, pool_).stepStack(bytes);
}

void ArmFrame::lowerCallFrame(Emitter& emit, const Instr& pseudo, FramePoint& point) {
  const bool calleePops =
      description.is(pseudo, OpcodeFlag::CallFrameDestroy) && pseudo[1].isImm() && pseudo[1].imm() > 0;
  if (calleePops)
    stepStackPointer(emit, -alignUp(pseudo[1].imm(), kWordBytes));
  FrameLowering::lowerCallFrame(emit, pseudo, point);
}

void ArmFrame::finish() {
  if (const auto link = std::ranges::find(saves, reg::LR, &SavedRegister::reg); link != saves.end()) {
    fn.frame.objects[link->slot].calleeSavedRestored = !popsIntoPc_;
    if (popsIntoPc_)
      keepLinkForOtherExits(fn, description);
    setTargetInfo(fn, "isLRSpilled", "true");
  }
  // The flags are put aside whether or not they are live, which changes their liveness.
  if (Arithmetic::maySaveFlags(subtarget_) && !emergencySlots.empty())
    deriveLiveness(fn, target);
}

} // namespace mcr::arm
