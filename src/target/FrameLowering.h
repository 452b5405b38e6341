// The hooks through which the frame pass builds one function's frame, and what back ends share in answering.
//
// Offsets are those of the fixed objects, in which 0 is aligned, and the stack grows down. The pass calls
// `plan`, then the hooks that emit, then the scavenger, then `finish`. Every hook may use `Emitter::scratch`.
// What a hook emits may name frame objects, which are eliminated in turn as if the whole frame stood. The
// pass gives the code that replaces an instruction that instruction's origin, and flags prologues and
// epilogues.
#pragma once

#include "target/Target.h"

namespace mcr {

/// What the function's body asks of its frame. `Frame::hasCalls`, `adjustsStack` and `maxCallFrameSize` are
/// up to date too.
struct FrameUsage {
  UnitSet written; ///< Defined or clobbered, reserved registers included.
  /// How often each object is named, per call of the function; 0 if never. Shorter than `Frame::objects`
  /// once `plan` adds some.
  IdVector<FrameId, float> weights;
};

struct SavedRegister {
  PhysReg reg;
  FrameId slot;
};

/// How much of the frame stands at some point.
struct FrameState {
  static constexpr std::size_t kMostSaves = 64;
  bool holds(std::size_t save) const { return ((saved >> save) & 1) != 0; }
  bool operator==(const FrameState&) const = default;

  std::uint64_t saved = 0; ///< Positions in `FrameLowering::saves`, as bits.
  std::int64_t depth = 0;  ///< The stack pointer is at offset `-depth`.
};

/// Where in the function a hook is emitting.
struct FramePoint {
  /// How far an open call sequence has lowered the stack pointer. Add it to offsets from that register.
  std::int64_t shift = 0;
  /// `FrameState::depth`, for a target that builds its frame in stages.
  std::int64_t depth = 0;
  /// The instructions of the block that follow the one being lowered.
  std::span<const Instr> rest = {};
};

struct FrameAddress {
  PhysReg base;
  std::int64_t offset;
};

/// What the pass must know to build a frame piece by piece, each piece only on the paths that need it. The
/// saves must have fixed slots, whose offsets the pass may permute among the first `pushable`.
struct StagingRules {
  PhysReg stackPointer;
  std::int64_t entryDepth;  ///< Before the prologue.
  std::int64_t linkedDepth; ///< The least depth of any frame: past the saved frame pointer, if there is one.
  std::int64_t bodyDepth;   ///< With the whole frame.
  std::int64_t leanBodyDepth; ///< Also enough for the whole frame, if the red zone holds saves as well.
  std::uint32_t redZone;
  /// This many leading saves lie in a row below `linkedDepth`, and one instruction can both store such a
  /// register and step the stack pointer over its slot.
  std::size_t pushable;
  /// Each block has the whole frame or none of it.
  bool isAllOrNothing = false;
};

class FrameLowering {
public:
  FrameLowering(Function& fn, const Target& target, std::uint32_t stackAlignment)
      : fn(fn), target(target), description(target.description), stackAlignment(stackAlignment) {}
  virtual ~FrameLowering() = default;

  /// Chooses the registers to save, gives every object its offset and sets `Frame::stackSize`. It may edit
  /// instructions but not the flow.
  virtual void plan(const FrameUsage& usage) = 0;

  /// Opens the entry block, which nothing branches to. The pass makes `saves` live into it. `live` holds what
  /// the body reads.
  virtual void emitPrologue(Emitter&, const UnitSet& /*live*/) {}
  /// Emits the epilogue for a return or a tail call, and last `exit` itself or what replaces it. `live` holds
  /// what `exit` reads.
  virtual void emitEpilogue(Emitter& emit, Instr exit, const UnitSet& live) = 0;

  /// Emits `instr`, or what replaces it, without the frame index at operand `at`.
  virtual void eliminate(Emitter& emit, Instr instr, std::size_t at, const FramePoint& point) = 0;
  /// Where a debugger or a stack map finds the object.
  virtual FrameAddress locate(FrameId object, const FramePoint& point) const = 0;
  /// Is offered each of the body's pseudos, calls and instructions with a frame index, but no return or
  /// call-frame pseudo. True if it has emitted a replacement, which is not offered again.
  virtual bool expand(Emitter&, const Instr&, const FramePoint&) { return false; }

  /// Whether room for outgoing arguments is part of the frame, so that the stack pointer stays put.
  virtual bool reservesCallFrame() const { return !fn.frame.hasVariableSizedObjects(); }
  /// Adds `bytes` to the stack pointer.
  virtual void stepStackPointer(Emitter& emit, std::int64_t bytes) = 0;
  /// Replaces a pseudo that opens or closes a call sequence, and updates the shift. Unless the call frame is
  /// reserved, the default steps the stack pointer by operand 0, aligned.
  virtual void lowerCallFrame(Emitter& emit, const Instr& pseudo, FramePoint& point);
  /// Follows each instruction inside a call sequence, for targets on which those may move the stack pointer.
  virtual void afterArgument(Emitter&, const Instr&, FramePoint&) {}

  /// Whether registers can be saved on just the paths that need them. Allocation does not change the answer.
  virtual bool savesPerPath() const { return false; }
  /// Asked after `plan`. With an answer, `emitTransition` stands in for `emitPrologue`, and precedes an
  /// `emitEpilogue` that finds no frame left. A target that saves per path must answer.
  virtual std::optional<StagingRules> staging() const { return std::nullopt; }
  /// Leaves the registers in `live` alone.
  virtual void emitTransition(Emitter&, FrameState /*from*/, FrameState /*to*/, const UnitSet& /*live*/) {}

  /// The last step, on code that has neither frame indices nor temporaries.
  virtual void finish() {}

  Function& fn;
  const Target& target;
  const Description& description;
  const std::uint32_t stackAlignment;
  std::vector<SavedRegister> saves;
  /// Where the scavenger may put registers when none is free: one for each that it needs at a time.
  std::vector<FrameId> emergencySlots;
  /// `plan` sets it if `expand` must be offered copies too.
  bool expandsCopies = false;

protected:
  /// The end of the locals that the register which addresses them is nearer to.
  enum class Base : std::uint8_t { Below, Above };

  /// The callee-saved registers that the body writes, in the convention's order.
  std::vector<PhysReg> writtenCalleeSaved(const FrameUsage& usage) const;
  /// Appends to `saves`, with a fixed slot.
  FrameId addSave(PhysReg reg, std::int64_t offset, std::uint32_t bytes);
  /// Appends to `saves`, with a slot among the locals.
  FrameId addSave(PhysReg reg, RegClassId regClass);
  void addEmergencySlot(RegClassId regClass);

  /// No less than the room that `placeLocals` will take.
  std::int64_t estimateLocals() const;
  /// Gives offsets below `-depth` to all objects that are not fixed, and returns the depth that they reach.
  /// The stack protector comes first, above the largest objects; objects with a local offset stay one block;
  /// emergency slots and then the objects with most uses per byte lie nearest the base. In a realigned frame
  /// these offsets hold from the stack pointer, if the whole depth is a multiple of `Frame::maxAlignment`.
  std::int64_t placeLocals(std::int64_t depth, const FrameUsage& usage, Base base);

  /// Whether a save may kill the register: it is no argument, and the body does not read it.
  bool diesWhenSaved(PhysReg reg, const UnitSet& live) const {
    return !live.containsAny(description.units(reg));
  }
  /// Store and load registers through `Target::storeToSlot` and `loadFromSlot`, the latter in reverse.
  void storeSaves(Emitter& emit, std::span<const SavedRegister> list, const UnitSet& live) const;
  void loadSaves(Emitter& emit, std::span<const SavedRegister> list) const;

  // Unwind directives. They emit nothing in a function that needs none.
  void cfiDefCfa(Emitter& emit, PhysReg reg, std::int64_t offset) const;
  void cfiDefCfaOffset(Emitter& emit, std::int64_t offset) const;
  void cfiDefCfaRegister(Emitter& emit, PhysReg reg) const;
  void cfiOffset(Emitter& emit, PhysReg reg, std::int64_t offset) const;
  void cfiRestore(Emitter& emit, PhysReg reg) const;

private:
  RegClassId classOfSave(const SavedRegister& save) const;
  void cfi(Emitter& emit, std::string_view directive, PhysReg reg, std::optional<std::int64_t> offset) const;
};

/// `alignment` is a power of two.
constexpr std::int64_t alignUp(std::int64_t value, std::uint64_t alignment) {
  return static_cast<std::int64_t>((static_cast<std::uint64_t>(value) + alignment - 1) & -alignment);
}

constexpr bool fitsSigned(std::int64_t value, unsigned bits) {
  return value >= -(std::int64_t{1} << (bits - 1)) && value < (std::int64_t{1} << (bits - 1));
}

/// `offset == (high << bits) + low`, where `low` fits in `bits` signed bits.
struct SplitOffset {
  constexpr SplitOffset(std::int64_t offset, unsigned bits)
      : high((offset + (std::int64_t{1} << (bits - 1))) >> bits), low(offset - (high << bits)) {}

  std::int64_t high, low;
};

} // namespace mcr
