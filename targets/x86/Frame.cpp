// Plans the frame.
#include "x86/Frame.h"

#include "ir/BlockWalk.h"
#include "ir/Error.h"
#include "target/Attributes.h"
#include "target/StackProbes.h"
#include "x86/Address.h"
#include "x86/Operands.h"
#include "x86/Scrubbing.h"
#include "x86/Statepoints.h"

#include <algorithm>

namespace mcr::x86 {
namespace {

constexpr StackWords kWords64{8,          reg::RSP,    reg::RBP,      rc::GR64,      op::PUSH64r,
                              op::POP64r, op::MOV64rr, op::ADD64ri32, op::SUB64ri32, op::AND64ri32,
                              op::LEA64r};
constexpr StackWords kWords32{4,           reg::ESP,    reg::EBP,    rc::GR32,    op::PUSH32r, op::POP32r,
                              op::MOV32rr, op::ADD32ri, op::SUB32ri, op::AND32ri, op::LEA32r};

/// From here on, some displacement may not fit in 32 bits.
constexpr std::int64_t kHugeFrame = std::int64_t{1} << 30;

constexpr const char* kFewerPushes = "the call sequence does not push as many bytes as it announced";

bool isStackPointer(const Operand& operand) {
  return operand.regIfAny() == reg::RSP || operand.regIfAny() == reg::ESP;
}

/// `address` starts with a frame index.
bool isFarAddress(const Function& fn, std::span<const Operand> address) {
  const auto isFar = [](std::int64_t offset) {
    return offset <= -kHugeFrame / 2 || offset >= kHugeFrame / 2;
  };
  return isFar(fn.frame.objects[address.front().frame()].offset) ||
         (address.size() >= AddressSize && isNumber(address[Displacement]) &&
          isFar(fn.immediateOf(address[Displacement])));
}

bool pushesArguments(const Description& description, const Instr& instr) {
  return description.is(instr, OpcodeFlag::CallFrameSetup) && instr.numOperands > 2 && instr[2].isImm() &&
         instr[2].imm() != 0;
}

/// By how much a tail call moves the stack pointer once the frame has gone.
std::int64_t tailCallStep(const Description& description, const Instr& instr) {
  if (!description.is(instr, OpcodeFlag::Call) || !description.is(instr, OpcodeFlag::Pseudo))
    return 0;
  const std::size_t at = description.operands(instr.opcode).size() > 5 ? 5 : 1;
  return at < instr.numOperands && instr[at].isImm() ? instr[at].imm() : 0;
}

} // namespace

std::unique_ptr<FrameLowering> X86Target::frameLowering(Function& fn) const {
  return std::make_unique<X86Frame>(fn, *this);
}

std::string_view X86Target::whyLlcCannotLowerFrame(const Function& fn) const {
  for (const BlockId block : fn.layout) {
    for (const Instr& instr : fn.blocks[block].instrs) {
      if (pushesArguments(description, instr))
        return "it passes arguments with pushes";
      if (description.is(instr, OpcodeFlag::Return) && tailCallStep(description, instr) < 0)
        return "a tail call moves its return address";
    }
  }
  return {};
}

X86Frame::X86Frame(Function& fn, const X86Target& target)
    : FrameLowering(fn, target, target.stackAlignment), x86_(target),
      words_(target.is64Bit ? kWords64 : kWords32), registers_(frameRegisters(fn, target)) {}

// `longjmp` may come back to where a slot was valid after it has been given up. Apple's compact unwind tables
// and Windows' describe one prologue only, and stack maps one frame size.
bool X86Frame::savesPerPath() const {
  const Frame& frame = fn.frame;
  return !registers_.realigns && !registers_.isDynamic && !frame.isFrameAddressTaken && !frame.hasStackMap &&
         !frame.hasPatchPoint && !hasStatepoints_ && !fn.exposesReturnsTwice && !fn.callsUnwindInit &&
         !fn.callsEhReturn && !isInterruptHandler(fn) && !x86_.isDarwin && !x86_.isWindows &&
         !fn.declaration.has("minsize") && probeInterval_ == 0 && topDepth_ <= words_.size &&
         bodyDepth_ < kHugeFrame;
}

std::optional<StagingRules> X86Frame::staging() const {
  return StagingRules{.stackPointer = words_.sp,
                      .entryDepth = words_.size,
                      .linkedDepth = linkedDepth_,
                      .bodyDepth = bodyDepth_,
                      .leanBodyDepth = leanBodyDepth_,
                      .redZone = redZone_,
                      .pushable = pushable_};
}

void X86Frame::plan(const FrameUsage& usage) {
  topDepth_ = linkedDepth_ = bodyDepth_ = leanBodyDepth_ = words_.size;
  if (fn.declaration.has("naked")) {
    placeLocals(bodyDepth_, usage, Base::Below);
    return;
  }
  requireSupported();
  hasFramePointer_ = setsUpFramePointer(fn, registers_);
  if (x86_.is64Bit && !x86_.usesWin64Convention(fn) && !fn.declaration.has("noredzone") &&
      !registers_.realigns && !registers_.isDynamic && !fn.frame.hasStackMap && !fn.frame.hasPatchPoint)
    redZone_ = kRedZone;
  scanBody();
  scrubbed_ = registersToScrub(fn, x86_);
  topDepth_ += roomForTailCalls();
  linkedDepth_ = topDepth_ + (hasFramePointer_ ? words_.size : 0);
  const std::int64_t savesEnd = placeSaves(usage);
  if (x86_.is64Bit && (reachesFar_ || estimateLocals() + fn.frame.maxCallFrameSize.value_or(0) >= kHugeFrame))
    addEmergencySlot(rc::GR64);
  chooseDepths(
      placeLocals(savesEnd, usage, hasFramePointer_ && !registers_.realigns ? Base::Above : Base::Below));
  if (!x86_.isLp64 && !fitsSigned(bodyDepth_, 32))
    refuse(fn.where, "a frame of 2 GiB or more needs 64-bit pointers");
  planProbes();
}

void X86Frame::requireSupported() const {
  const Declaration& declaration = fn.declaration;
  const std::string_view convention = declaration.callingConvention;
  const auto reject = [&](bool applies, std::string_view what) {
    if (applies)
      refuse(fn.where, "frames for " + std::string(what) + " are not supported");
  };
  reject(convention == "cc11" || convention == "cc 11", "Erlang's calling convention");
  reject(declaration.has("split-stack"), "split stacks");
  reject(declaration.parameters.find("swiftasync") != std::string_view::npos &&
             registers_.reservesFramePointer,
         "Swift's asynchronous functions");
}

void X86Frame::scanBody() {
  const bool addressesByStackPointer =
      !hasFramePointer_ || (registers_.realigns && registers_.basePointer == PhysReg::None);
  for (const BlockId id : prefetching(fn, fn.layout)) {
    const Block& block = fn.blocks[id];
    hasLandingPads_ |= block.isLandingPad;
    bool inCallSequence = block.callFrameSize != 0;
    std::int64_t moved = 0;
    std::int64_t announced = 0, pushed = 0;
    for (const Instr& instr : block.instrs) {
      if (!description.is(instr, OpcodeFlag::CallFrameSetup | OpcodeFlag::CallFrameDestroy)) {
        noteInstr(instr, inCallSequence);
        if (writesStackPointer_ && addressesByStackPointer && !inCallSequence)
          followOwnSteps(instr, moved);
        if (pushed != announced && description.is(instr, OpcodeFlag::Call))
          refuse(instr.where(), kFewerPushes);
        if (announced == 0 && pushed != 0 && addressesByStackPointer && !instr.isDebug() &&
            std::ranges::any_of(instr.operands(), &Operand::isFrame))
          refuse(instr.where(), kFewerPushes);
        const std::int64_t bytes = pushedBytes(instr.opcode);
        if (bytes != 0 && std::abs(bytes) != words_.size)
          refuse(instr.where(), "this mode has no pushes or pops of that width");
        pushed += inCallSequence ? bytes : 0;
        continue;
      }
      inCallSequence = description.is(instr, OpcodeFlag::CallFrameSetup);
      if (!inCallSequence && pushed != announced && (announced != 0 || addressesByStackPointer))
        refuse(instr.where(), kFewerPushes);
      announced = pushesArguments(description, instr) ? instr[2].imm() : 0;
      pushed = 0;
      pushesArguments_ |= announced != 0;
      if (inCallSequence && instr[1].isImm() && instr[1].imm() != 0)
        refuse(instr.where(), "'inalloca' arguments are not supported");
    }
  }
}

void X86Frame::noteInstr(const Instr& instr, bool inCallSequence) {
  bool setsStackPointer = false;
  for (const Operand& operand : instr.operands()) {
    if (operand.isFrame()) {
      const std::span<const Operand> address(&operand, instr.operands().data() + instr.numOperands);
      reachesFar_ |= isFarAddress(fn, address);
      if (address.size() >= AddressSize && isStackPointer(address[Index]) && !address[Index].isImplicit() &&
          description.is(instr, OpcodeFlag::Return))
        refuse(instr.where(), "the stack pointer cannot be an index");
    } else if (isStackPointer(operand)) {
      setsStackPointer |= operand.isDef() && !(inCallSequence && operand.isImplicit());
    }
  }
  if (instr.opcode == op::IRET && instr[0].isImm() && instr[0].imm() != 0 && !isInterruptHandler(fn))
    refuse(instr.where(), "only an 'x86_intrcc' function has an error code to drop");
  if (description.is(instr, OpcodeFlag::Return))
    return;
  if (instr.opcode == op::STATEPOINT) {
    requireRecordsSurvive(fn, description, instr);
    hasStatepoints_ = true;
  }
  if (description.is(instr, OpcodeFlag::Call) || instr.isInlineAsm()) {
    requireFramePointersIntact(instr);
    return;
  }
  switch (instr.opcode) {
  // llc expands these to a push and a pop.
  case op::MOV32ImmSExti8:
  case op::MOV64ImmSExti8:
  case op::RDFLAGS64:
  case op::WRFLAGS64: redZone_ = 0; return;
  default: break;
  }
  if (setsStackPointer) {
    writesStackPointer_ = true;
    redZone_ = 0;
  }
}

void X86Frame::followOwnSteps(const Instr& instr, std::int64_t& moved) const {
  const bool needsFrame = description.is(instr, OpcodeFlag::Return | OpcodeFlag::Call) ||
                          std::ranges::any_of(instr.operands(), &Operand::isFrame);
  if (moved != 0 && needsFrame && !instr.isDebug())
    refuse(instr.where(), "the stack pointer has been moved outside a call sequence, which needs "
                          "'hasOpaqueSPAdjustment'");
  moved += pushedBytes(instr.opcode) - stepOf(instr).value_or(0);
}

void X86Frame::requireFramePointersIntact(const Instr& instr) const {
  for (const PhysReg pointer : {hasFramePointer_ ? words_.fp : PhysReg::None, registers_.basePointer}) {
    if (pointer == PhysReg::None)
      continue;
    for (const Operand& operand : instr.operands())
      if (operand.isMask()
              ? fn.masks[operand.mask()].clobberedUnits.containsAny(description.units(pointer))
              : operand.isDef() && operand.isPhysical() && description.overlap(operand.phys(), pointer))
        refuse(instr.where(), "this overwrites '$" + std::string(description.nameOf(pointer)) +
                                  "', which addresses the frame");
  }
}

std::int64_t X86Frame::roomForTailCalls() const {
  std::int64_t room = 0;
  for (const FrameObject& object : fn.frame.objects)
    if (object.isFixed && !object.isRemoved)
      room = std::max(room, -object.offset - words_.size);
  for (const BlockId block : fn.layout)
    if (const std::vector<Instr>& instrs = fn.blocks[block].instrs;
        !instrs.empty() && description.is(instrs.back(), OpcodeFlag::Return))
      room = std::max(room, -tailCallStep(description, instrs.back()));
  if (room >= kHugeFrame)
    refuse(fn.where, "a fixed object lies too far below the return address");
  return alignUp(room, words_.size);
}

RegClassId X86Frame::saveClass(PhysReg reg) const {
  for (const RegClassId regClass : {words_.regClass, rc::VR512, rc::VR256X, rc::VR128X,
                                    x86_.has(feature::avx512bw) ? rc::VK64 : rc::VK16})
    if (description.contains(regClass, reg))
      return regClass;
  refuse(fn.where, "'$" + std::string(description.nameOf(reg)) + "' cannot be saved");
}

std::int64_t X86Frame::placeSaves(const FrameUsage& usage) {
  std::vector<PhysReg> regs = writtenCalleeSaved(usage);
  if (const PhysReg base = registers_.basePointer;
      std::ranges::count(target.calleeSaved(fn), base) != 0 && std::ranges::count(regs, base) == 0)
    regs.push_back(base);
  // A function's own list may name a register by its parts.
  std::erase_if(regs, [&](PhysReg reg) {
    return description.overlap(reg, words_.sp) || (hasFramePointer_ && description.overlap(reg, words_.fp)) ||
           std::ranges::any_of(description.superRegs(reg), [&](PhysReg whole) {
             return std::ranges::count(target.calleeSaved(fn), whole) != 0;
           });
  });
  if (regs.size() > FrameState::kMostSaves)
    refuse(fn.where, "the function must save more than 64 registers");

  std::int64_t depth = linkedDepth_;
  for (const PhysReg reg : regs)
    if (saveClass(reg) == words_.regClass)
      addSave(reg, -(depth += words_.size), words_.size);
  pushable_ = saves.size();
  for (const PhysReg reg : regs) {
    if (saveClass(reg) == words_.regClass)
      continue;
    const std::uint32_t bytes = description.info(saveClass(reg)).spillSize;
    depth = alignUp(depth + bytes, std::min(bytes, stackAlignment));
    const FrameId slot = addSave(reg, -depth, bytes);
    // Such a function does not trust its caller's alignment.
    if (fn.declaration.has("stackrealign"))
      fn.frame.objects[slot].alignment = words_.size;
  }
  return depth;
}

void X86Frame::chooseDepths(std::int64_t localsEnd) {
  const Frame& frame = fn.frame;
  const bool calls = frame.hasCalls || frame.adjustsStack || registers_.isDynamic;
  std::int64_t depth = localsEnd + (reservesCallFrame() ? frame.maxCallFrameSize.value_or(0) : 0);
  std::uint64_t alignment = calls ? stackAlignment : words_.size;
  if (registers_.realigns) {
    const std::uint64_t asked = numberAttribute<std::uint32_t>(fn, "alignstack").value_or(1);
    alignment = alignment_ = std::max({alignment, frame.maxAlignment, std::bit_floor(asked)});
    if (alignment_ > kHugeFrame)
      refuse(fn.where, "the stack cannot be aligned to more than 1 GiB");
  }
  depth = alignUp(depth, alignment);
  bodyDepth_ = leanBodyDepth_ = depth;
  if (!calls && redZone_ != 0) {
    leanBodyDepth_ = std::max(linkedDepth_, depth - redZone_);
    bodyDepth_ =
        std::max(leanBodyDepth_, linkedDepth_ + (static_cast<std::int64_t>(pushable_) * words_.size));
  }
}

void X86Frame::planProbes() {
  const std::optional<std::string_view> method = fn.declaration.attribute("probe-stack");
  if (!method && (!x86_.isWindows || fn.declaration.has("no-stack-arg-probe")))
    return;
  const std::int64_t interval = stackProbeInterval(fn);
  const auto slack = static_cast<std::int64_t>(alignment_);
  if (bodyDepth_ + slack < interval || bodyDepth_ == topDepth_)
    return;
  if (method != "inline-asm")
    refuse(fn.where, "this frame needs a call to a stack probing function, which is not supported");
  if (interval <= 0 || !fitsSigned(bodyDepth_ + slack, 32))
    refuse(fn.where, "a frame of 2 GiB or more, or with a 'stack-probe-size' under 16, cannot be probed");
  probeInterval_ = interval;
}

} // namespace mcr::x86
