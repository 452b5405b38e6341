// The x86 frame, from the top down:
//
//   incoming arguments        offsets from 0 up
//   return address
//   room for tail calls       if they pass more on the stack than this function received
//   saved frame pointer       if there is one; it points here
//   pushed registers
//   other saved registers
//   (gap, if realigned)
//   locals                    in a leaf, the last 128 bytes may lie below the stack pointer
//   outgoing arguments        unless each call makes its own room
#pragma once

#include "target/FrameLowering.h"
#include "x86/FrameRegisters.h"

namespace mcr::x86 {

/// The registers and opcodes for one width of the stack.
struct StackWords {
  std::int64_t size;
  PhysReg sp, fp;
  RegClassId regClass;
  Opcode push, pop, move, add, subtract, mask, lea;
};

/// Negative for a pop.
std::int64_t pushedBytes(Opcode opcode);

class X86Frame final : public FrameLowering {
public:
  X86Frame(Function& fn, const X86Target& target);

  // Frame.cpp
  void plan(const FrameUsage& usage) override;
  bool reservesCallFrame() const override { return !registers_.isDynamic && !pushesArguments_; }
  bool savesPerPath() const override;
  std::optional<StagingRules> staging() const override;

  // FrameCode.cpp
  void emitTransition(Emitter& emit, FrameState from, FrameState to, const UnitSet& live) override;
  void emitEpilogue(Emitter& emit, Instr exit, const UnitSet& live) override;
  void stepStackPointer(Emitter& emit, std::int64_t bytes) override { step(emit, bytes, false); }
  void finish() override;

  // FrameAccess.cpp
  void eliminate(Emitter& emit, Instr instr, std::size_t at, const FramePoint& point) override;
  FrameAddress locate(FrameId object, const FramePoint& point) const override;

  // FrameCalls.cpp
  bool expand(Emitter& emit, const Instr& instr, const FramePoint& point) override;
  void lowerCallFrame(Emitter& emit, const Instr& pseudo, FramePoint& point) override;
  void afterArgument(Emitter& emit, const Instr& instr, FramePoint& point) override;

private:
  class Transition;

  void requireSupported() const;
  void scanBody();
  void noteInstr(const Instr& instr, bool inCallSequence);
  void followOwnSteps(const Instr& instr, std::int64_t& moved) const;
  void requireFramePointersIntact(const Instr& instr) const;
  std::int64_t roomForTailCalls() const;
  std::int64_t placeSaves(const FrameUsage& usage);
  void chooseDepths(std::int64_t localsEnd);
  void planProbes();
  RegClassId saveClass(PhysReg reg) const;

  void step(Emitter& emit, std::int64_t bytes, bool keepFlags) const;
  /// Tells the unwinder where the stack pointer now is, if it goes by that register.
  void noteDepth(Emitter& emit, std::int64_t depth) const;
  bool isLinked(std::int64_t depth) const { return hasFramePointer_ && depth >= linkedDepth_; }
  std::optional<std::int64_t> stepOf(const Instr& instr) const;
  void enterInterruptHandler();
  void mergeSteps(Block& block) const;
  void pinLeadingSteps(const Block& block);

  void setDisplacement(Emitter& emit, Instr& instr, std::size_t first, std::int64_t offset) const;
  bool canLeaveArguments(std::span<const Instr> rest) const;
  void shiftTo(Emitter& emit, std::int64_t shift, FramePoint& point);

  const X86Target& x86_;
  const StackWords& words_;
  const FrameRegisters registers_;
  bool hasFramePointer_ = false;
  bool pushesArguments_ = false;
  bool hasLandingPads_ = false;
  bool hasStatepoints_ = false;
  bool reachesFar_ = false;         ///< Some address may need a temporary, however small the frame is.
  bool writesStackPointer_ = false; ///< The body does, other than for calls.
  std::uint32_t redZone_ = 0;
  std::uint64_t alignment_ = 0; ///< What a realigned frame is aligned to.
  std::int64_t probeInterval_ = 0;
  std::size_t pushable_ = 0;
  std::vector<PhysReg> scrubbed_;
  // As in `FrameState`. The frame proper starts at `topDepth_`.
  std::int64_t topDepth_ = 0, linkedDepth_ = 0, bodyDepth_ = 0, leanBodyDepth_ = 0;
};

} // namespace mcr::x86
