// Builds the frame and takes it down, whole or in part. Each instruction is followed at once by the unwind
// directives for what it did, so that they stay true wherever llc cuts the code to merge or copy blocks.
#include "ir/Error.h"
#include "x86/Address.h"
#include "x86/Frame.h"
#include "x86/Scrubbing.h"

#include <algorithm>
#include <utility>

namespace mcr::x86 {
namespace {

constexpr std::int64_t kMostUnrolledProbes = 8;

void emitLea(Emitter& emit, const StackWords& words, PhysReg base, Operand index, std::int32_t displacement) {
  emit(words.lea, {Operand::def(words.sp), Operand::use(base), Operand::immediate(1), index,
                   Operand::immediate(displacement), Operand::noReg()});
}

void emitArithmetic(Emitter& emit, Opcode opcode, PhysReg reg, std::int64_t amount) {
  emit(opcode, {Operand::def(reg), Operand::use(reg), Operand::immediate(amount)})[3].set(RegFlag::Last);
}

} // namespace

class X86Frame::Transition {
public:
  Transition(X86Frame& frame, Emitter& emit, FrameState from, FrameState to, const UnitSet& live)
      : frame_(frame), words_(frame.words_), emit_(emit), live_(live), depth_(from.depth), goal_(to.depth),
        toSave_(to.saved & ~from.saved), toRestore_(from.saved & ~to.saved),
        keepFlags_(live.containsAny(frame.description.units(reg::EFLAGS))) {
    // A result that is returned in a callee-saved register stays there.
    for (std::size_t save = 0; save < frame.saves.size(); ++save)
      if (!frame.diesWhenSaved(frame.saves[save].reg, live))
        take(toRestore_, save);
  }

  void run() {
    if (goal_ > depth_) {
      loadAll();
      grow();
    } else if (goal_ < depth_) {
      shrink();
    } else {
      loadAll();
    }
    for (std::size_t save = 0; save < frame_.saves.size(); ++save)
      if (take(toSave_, save))
        move(save, true);
  }

private:
  static bool take(std::uint64_t& set, std::size_t save) {
    const std::uint64_t bit = std::uint64_t{1} << save;
    return (std::exchange(set, set & ~bit) & bit) != 0;
  }
  /// How many pushable slots lie above this depth; too many if it is not among them.
  std::size_t slotsAbove(std::int64_t depth) const {
    return static_cast<std::size_t>((depth - frame_.linkedDepth_) / words_.size);
  }

  void grow() {
    stepTo(std::max(depth_, frame_.topDepth_));
    if (depth_ < frame_.linkedDepth_)
      link();
    for (std::size_t save = slotsAbove(depth_);
         depth_ < goal_ && save < frame_.pushable_ && take(toSave_, save); ++save)
      push(frame_.saves[save].reg, frame_.diesWhenSaved(frame_.saves[save].reg, live_));
    const bool isProbed = frame_.probeInterval_ == 0 || probeInLoop();
    if (frame_.registers_.realigns)
      realign();
    if (!isProbed)
      probe();
    stepTo(goal_);
    if (const PhysReg base = frame_.registers_.basePointer; base != PhysReg::None)
      emit_(words_.move, {Operand::def(base), Operand::use(words_.sp)});
  }

  void shrink() {
    const std::int64_t floor = std::max(goal_, frame_.linkedDepth_);
    const std::size_t first = slotsAbove(floor);
    std::size_t end = first;
    while (end < std::min(frame_.pushable_, slotsAbove(std::max(depth_, floor))) && take(toRestore_, end))
      ++end;
    loadAll();
    const std::int64_t popsStart = floor + (static_cast<std::int64_t>(end - first) * words_.size);
    if (frame_.registers_.realigns || frame_.registers_.isDynamic)
      resetTo(popsStart);
    else
      stepTo(popsStart);
    while (end-- > first)
      pop(frame_.saves[end].reg);
    if (frame_.hasFramePointer_ && goal_ < frame_.linkedDepth_)
      pop(words_.fp);
    stepTo(goal_);
  }

  void link() {
    emit_(words_.push, {Operand::kill(words_.fp)});
    frame_.cfiDefCfaOffset(emit_, depth_ += words_.size);
    frame_.cfiOffset(emit_, words_.fp, -depth_);
    emit_(words_.move, {Operand::def(words_.fp), Operand::use(words_.sp)});
    frame_.cfiDefCfaRegister(emit_, words_.fp);
  }

  void push(PhysReg reg, bool kill) {
    emit_(words_.push, {Operand::kill(reg, kill)});
    frame_.noteDepth(emit_, depth_ += words_.size);
    frame_.cfiOffset(emit_, reg, -depth_);
  }

  void pop(PhysReg reg) {
    emit_(words_.pop, {Operand::def(reg)});
    if (frame_.isLinked(std::exchange(depth_, depth_ - words_.size)) && !frame_.isLinked(depth_))
      frame_.cfiDefCfa(emit_, words_.sp, depth_);
    else
      frame_.noteDepth(emit_, depth_);
    frame_.cfiRestore(emit_, reg);
  }

  void loadAll() {
    for (std::size_t save = frame_.saves.size(); save-- > 0;)
      if (take(toRestore_, save))
        move(save, false);
  }

  void move(std::size_t save, bool stores) {
    const auto [reg, slot] = frame_.saves[save];
    const RegClassId regClass = frame_.saveClass(reg);
    if (!(stores ? frame_.target.storeToSlot(emit_, reg, frame_.diesWhenSaved(reg, live_), regClass, {slot})
                 : frame_.target.loadFromSlot(emit_, reg, regClass, {slot})))
      refuse(emit_.fn.where, "'$" + std::string(frame_.description.nameOf(reg)) + "' cannot be saved");
    const Instr access = emit_.out.back();
    emit_.out.pop_back();
    frame_.eliminate(emit_, access, stores ? 0 : 1, {.depth = depth_});
    // Mask registers and the upper halves of vectors mean nothing to an unwinder.
    if (frame_.description.info(reg).dwarfNumber < 0)
      return;
    if (stores)
      frame_.cfiOffset(emit_, reg, emit_.fn.frame.objects[slot].offset);
    else
      frame_.cfiRestore(emit_, reg);
  }

  void stepTo(std::int64_t depth) {
    if (depth == depth_)
      return;
    frame_.step(emit_, depth_ - depth, keepFlags_);
    frame_.noteDepth(emit_, depth_ = depth);
  }

  void resetTo(std::int64_t depth) {
    if (depth == frame_.linkedDepth_)
      emit_(words_.move, {Operand::def(words_.sp), Operand::use(words_.fp)});
    else
      emitLea(emit_, words_, words_.fp, Operand::noReg(),
              static_cast<std::int32_t>(frame_.linkedDepth_ - depth));
    depth_ = depth;
  }

  /// From here on, depths count from an aligned point at or below the true one.
  void realign() {
    if (keepFlags_)
      refuse(emit_.fn.where, "the stack cannot be realigned while the flags are live");
    const auto alignment = static_cast<std::int64_t>(frame_.alignment_);
    emitArithmetic(emit_, words_.mask, words_.sp, -alignment);
    depth_ &= -alignment;
  }

  /// Touches each page in turn, so that the stack pointer cannot leap a guard page.
  void probe() {
    for (std::int64_t stride = frame_.probeInterval_ - static_cast<std::int64_t>(frame_.alignment_);
         goal_ - depth_ >= stride; stride = frame_.probeInterval_) {
      stepTo(depth_ + stride);
      const Address top = addressAt(Operand::use(frame_.x86_.isLp64 ? reg::RSP : reg::ESP), 0);
      emit_(op::MOV32mi, {top[0], top[1], top[2], top[3], top[4], Operand::immediate(0)});
    }
  }

  /// False if the pages are few enough to unroll. The loop leaves the stack pointer where it is, and so needs
  /// no unwind directives.
  bool probeInLoop() {
    const std::int64_t interval = frame_.probeInterval_;
    const auto slack = static_cast<std::int64_t>(frame_.alignment_);
    const std::int64_t pages = (goal_ - depth_ + slack) / interval;
    if (pages <= kMostUnrolledProbes && slack < interval)
      return false;
    if (keepFlags_)
      refuse(emit_.fn.where, "the stack cannot be probed while the flags are live");
    const std::string text = "&\"xor $0, $0; 1: sub $$" + std::to_string(interval) + ", $0; movb $$0, (%" +
                             std::string(frame_.description.nameOf(words_.sp)) + ",$0); cmp $$-" +
                             std::to_string(pages * interval) + ", $0; jne 1b\"";
    constexpr std::int32_t kHasSideEffects = 1, kOneResult = 10, kOneClobber = 12;
    emit_(op::INLINEASM,
          {emit_.fn.textOperand(OperandKind::ExternalSymbol, text), Operand::immediate(kHasSideEffects),
           Operand::immediate(kOneResult),
           Operand::def(emit_.scratch(frame_.x86_.is64Bit ? rc::GR64_NOSP : rc::GR32_NOSP), RegFlag::Last),
           Operand::immediate(kOneClobber),
           Operand::implicitDef(reg::EFLAGS, RegFlag::Last | RegFlag::EarlyClobber)});
    return true;
  }

  X86Frame& frame_;
  const StackWords& words_;
  Emitter& emit_;
  const UnitSet& live_;
  std::int64_t depth_;
  const std::int64_t goal_;
  std::uint64_t toSave_, toRestore_;
  const bool keepFlags_;
};

void X86Frame::emitTransition(Emitter& emit, FrameState from, FrameState to, const UnitSet& live) {
  if (from != to)
    Transition(*this, emit, from, to, live).run();
}

void X86Frame::emitEpilogue(Emitter& emit, Instr exit, const UnitSet& live) {
  if (description.is(exit, OpcodeFlag::Call))
    for (const Operand& operand : exit.operands())
      for (const SavedRegister& save : saves)
        if (operand.isPhysical() && !operand.isImplicit() && description.overlap(operand.phys(), save.reg))
          refuse(exit.where(), "the tail call's target is in a register that must be restored");
  emitScrubbing(emit, scrubbed_, exit, live);
  emit.out.push_back(exit);
}

void X86Frame::step(Emitter& emit, std::int64_t bytes, bool keepFlags) const {
  if (!fitsSigned(bytes, 32) || !fitsSigned(-bytes, 32)) {
    const Reg amount = emit.scratch(rc::GR64_NOSP);
    emit(op::MOV64ri, {Operand::def(amount), fn.immediate(bytes)});
    emitLea(emit, words_, words_.sp, Operand::kill(amount), 0);
  } else if (keepFlags) {
    emitLea(emit, words_, words_.sp, Operand::noReg(), static_cast<std::int32_t>(bytes));
  } else {
    // -128 has a one-byte encoding, and 128 has not.
    const bool adds = (bytes > 0) != (std::abs(bytes) == 128);
    emitArithmetic(emit, adds ? words_.add : words_.subtract, words_.sp, adds ? bytes : -bytes);
  }
}

void X86Frame::noteDepth(Emitter& emit, std::int64_t depth) const {
  if (!isLinked(depth))
    cfiDefCfaOffset(emit, depth);
}

std::optional<std::int64_t> X86Frame::stepOf(const Instr& instr) const {
  if ((instr.opcode != words_.add && instr.opcode != words_.subtract) || instr[0].reg() != words_.sp ||
      !instr[2].isImm())
    return std::nullopt;
  return instr.opcode == words_.add ? instr[2].imm() : -std::int64_t{instr[2].imm()};
}

/// Making room for arguments, or giving it up, often meets a change of the frame.
void X86Frame::mergeSteps(Block& block) const {
  std::vector<Instr>& instrs = block.instrs;
  std::size_t kept = 0;
  std::optional<std::size_t> open;
  for (const Instr instr : instrs) {
    const std::optional<std::int64_t> bytes = stepOf(instr);
    const std::int64_t total = bytes && open ? *stepOf(instrs[*open]) + *bytes : 0;
    if (total != 0 && std::abs(total) < INT32_MAX) {
      std::vector<Instr> merged;
      Emitter emit(fn, description, merged, instrs[*open].location, instrs[*open].flags | instr.flags);
      step(emit, total, false);
      // The first step's directive goes with it. The second's follows, and says where both end.
      const auto first = instrs.begin() + static_cast<std::ptrdiff_t>(*open);
      kept = std::remove_if(first, instrs.begin() + static_cast<std::ptrdiff_t>(kept),
                            [](const Instr& between) { return !between.isDebug(); }) -
             instrs.begin();
      open = kept;
      instrs[kept++] = merged.front();
      continue;
    }
    const bool isTransparent = instr.isDebug() || (instr.opcode == op::CFI_INSTRUCTION &&
                                                   fn.textOf(instr[0]).starts_with("def_cfa_offset"));
    if (!isTransparent)
      open = bytes ? std::optional(kept) : std::nullopt;
    instrs[kept++] = instr;
  }
  instrs.erase(instrs.begin() + static_cast<std::ptrdiff_t>(kept), instrs.end());
}

/// llc would hoist a step that opens both arms of a branch, and leave its directives behind. It does not look
/// past a directive, even one that says nothing.
void X86Frame::pinLeadingSteps(const Block& block) {
  if (block.successors.size() != 2)
    return;
  for (const Successor& successor : block.successors) {
    const std::vector<Instr>& instrs = fn.blocks[successor.block].instrs;
    const auto first = std::ranges::find_if_not(instrs, &Instr::isDebug);
    if (first == instrs.end() ||
        !(stepOf(*first) || (first->opcode == words_.lea && (*first)[0].reg() == words_.sp)))
      return;
  }
  Block& arm = fn.blocks[block.successors.front().block];
  std::vector<Instr> pin;
  Emitter(fn, description, pin, Location(arm.where, TextId::None)).cfi("adjust_cfa_offset 0");
  arm.instrs.insert(arm.instrs.begin(), pin.front());
}

/// Compiled code counts on the direction flag being clear, which the interrupted code may not have left it.
void X86Frame::enterInterruptHandler() {
  Block& entry = fn.blocks[fn.entry()];
  std::vector<Instr> code;
  Emitter emit(fn, description, code, Location(entry.where, TextId::None), InstrFlag::FrameSetup);
  emit(op::CLD);
  if (padsErrorCode(fn, x86_))
    step(emit, -words_.size, false);
  entry.instrs.insert(entry.instrs.begin(), code.begin(), code.end());
}

void X86Frame::finish() {
  if (isInterruptHandler(fn) && !fn.declaration.has("naked"))
    enterInterruptHandler();
  if (pushesArguments_ && !writesStackPointer_ && probeInterval_ == 0)
    for (const BlockId block : fn.layout)
      mergeSteps(fn.blocks[block]);
  if (!hasFramePointer_ && fn.declaration.needsUnwindInfo())
    for (const BlockId block : fn.layout)
      pinLeadingSteps(fn.blocks[block]);
}

} // namespace mcr::x86
