// Builds the frame and takes it down.
//
// The stack pointer moves only by stores that also write the back chain, and back in one step, so the chain
// is whole at every instruction. Saves come after the frame is made and restores before it goes, as 32-bit
// code has no red zone. Where displacements from the stack pointer do not reach them, they go through an
// anchor, a register that holds the stack pointer's value on entry.
//
// Only prologues carry unwind directives: llc reorders blocks without repairing them.
#include "Arithmetic.h"
#include "Conditions.h"
#include "Frame.h"
#include "ir/Error.h"
#include "target/SlotCode.h"

#include <algorithm>
#include <utility>

namespace mcr::powerpc {
namespace {

/// The numbers of the registers that may carry a value for a moment, best first.
using Preference = std::array<std::uint8_t, 11>;
constexpr Preference kForLink = {11, 0, 12, 10, 9, 8, 7, 6, 5, 4, 3};
constexpr Preference kForData = {0, 11, 12, 10, 9, 8, 7, 6, 5, 4, 3};
constexpr Preference kForAnchor = {12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 3};

} // namespace

class PowerPcFrame::Transition {
public:
  Transition(const PowerPcFrame& frame, Emitter& emit, const UnitSet& live)
      : frame_(frame), fn_(frame.fn), description_(frame.description), words_(frame.words_),
        rules_(frame.rules_), emit_(emit), arithmetic_(emit, words_), live_(live), taken_(live),
        sp_(words_.stackPointer()), entry_{sp_, frame.depth_} {
    for (const PhysReg reg : frame.target.calleeSaved(fn_))
      taken_.insertAll(description_.units(reg));
  }

  void build() {
    if (!frame_.isPlain()) {
      growFromAnchor();
    } else if (frame_.depth_ != 0) {
      growBy(frame_.depth_, sp_);
      frame_.cfiDefCfaOffset(emit_, frame_.depth_);
    }
    if (frame_.savesLink_) {
      const PhysReg carrier = borrow(kForLink);
      emit_(words_.fromLink, {Operand::def(carrier)});
      access(words_.store, Operand::kill(carrier), frame_.subtarget_.linkOffset());
    }
    saveConditions();
    for (const SavedRegister& save : frame_.saves)
      if (!isCondition(save))
        move(save, Operand::kill(save.reg, frame_.diesWhenSaved(save.reg, live_) && !isPointer(save)));
    giveBack();
    if (frame_.tocSave_)
      emit_(op::STD, {Operand::use(reg::X2), imm(*frame_.tocSave_), Operand::use(sp_)});
    describeSaves();
    setPointers();
  }

  void takeDown() {
    if (!frame_.isPlain() || frame_.hasAlloca_)
      findEntry();
    if (frame_.savesLink_) {
      const PhysReg carrier = borrow(kForLink);
      access(words_.load, Operand::def(carrier), frame_.subtarget_.linkOffset());
      emit_(words_.toLink, {Operand::kill(carrier)});
    }
    restoreConditions();
    for (auto save = frame_.saves.rbegin(); save != frame_.saves.rend(); ++save)
      if (!isCondition(*save) && isRestored(*save))
        move(*save, Operand::def(save->reg));
    giveBack();
    if (entry_.base != sp_)
      arithmetic_.move(sp_, entry_.base, true);
    else if (frame_.depth_ != 0)
      arithmetic_.add(Operand::def(sp_), sp_, frame_.depth_);
  }

private:
  // Temporaries

  PhysReg findFree(const Preference& numbers) const {
    for (const std::uint8_t number : numbers)
      if (!taken_.containsAny(description_.units(words_.reg(number))))
        return words_.reg(number);
    return PhysReg::None;
  }

  PhysReg requireFree(const Preference& numbers) const {
    const PhysReg reg = findFree(numbers);
    if (reg == PhysReg::None)
      refuse(emit_.location.source, "no register is free for building or taking down the frame");
    return reg;
  }

  /// In the middle of a function all may be live. Then r0 waits where a callee would save the link register.
  PhysReg borrow(const Preference& numbers) {
    if (const PhysReg reg = findFree(numbers); reg != PhysReg::None)
      return reg;
    if (!std::exchange(isParked_, true))
      emit_(words_.store,
            {Operand::kill(words_.reg(0)), imm(frame_.subtarget_.linkOffset()), Operand::use(sp_)});
    return words_.reg(0);
  }

  void giveBack() {
    if (isParked_)
      emit_(words_.load,
            {Operand::def(words_.reg(0)), imm(frame_.subtarget_.linkOffset()), Operand::use(sp_)});
  }

  void chooseAnchor() {
    entry_ = {requireFree(kForAnchor), 0};
    taken_.insertAll(description_.units(entry_.base));
  }

  // The stack pointer

  void growBy(std::int64_t bytes, PhysReg chain) {
    emit_(words_.storeUpdate, {Operand::def(sp_), Operand::use(chain), imm(-bytes), Operand::use(sp_)});
  }

  void growFromAnchor() {
    chooseAnchor();
    const PhysReg anchor = entry_.base, step = requireFree(kForData);
    const std::int64_t interval = frame_.probeInterval_;
    const std::int64_t probes = interval != 0 ? (frame_.depth_ - 1) / interval : 0;
    arithmetic_.constant(rules_.realigns() ? anchor : step, (probes * interval) - frame_.depth_);
    if (rules_.realigns()) {
      arithmetic_.alignDown(step, Operand::use(sp_), frame_.alignment_);
      emit_(words_.add, {Operand::def(step), Operand::kill(step), Operand::kill(anchor)});
      emit_(words_.subtractFrom, {Operand::def(step), Operand::use(sp_), Operand::kill(step)});
    }
    arithmetic_.move(anchor, sp_);
    frame_.cfiDefCfaRegister(emit_, anchor);
    emit_(words_.storeUpdateIndexed,
          {Operand::def(sp_), Operand::use(sp_), Operand::use(sp_), Operand::kill(step)});
    for (std::int64_t probe = 0; probe < probes; ++probe)
      growBy(interval, anchor);
  }

  void findEntry() {
    chooseAnchor();
    if (rules_.realigns())
      arithmetic_.move(entry_.base, rules_.basePointer);
    else
      arithmetic_.add(Operand::def(entry_.base), frame_.hasAlloca_ ? rules_.framePointer : sp_, frame_.depth_,
                      entry_.base);
  }

  void setPointers() {
    const bool hasFramePointer = rules_.framePointer != PhysReg::None;
    if (hasFramePointer)
      arithmetic_.move(rules_.framePointer, sp_);
    if (rules_.realigns()) {
      arithmetic_.move(rules_.basePointer, entry_.base, true);
      frame_.cfiDefCfaRegister(emit_, rules_.basePointer);
      return;
    }
    if (hasFramePointer || entry_.base != sp_)
      frame_.cfiDefCfaRegister(emit_, hasFramePointer ? rules_.framePointer : sp_);
    if (entry_.base != sp_)
      frame_.cfiDefCfaOffset(emit_, frame_.depth_);
  }

  // Saves

  bool isCondition(const SavedRegister& save) const { return description_.contains(rc::CRRC, save.reg); }
  bool isPointer(const SavedRegister& save) const {
    return save.reg == rules_.framePointer || save.reg == rules_.basePointer || save.reg == rules_.picBase;
  }
  /// A result that is returned in a callee-saved register stays there.
  bool isRestored(const SavedRegister& save) const { return frame_.diesWhenSaved(save.reg, live_); }
  std::int64_t offsetOf(const SavedRegister& save) const { return fn_.frame.objects[save.slot].offset; }

  Instr& access(Opcode opcode, Operand value, std::int64_t offset) {
    return emit_(opcode, {value, imm(entry_.offset + offset), Operand::use(entry_.base)});
  }

  void annotate(Instr& access, const SavedRegister& save) {
    noteSlotAccess(fn_, access, {save.slot}, fn_.frame.objects[save.slot].size, access[0].isDef());
  }

  void move(const SavedRegister& save, Operand value) {
    const bool loads = value.isDef();
    if (description_.contains(rc::F8RC, save.reg)) {
      annotate(access(loads ? op::LFD : op::STFD, value, offsetOf(save)), save);
    } else if (!description_.contains(rc::VRRC, save.reg)) {
      annotate(access(loads ? words_.load : words_.store, value, offsetOf(save)), save);
    } else if (frame_.subtarget_.has(feature::power9_vector)) {
      annotate(access(loads ? op::LXV : op::STXV, value, offsetOf(save)), save);
    } else {
      // The unwinder needs the elements in order, which `STXVD2X` does not give on little-endian machines.
      const PhysReg address = borrow(kForData);
      arithmetic_.add(Operand::def(address), entry_.base, entry_.offset + offsetOf(save));
      annotate(emit_(loads ? op::LVX : op::STVX, {value, Operand::use(words_.zero), Operand::kill(address)}),
               save);
    }
  }

  PhysReg borrowWord() {
    const PhysReg carrier = borrow(kForData);
    return frame_.subtarget_.is64Bit() ? description_.subReg(carrier, sub::sub_32) : carrier;
  }

  void saveConditions() {
    std::vector<Operand> fields;
    for (const SavedRegister& save : frame_.saves)
      if (isCondition(save))
        fields.push_back(Operand::kill(save.reg, frame_.diesWhenSaved(save.reg, live_)));
    if (fields.empty())
      return;
    const SavedRegister& any = *std::ranges::find(frame_.saves, fields.front().phys(), &SavedRegister::reg);
    const PhysReg word = borrowWord();
    // Before ELFv2, the unwinder restores all fields from the one word.
    const Subtarget& subtarget = frame_.subtarget_;
    readConditions(emit_, Operand::def(word), fields,
                   subtarget.abi == Abi::ElfV2 && subtarget.has(feature::mfocrf));
    annotate(access(op::STW, Operand::kill(word), offsetOf(any)), any);
  }

  void restoreConditions() {
    PhysReg word = PhysReg::None;
    for (const SavedRegister& save : frame_.saves) {
      if (!isCondition(save) || !isRestored(save))
        continue;
      if (word == PhysReg::None) {
        word = borrowWord();
        annotate(access(op::LWZ, Operand::def(word), offsetOf(save)), save);
      } else {
        emit_.out.back()[1].set(RegFlag::Last, false);
      }
      emit_(op::MTOCRF, {Operand::def(save.reg), Operand::kill(word)});
    }
  }

  void describeSaves() {
    if (frame_.savesLink_)
      frame_.cfiOffset(emit_, words_.link, frame_.subtarget_.linkOffset());
    bool isWordDescribed = false;
    for (const SavedRegister& save : frame_.saves) {
      if (!isCondition(save) || frame_.subtarget_.abi == Abi::ElfV2)
        frame_.cfiOffset(emit_, save.reg, offsetOf(save));
      else if (!std::exchange(isWordDescribed, true))
        frame_.cfiOffset(emit_, reg::CR2, offsetOf(save));
    }
  }

  const PowerPcFrame& frame_;
  Function& fn_;
  const Description& description_;
  const Words& words_;
  const FrameRules& rules_;
  Emitter& emit_;
  const Arithmetic arithmetic_;
  const UnitSet& live_;
  UnitSet taken_;
  const PhysReg sp_;
  FrameAddress entry_; ///< Of offset 0.
  bool isParked_ = false;
};

void PowerPcFrame::emitTransition(Emitter& emit, FrameState from, FrameState to, const UnitSet& live) {
  if (from == to)
    return;
  Transition transition(*this, emit, live);
  if (from == FrameState{})
    transition.build();
  else
    transition.takeDown();
}

void PowerPcFrame::emitEpilogue(Emitter& emit, Instr exit, const UnitSet&) {
  static constexpr std::pair<Opcode, Opcode> kTailCalls[] = {
      {op::TCRETURNdi, op::TAILB},   {op::TCRETURNai, op::TAILBA},   {op::TCRETURNri, op::TAILBCTR},
      {op::TCRETURNdi8, op::TAILB8}, {op::TCRETURNai8, op::TAILBA8}, {op::TCRETURNri8, op::TAILBCTR8}};
  const auto* tailCall = std::ranges::find(kTailCalls, exit.opcode, &std::pair<Opcode, Opcode>::first);
  if (tailCall == std::end(kTailCalls)) {
    emit.out.push_back(exit);
    return;
  }
  if (!exit[1].sameValue(imm(0)))
    refuse(exit.where(),
           "tail calls that move the stack pointer (-tailcallopt) are not supported on PowerPC");
  std::vector<Operand> operands;
  if (!exit[0].isReg())
    operands.push_back(exit[0]);
  for (const Operand& operand : exit.operands().subspan(2))
    if (!operand.sameValue(Operand::use(reg::RM)))
      operands.push_back(operand.isReg() ? Operand::implicitUse(operand.reg(), operand.flags) : operand);
  emit.flags = exit.flags;
  emit(tailCall->second, operands).notes = exit.notes;
}

} // namespace mcr::powerpc
