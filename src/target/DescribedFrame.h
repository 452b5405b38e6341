// The frame of a `DescribedTarget`. From the top down: saved registers, locals, then either the saved frame
// pointer or room for outgoing arguments, and last the bytes that belong to a callee. The frame pointer, if
// there is one, is a copy of the stack pointer as the prologue leaves it, so both reach an object by its
// offset plus the frame's size.
//
// No llc finishes these targets' code, so the last step turns each `COPY` into a real instruction.
#pragma once

#include "target/DescribedTarget.h"
#include "target/FrameLowering.h"

namespace mcr {

struct FrameShape {
  PhysReg stackPointer;
  PhysReg framePointer; ///< None if the target has none.
  std::uint32_t alignment;
  std::uint32_t calleeArea; ///< Bytes at the stack pointer that a callee may overwrite.
};

class DescribedFrame : public FrameLowering {
public:
  DescribedFrame(Function& fn, const DescribedTarget& target, FrameShape shape);

  void plan(const FrameUsage& usage) override;
  void emitPrologue(Emitter& emit, const UnitSet& live) override;
  void emitEpilogue(Emitter& emit, Instr exit, const UnitSet& live) override;
  FrameAddress locate(FrameId object, const FramePoint& point) const override;
  bool reservesCallFrame() const override { return !hasFramePointer(); }
  void finish() override;

protected:
  /// Lower and raise the stack pointer by the size of a frame that is not empty.
  virtual void openFrame(Emitter& emit, const UnitSet& /*live*/) { stepStackPointer(emit, -frameSize()); }
  virtual void closeFrame(Emitter& emit, const UnitSet& /*live*/) { stepStackPointer(emit, frameSize()); }
  /// Emits what must follow a call, which is the last instruction in `emit.out`. It may name no frame object.
  virtual void afterCall(Emitter& /*emit*/) {}

  /// Gives the objects their offsets and the frame its size. `plan` ends with it.
  void layOut(const FrameUsage& usage, bool needsFrame = false);
  std::int64_t frameSize() const { return static_cast<std::int64_t>(fn.frame.stackSize); }
  bool hasFramePointer() const { return framePointerSlot_ != FrameId::None; }

  /// Returns a reserved register for the frame's own use, and refuses a function that names it.
  PhysReg borrow(PhysReg reg) const;
  /// Points at the first operand that names the register and has these flags.
  [[noreturn]] void refuseMention(PhysReg reg, RegFlags flags, const std::string& why) const;
  /// Makes a register that the body does not write live in all of it.
  void keepLive(PhysReg reg);
  void addLiveIn(BlockId block, PhysReg reg);
  void move(Emitter& emit, PhysReg to, PhysReg from) const {
    described_.emitMove(emit, Operand::def(to), Operand::use(from));
  }

  RegSet named;    ///< By an operand or a list of live-ins.
  RegSet assigned; ///< As an explicit result.

private:
  bool wantsFramePointer() const;
  void requireFixedAlignment() const;
  /// Without the frame pointer, which is the first if it is saved.
  std::span<const SavedRegister> ordinarySaves() const {
    return std::span(saves).subspan(hasFramePointer() ? 1 : 0);
  }
  void lowerCopy(Emitter& emit, const Instr& copy) const;

  const DescribedTarget& described_;
  const FrameShape shape_;
  FrameId framePointerSlot_ = FrameId::None;
};

} // namespace mcr
