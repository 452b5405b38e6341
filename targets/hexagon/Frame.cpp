#include "hexagon/Frame.h"

#include "analysis/UnitLiveness.h"
#include "hexagon/StackAccess.h"
#include "ir/Error.h"

#include <algorithm>

namespace mcr::hexagon {
namespace {

/// r0 to r15, and r28.
constexpr RegBits kCallerSavedIntegers = 0x1000ffff;
constexpr RegBits kAllVectors = RegBits{0xffffffff} << 32;
/// A value on its way to or from memory, and its address or its mask.
constexpr int kMostTemporaries = 2;
constexpr std::string_view kAlignedBaseKey = "stackAlignBaseReg";

std::uint64_t localAlignment(const Frame& frame) {
  std::uint64_t alignment = frame.maxAlignment;
  for (const FrameObject& object : frame.objects)
    if (!object.isFixed && !object.isRemoved)
      alignment = std::max(alignment, object.alignment);
  return alignment;
}

} // namespace

HexagonFrame::HexagonFrame(Function& fn, const HexagonTarget& target)
    : FrameLowering(fn, target, 8), options_(target.options), declaredBase_(alignedBaseOf(fn)) {}

void HexagonFrame::plan(const FrameUsage& usage) {
  Frame& frame = fn.frame;
  const BodySurvey body(fn, description, options_.usesExtenders);
  stackMoves_ = frame.hasVariableSizedObjects() || frame.hasOpaqueSPAdjustment;
  frame.maxAlignment = localAlignment(frame);
  alignment_ = std::max<std::uint64_t>(frame.maxAlignment, stackAlignment);
  if (options_.isMusl)
    saveArea_ = findSaveArea(fn);
  chooseAlignedBase(body);
  // Such an object's offset counts from r30, so there has to be a linkage.
  const bool namesLinkage =
      body.namesLinkage || std::ranges::any_of(frame.objects, [](const FrameObject& object) {
        return object.isFixed && !object.isRemoved && object.offset < kLinkage;
      });

  std::int64_t depth = planEmergencySlots(body, planSaves(usage));
  depth = placeLocals(depth, usage, stackMoves_ ? Base::Above : Base::Below);
  outgoingBytes_ = alignUp(frame.maxCallFrameSize.value_or(0), alignment_);
  size_ = alignUp(depth, alignment_) + outgoingBytes_;
  if (!fitsSigned(size_ + static_cast<std::int64_t>(alignment_), 32))
    refuse(fn.where, "a Hexagon frame must be smaller than 2 GiB");

  const bool keepsFramePointer = size_ > 0 && fn.declaration.attribute("frame-pointer") == "all";
  llcExpectsLink_ = frame.hasCalls || frame.hasVariableSizedObjects() || isRealigned() || keepsFramePointer;
  isLinked_ = llcExpectsLink_ || namesLinkage || body.needsScratchVector || stackMoves_ || saveArea_ ||
              frame.isFrameAddressTaken || fn.callsEhReturn;
  isStaged_ = savesPerPath() && (isLinked_ || size_ != 0) && !namesLinkage && !body.needsScratchVector &&
              emergencySlots.empty();
  expandsCopies = body.hasIndirectCopy;
}

/// llc's unwind directives take every register to be saved from `allocframe` on. Debug information has no say
/// here, as it must not change the code.
bool HexagonFrame::savesPerPath() const {
  Declaration declaration = fn.declaration;
  declaration.hasDebugInfo = false;
  const Frame& frame = fn.frame;
  return !declaration.needsUnwindInfo() && !frame.hasVariableSizedObjects() && !frame.hasOpaqueSPAdjustment &&
         frame.maxAlignment <= stackAlignment && !frame.hasVAStart && !frame.isFrameAddressTaken &&
         !fn.callsEhReturn && !fn.callsUnwindInit && !fn.exposesReturnsTwice && !fn.calleeSavedOverride;
}

std::optional<StagingRules> HexagonFrame::staging() const {
  if (!isStaged_)
    return std::nullopt;
  return StagingRules{.stackPointer = kStackPointer,
                      .entryDepth = kOutside,
                      .linkedDepth = size_,
                      .bodyDepth = size_,
                      .leanBodyDepth = size_,
                      .redZone = 0,
                      .pushable = 0};
}

void HexagonFrame::chooseAlignedBase(const BodySurvey& body) {
  if (!stackMoves_ || !isRealigned())
    return;
  alignedBase_ = declaredBase_;
  if (alignedBase_ != PhysReg::None)
    return;
  const RegSet reserved = target.reservedRegisters(fn);
  for (const PhysReg reg : target.calleeSaved(fn))
    if (kIntegers.contains(reg) && (body.named & bitsOf(reg)) == 0 && !reserved.contains(reg))
      alignedBase_ = reg;
  if (alignedBase_ == PhysReg::None)
    refuse(fn.where, "a frame with both variable-sized and over-aligned objects needs a PS_aligna");
}

/// One store saves a whole pair, so a register takes its neighbour along.
std::int64_t HexagonFrame::planSaves(const FrameUsage& usage) {
  RegBits mayRestore = 0, saved = 0;
  for (const PhysReg reg : target.calleeSaved(fn))
    mayRestore |= bitsOf(reg);
  mayRestore &= ~(bitsOf(kStackPointer) | bitsOf(reg::D15) | (options_.reservesR19 ? bitsOf(reg::R19) : 0));

  std::vector<PhysReg> written = writtenCalleeSaved(usage);
  if (!fn.callsUnwindInit)
    std::erase(written, declaredBase_);
  if (alignedBase_ != PhysReg::None && (mayRestore & bitsOf(alignedBase_)) != 0)
    written.insert(written.begin(), alignedBase_);
  // The unwinder hands a landing pad its arguments through these slots.
  if (fn.callsEhReturn)
    written.insert(written.end(), {reg::D0, reg::D1});

  std::int64_t depth = 0;
  for (PhysReg reg : written) {
    if (kIntegers.contains(reg) && (mayRestore & bitsOf(reg)) == 0)
      continue;
    if (kIntegers.contains(reg) && (bitsOf(pairOf(reg)) & ~mayRestore) == 0)
      reg = pairOf(reg);
    if (reg == reg::D15 || (bitsOf(reg) != 0 && (bitsOf(reg) & ~saved) == 0))
      continue;
    saved |= bitsOf(reg);
    if (saves.size() + 1 == FrameState::kMostSaves)
      refuse(fn.where, "the function has too many callee-saved registers");
    const RegClassId regClass = description.info(reg).minimalClass;
    const std::uint32_t bytes = regClass == RegClassId::None ? 4 : description.info(regClass).spillSize;
    depth = alignUp(depth + bytes, std::min(bytes, stackAlignment));
    const FrameId slot = addSave(reg, -depth, bytes);
    fn.frame.objects[slot].calleeSavedRestored = !fn.callsEhReturn || (reg != reg::D0 && reg != reg::D1);
  }
  return depth;
}

/// A register that the function never names is always free. A vector's offset takes no extender, so its slot
/// lies a whole number of vectors below r30, where unaligned accesses reach it.
std::int64_t HexagonFrame::planEmergencySlots(const BodySurvey& body, std::int64_t depth) {
  const bool lacksVector = body.needsScratchVector && (body.named & kAllVectors) == kAllVectors;
  const bool lacksIntegers =
      body.mayNeedScratchInteger && std::popcount(kCallerSavedIntegers & ~body.named) < kMostTemporaries;
  for (int count = 0; count < kMostTemporaries; ++count) {
    if (lacksVector) {
      const std::uint32_t bytes = vectorBytes(description);
      depth = alignUp(depth + bytes, bytes);
      emergencySlots.push_back(fn.frame.add({.kind = FrameObjectKind::SpillSlot,
                                             .isFixed = true,
                                             .offset = -depth,
                                             .size = bytes,
                                             .alignment = 8}));
    } else if (lacksIntegers) {
      addEmergencySlot(rc::IntRegs);
    }
  }
  return depth;
}

/// The base that reaches the object wherever the other may not.
FrameAddress HexagonFrame::locate(FrameId id, const FramePoint& point) const {
  const FrameObject& object = fn.frame.objects[id];
  if (!isLinked_ || point.depth == kOutside) {
    const std::int64_t fromEntry = object.offset - (object.isFixed && object.offset > 0 ? kLinkage : 0);
    return {kStackPointer, fromEntry + (point.depth == kOutside ? 0 : size_)};
  }
  if (object.isFixed || !isRealigned())
    return {kFramePointer, object.offset};
  return stackMoves_ ? FrameAddress{alignedBase_, object.offset}
                     : FrameAddress{kStackPointer, object.offset + size_};
}

void HexagonFrame::eliminate(Emitter& emit, Instr instr, std::size_t at, const FramePoint& point) {
  const FrameId id = instr[at].frame();
  const FrameObject& object = fn.frame.objects[id];
  const std::int64_t displacement =
      hasOffsetAfter(description, instr, at) ? fn.immediateOf(instr[at + 1]) : 0;
  if (!fitsSigned(displacement, 32) || !fitsSigned(object.offset, 32))
    refuse(instr.where(), "the offset from the frame does not fit in 32 bits");
  const FrameAddress start = locate(id, point);
  Address address{start.base, start.offset + displacement};

  // No scratch register is to be had for these.
  const bool mustExtend = object.calleeSaved != PhysReg::None || std::ranges::count(emergencySlots, id) != 0;
  // Half of the pair may be undefined.
  livenessIsStale_ |= expansionOf(instr.opcode) == Expansion::VectorPair;
  const bool spillsPredicate = instr.opcode == op::STriw_pred || instr.opcode == op::LDriw_pred;
  if (start.base == kFramePointer && !stackMoves_ && !isRealigned() && !spillsPredicate &&
      reachOf(description, instr, at).holds(address.offset + size_))
    address = {kStackPointer, address.offset + size_};

  const std::uint64_t granted =
      object.isFixed ? std::min<std::uint64_t>(object.alignment, stackAlignment) : object.alignment;
  const std::uint64_t misalignment = granted | static_cast<std::uint64_t>(displacement);
  StackAccess(emit, options_.usesExtenders || mustExtend)
      .rewrite(instr, at, address, misalignment & -misalignment);
  // At -O0 llc names a copy of the aligned base here. Its value is not needed, but its kill flag is.
  if (instr.opcode == op::PS_fia && instr[1].isPhysical() && instr[1].phys() != declaredBase_)
    fn.appendOperands(emit.out.back(), {Operand::implicitUse(instr[1].phys(), instr[1].flags)});
}

bool HexagonFrame::expand(Emitter& emit, const Instr& instr, const FramePoint&) {
  if (instr.opcode == op::PS_alloca) {
    expandAlloca(emit, instr);
    livenessIsStale_ = true;
  } else if (isIndirectCopy(description, instr)) {
    const Reg word = emit.scratch(rc::IntRegs);
    emit(op::COPY, {Operand::def(word), instr[1]});
    emit(op::COPY, {instr[0], Operand::kill(word)});
  } else if (instr.opcode == op::PS_aligna && instr[0].reg() != declaredBase_) {
    refuse(instr.where(), "a function can have one PS_aligna, in its entry block");
  } else {
    // The prologue sets the aligned base, as spill code may need it before this point.
    return instr.opcode == op::PS_aligna;
  }
  return true;
}

/// The new object takes the place of the outgoing arguments, which move below it.
void HexagonFrame::expandAlloca(Emitter& emit, const Instr& alloca) const {
  const auto requested = static_cast<std::uint64_t>(alloca[2].isImm() ? alloca[2].imm() : -1);
  if (!stackMoves_)
    refuse(alloca.where(), "PS_alloca needs a variable-sized stack object");
  if (requested != 0 && !std::has_single_bit(requested))
    refuse(alloca.where(), "the alignment is not a power of two");
  const Operand result = Operand::def(alloca[0].reg()), object = Operand::use(alloca[0].reg());
  const auto alignment = static_cast<std::int64_t>(std::max(requested, alignment_));
  emit(op::A2_sub, {result, Operand::use(kStackPointer), alloca[1]});
  if (outgoingBytes_ != 0)
    emit(op::A2_addi, {result, object, Operand::immediate(outgoingBytes_)});
  if (alignment > stackAlignment)
    emit(op::A2_andir, {result, object, Operand::immediate(-alignment)});
  emit(op::A2_addi, {Operand::def(kStackPointer), object, Operand::immediate(-outgoingBytes_)});
}

void HexagonFrame::stepStackPointer(Emitter& emit, std::int64_t bytes) {
  if (bytes != 0)
    emit(op::A2_addi, {Operand::def(kStackPointer), Operand::use(kStackPointer), Operand::immediate(bytes)});
}

/// Until now the prologue's `PS_aligna` has kept the base from the scavenger. llc may not know that it is
/// reserved, so it becomes an ordinary register, live where it is needed.
void HexagonFrame::finish() {
  fn.frame.stackSize = size_;
  if (alignedBase_ == PhysReg::None) {
    std::erase_if(fn.targetInfo, [](const KeyValue& entry) { return entry.key == kAlignedBaseKey; });
  } else {
    Instr& aligna = *std::ranges::find(fn.blocks[fn.entry()].instrs, op::PS_aligna, &Instr::opcode);
    const std::array operands{Operand::def(alignedBase_), Operand::use(kFramePointer),
                              Operand::immediate(-aligna[1].imm())};
    aligna = fn.makeInstr(op::A2_andir, operands, aligna.location);
    aligna.flags = InstrFlag::FrameSetup;
  }
  if (livenessIsStale_ || declaredBase_ != PhysReg::None || alignedBase_ != PhysReg::None)
    deriveLiveness(fn, target);
}

} // namespace mcr::hexagon
