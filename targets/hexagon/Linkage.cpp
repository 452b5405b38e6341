// The prologue and the epilogue.
#include "hexagon/Frame.h"
#include "hexagon/StackAccess.h"
#include "ir/Error.h"

#include <algorithm>

namespace mcr::hexagon {
namespace {

constexpr std::int64_t kLargestAllocframe = 16376;
/// They are moved without a loop.
constexpr std::int64_t kMostNamedBytes = 1 << 20;

/// One instruction does the work of `deallocframe` and a plain return.
void emitExit(Emitter& emit, const Instr& exit) {
  if (emit.out.empty() || emit.out.back().opcode != op::L2_deallocframe || exit.opcode != op::PS_jmpret ||
      exit[0].reg() != kLinkRegister) {
    emit.out.push_back(exit);
    return;
  }
  emit.out.pop_back();
  Instr& merged = emit(op::L4_return, {Operand::def(reg::D15), Operand::use(kFramePointer)});
  for (const Operand& operand : exit.operands())
    if (operand.isImplicit() && operand.reg() != reg::PC)
      emit.fn.appendOperands(merged, {operand});
}

} // namespace

void HexagonFrame::emitPrologue(Emitter& emit, const UnitSet& live) {
  if (saveArea_)
    fillSaveArea(emit);
  emitTransition(emit, {.depth = kOutside}, whole(), live);
  if (alignedBase_ != PhysReg::None)
    emit(op::PS_aligna,
         {Operand::def(alignedBase_), Operand::immediate(static_cast<std::int64_t>(alignment_))});
}

void HexagonFrame::emitTransition(Emitter& emit, FrameState from, FrameState to, const UnitSet& live) {
  const bool enters = from.depth == kOutside && to.depth != kOutside;
  if (enters)
    allocate(emit);
  moveSaves(emit, to.saved & ~from.saved, &live);
  moveSaves(emit, from.saved & ~to.saved, nullptr);
  if (enters && (isLinked_ || size_ != 0) && (!llcExpectsLink_ || saveArea_))
    describeForUnwinding(emit, to);
  if (from.depth != kOutside && to.depth == kOutside)
    release(emit);
}

/// Code on an edge is final, so the slots are resolved here.
void HexagonFrame::moveSaves(Emitter& emit, std::uint64_t which, const UnitSet* liveIfStoring) {
  for (; which != 0; which &= which - 1) {
    const std::span save(&saves[std::countr_zero(which)], 1);
    if (liveIfStoring != nullptr)
      storeSaves(emit, save, *liveIfStoring);
    else
      loadSaves(emit, save);
    const Instr access = emit.out.back();
    emit.out.pop_back();
    eliminate(emit, access, liveIfStoring != nullptr ? 0 : 1, {.depth = size_});
  }
}

void HexagonFrame::fillSaveArea(Emitter& emit) {
  const auto [namedBytes, areaBytes] = *saveArea_;
  if (namedBytes > kMostNamedBytes)
    refuse(fn.where, "a variadic function can have at most 1 MiB of named arguments");
  StackAccess access(emit, options_.usesExtenders);
  const Address bottom{kStackPointer, 0};
  stepStackPointer(emit, -areaBytes);
  for (std::int64_t at = 0; at < namedBytes; at += 8) {
    const bool isPair = at + 8 <= namedBytes;
    const Reg value = emit.scratch(isPair ? rc::DoubleRegs : rc::IntRegs);
    access.load(isPair ? op::L2_loadrd_io : op::L2_loadri_io, Operand::def(value), bottom + areaBytes + at);
    access.store(isPair ? op::S2_storerd_io : op::S2_storeri_io, bottom + at, Operand::kill(value));
  }

  livenessIsStale_ = true;
  const bool storesPairs = namedBytes % 8 == 0;
  std::vector<LiveIn>& liveIns = fn.blocks[fn.entry()].liveIns;
  for (std::int64_t at = 0; at < areaBytes; at += 4) {
    const PhysReg argument = kIntegers[6 - ((areaBytes - at) / 4)];
    if (std::ranges::count(liveIns, argument, &LiveIn::reg) == 0)
      liveIns.push_back({argument});
    if (!storesPairs)
      access.store(op::S2_storeri_io, bottom + namedBytes + at, Operand::use(argument));
    else if (at % 8 == 0)
      access.store(op::S2_storerd_io, bottom + namedBytes + at, Operand::use(pairOf(argument)));
  }
  // llc would take loads from immutable objects across these stores.
  for (FrameObject& object : fn.frame.objects)
    object.isImmutable = false;
}

/// llc packs stores with `allocframe` and corrects their offsets by the stack size, so either the instruction
/// allocates exactly that, or another must follow it.
void HexagonFrame::allocate(Emitter& emit) {
  const std::int64_t atOnce = isLinked_ && size_ <= kLargestAllocframe ? size_ : 0;
  const Operand newTop = Operand::def(kStackPointer), top = Operand::use(kStackPointer);
  if (isLinked_)
    emit(op::S2_allocframe, {newTop, top, Operand::immediate(atOnce)});
  stepStackPointer(emit, atOnce - size_);
  if (isRealigned())
    emit(op::A2_andir, {newTop, top, Operand::immediate(-static_cast<std::int64_t>(alignment_))});
}

/// llc describes the usual frame itself, once it has formed packets. These directives are for the others.
void HexagonFrame::describeForUnwinding(Emitter& emit, FrameState state) const {
  const std::int64_t above = isLinked_ ? kLinkage + (saveArea_ ? saveArea_->bytes : 0) : 0;
  if (isLinked_) {
    cfiDefCfa(emit, kFramePointer, above);
    cfiOffset(emit, kLinkRegister, 4 - above);
    cfiOffset(emit, kFramePointer, -above);
  } else {
    cfiDefCfa(emit, kStackPointer, size_);
  }
  for (std::uint64_t rest = state.saved; rest != 0; rest &= rest - 1) {
    const auto [reg, slot] = saves[std::countr_zero(rest)];
    const std::int64_t offset = fn.frame.objects[slot].offset - above;
    if (kPairs.contains(reg)) {
      cfiOffset(emit, highHalf(reg), offset + 4);
      cfiOffset(emit, lowHalf(reg), offset);
    } else if (kIntegers.contains(reg)) {
      cfiOffset(emit, reg, offset);
    }
  }
}

void HexagonFrame::emitEpilogue(Emitter& emit, Instr exit, const UnitSet& live) {
  const bool unwinds = exit.opcode == op::EH_RETURN_JMPR;
  if (unwinds && !fn.callsEhReturn)
    refuse(exit.where(), "this return needs 'callsEHReturn: true'");
  FrameState restored = whole();
  for (std::size_t at = 0; at < saves.size(); ++at) {
    if (unwinds || fn.frame.objects[saves[at].slot].calleeSavedRestored)
      fn.appendOperands(exit, {Operand::implicitUse(saves[at].reg)});
    else
      restored.saved &= ~(std::uint64_t{1} << at);
  }
  if (!isStaged_)
    emitTransition(emit, restored, {.depth = kOutside}, live);
  const auto holdsTarget = [&](const SavedRegister& save) {
    return description.overlap(save.reg, exit[0].phys());
  };
  if (exit.opcode == op::PS_tailcall_r && std::ranges::any_of(saves, holdsTarget))
    refuse(exit.where(), "a tail call cannot go through a register that the epilogue restores");
  if (unwinds)
    emit(op::A2_add, {Operand::def(kStackPointer), Operand::use(kStackPointer), Operand::use(reg::R28)});
  emitExit(emit, exit);
}

void HexagonFrame::release(Emitter& emit) {
  if (isLinked_)
    emit(op::L2_deallocframe, {Operand::def(reg::D15), Operand::use(kFramePointer)});
  else
    stepStackPointer(emit, size_);
  if (saveArea_)
    stepStackPointer(emit, saveArea_->bytes);
}

} // namespace mcr::hexagon
